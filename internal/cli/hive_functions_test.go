package cli

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/sengi-project/sengi/internal/lang/hive"
)

// The answers in the declarations come from Hive 2.3.9 or, for what it lacks, from Hive 3.1's source.
func TestHiveFunctionExamples(t *testing.T) {
	h := hiveHome{t, t.TempDir()}
	h.run("create table pets (name string, age int); insert into pets values ('Rex', 3), ('Tom', 5)")
	if err := os.WriteFile(filepath.Join(h.dir, "names.txt"), []byte("Rex\nTom\n"), 0o666); err != nil {
		t.Fatal(err)
	}
	for _, chapter := range hive.Chapters() {
		script, builtins := "", chapter.Builtins()
		for _, f := range builtins {
			script += "select " + f.Example + "; select 'next';\n"
		}
		for _, debug := range []string{"", "no-optimizer,serialize-plan"} {
			command := h.command(script)
			command.Env = append(command.Env, "SENGI_DEBUG="+debug, "TZ=UTC", "HADOOP_USER_NAME=ann")
			output, err := command.CombinedOutput()
			answers := strings.Split(string(output), "\nnext\n")
			if err != nil || len(answers) != len(builtins)+1 {
				t.Errorf("%s: %v\n%s", chapter.Title, err, output)
				break
			}
			for i, f := range builtins {
				if got := strings.NewReplacer("\t", " | ", "\n", "; ").Replace(answers[i]); got != f.Answer {
					t.Errorf("%s gave %s, want %s", f.Example, got, f.Answer)
				}
			}
		}
	}
}
