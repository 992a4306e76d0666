package workflow

import (
	"maps"
	"slices"
	"strings"

	"github.com/sengi-project/sengi/internal/diag"
	"github.com/sengi-project/sengi/internal/tool/oozie/appfile"
)

const (
	startName = ":start:"
	maxNodes  = 10_000
)

type node struct {
	name    string
	element *appfile.Element
	// next is an action's ok and error nodes, a fork's paths, or a decision's cases and then its default.
	next  []*node
	retry retryPolicy
}

func (n *node) kind() string { return n.element.Name }

func (n *node) is(kinds ...string) bool { return slices.Contains(kinds, n.kind()) }

// recordType is the node's type as Oozie lists it.
func (n *node) recordType() string {
	switch n.kind() {
	case "action":
		return workOf(n.element).Name
	case "decision":
		return "switch"
	}
	return ":" + strings.ToUpper(n.kind()) + ":"
}

// exits returns the elements that name the next nodes, and the attribute in which they do.
func (n *node) exits() (exits []*appfile.Element, attr string) {
	switch element := n.element; n.kind() {
	case "start", "join":
		exits = append(exits, element)
	case "action":
		exits = append(exits, element.Child("ok"), element.Child("error"))
	case "decision":
		exits = append(element.Child("switch").All("case"), element.Child("switch").Child("default"))
	case "fork":
		return element.All("path"), "start"
	}
	return exits, "to"
}

type graph struct {
	nodes map[string]*node
	// global includes what a parent workflow handed down. It may be nil.
	global *appfile.Element
	// linked holds the nodes that the start leads to. As in Oozie, the transitions of others are not checked.
	linked map[*node]bool
}

// build checks a definition. With a nil conf, it leaves out what depends on the job's properties.
func build(root *appfile.Element, conf appfile.Conf) (_ *graph, err error) {
	if err := checkSchema(root); err != nil {
		return nil, err
	}
	g := &graph{nodes: map[string]*node{}, linked: map[*node]bool{}}
	if g.global, err = globalOf(root, conf); err != nil {
		return nil, err
	}
	for _, element := range root.Children {
		if err := g.add(&node{name: element.Attr("name"), element: element}, conf); err != nil {
			return nil, err
		}
	}
	if err := g.link([]*node{g.nodes[startName]}); err != nil {
		return nil, err
	}
	if strings.EqualFold(appfile.Trim(conf["oozie.wf.validate.ForkJoin"]), "false") {
		return g, nil
	}
	return g, g.checkForks()
}

func (g *graph) add(n *node, conf appfile.Conf) (err error) {
	switch {
	case n.is("start"):
		n.name = startName
	case !n.is("action", "decision", "fork", "join", "kill", "end"):
		return nil
	case !isNodeName(n.name):
		return n.element.Errorf("E0724", "%q cannot name a node", n.name).
			WithHint("A name has at most 128 letters, digits, _ and -, and starts with a letter or _.")
	case g.nodes[n.name] != nil:
		return n.element.Errorf("E0705", "line %d already defines the node %s", g.nodes[n.name].element.Position.Line, n.name)
	case len(g.nodes) >= maxNodes:
		return n.element.Errorf("E0736", "a workflow may have at most %d nodes", maxNodes)
	}
	exits, attr := n.exits()
	for _, exit := range exits {
		if exit.Attr(attr) == n.name {
			return exit.Errorf("E0706", "the node %s leads to itself", n.name)
		}
	}
	g.nodes[n.name] = n
	if !n.is("action") || conf == nil {
		return nil
	}
	if err := refusal(workOf(n.element)); err != nil {
		return err
	}
	n.retry, err = retryPolicyOf(n.element, conf)
	return err
}

// refusal is nil for an action that sengi runs.
func refusal(work *appfile.Element) error {
	switch {
	case work.Name == "git":
		return unsupported(work, "the git action", "Clone in a shell action, and copy the files with hdfs dfs -put.")
	case work.Child("pipes") != nil:
		return unsupported(work.Child("pipes"), "Hadoop Pipes", "A program that reads and writes lines runs under <streaming>.")
	}
	return nil
}

func unsupported(element *appfile.Element, what, hint string) error {
	return diag.New(diag.Unsupported, "%w: %s", appfile.Code("E0723"), what).At(element.Position).WithHint("%s", hint)
}

func isNodeName(name string) bool {
	const starts = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ_"
	return name != "" && len(name) <= 128 && strings.Contains(starts, name[:1]) && strings.Trim(name, starts+"0123456789-") == ""
}

// link resolves the transitions from the last node of path onwards, and refuses loops.
func (g *graph) link(path []*node) error {
	from := path[len(path)-1]
	exits, attr := from.exits()
	for _, exit := range exits {
		to := g.nodes[exit.Attr(attr)]
		if to == nil {
			return g.unknownNode(from, exit, exit.Attr(attr))
		}
		from.next = append(from.next, to)
		if g.linked[to] {
			continue
		}
		if at := slices.Index(path, to); at >= 0 {
			return exit.Errorf("E0707", "the nodes form a loop: %s -> %s", strings.Join(namesOf(path[at:]), " -> "), to.name)
		}
		if err := g.link(append(path, to)); err != nil {
			return err
		}
	}
	g.linked[from] = true
	return nil
}

func (g *graph) unknownNode(from *node, exit *appfile.Element, name string) error {
	err := exit.Errorf("E0708", "the node %s leads to %q, which is not defined", from.name, name)
	return err.Suggest(name, slices.Sorted(maps.Keys(g.nodes)))
}

func namesOf(nodes []*node) (names []string) {
	for _, n := range nodes {
		names = append(names, n.name)
	}
	return names
}
