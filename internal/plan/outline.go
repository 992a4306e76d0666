package plan

import (
	"fmt"
	"strings"
)

// Operator is a node as EXPLAIN shows it. One with several consumers has its details and inputs only the first time.
type Operator struct {
	ID      int         `xml:"id,attr" json:"id"`
	Name    string      `xml:"name,attr" json:"name"`
	Details []string    `xml:"detail" json:"details,omitempty"`
	Inputs  []*Operator `xml:"operator" json:"inputs,omitempty"`
}

// Outline gives an Operator for each sink. Label returns what follows a node's name, such as the table that it reads, or "".
func Outline(p *Plan, label func(Node) string) (sinks []*Operator) {
	seen := map[Node]*Operator{}
	var describe func(Node) *Operator
	describe = func(node Node) *Operator {
		if first, ok := seen[node]; ok {
			return &Operator{ID: first.ID, Name: first.Name}
		}
		shown := &Operator{ID: len(seen) + 1}
		seen[node] = shown
		shown.Name, shown.Details = Describe(node)
		if _, shared := node.(*Shared); shared {
			shown.Name += fmt.Sprint(" ", shown.ID)
		}
		shown.Name = strings.TrimSpace(shown.Name + " " + label(node))
		for _, input := range Inputs(node) {
			shown.Inputs = append(shown.Inputs, describe(input))
		}
		return shown
	}
	for _, sink := range p.Sinks {
		sinks = append(sinks, describe(sink))
	}
	return sinks
}

// Draw is the text form of an Outline.
func Draw(sinks []*Operator) string {
	var text strings.Builder
	text.WriteString("# sengi's optimized plan. Rows flow upwards, and #n is a column.\n")
	for _, sink := range sinks {
		sink.draw(&text, "", "")
	}
	return text.String()
}

// draw puts a chain of operators in one column, and branches only at one with several inputs.
func (o *Operator) draw(text *strings.Builder, first, indent string) {
	text.WriteString(first + o.Name + "\n")
	for _, detail := range o.Details {
		text.WriteString(indent + "    " + detail + "\n")
	}
	for i, input := range o.Inputs {
		switch {
		case len(o.Inputs) == 1:
			input.draw(text, indent, indent)
		case i < len(o.Inputs)-1:
			input.draw(text, indent+"+-- ", indent+"|   ")
		default:
			input.draw(text, indent+"+-- ", indent+"    ")
		}
	}
}
