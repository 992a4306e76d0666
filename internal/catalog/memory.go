package catalog

import (
	"context"

	"github.com/sengi-project/sengi/internal/state"
)

// InMemory returns an empty catalog that no file holds. The caller must Close it.
func InMemory(ctx context.Context) (*Catalog, error) {
	c := New("")
	var err error
	c.db, err = state.OpenInMemory(ctx)
	return c, err
}

// Clear forgets every definition. It is for a catalog in memory.
func (c *Catalog) Clear(ctx context.Context) error {
	clear(c.temporary)
	return c.change(ctx, "DELETE FROM catalog_tables; DELETE FROM catalog_databases")
}
