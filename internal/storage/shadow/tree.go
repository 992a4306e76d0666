package shadow

import (
	"path"
	"strings"

	"github.com/sengi-project/sengi/internal/storage"
)

// node is a path at or under which something has changed. Its JSON form is stored.
type node struct {
	// Origin is the path on the remote that shows through here, or "".
	Origin string `json:",omitempty"`
	// Blob names the file's content in the sandbox, if it was written.
	Blob  string `json:",omitempty"`
	IsDir bool   `json:",omitempty"`
	// Gone marks a deletion.
	Gone bool `json:",omitempty"`
	// Covers means that the remote has something in this place, which must stay hidden if the node leaves.
	Covers bool `json:",omitempty"`
	// These replace the origin's. Modified is in milliseconds since 1970.
	Attributes *storage.Attributes `json:",omitempty"`
	Modified   *int64              `json:",omitempty"`
	Children   map[string]*node    `json:",omitempty"`
}

// The kinds of step.
const (
	makeFolder = "mkdir"
	writeFile  = "write"
	remove     = "remove"
	rename     = "rename"
	alter      = "alter"
)

// step is one change, which was possible when it was made. Its JSON form is stored.
type step struct {
	Do, Path string
	To       string `json:",omitempty"`
	Blob     string `json:",omitempty"`
	IsDir    bool   `json:",omitempty"`
	// Replaces means that something is in the place of what is written or renamed.
	Replaces   bool                `json:",omitempty"`
	Attributes *storage.Attributes `json:",omitempty"`
	Modified   *int64              `json:",omitempty"`
}

func namesIn(path string) []string {
	return strings.FieldsFunc(path, func(r rune) bool { return r == '/' })
}

// child gives what a folder may have under a name. If that is the remote's, it need not exist, and its kind is unknown.
func (n *node) child(name string) *node {
	switch child := n.Children[name]; {
	case child != nil:
		return child
	case n.Origin == "" || storage.IsReserved(name):
		return &node{Gone: true}
	}
	return &node{Origin: path.Join(n.Origin, name), Covers: true}
}

func (n *node) find(path string) *node {
	for _, name := range namesIn(path) {
		n = n.child(name)
	}
	return n
}

func (n *node) set(name string, child *node) {
	if n.Children == nil {
		n.Children = map[string]*node{}
	}
	n.Children[name] = child
}

// reach is find that keeps the nodes on the way.
func (n *node) reach(path string) *node {
	for _, name := range namesIn(path) {
		child := n.child(name)
		n.set(name, child)
		n.IsDir, n = true, child
	}
	return n
}

// put returns the node that was in the place.
func (n *node) put(place string, fresh *node, replaces bool) *node {
	parent, name := n.reach(path.Dir(place)), path.Base(place)
	old := parent.child(name)
	parent.IsDir, fresh.Covers = true, old.Covers && (old.Gone || replaces)
	if parent.set(name, fresh); fresh.Gone && !fresh.Covers {
		delete(parent.Children, name)
	}
	return old
}

// apply returns what is no longer in the tree, or nil.
func (n *node) apply(s step) (dropped *node) {
	switch s.Do {
	case makeFolder:
		return n.put(s.Path, &node{IsDir: true, Modified: s.Modified}, false)
	case writeFile:
		return n.put(s.Path, &node{Blob: s.Blob, Attributes: s.Attributes}, s.Replaces)
	case remove:
		return n.put(s.Path, &node{Gone: true}, true)
	case rename:
		moved := n.put(s.Path, &node{Gone: true}, true)
		moved.IsDir = s.IsDir
		return n.put(s.To, moved, s.Replaces)
	}
	altered := n.reach(s.Path)
	if altered.IsDir = s.IsDir; s.Attributes != nil {
		altered.Attributes = s.Attributes
	} else {
		altered.Modified = s.Modified
	}
	return nil
}

func (n *node) eachBlob(visit func(blob string)) {
	if n.Blob != "" {
		visit(n.Blob)
	}
	for _, child := range n.Children {
		child.eachBlob(visit)
	}
}
