package workflow

import (
	"strings"

	"github.com/sengi-project/sengi/internal/tool/oozie/appfile"
)

// Shape is a node as a drawing of its workflow has it.
type Shape struct {
	// Name is as in a Record. Kind is an action's element, such as "pig", or else the node's own.
	Name  string `json:"name"`
	Kind  string `json:"kind"`
	Exits []Exit `json:"exits"`
}

// Exit is a transition. Way is "ok", "error", "case" or "default", or "" where there is no choice.
type Exit struct {
	To  string `json:"to"`
	Way string `json:"way"`
}

// Outline lists the nodes of a definition that was submitted, which its start leads to. They are in the order of the file.
func Outline(definition string) (shapes []Shape, err error) {
	root, err := appfile.Parse("the workflow", definition)
	if err != nil {
		return nil, err
	}
	// Forks were checked then, unless the job's properties said not to.
	g, err := build(root, nil)
	if g == nil {
		return nil, err
	}
	for _, element := range root.Children {
		n := g.nodes[element.Attr("name")]
		if element.Name == "start" {
			n = g.nodes[startName]
		}
		if n == nil || n.element != element || !g.linked[n] {
			continue
		}
		shape := Shape{Name: n.name, Kind: n.kind()}
		if n.is("action") {
			shape.Kind = strings.ToLower(n.recordType())
		}
		exits, attr := n.exits()
		for _, exit := range exits {
			if shape.Exits = append(shape.Exits, Exit{To: exit.Attr(attr)}); n.is("action", "decision") {
				shape.Exits[len(shape.Exits)-1].Way = exit.Name
			}
		}
		shapes = append(shapes, shape)
	}
	return shapes, nil
}
