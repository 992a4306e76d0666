package jar

import (
	"archive/zip"
	"bytes"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/sengi-project/sengi/internal/diag"
	"github.com/sengi-project/sengi/internal/process"
	"github.com/sengi-project/sengi/internal/tool/mapreduce"
)

// TestMainClass runs with no Java on the PATH, so a class that was found is named as needing it.
func TestMainClass(t *testing.T) {
	for _, test := range []struct{ manifest, entry, args, want string }{
		{"", "a/Count.class", "a.Count", "the class a.Count in job.jar needs Java"},
		{"", "classes/a/Count.class", "a/Count", "the class a/Count in job.jar needs Java"},
		{"Main-Class: a.Co\r\n unt\r\n", "a/Count.class", "in out", "the class a.Count in job.jar needs Java"},
		{"", "lib/more.jar", "b.Other", "the class b.Other in job.jar needs Java"},
		{"", "a/b/c/d/Count.class", "Count", "Did you mean a.b.c.d.Count?"},
		{"", "a/Count.class", "a.Cuont", "Did you mean a.Count?"},
		{"", "a/Count.class", "/input/books out", "The main class comes after the jar"},
		{"", "a/Count.class", "", "does not name its main class"},
	} {
		var content bytes.Buffer
		archive := zip.NewWriter(&content)
		for name, text := range map[string]string{"META-INF/MANIFEST.MF": test.manifest, test.entry: ""} {
			if file, err := archive.Create(name); err != nil {
				t.Fatal(err)
			} else if _, err := file.Write([]byte(text)); err != nil {
				t.Fatal(err)
			}
		}
		dir := t.TempDir()
		if archive.Close() != nil || os.WriteFile(filepath.Join(dir, "job.jar"), content.Bytes(), 0o666) != nil {
			t.Fatal("cannot write the jar")
		}
		_, err := Run(mapreduce.Environment{Host: process.Command{Dir: dir}}, strings.Fields("job.jar "+test.args))
		var said strings.Builder
		if diag.Print(&said, err); !strings.Contains(said.String(), test.want) {
			t.Errorf("%+v: got %s", test, &said)
		}
	}
}
