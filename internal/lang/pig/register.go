package pig

import (
	"maps"
	"slices"
	"strings"

	"github.com/sengi-project/sengi/internal/diag"
	"github.com/sengi-project/sengi/internal/function/scriptfn"
	"github.com/sengi-project/sengi/internal/lang/pig/syntax"
	"github.com/sengi-project/sengi/internal/moreslices"
	"github.com/sengi-project/sengi/internal/vector"
)

func (c *Compiler) register(command *syntax.Command) {
	c.countArguments(command, 1, 5)
	args := command.Args
	if len(args) == 1 {
		// A jar need not exist unless one of its classes is called, and sengi lacks that.
		c.java.registered = append(c.java.registered, args[0].Text)
		return
	}
	if len(args)%2 == 0 || !strings.EqualFold(args[1].Text, "using") || len(args) == 5 && !strings.EqualFold(args[3].Text, "as") {
		c.fail(args[1], diag.Errorf("expected USING and a language").WithHint("Write REGISTER 'udfs.py' USING jython AS udfs."))
	}
	language, err := ScriptLanguage(args[2].Text)
	if err != nil {
		c.fail(args[2], err)
	}
	prefix := ""
	if len(args) == 5 {
		prefix = args[4].Text + "."
	}
	check(diag.Locate(c.Register(language, c.readScript(args[0]), prefix), c.script.Position(args[0])))
}

// ScriptLanguage takes a language's short name or its ScriptEngine class, and refuses one that sengi lacks.
func ScriptLanguage(name string) (string, error) {
	short := strings.ToLower(strings.TrimSuffix(name[strings.LastIndexByte(name, '.')+1:], "ScriptEngine"))
	switch {
	case short == "jython":
		return scriptfn.Jython, nil
	case short == "javascript", short == "js":
		return scriptfn.JavaScript, nil
	case short == "streaming_python", short == "python" && strings.Contains(name, "."):
		return scriptfn.StreamingPython, nil
	case short == "jruby", short == "groovy":
		return "", diag.New(diag.Unsupported, "sengi does not run %s", map[string]string{"jruby": "JRuby", "groovy": "Groovy"}[short]).
			WithHint("It runs jython, streaming_python and javascript.")
	}
	return "", diag.Errorf("there is no scripting language called %s", name).WithHint("Write jython, streaming_python or javascript.")
}

// Register runs a file, and makes its functions callable by their names after a prefix.
func (c *Compiler) Register(language string, source *diag.Source, prefix string) error {
	library := &scriptfn.Library{Language: language, Source: source}
	if language == scriptfn.StreamingPython {
		library.Command = c.properties.Get("pig.streaming.udf.python.command")
	}
	var functions []scriptfn.Function
	var err error
	if c.host.Surveyor != nil {
		c.host.Scripts.Adopt(library)
		functions = c.host.Surveyor.Functions(library)
	} else {
		functions, err = c.host.Scripts.Register(library)
	}
	for _, function := range functions {
		c.scripted[prefix+function.Name] = function
	}
	return err
}

// checkScripted fails at a function that is missing from the file which its prefix names.
func (b *binder) checkScripted(at syntax.Node, name string) {
	prefix, _, _ := strings.Cut(name, ".")
	known := slices.DeleteFunc(slices.Sorted(maps.Keys(b.scripted)), func(other string) bool { return !strings.HasPrefix(other, prefix+".") })
	if len(known) > 0 {
		b.fail(at, suggest(diag.Errorf("there is no function called %s", name), name, "registered functions", known))
	}
}

// scriptCall binds a call of a registered function.
func (b *binder) scriptCall(s scope, e *syntax.Call, function scriptfn.Function) value {
	args := b.expand(s, e.Args...)
	site := &scriptfn.Site{Function: function, Zone: b.properties.TimeZone, Position: b.script.Position(e)}
	if !isOpen(args) {
		site.Args = moreslices.Map(fieldsOf(args), scriptField)
	}
	result := b.scriptResult(e, site)
	site.Result = scriptField(result)
	result.dataType = replaceScalars(result.dataType, func(declared kind) kind {
		switch {
		case slices.Contains(b.unconverted, e):
			return bytearray
		case declared == float && function.Library.Language != scriptfn.StreamingPython:
			// Jython and Rhino return doubles whatever the schema says, and Pig prints all their digits.
			return double
		}
		return declared
	})
	return value{field: result, expr: site.Call(result.layout(vector.Of(vector.Tagged)), b.pack(e, args).expr)}
}

// scriptResult reads the schema that a function declares, or that its schema function gives.
func (b *binder) scriptResult(at syntax.Node, site *scriptfn.Site) (result field) {
	schema, err := site.OutputSchema()
	if err != nil {
		b.fail(at, err)
	}
	if strings.TrimSpace(schema) == "" {
		return field{}
	}
	err = guard(func() {
		declared, err := syntax.ParseSchema(b.script, diag.NewSource("the output schema of "+site.Name, schema))
		check(err)
		if fields := b.declaredFields(declared); len(fields) == 1 {
			result = fields[0]
		} else {
			// Pig 0.17 refuses several fields. Its earlier releases made a tuple of them.
			result.dataType = dataType{kind: tuple, fields: fields}
		}
	})
	if err != nil {
		problem := diag.From(err)
		check(problem.WithHint("%s", strings.TrimSpace(problem.Hint+"\nThe function is at "+site.Library.Line(site.Line).String()+".")))
	}
	return result
}

// replaceScalars changes each type that is not nested, at any depth.
func replaceScalars(t dataType, replace func(kind) kind) dataType {
	if !t.kind.isNested() {
		t.kind = replace(t.kind)
	}
	t.fields = slices.Clone(t.fields)
	for i := range t.fields {
		t.fields[i].dataType = replaceScalars(t.fields[i].dataType, replace)
	}
	return t
}

func scriptField(f field) scriptfn.Field {
	return scriptfn.Field{Name: f.name, Code: int32(typeCodes[f.kind]), Declaration: describeFields([]field{f}), Members: moreslices.Map(f.fields, scriptField)}
}
