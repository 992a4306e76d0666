package check

import (
	"cmp"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/txtar"

	"github.com/sengi-project/sengi/internal/diag"
	"github.com/sengi-project/sengi/internal/secret"
	"github.com/sengi-project/sengi/internal/settings"
)

// fewCommands has pig with a script, and hadoop with any line. The real ones are tested in package cli.
type fewCommands struct{}

func (fewCommands) Has(name string) bool { return name == "pig" || name == "hadoop" }

func (fewCommands) ReadScript(name string, from io.Reader) (*diag.Source, error) {
	text, err := io.ReadAll(from)
	return diag.NewSource(name, string(text)), err
}

func (fewCommands) Check(command *Command) error {
	if at := slices.IndexFunc(command.Args, func(arg string) bool { return strings.HasSuffix(arg, ".pig") }); at >= 0 {
		command.Pig(Script{Path: command.Args[at]}, PigJob{})
	}
	return nil
}

// lay writes files into a new folder, with $ROOT standing for that.
func lay(t *testing.T, files ...txtar.File) string {
	root := filepath.Join(t.TempDir(), "repository")
	for _, f := range files {
		name := filepath.Join(root, f.Name)
		if err := cmp.Or(os.MkdirAll(filepath.Dir(name), 0o777), os.WriteFile(name, []byte(strings.ReplaceAll(string(f.Data), "$ROOT", root)), 0o666)); err != nil {
			t.Fatal(err)
		}
	}
	return root
}

// checkFolder also demands that nothing changes in the folder or beside it, where the home is.
func checkFolder(t *testing.T, root string, parameters map[string]string) *Report {
	t.Helper()
	list := func() (names []string) {
		if err := filepath.WalkDir(filepath.Dir(root), func(name string, _ fs.DirEntry, err error) error { names = append(names, name); return err }); err != nil {
			t.Fatal(err)
		}
		return names
	}
	variables := map[string]string{"SENGI_HOME": filepath.Join(filepath.Dir(root), "home"), "USER": "ada"}
	config, err := settings.Load(settings.Sources{Getenv: func(name string) string { return variables[name] }, Dir: root})
	if err != nil {
		t.Fatal(err)
	}
	before := list()
	report, err := Repository(t.Context(), root, Options{Settings: config, Commands: fewCommands{}, Parameters: parameters})
	if err != nil {
		t.Fatal(err)
	}
	if after := list(); !slices.Equal(before, after) {
		t.Errorf("the files were %q, and are %q", before, after)
	}
	return report
}

// TestRepositories checks each testdata/NAME.txtar. Every finding and every verdict must be in its comment, in
// order, as a line that starts with "PATH:LINE VERDICT" or "PATH VERDICT", and may go on with a part of the message.
func TestRepositories(t *testing.T) {
	names, _ := filepath.Glob("testdata/*.txtar")
	if len(names) == 0 {
		t.Fatal("there are no repositories")
	}
	for _, name := range names {
		t.Run(filepath.Base(name), func(t *testing.T) {
			archive, err := txtar.ParseFile(name)
			if err != nil {
				t.Fatal(err)
			}
			var got []string
			for _, f := range checkFolder(t, lay(t, archive.Files...), map[string]string{"given": "1"}).Files {
				got = append(got, fmt.Sprint(f.Path, " ", f.Verdict, " ", strings.Join(slices.Concat(f.Needs, f.Hosts), ", ")))
				for _, finding := range f.Findings {
					got = append(got, fmt.Sprint(f.Path, ":", finding.Line, " ", finding.Verdict, " ", finding.Message))
				}
			}
			want := slices.DeleteFunc(strings.Split(string(archive.Comment), "\n"), func(line string) bool { return line == "" || line[0] == '#' })
			if !slices.EqualFunc(got, want, func(got, want string) bool {
				words := append(strings.SplitN(want, " ", 3), "")
				return strings.HasPrefix(got, words[0]+" "+words[1]+" ") && strings.Contains(got, words[2])
			}) {
				t.Errorf("got\n%s\nwant\n%s", strings.Join(got, "\n"), strings.Join(want, "\n"))
			}
		})
	}
}

func TestHostsComeWithoutPasswords(t *testing.T) {
	for url, want := range map[string]string{
		"ftp://ada:s3/cr@t?x@files.example.org/in":          "ftp://files.example.org",
		"jdbc:mysql://db:3306/shop?user=ada&password=a@b.c": "jdbc:mysql://db:3306",
		"jdbc:sqlserver://db;password=a@b.c":                "jdbc:sqlserver://db",
		"jdbc:oracle:thin:ada/secret@db:1521:orcl":          "jdbc:oracle://db:1521",
		"jdbc:hive2://a:2181,b:2181/;password=x":            "jdbc:hive2://a:2181 jdbc:hive2://b:2181",
		"s3n://KEY:se/cret@bucket/logs":                     "s3n://bucket",
		"ftp://ada:12;a=b@files/in":                         "",
		"file:///tmp/x hdfs:///y":                           "",
	} {
		v := new(visit)
		if v.hostsIn(url); strings.Join(v.Hosts, " ") != want {
			t.Errorf("%s gave %q, want %q", url, v.Hosts, want)
		}
	}
}

