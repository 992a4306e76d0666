package hivesession

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"github.com/sengi-project/sengi/internal/catalog"
	"github.com/sengi-project/sengi/internal/diag"
	"github.com/sengi-project/sengi/internal/format"
	"github.com/sengi-project/sengi/internal/function/javafn"
	"github.com/sengi-project/sengi/internal/lang/hive"
	"github.com/sengi-project/sengi/internal/lang/hive/serde"
	"github.com/sengi-project/sengi/internal/lang/hive/syntax"
)

// Pool is for hive.Java.
func (s *Session) Pool() *javafn.Pool { return s.java }

func (s *statement) classPath() (javafn.ClassPath, error) {
	names := slices.Concat(auxiliaryJars(s.Property("hive.aux.jars.path")), auxiliaryJars(s.Property("hive.reloadable.aux.jars.path")),
		auxiliaryJars(s.Host.Env.Get("HIVE_AUX_JARS_PATH")))
	for _, r := range s.resources {
		if r.kind == "jar" {
			names = append(names, r.written)
		}
	}
	return s.java.FindJars(names)
}

// auxiliaryJars reads a list of jars, and of folders that hold jars.
func auxiliaryJars(list string) (names []string) {
	for name := range strings.SplitSeq(list, ",") {
		parts := []string{name}
		if !strings.Contains(name, ":/") || strings.HasPrefix(name, "/") {
			parts = strings.Split(name, ":")
		}
		for _, part := range parts {
			if strings.HasSuffix(part, ".jar") {
				names = append(names, part)
			} else if part != "" {
				names = append(names, part+"/*.jar")
			}
		}
	}
	return names
}

// Site is for hive.Java.
func (s *statement) Site(role javafn.Role, class string) (*javafn.Site, error) {
	jars, err := s.classPath()
	for _, r := range s.resources {
		if err == nil && r.placed.Name != "" {
			err = s.java.Place(s.Storage.Local(), r.placed.Path+"#"+r.placed.Name)
		}
	}
	return &javafn.Site{Role: role, Class: class, Jars: jars.Jars, Properties: s.allProperties()}, err
}

// RunsInJava is for serde.JavaSettings.
func (s *statement) RunsInJava(class string, inGo bool) bool {
	if inGo || s.isForeign {
		return !s.isForeign && javafn.IsForced(s.Property(javafn.ForcedClasses), class)
	}
	if s.lender != nil {
		s.lender.Java(class)
		return true
	}
	jars, _ := s.classPath()
	return s.java.Has(jars, class) || s.java.InApacheJars(class)
}

// SerDeColumns is for serde.JavaSettings.
func (s *statement) SerDeColumns(class string, properties map[string]string) ([]serde.Column, error) {
	answer, err := s.askJava(javafn.HiveSerDe, class, properties)
	if err != nil {
		return nil, err
	}
	return hive.JavaColumns(answer)
}

func (s *statement) askJava(role javafn.Role, class string, args ...any) (javafn.Answer, error) {
	site, err := s.Site(role, class)
	if err != nil {
		return javafn.Answer{}, err
	}
	site.Args = args
	return s.java.Describe(site)
}

func (s *statement) readInJava(table *serde.Table, folder string, recursive bool) ([]format.Input, error) {
	site, err := s.Site(javafn.HiveInput, table.Storage.InputFormat)
	if err != nil {
		return nil, err
	}
	uri, err := s.Storage.Resolve(folder)
	if err != nil {
		return nil, err
	}
	site.Args = []any{table.JavaProperties(), uri, recursive}
	return s.java.Load(site)
}

// Function is for hive.Java.
func (s *statement) Function(name string, temporary bool) (*catalog.Function, error) {
	found, err := s.findFunction(name, temporary)
	if found != nil && found.Role == "" && hive.BuiltinOfClass(found.Class) == "" {
		// A metastore records only the class.
		err = s.classify(found)
	} else if found != nil && !temporary {
		err = s.addResourcesOf(found)
	}
	return found, err
}

func (s *statement) findFunction(name string, temporary bool) (*catalog.Function, error) {
	if temporary {
		return s.functions[name], nil
	}
	within, own, qualified := strings.Cut(name, ".")
	if !qualified {
		within, own = s.database, name
	}
	return s.catalog.Function(s.ctx, within, own)
}

func (s *statement) addResourcesOf(f *catalog.Function) error {
	for _, needed := range f.Resources {
		isAdded := slices.ContainsFunc(s.resources, func(r resource) bool { return r.kind == needed.Kind && r.written == needed.URI })
		if isAdded {
			continue
		}
		if err := s.addResource(resource{kind: needed.Kind, written: needed.URI}); err != nil {
			return err
		}
	}
	return nil
}

