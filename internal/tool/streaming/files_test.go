package streaming

import (
	"io"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"github.com/sengi-project/sengi/internal/process"
	"github.com/sengi-project/sengi/internal/settings"
	"github.com/sengi-project/sengi/internal/storage"
	"github.com/sengi-project/sengi/internal/tool/mapreduce"
)

// Hadoop's cluster tasks get what -files ships, and its local runner's see the working directory (HadoopStreaming.md,
// "Packaging Files With Job Submissions"). A file that the command itself names goes in both cases.
func TestAClusterGetsOnlyTheFilesThatAJobNames(t *testing.T) {
	dir := t.TempDir()
	for _, name := range []string{"id_rsa", "map.py", "stop.txt", "words.txt"} {
		if err := os.WriteFile(filepath.Join(dir, name), []byte("text\n"), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	named := []string{"stop.txt", "map.py", "words.txt"}
	for engine, want := range map[string][]string{"local": {"stop.txt", "id_rsa", "map.py", "words.txt"}, "spark": named, "yarn": named} {
		config := &settings.Settings{Home: settings.Home(t.TempDir()), Engine: engine, FS: storage.SandboxRoot, User: "ann"}
		files := storage.New(config, dir, io.Discard)
		j := &job{Job: mapreduce.Environment{Context: t.Context(), Settings: config, Storage: files, Host: process.Command{Dir: dir}}.NewJob()}
		j.Set(mapreduce.Files, "stop.txt")
		var err error
		if j.files, err = j.shippedFiles(); err != nil {
			t.Fatal(err)
		}
		var got []string
		for _, file := range j.filesFor([]string{"python3", "map.py", "./words.txt"}) {
			got = append(got, file.Name)
		}
		if err := files.Close(); err != nil || !slices.Equal(got, want) {
			t.Errorf("on the engine %s a task gets %q, want %q (%v)", engine, got, want, err)
		}
	}
}
