package jaql

import (
	"context"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/sengi-project/sengi/internal/diag"
	"github.com/sengi-project/sengi/internal/function/jaqlfn"
	"github.com/sengi-project/sengi/internal/lang/jaql/syntax"
)

// module holds the global variables of a file, or of the scripts that the user runs. It implements syntax.Globals.
type module struct {
	*Interpreter
	// folder is nil outside a package.
	folder    *folder
	variables map[string]*syntax.Variable
	imported  map[string]*module
}

// folder is a package. Its modules look for others in it, then in those above it, and then on the module path.
type folder struct {
	name, path string
	parent     *folder
}

func (f *folder) qualifiedName() string {
	if f == nil {
		return ""
	}
	return f.parent.qualifiedName() + "::" + f.name
}

func (i *Interpreter) newModule(path string, in *folder) *module {
	m := &module{Interpreter: i, folder: in, variables: map[string]*syntax.Variable{}}
	m.imported = map[string]*module{"": m, "system": i.system}
	facts := map[string]jaqlfn.Value{"_packageName": in.qualifiedName(), "_moduleName": "", "_moduleFile": nil, "_moduleDirectory": nil}
	if path != "" {
		facts["_moduleFile"], facts["_moduleDirectory"] = filepath.Base(path), filepath.Dir(path)
		facts["_moduleName"] = strings.TrimSuffix(filepath.Base(path), ".jaql")
	}
	for name, fact := range facts {
		m.declare(name, nil, syntax.Global{Value: fact})
	}
	return m
}

func (m *module) open(source *diag.Source) *Script { return &Script{m, syntax.NewParser(source, m)} }

func (m *module) declare(name string, schema *jaqlfn.Schema, global syntax.Global) *syntax.Variable {
	m.variables[name] = &syntax.Variable{Name: name, Schema: schema, Global: &global}
	return m.variables[name]
}

func (m *module) Find(name string) *syntax.Variable {
	alias, inner, qualified := strings.Cut(name, "::")
	switch {
	case qualified && alias == "system":
		return m.system.Find(inner)
	case qualified && m.imported[alias] != nil:
		return m.imported[alias].Find(inner)
	case m.variables[name] != nil:
		return m.variables[name]
	case m != m.system:
		return m.system.Find(name)
	}
	if form := m.forms[name]; m.builtins[name] != nil || form.text != "" || form.parameters != "" {
		return m.declare(name, nil, syntax.Global{Value: &jaqlfn.Function{Builtin: name}})
	}
	if refused := refusal(name); refused != nil {
		return m.declare(name, nil, syntax.Global{Refusal: refused})
	}
	return nil
}

func (m *module) Names() []string {
	return slices.Concat(slices.Sorted(maps.Keys(m.variables)), slices.Sorted(maps.Keys(m.builtins)), slices.Sorted(maps.Keys(m.forms)))
}

func (m *module) Constant(node syntax.Node) (v jaqlfn.Value, err error) {
	b := m.running
	err = b.try(func() { v = b.constant(b.bind(node, nil)) })
	return v, err
}

func (m *module) importModule(ctx context.Context, s syntax.Statement) error {
	from := m.folder
	path, absolute := strings.CutPrefix(s.Name, "::")
	if absolute {
		from = nil
	}
	names := strings.Split(path, "::")
	other, err := m.locate(ctx, from, names)
	if err != nil {
		return err
	}
	if s.Alias == "" {
		s.Alias = names[len(names)-1]
	}
	m.imported[s.Alias] = other
	for _, wanted := range s.Names {
		if wanted != "*" && other.variables[wanted] == nil {
			return diag.Errorf("the module %s has no variable named %s", s.Name, wanted)
		}
		for name, variable := range other.variables {
			if name == wanted || wanted == "*" && !strings.HasPrefix(name, "_") {
				m.variables[name] = variable
			}
		}
	}
	return nil
}

func isFile(path string) bool {
	info, err := os.Stat(path)
	return err == nil && !info.IsDir()
}

// locate follows Module.importModule, which takes a::b as a/b.jaql, or else as a/b/b.jaql.
func (i *Interpreter) locate(ctx context.Context, from *folder, names []string) (*module, error) {
	var searched []string
	for in := from; ; in = in.parent {
		roots := i.config.ModulePath
		if in != nil {
			roots = []string{in.path}
		}
		for _, root := range roots {
			for _, names := range [][]string{names, append(slices.Clip(names), names[len(names)-1])} {
				if isFile(filepath.Join(root, filepath.Join(names...)) + ".jaql") {
					return i.loadBelow(ctx, in, root, names)
				}
			}
		}
		if searched = append(searched, roots...); in == nil {
			return nil, diag.Errorf("there is no module named %s", strings.Join(names, "::")).
				WithHint("It was looked for in: %s\nAdd its folder with -jp or JAQL_PATH.", strings.Join(searched, ", "))
		}
	}
}

// loadBelow first runs the file _NAME.jaql of each package on the way.
func (i *Interpreter) loadBelow(ctx context.Context, in *folder, root string, names []string) (*module, error) {
	last := len(names) - 1
	for _, name := range names[:last] {
		root = filepath.Join(root, name)
		in = &folder{name, root, in}
		if known := i.packages[in.qualifiedName()]; known == root {
			continue
		} else if known != "" {
			return nil, diag.Errorf("the package %s is in two places: %s and %s", name, known, root)
		}
		i.packages[in.qualifiedName()] = root
		if start := filepath.Join(root, "_"+name+".jaql"); isFile(start) {
			if _, err := i.load(ctx, in, start); err != nil {
				delete(i.packages, in.qualifiedName())
				return nil, err
			}
		}
	}
	return i.load(ctx, in, filepath.Join(root, names[last]+".jaql"))
}

func (i *Interpreter) load(ctx context.Context, in *folder, path string) (*module, error) {
	if m, begun := i.loaded[path]; m != nil {
		return m, nil
	} else if begun {
		return nil, diag.Errorf("%s imports itself, or a module that imports it", path)
	}
	source, err := i.config.ReadScript(path)
	if err != nil {
		return nil, err
	}
	m := i.newModule(path, in)
	i.loaded[path] = nil
	if i.rehearsal != nil {
		m.open(source).rehearseAll(ctx)
	} else if _, err := m.open(source).RunAll(ctx); err != nil {
		delete(i.loaded, path)
		return nil, err
	}
	i.loaded[path] = m
	return m, nil
}