func (s *statement) createFunction(node *syntax.CreateFunction) error {
	name := s.qualify(node.Name)
	if node.Temporary && node.Name.Database != "" {
		return s.failed(hive.RejectedAtCompiling, name, diag.Errorf("a temporary function belongs to no database"))
	}
	f := &catalog.Function{Class: node.Class.Value}
	for _, r := range node.Resources {
		// A later session may have another working directory.
		uri, _ := s.Storage.Local().Resolve(r.Path.Value)
		f.Resources = append(f.Resources, catalog.Resource{Kind: r.Kind, URI: cmp.Or(uri, r.Path.Value)})
	}
	if err := s.classify(f); err != nil {
		return s.failed(hive.TaskFailed, node.Class, err)
	}
	if node.Temporary {
		if s.functions == nil {
			s.functions = map[string]*catalog.Function{}
		}
		s.functions[name.Table] = f
		delete(s.macros, name.Table)
		return nil
	}
	return s.changeFunctions(name, func(functions map[string]*catalog.Function) error {
		if existing, err := s.catalog.Function(s.ctx, name.Database, name.Table); err != nil {
			return err
		} else if existing != nil {
			return s.failed(hive.TaskFailed, name, diag.Errorf("the function %s.%s already exists", name.Database, name.Table).WithHint("DROP FUNCTION it first."))
		}
		functions[name.Table] = f
		return nil
	})
}

// classify checks a function's class, and notes what kind of function it is.
func (s *statement) classify(f *catalog.Function) error {
	if err := s.addResourcesOf(f); err != nil {
		return err
	}
	if hive.BuiltinOfClass(f.Class) != "" && !s.RunsInJava(f.Class, true) {
		return nil
	}
	if !javafn.IsApaches(f.Class) && !s.RunsInJava(f.Class, false) {
		jars, err := s.classPath()
		return cmp.Or(err, error(diag.Errorf("no jar has the class %s", f.Class).WithHint("%s", cmp.Or(jars.Hint(), "Put ADD JAR before this, or end it with USING JAR."))))
	}
	answer, err := s.askJava(javafn.HiveFunction, f.Class)
	f.Role, f.Help, f.Details = answer.At(0).Text(), answer.At(1).Text(), answer.At(2).Text()
	return err
}

func (s *statement) changeFunctions(name syntax.TableName, change func(map[string]*catalog.Function) error) error {
	within := syntax.Name{Span: name.Span, Text: name.Database}
	if err := s.lockDatabase(within); err != nil {
		return err
	}
	database, err := s.requireDatabase(within)
	if err != nil {
		return err
	}
	if database.Functions == nil {
		database.Functions = map[string]*catalog.Function{}
	}
	if err := change(database.Functions); err != nil {
		return err
	}
	return s.updateDatabase(database)
}

// dropDefined reports whether there was a function of CREATE FUNCTION's to drop.
func (s *statement) dropDefined(node *syntax.DropFunction) (bool, error) {
	name := s.qualify(node.Name)
	if node.Temporary {
		existed := s.functions[name.Table] != nil
		delete(s.functions, name.Table)
		return existed, nil
	}
	if found, err := s.findFunction(name.Database+"."+name.Table, false); found == nil {
		return false, err
	}
	return true, s.changeFunctions(name, func(functions map[string]*catalog.Function) error {
		delete(functions, name.Table)
		return s.catalog.HideFunction(s.ctx, name.Database, name.Table)
	})
}

// definedNames lists the temporary functions, and the permanent ones with their databases.
func (s *statement) definedNames() ([]string, error) {
	names := slices.Collect(maps.Keys(s.functions))
	databases, err := s.catalog.Databases(s.ctx)
	for _, within := range databases {
		functions, err := s.catalog.Functions(s.ctx, within)
		if err != nil {
			return nil, err
		}
		for _, name := range functions {
			names = append(names, within+"."+name)
		}
	}
	return names, err
}

// describeDefined follows DDLTask.describeFunction. It gives nothing for a name that CREATE FUNCTION has not defined.
func (s *statement) describeDefined(node *syntax.DescribeFunction) ([]string, error) {
	f, kind := s.functions[node.Name], "TEMPORARY"
	if f == nil && !hive.IsReserved(node.Name) {
		var err error
		if f, err = s.findFunction(node.Name, false); err != nil {
			return nil, err
		}
		kind = "PERSISTENT"
	}
	if f == nil {
		return nil, nil
	}
	text := cmp.Or(f.Help, "There is no documentation for function '_FUNC_'")
	if node.Extended {
		text = strings.TrimSuffix(text+"\n"+f.Details, "\n") + "\nFunction class:" + f.Class + "\nFunction type:" + kind
		for _, r := range f.Resources {
			text += "\nResource:" + r.URI
		}
	}
	return strings.Split(strings.ReplaceAll(text, "_FUNC_", node.Name), "\n"), nil
}
