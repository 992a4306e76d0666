package scriptfn

import (
	"encoding/json"
	"slices"

	"github.com/sengi-project/sengi/internal/diag"
)

// packedPool has each library once, and the sites without theirs.
type packedPool struct {
	Libraries []*Library
	Sites     []Site
	// LibraryOf has the place of each site's library.
	LibraryOf []int
}

// Pack describes the calls that have been bound, with their files' text, for a pool in another process.
func (p *Pool) Pack() ([]byte, error) {
	var packed packedPool
	for _, site := range p.sites {
		if !slices.Contains(packed.Libraries, site.Library) {
			packed.Libraries = append(packed.Libraries, site.Library)
		}
		bare := *site
		bare.Library = nil
		packed.Sites, packed.LibraryOf = append(packed.Sites, bare), append(packed.LibraryOf, slices.Index(packed.Libraries, site.Library))
	}
	return json.Marshal(packed)
}

// Unpack gives a new pool the calls of another. It starts nothing.
func (p *Pool) Unpack(text []byte) error {
	var packed packedPool
	if err := json.Unmarshal(text, &packed); err != nil {
		return err
	}
	p.libraries = packed.Libraries
	for _, library := range p.libraries {
		indexed := diag.NewSource(library.Source.Name, library.Source.Text)
		indexed.LinesBefore, library.Source = library.Source.LinesBefore, indexed
	}
	for i, site := range packed.Sites {
		site.Library = p.libraries[packed.LibraryOf[i]]
		site.Library.pool, p.sites = p, append(p.sites, &site)
	}
	return nil
}
