package settings

import (
	"bytes"
	"cmp"
	"encoding/xml"
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/sengi-project/sengi/internal/diag"
)

// siteReader reads a cluster's site files as Hadoop's Configuration does, with their includes and final properties.
type siteReader struct {
	dir    string
	values map[string]string
	final  map[string]bool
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

const maxIncludeDepth = 8

func (r siteReader) read(name string, depth int) (exists bool, err error) {
	if name = strings.TrimPrefix(name, "file:"); !filepath.IsAbs(name) {
		name = filepath.Join(r.dir, name)
	}
	text, err := os.ReadFile(name)
	if errors.Is(err, fs.ErrNotExist) {
		return false, nil
	}
	var top siteElement
	if decoder := xml.NewDecoder(bytes.NewReader(text)); err == nil {
		// What matters in these files is ASCII, whatever they declare.
		decoder.CharsetReader = func(_ string, input io.Reader) (io.Reader, error) { return input, nil }
		err = decoder.Decode(&top)
	}
	if err != nil {
		return true, diag.Errorf("cannot read %s: %w", name, err)
	}
	return true, r.visit(name, top, depth)
}

func (r siteReader) visit(file string, element siteElement, depth int) error {
	switch element.XMLName.Local {
	case "property":
		if name := strings.TrimSpace(cmp.Or(element.Name, element.NameAttr)); !r.final[name] {
			r.values[name] = strings.TrimSpace(cmp.Or(element.Value, element.ValueAttr))
			r.final[name] = strings.TrimSpace(cmp.Or(element.Final, element.FinalAttr)) == "true"
		}
		return nil
	case "include":
		if depth == maxIncludeDepth {
			return diag.Errorf("the includes of %s are more than %d deep", file, maxIncludeDepth)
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
