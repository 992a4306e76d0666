package storage

import (
	"strings"
	"testing"

	"github.com/sengi-project/sengi/internal/diag"
)

func TestAMissingPathGetsItsLikelyFix(t *testing.T) {
	f := newFixture(t)
	f.put(files{
		"/ratings": "", "/data/tides/2024.csv": "", "/data/out_py/part-00000": "", "/data/out_r/part-00000": "", "notes/list.txt": "",
		"/by_day/vectors/dense/part-r-00000": "", "/other/dense/part-r-00000": "", "/user/hive/warehouse/boats/fleet.csv": "", ".Trash/Current/gone.txt": "",
	})
	f.must(f.Local().Put("here.txt", strings.NewReader(""), false))
	for name, want := range map[string]string{
		"/ratings/all.tsv":            "/ratings is a file, not a folder. If -put",
		"/data/tides/2042.csv":        "Did you mean /data/tides/2024.csv?",
		"/dtaa/tide/2024.csv":         "Did you mean /data/tides/2024.csv?",
		"/data/tide/*.csv":            "Did you mean /data/tides/*.csv?",
		"/data/out_python/part-00000": "Did you mean /data/out_py/part-00000?",
		"/data/out_r/part-0000":       "Did you mean /data/out_r/part-00000?",
		"/out_r/part-*":               "Did you mean /data/out_r/part-*?",
		"/data/2024.csv":              "Did you mean /data/tides/2024.csv?",
		"/weekly/vectors/dense":       "Did you mean /by_day/vectors/dense?",
		"papers/list.txt":             "Did you mean notes/list.txt?",
		"/fleet.csv":                  "Did you mean /user/hive/warehouse/boats/fleet.csv? Hive's LOAD DATA moves",
		"<FOLDER>/2024.csv":           "<FOLDER> looks like a placeholder.",
		"/data/tides/*.json":          "/data/tides has no *.json. It holds 2024.csv.",
		// Neither another job's output nor the trash is what was meant.
		"/data/sums/part-00000": "/data has no sums. It holds out_py, out_r, tides.",
		"/tmp/gone.txt":         "/tmp has no gone.txt. It is empty.\nA local file gets there with hadoop fs -put.",
		"/tmp/in/here.txt":      "/tmp has no in. It is empty.\nTo copy in the here.txt of the working directory: hadoop fs -mkdir -p /tmp/in && hadoop fs -put here.txt /tmp/in",
	} {
		if _, err := f.Inputs(name, InputOptions{}); err == nil {
			t.Errorf("%s exists", name)
		} else if got := diag.From(err).Hint; !strings.HasPrefix(got, want) {
			t.Errorf("%s: got %q, want %q", name, got, want)
		}
	}
	if got := f.Local().MissingHint("hree.txt"); got != "Did you mean here.txt?" {
		t.Errorf("among local files, got %q", got)
	}
	if _, err := f.Begin("/ratings/out", CreateNew); err == nil || !strings.Contains(diag.From(err).Hint, "hadoop fs -mkdir") {
		t.Errorf("an output under a file got %v", err)
	}
}
