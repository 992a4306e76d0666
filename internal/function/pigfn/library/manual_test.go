package library

import (
	"flag"
	"fmt"
	"os"
	"strings"
	"testing"

	"github.com/sengi-project/sengi/internal/function/pigfn"
	"github.com/sengi-project/sengi/internal/function/pigfn/piggybank"
	"github.com/sengi-project/sengi/internal/moreslices"
)

var update = flag.Bool("update", false, "rewrite the generated part of docs/pig-functions.md")

const (
	manualPath = "../../../../docs/pig-functions.md"
	marker     = "<!-- The rest is generated: go test ./internal/function/pigfn/library -update -->\n"
)

// shownType is the type of a result without its names.
func shownType(f pigfn.Field) string {
	if f.Type() == "bag" && len(f.Columns()) > 0 {
		return "bag of " + strings.Join(moreslices.Map(f.Columns(), shownType), ", ")
	}
	return f.Type()
}

func signature(b *pigfn.Builtin) string {
	return strings.Join(moreslices.Map(b.Forms, func(form pigfn.Form) string {
		if form.New != nil && b.Result == nil {
			form.Gives = shownType(pigfn.ParseField(form.Gives))
		}
		return "(" + form.Takes + ") → " + form.Gives
	}), "<br>")
}

func commonPackage(builtins []*pigfn.Builtin) string {
	prefix := builtins[0].Name()
	for _, b := range builtins {
		for !strings.HasPrefix(b.Name(), prefix) || prefix != "" && !strings.HasSuffix(prefix, ".") {
			prefix = prefix[:len(prefix)-1]
		}
	}
	return prefix
}

func manual() string {
	var text strings.Builder
	for _, chapter := range Chapters() {
		fmt.Fprintf(&text, "\n## %s\n\n", chapter.Title)
		prefix := commonPackage(chapter.Builtins)
		if prefix != "" {
			fmt.Fprintf(&text, "These names follow `%s`\n\n", prefix)
		}
		text.WriteString("| Function | Types | Result | Example |\n| --- | --- | --- | --- |\n")
		for _, b := range chapter.Builtins {
			name, others, _ := strings.Cut(strings.ReplaceAll(b.Names, prefix, ""), " ")
			help, example := strings.ReplaceAll(b.Help, "*", `\*`), fmt.Sprintf("`%s` is `%s`", b.Example, b.Answer)
			if b.Options != "" {
				help += " DEFINE takes: " + b.Options + "."
			}
			if others != "" {
				help += " Also called " + strings.ReplaceAll(others, " ", ", ") + "."
			}
			if b.Using != "" {
				example = "With `(" + b.Using + ")`, " + example
			}
			fmt.Fprintf(&text, "| `%s` | %s | %s | %s |\n", name, signature(b), help, example)
		}
	}
	var twins []string
	for class := range piggybank.Twins {
		twins = append(twins, "`"+strings.TrimPrefix(class, "org.apache.pig.piggybank.evaluation.")+"`")
	}
	fmt.Fprintf(&text, "\n## Piggybank: copies of Pig's functions\n\nThese follow `org.apache.pig.piggybank.evaluation.` and do what the builtin of the like name does: %s.\n", strings.Join(twins, ", "))
	return text.String()
}

func TestManualIsCurrent(t *testing.T) {
	file, err := os.ReadFile(manualPath)
	if err != nil {
		t.Fatal(err)
	}
	written, generated, _ := strings.Cut(string(file), marker)
	if *update {
		if err := os.WriteFile(manualPath, []byte(written+marker+manual()), 0o666); err != nil {
			t.Fatal(err)
		}
	} else if generated != manual() {
		t.Errorf("%s is stale: run this test with -update", manualPath)
	}
}

func TestEveryNameFindsOneBuiltin(t *testing.T) {
	names := Names()
	for i, name := range names {
		if Find(name) == nil || i > 0 && names[i-1] == name {
			t.Errorf("%s has no builtin, or two", name)
		}
	}
}
