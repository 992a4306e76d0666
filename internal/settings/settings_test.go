package settings

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

func load(t *testing.T, config string, env map[string]string) (*Settings, error) {
	t.Helper()
	dir := t.TempDir()
	if err := os.WriteFile(filepath.Join(dir, "config.toml"), []byte(config), 0o666); err != nil {
		t.Fatal(err)
	}
	return Load(Sources{Flags: map[string]string{"home": "."}, Dir: dir, Getenv: func(name string) string { return env[name] }})
}

func TestValues(t *testing.T) {
	s, err := load(t, "\ufeffhive_version = 2.3\r\n[mounts]\r\n'hdfs://a' = 'hdfs:///'\r\n'hdfs://a/b' = 'file:///b'",
		map[string]string{"SENGI_DEBUG": "batch=3, force-spill,,chunk=16", "USER": "alice"})
	if err != nil {
		t.Fatal(err)
	}
	if s.Debug != (Debug{BatchRows: 3, ForceSpill: true, ChunkBytes: 16}) || s.User != "alice" || s.Threads < 1 || s.Memory < minMemory ||
		!slices.Equal(s.Mounts, []Mount{{"hdfs://a/b", "file:///b"}, {"hdfs://a", "hdfs:///"}}) {
		t.Errorf("got %+v", s)
	}
}

func TestMemorySizes(t *testing.T) {
	for text, want := range map[string]int64{
		"512MB": 512 << 20, "512m": 512 << 20, "1.5 GiB": 3 << 29, "2097152": 2 << 20, "4096kb": 4 << 20, "1T": 1 << 40,
		"512": 0, "-1GB": 0, "lots": 0, "GB": 0, "1mg": 0, "1e30": 0, "NaN": 0, "inf": 0,
	} {
		var s Settings
		if err := s.setMemory(text); s.Memory != want || (err == nil) != (want > 0) {
			t.Errorf("%q gave %d, %v", text, s.Memory, err)
		}
	}
}

func TestMistakesAreNamed(t *testing.T) {
	for _, c := range []struct{ config, variable, value, want string }{
		{config: "thread = 2", want: `config.toml: error: unknown setting "thread"`},
		{config: "threads = 2\nmemory = 4GB", want: "config.toml:2: error: "},
		{config: "threads = [2]", want: "threads must be a string or a number"},
		{config: "threads = 0", want: "config.toml: error: threads must be a whole number"},
		{config: "[mounts]\n'hdfs://a' = '/srv'", want: "must map one URI to another"},
		{config: "mounts = 1", want: "must map one URI to another"},
		{variable: "SENGI_HIVE_VERSION", value: "4", want: `unknown Hive version "4"`},
		{variable: "SENGI_ENGINE", value: "flink", want: `error: unknown engine "flink"`},
		{variable: "SENGI_FS", value: "/data", want: "is not a URI"},
		{variable: "HADOOP_USER_NAME", value: "../root", want: "cannot be a user name"},
		{variable: "SENGI_DEBUG", value: "batch=0", want: "batch needs a positive whole number"},
		{variable: "SENGI_DEBUG", value: "no-assembly=0", want: "no-assembly takes no value"},
		{variable: "SENGI_DEBUG", value: "cpuprofile", want: "needs a file name"},
		{variable: "SENGI_DEBUG", value: "fast", want: `SENGI_DEBUG: error: unknown switch "fast"`},
	} {
		if _, err := load(t, c.config, map[string]string{c.variable: c.value}); err == nil || !strings.Contains(err.Error(), c.want) {
			t.Errorf("%+v: got %v", c, err)
		}
	}
}

func TestPlainOption(t *testing.T) {
	known := func(option string) bool { return option == "-f" || option == "--hiveconf" }
	for typed, want := range map[string]string{"–f": "-f", "—hiveconf": "--hiveconf", "-–hiveconf": "--hiveconf", "–other": "–other", "--f": "--f", "f": "f", "": ""} {
		if got := PlainOption(typed, known); got != want {
			t.Errorf("%q gave %q", typed, got)
		}
	}
}

func FuzzParsers(f *testing.F) {
	for _, seed := range []string{"batch=3,no-assembly", "1.5GB", "threads = 2\n[mounts]\n'a:/' = 'b:/'"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		var s Settings
		if s.setMemory(text) == nil && s.Memory < minMemory {
			t.Errorf("memory %d", s.Memory)
		}
		if debug, _ := parseDebug(text); debug.BatchRows < 0 || debug.ChunkBytes < 0 {
			t.Errorf("debug %+v", debug)
		}
		if file, _ := parseConfig(text, s.declarations()); len(file.values) > len(s.declarations()) {
			t.Errorf("values %v", file.values)
		}
	})
}
