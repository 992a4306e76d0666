package hivesession

import (
	"io"
	"slices"
	"testing"

	"github.com/sengi-project/sengi/internal/diag"
	"github.com/sengi-project/sengi/internal/settings"
	"github.com/sengi-project/sengi/internal/storage"
)

func TestSuggestKnowsTheCatalog(t *testing.T) {
	home := t.TempDir()
	config, err := settings.Load(settings.Sources{Dir: home, Getenv: func(name string) string { return map[string]string{"SENGI_HOME": home, "USER": "ann"}[name] }})
	if err != nil {
		t.Fatal(err)
	}
	files := storage.New(config, home, io.Discard)
	defer files.Close()
	s := New(Config{Settings: config, Storage: files, Stdout: io.Discard, Stderr: io.Discard, Report: func(err error, _ int) int { t.Fatal(err); return 1 }})
	defer s.Close()
	s.Run(t.Context(), diag.NewSource("", "create table pets (zname string) partitioned by (zone int); create database farm; create table farm.cows (n int)"))
	for _, c := range []struct {
		typed  string
		length int
		want   []string
	}{
		{"SELE", 4, []string{"SELECT"}},
		{"use default; select concat_", 7, []string{"concat_ws("}},
		{"select * from p", 1, []string{"pets"}},
		{"select * from farm.", 0, []string{"cows"}},
		{"select * from pets p where p.z", 1, []string{"zname", "zone"}},
		{"use f", 1, []string{"farm"}},
		{"set hive.cli.print.h", 16, []string{"hive.cli.print.header"}},
	} {
		if length, got := s.Suggest(t.Context(), c.typed); length != c.length || !slices.Equal(got, c.want) {
			t.Errorf("%q gave %d, %q; want %d, %q", c.typed, length, got, c.length, c.want)
		}
	}
}
