package voldemort

import (
	"errors"
	"fmt"
	"sync"
	"time"

	"github.com/sengi-project/sengi/internal/settings"
	store "github.com/sengi-project/sengi/internal/store/voldemort"
	"github.com/sengi-project/sengi/internal/tool/voldemort"
)

// nodeID is the only node's.
const nodeID = 0

// maxReplyBytes bounds the values of one getAll.
const maxReplyBytes = 256 << 20

// source is a store as requests see it. Those that take writes are writable.
type source interface {
	get(key []byte) ([]store.Versioned, error)
	each(visit func(key []byte, versions []store.Versioned) error) error
}

type writable struct {
	data *store.Data
	name string
}

func (w writable) get(key []byte) ([]store.Versioned, error) { return w.data.Get(w.name, key) }

func (w writable) each(visit func([]byte, []store.Versioned) error) error {
	return w.data.Each(w.name, visit)
}

type node struct {
	home   settings.Home
	config voldemort.Config
	data   *store.Data
	// sources maps each name to a source or a *readOnly. A read-only store joins when it is first asked for.
	sources sync.Map
}

func (n *node) openStores() error {
	n.sources.Store("metadata", metadata{n})
	all := n.config.Stores
	// The Java client registers itself in these, and watches them for changes.
	for _, name := range []string{"client_registry", "metadata_version_persistence", "store_quotas"} {
		all = append(all[:len(all):len(all)], voldemort.TextStore("voldsys$_"+name, voldemort.Memory))
	}
	for _, definition := range all {
		switch definition.Persistence {
		case voldemort.ReadOnly:
			n.sources.Store(definition.Name, newReadOnly(n.home, definition.Name))
		case voldemort.Memory:
			// The mark keeps it apart from a durable store that once had the name.
			name := "/" + definition.Name
			if err := n.data.Clear(name); err != nil {
				return err
			}
			n.sources.Store(definition.Name, writable{n.data, name})
		default:
			n.sources.Store(definition.Name, writable{n.data, definition.Name})
		}
	}
	return nil
}

func (n *node) close() error {
	for _, s := range n.sources.Range {
		if r, ok := s.(*readOnly); ok {
			r.close()
		}
	}
	return n.data.Close()
}

// use calls act with a store. One call sees one version of a read-only store.
func (n *node) use(name string, act func(source) error) error {
	found, ok := n.sources.Load(name)
	if !ok {
		if _, ok = n.definition(name); !ok {
			return general("Unknown store '%.200s'.", name)
		}
		found, _ = n.sources.LoadOrStore(name, newReadOnly(n.home, name))
	}
	if r, ok := found.(*readOnly); ok {
		return r.use(act)
	}
	return act(found.(source))
}

// definition is that of stores.xml, or else of a push.
func (n *node) definition(name string) (voldemort.Definition, bool) {
	definition, ok := n.config.Store(name)
	if !ok && voldemort.CheckName(name) == nil {
		// A damaged table defines nothing. A client that asks for its definition is told why.
		definition, ok, _ = voldemort.PushedDefinition(n.home, name)
	}
	return definition, ok
}

func (n *node) definitions() []voldemort.Definition {
	all := n.config.Stores
	for _, name := range store.ReadOnlyNames(n.home) {
		if _, listed := n.config.Store(name); !listed {
			if definition, ok := n.definition(name); ok {
				all = append(all[:len(all):len(all)], definition)
			}
		}
	}
	return all
}

// request is one of either protocol.
type request struct {
	op    int
	store string
	// routed leaves it to the server to advance a put's clock.
	routed  bool
	keys    [][]byte
	version store.Versioned
}

// reply has a key with its versions for a get, and for each key that a getAll finds.
type reply struct {
	keys     [][]byte
	versions [][]store.Versioned
	deleted  bool
	failure  *voldemort.Failure
}

func general(format string, args ...any) *voldemort.Failure {
	return &voldemort.Failure{Code: voldemort.CodeGeneral, Message: fmt.Sprintf(format, args...)}
}

func (n *node) do(r request) reply {
	var answer reply
	err := n.use(r.store, func(s source) (err error) {
		if r.op != voldemort.OpPut && r.op != voldemort.OpDelete {
			return answer.read(s, r)
		}
		answer.deleted, err = write(s, r)
		return err
	})
	if err != nil {
		return reply{failure: failureOf(err)}
	}
	return answer
}

func failureOf(err error) *voldemort.Failure {
	if failure, known := errors.AsType[*voldemort.Failure](err); known {
		return failure
	}
	return &voldemort.Failure{Code: voldemort.CodePersistence, Message: err.Error()}
}

func (answer *reply) read(s source, r request) error {
	seen, size := map[string]bool{}, 0
	for _, key := range r.keys {
		if seen[string(key)] {
			continue
		}
		versions, err := s.get(key)
		if err != nil {
			return err
		}
		if len(versions) > 0 || r.op != voldemort.OpGetAll {
			seen[string(key)], answer.keys, answer.versions = true, append(answer.keys, key), append(answer.versions, versions)
		}
		for _, version := range versions {
			if size += len(version.Value); size > maxReplyBytes {
				return general("A reply may hold at most %d MB.", maxReplyBytes>>20)
			}
		}
	}
	return nil
}

func write(s source, r request) (deleted bool, err error) {
	w, ok := s.(writable)
	switch {
	case !ok:
		return false, general("Store '%s' is read-only.", r.store)
	case r.op == voldemort.OpDelete:
		return w.data.Delete(w.name, r.keys[0], r.version.Clock)
	case r.routed:
		r.version.Clock = r.version.Clock.Incremented(nodeID, time.Now().UnixMilli())
	}
	if err = w.data.Put(w.name, r.keys[0], r.version); errors.Is(err, store.ErrObsolete) {
		err = &voldemort.Failure{Code: voldemort.CodeObsolete, Message: fmt.Sprintf("Obsolete version for key '%.200x': %.1000s", r.keys[0], r.version.Clock)}
	}
	return false, err
}
