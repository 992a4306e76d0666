package workflow

import (
	"context"
	"strings"

	"github.com/sengi-project/sengi/internal/diag"
	"github.com/sengi-project/sengi/internal/storage"
	"github.com/sengi-project/sengi/internal/tool/oozie/appfile"
	"github.com/sengi-project/sengi/internal/tool/oozie/el"
)

// Audience hears what every node of a workflow would do, whichever way its decisions go.
type Audience interface {
	// Node comes before all else that concerns an action, a decision or a kill node.
	Node(element *appfile.Element)
	// Unknown gives a stand-in for a property that is not set, or an expression that only a run can evaluate.
	Unknown(name string, atRunTime bool) string
	Problem(err error)
	Action(call *Call)
	SubWorkflow(conf appfile.Conf)
}

// Rehearse is Read that goes on to evaluate each node, and runs none.
func Rehearse(files *storage.Namespace, given appfile.Conf, audience Audience) {
	app, root, err := load(files, given)
	if err != nil {
		audience.Problem(err)
		return
	}
	r := &run{Job: &Job{ID: "0000000-000000000000000-oozie-W", App: app, Files: files}, files: UserFiles(files, app.Conf), ctx: context.Background()}
	r.Exists = func(context.Context, string) (bool, error) { return true, nil }
	if r.graph, err = build(root, app.Conf); err != nil {
		// Each node has its own refusal below.
		if diag.From(err).Kind != diag.Unsupported {
			audience.Problem(err)
		}
		if r.graph, err = build(root, nil); err != nil && r.graph == nil {
			return
		}
	}
	r.rehearsed = &el.Scope{
		Variable: func(name string) (any, bool) {
			if value, found := r.variable(name); found {
				return value, true
			}
			return audience.Unknown(name, false), true
		},
		Function: func(name string) (el.Function, bool) {
			function, found := r.function(name)
			if name == "wf:conf" {
				return ofString(func(property string) (any, error) {
					if app.Conf[property] == "" {
						return audience.Unknown(property, false), nil
					}
					return function.Call([]any{property})
				}), true
			}
			return function, found
		},
	}
	audience.Node(root)
	app.Name, _ = r.rehearsed.Expand(root.Attr("name"))
	for _, element := range root.Children {
		if n := r.graph.nodes[element.Attr("name")]; n != nil && r.graph.linked[n] && n.is("action", "decision", "kill") {
			audience.Node(element)
			if err := r.rehearse(&node{name: n.name, element: withoutResults(element, audience)}, audience); err != nil {
				audience.Problem(explain(err))
			}
		}
	}
}

func (r *run) rehearse(n *node, audience Audience) error {
	if !n.is("action") {
		_, err := r.scope().ExpandElement(n.element)
		return err
	}
	if err := refusal(workOf(n.element)); err != nil {
		return err
	}
	call, err := r.prepareCall(n)
	if err != nil {
		return err
	} else if call.Element.Name != "sub-workflow" {
		audience.Action(call)
		return nil
	}
	conf, err := r.childConf(call, false)
	if err == nil {
		audience.SubWorkflow(conf)
	}
	return err
}

// withoutResults copies an element with stand-ins for the expressions that read what earlier actions have given.
func withoutResults(element *appfile.Element, audience Audience) *appfile.Element {
	copied := *element
	replace := func(text string) string {
		return expressionPattern().ReplaceAllStringFunc(text, func(expression string) string {
			for _, function := range []string{"wf:actionData", "hadoop:counters"} {
				if strings.Contains(expression, function) && el.Check(expression) == nil {
					return audience.Unknown(function, true)
				}
			}
			return expression
		})
	}
	copied.Text, copied.Attrs, copied.Children = replace(element.Text), map[string]string{}, nil
	for name, value := range element.Attrs {
		copied.Attrs[name] = replace(value)
	}
	for _, child := range element.Children {
		copied.Children = append(copied.Children, withoutResults(child, audience))
	}
	return &copied
}
