// Package appfile reads the files of an Oozie application: XML with positions, and configurations.
package appfile

import (
	"cmp"
	"encoding/xml"
	"maps"
	"slices"
	"strings"

	"github.com/sengi-project/sengi/internal/diag"
)

// Element is an XML element. The methods that look things up treat nil as an empty element, so they chain.
type Element struct {
	// Name has no prefix, and Space is the namespace's URI.
	Name, Space string
	// Attrs leaves out the declarations of namespaces, and attributes that have one.
	Attrs map[string]string
	// Text joins the character data that lies directly inside.
	Text     string
	Children []*Element
	Position diag.Position
}

// Child returns the first child called name, or nil.
func (e *Element) Child(name string) *Element {
	if found := e.All(name); len(found) > 0 {
		return found[0]
	}
	return nil
}

// All returns the children called name.
func (e *Element) All(name string) (found []*Element) {
	if e == nil {
		return nil
	}
	for _, child := range e.Children {
		if child.Name == name {
			found = append(found, child)
		}
	}
	return found
}

// Attr returns an attribute's value, or "".
func (e *Element) Attr(name string) string {
	if e == nil {
		return ""
	}
	return e.Attrs[name]
}

// Value is the trimmed text.
func (e *Element) Value() string {
	if e == nil {
		return ""
	}
	return Trim(e.Text)
}

// Values returns the Value of each child called name.
func (e *Element) Values(name string) (values []string) {
	for _, child := range e.All(name) {
		values = append(values, child.Value())
	}
	return values
}

// Trim is Java's String.trim.
func Trim(text string) string { return strings.TrimFunc(text, func(r rune) bool { return r <= ' ' }) }

// Check compares the element with a model, such as "@name @timeout? script arg* path+ prepare? sla|info?".
// A word with @ is an attribute, and any other a child. The marks count as in a regular expression. Order is not checked.
func (e *Element) Check(model string) error {
	var attrs, children []string
	var missing error
	for word := range strings.FieldsSeq(model) {
		name := strings.TrimRight(word, "?*+")
		mark := word[len(name):]
		if attr, ok := strings.CutPrefix(name, "@"); ok {
			attrs = append(attrs, attr)
			if _, given := e.Attrs[attr]; !given && mark == "" && missing == nil {
				missing = e.Errorf("E0701", "<%s> needs the attribute %s", e.Name, attr)
			}
			continue
		}
		var found []*Element
		for choice := range strings.SplitSeq(name, "|") {
			children, found = append(children, choice), append(found, e.All(choice)...)
		}
		shown := "<" + strings.ReplaceAll(name, "|", "> or <") + ">"
		if len(found) > 1 && (mark == "" || mark == "?") {
			return found[1].Errorf("E0701", "<%s> may hold only one %s", e.Name, shown)
		}
		if len(found) == 0 && (mark == "" || mark == "+") && missing == nil {
			missing = e.Errorf("E0701", "<%s> needs %s", e.Name, shown)
		}
	}
	// A misspelling explains what is missing, so it is told first.
	return cmp.Or(e.checkKnown(attrs, children), missing)
}

func (e *Element) checkKnown(attrs, children []string) error {
	for _, name := range slices.Sorted(maps.Keys(e.Attrs)) {
		if !slices.Contains(attrs, name) {
			return e.Errorf("E0701", "<%s> has no attribute %s", e.Name, name).Suggest(name, attrs)
		}
	}
	for _, child := range e.Children {
		if !slices.Contains(children, child.Name) {
			return child.Errorf("E0701", "<%s> cannot hold <%s>", e.Name, child.Name).Suggest(child.Name, children)
		}
	}
	return nil
}

// String writes the element as indented XML, with its texts trimmed.
func (e *Element) String() string {
	var out strings.Builder
	e.write(&out, "", "")
	return out.String()
}

func (e *Element) write(out *strings.Builder, indent, space string) {
	out.WriteString(indent + "<" + e.Name)
	if e.Space != space {
		out.WriteString(` xmlns="` + Escape(e.Space) + `"`)
	}
	for _, name := range slices.Sorted(maps.Keys(e.Attrs)) {
		out.WriteString(" " + name + `="` + Escape(e.Attrs[name]) + `"`)
	}
	if len(e.Children) == 0 && e.Value() == "" {
		out.WriteString(" />")
		return
	}
	out.WriteString(">" + Escape(e.Value()))
	for _, child := range e.Children {
		out.WriteString("\n")
		child.write(out, indent+"  ", e.Space)
	}
	if len(e.Children) > 0 {
		out.WriteString("\n" + indent)
	}
	out.WriteString("</" + e.Name + ">")
}

// Escape makes text safe inside an element or an attribute.
func Escape(text string) string {
	var out strings.Builder
	_ = xml.EscapeText(&out, []byte(text)) // A Builder cannot fail.
	return out.String()
}
