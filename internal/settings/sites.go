package settings

import (
	"cmp"
	"encoding/xml"
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/sengi-project/sengi/internal/diag"
	"github.com/sengi-project/sengi/internal/textfile"
)

// ReadSite passes on each property of a local file such as core-site.xml, and of those that it includes.
func ReadSite(name string, content io.Reader, set func(name, value string)) error {
	return newSiteReader(filepath.Dir(strings.TrimPrefix(name, "file:")), set).parse(name, content, 0)
}

// ReadSiteAlone is ReadSite for a caller that may read no other file. It passes over includes.
func ReadSiteAlone(name string, content io.Reader, set func(name, value string)) error {
	return newSiteReader("", set).parse(name, content, 0)
}

// siteReader reads site files as Hadoop's Configuration does, with their includes and final properties.
type siteReader struct {
	// dir is where includes are looked for, or "" if they are not followed.
	dir   string
	set   func(name, value string)
	final map[string]bool
	// includes counts those that were followed.
	includes *int
}

func newSiteReader(dir string, set func(name, value string)) siteReader {
	return siteReader{dir: dir, set: set, final: map[string]bool{}, includes: new(int)}
}

// siteElement is a property, an include, or something that holds those.
type siteElement struct {
	XMLName   xml.Name
	Name      string        `xml:"name"`
	Value     string        `xml:"value"`
	Final     string        `xml:"final"`
	NameAttr  string        `xml:"name,attr"`
	ValueAttr string        `xml:"value,attr"`
	FinalAttr string        `xml:"final,attr"`
	Href      string        `xml:"href,attr"`
	Children  []siteElement `xml:",any"`
}

const (
	maxIncludeDepth = 8
	maxIncludes     = 1000
	maxSiteBytes    = 16 << 20
)

func (r siteReader) read(name string, depth int) (exists bool, err error) {
	if name = strings.TrimPrefix(name, "file:"); !filepath.IsAbs(name) {
		name = filepath.Join(r.dir, name)
	}
	file, err := os.Open(name)
	if errors.Is(err, fs.ErrNotExist) {
		return false, nil
	} else if err != nil {
		return true, diag.Errorf("cannot read %s: %w", name, err)
	}
	defer file.Close()
	return true, r.parse(name, file, depth)
}

func (r siteReader) parse(name string, content io.Reader, depth int) error {
	var top siteElement
	limited := &io.LimitedReader{R: content, N: maxSiteBytes + 1}
	text, err := textfile.XMLAsUTF8(limited)
	if err == nil {
		err = textfile.NewXMLDecoder(text).Decode(&top)
	}
	switch {
	case limited.N == 0:
		return diag.Errorf("cannot read %s: a site file may hold at most %d MiB", name, maxSiteBytes>>20)
	case errors.Is(err, io.EOF):
		return diag.Errorf("cannot read %s: it holds no XML", name)
	case err != nil:
		return diag.Errorf("cannot read %s: %s", name, diag.From(err).Message)
	}
	return r.visit(name, top, depth)
}

func (r siteReader) visit(file string, element siteElement, depth int) error {
	switch element.XMLName.Local {
	case "property":
		if name := strings.TrimSpace(cmp.Or(element.Name, element.NameAttr)); !r.final[name] {
			r.set(name, cmp.Or(element.Value, element.ValueAttr))
			r.final[name] = strings.TrimSpace(cmp.Or(element.Final, element.FinalAttr)) == "true"
		}
		return nil
	case "include":
		if r.dir == "" {
			return nil
		}
		if *r.includes++; depth == maxIncludeDepth || *r.includes > maxIncludes {
			return diag.Errorf("the includes of %s are more than %d deep, or more than %d in all", file, maxIncludeDepth, maxIncludes)
		}
		if exists, err := r.read(element.Href, depth+1); exists {
			return err
		} else if len(element.Children) == 0 {
			return diag.Errorf("%s includes %s, which is not a local file", file, element.Href)
		}
	}
	for _, child := range element.Children {
		if err := r.visit(file, child, depth); err != nil {
			return err
		}
	}
	return nil
}
