package metastore

import (
	"cmp"
	"context"
	"errors"
)

// Each kind of constraint has a struct of its own, for one of its columns.
type (
	primaryKey struct {
		Column   string `thrift:"3"`
		Position int32  `thrift:"4"`
		Name     string `thrift:"5"`
		Enforced bool   `thrift:"6"`
	}
	foreignKey struct {
		ParentDatabase string `thrift:"1"`
		ParentTable    string `thrift:"2"`
		ParentColumn   string `thrift:"3"`
		Column         string `thrift:"6"`
		Position       int32  `thrift:"7"`
		Name           string `thrift:"10"`
		Enforced       bool   `thrift:"12"`
	}
	uniqueKey struct {
		Column   string `thrift:"4"`
		Position int32  `thrift:"5"`
		Name     string `thrift:"6"`
		Enforced bool   `thrift:"7"`
	}
	notNull struct {
		Column   string `thrift:"4"`
		Name     string `thrift:"5"`
		Enforced bool   `thrift:"6"`
	}
	// withExpression is a default or a check.
	withExpression struct {
		Column     string `thrift:"4"`
		Expression string `thrift:"5"`
		Name       string `thrift:"6"`
		Enforced   bool   `thrift:"7"`
	}
)

func (r primaryKey) constraint() Constraint {
	return Constraint{Name: r.Name, Column: r.Column, Position: r.Position, Enforced: r.Enforced}
}

func (r foreignKey) constraint() Constraint {
	return Constraint{
		Name: r.Name, Column: r.Column, Position: r.Position, Enforced: r.Enforced,
		Parent: r.ParentDatabase + "." + r.ParentTable, ParentColumn: r.ParentColumn,
	}
}

func (r uniqueKey) constraint() Constraint { return primaryKey(r).constraint() }

func (r notNull) constraint() Constraint {
	return Constraint{Name: r.Name, Column: r.Column, Enforced: r.Enforced}
}

func (r withExpression) constraint() Constraint {
	return Constraint{Name: r.Name, Column: r.Column, Expression: r.Expression, Enforced: r.Enforced}
}

// Constraints lists the columns of a table's. Hive 2.1 brought primary and foreign keys, and Hive 3 the other kinds.
func (c *Client) Constraints(ctx context.Context, database, table string) (all []Constraint, _ error) {
	inCatalog := struct {
		Catalog  string `thrift:"1"`
		Database string `thrift:"2"`
		Table    string `thrift:"3"`
	}{"hive", database, table}
	child := struct {
		Database string `thrift:"3"`
		Table    string `thrift:"4"`
	}{database, table}
	err := cmp.Or(
		addConstraints[primaryKey](ctx, c, &all, "primary key", "get_primary_keys", named{database, table}),
		addConstraints[foreignKey](ctx, c, &all, "foreign key", "get_foreign_keys", child),
		addConstraints[uniqueKey](ctx, c, &all, "unique", "get_unique_constraints", inCatalog),
		addConstraints[notNull](ctx, c, &all, "not null", "get_not_null_constraints", inCatalog),
		addConstraints[withExpression](ctx, c, &all, "default", "get_default_constraints", inCatalog),
		addConstraints[withExpression](ctx, c, &all, "check", "get_check_constraints", inCatalog),
	)
	return all, err
}

func addConstraints[T interface{ constraint() Constraint }](ctx context.Context, c *Client, all *[]Constraint, kind, method string, request any) error {
	found, err := require[one[[]T]](ctx, c, method, one[any]{request})
	for _, record := range found.Value {
		constraint := record.constraint()
		constraint.Kind = kind
		*all = append(*all, constraint)
	}
	if errors.Is(err, errNoMethod) {
		return nil
	}
	return err
}