func TestUsersTextStaysText(t *testing.T) {
	report := checkFolder(t, lay(t, txtar.File{Name: "<img src=x>\x1b.hql", Data: []byte("SELECT 1 '<script>' '<b>';\nCREATE USER a IDENTIFIED BY 'hunter2';\nSELECT 1 password 'hunter2';")}), nil)
	var page, text strings.Builder
	if err := cmp.Or(report.WriteHTML(&page), report.WriteText(&text), report.WriteJSON(&text)); err != nil {
		t.Fatal(err)
	}
	if all := page.String() + text.String(); strings.Contains(page.String(), "<img") || strings.Contains(page.String(), "<script") || !strings.Contains(page.String(), "&lt;img") ||
		strings.Contains(all, "\x1b") || strings.Contains(all, "hunter2") || report.Passes(nil) {
		t.Error(all)
	}
}

func TestPasswordsAreMaskedFarFromTheirNames(t *testing.T) {
	report := checkFolder(t, lay(t,
		txtar.File{Name: "a.pig", Data: []byte("%default PASS hunter1\na = load 's3n://KEY:hunter2/hunter3@bucket/x';\ndump a;\n" +
			"store a into 'y' using Db('jdbc:mysql://db/d', 'ada' 'hunter4');\nstore a into 'z' using Db('ada', $PASS);")},
		txtar.File{Name: "b.hql", Data: []byte("create table b (x int) location 'wasb://c@a/x?sig=hunter5';")},
		txtar.File{Name: "c.sh", Data: []byte("pig -x local $token.pig; pig -password hunter6 -f $secret/c.pig")},
	), map[string]string{"secret": "hunter7"})
	var text strings.Builder
	if err := report.WriteJSON(&text); err != nil || strings.Contains(text.String(), "hunter") || strings.Count(text.String(), secret.Mask) < 5 {
		t.Error(err, &text)
	}
}

func TestLimits(t *testing.T) {
	root := lay(t,
		txtar.File{Name: "large.pig", Data: make([]byte, maxFileBytes+1)},
		txtar.File{Name: strings.Repeat("d/", maxDepth+1) + "deep.pig"},
		txtar.File{Name: "nested.sh", Data: []byte(strings.Repeat("(", 100_000) + " pig x")},
		txtar.File{Name: "doubles.sh", Data: []byte("a=x\n" + strings.Repeat("a=$a$a\n", 80) + "pig $a")},
		txtar.File{Name: "itself.sh", Data: []byte("f() { f; f; }; f; pig $x; ./itself.sh; ./itself.sh; ./itself.sh")},
		txtar.File{Name: "linked.hql", Data: []byte("source link.hql;")},
		txtar.File{Name: "../outside.hql", Data: []byte("SELECT 1;")})
	if err := os.Symlink("../outside.hql", filepath.Join(root, "link.hql")); err != nil {
		t.Fatal(err)
	}
	report := checkFolder(t, root, nil)
	if report.Counts[Unknown] != 5 || len(report.Files) != 5 || len(report.Skipped) != 2 || report.Passes(nil) || !report.Passes([]Verdict{Unknown}) {
		t.Errorf("got %+v", report)
	}
}

func FuzzScripts(f *testing.F) {
	suffixes := []string{".sh", ".pig", ".hql", ".jaql", ".hbase"}
	for i, seed := range []string{
		"a=(x ${1:-y}); for f in \"${a[@]}\"; do cat <<E | pig\n$f\nE\ndone", "a = load '$x' using b.C(); b = a {; dump b\nfs -ls",
		"create table t (a int); select f(${x}) from t; !hadoop x;", "x = [1] -> transform $ + y; import m;", "create 't', 'f'\n3.times { put 't', 1 }",
	} {
		f.Add(uint8(i), seed)
	}
	f.Fuzz(func(t *testing.T, suffix uint8, text string) {
		for _, checked := range checkFolder(t, lay(t, txtar.File{Name: "job" + suffixes[int(suffix)%len(suffixes)], Data: []byte(text)}), nil).Files {
			for _, finding := range checked.Findings {
				if strings.HasPrefix(finding.Message, "a fault in sengi") {
					t.Error(finding.Message)
				}
			}
		}
	})
}
