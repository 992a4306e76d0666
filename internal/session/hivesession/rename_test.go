package hivesession

import (
	"io"
	"strings"
	"testing"

	"github.com/sengi-project/sengi/internal/catalog"
	"github.com/sengi-project/sengi/internal/diag"
	"github.com/sengi-project/sengi/internal/settings"
	"github.com/sengi-project/sengi/internal/storage"
)

// A rename that is killed has recorded its move, and may have made it, but has not changed the table.
func TestAKilledRenameIsUndone(t *testing.T) {
	for _, moved := range []bool{false, true} {
		config := &settings.Settings{Home: settings.Home(t.TempDir()), Engine: "local", FS: storage.SandboxRoot, User: "ann", Threads: 1, Memory: 1 << 28}
		files := storage.New(config, t.TempDir(), io.Discard)
		var out strings.Builder
		s := New(Config{Settings: config, Storage: files, Stdout: &out, Stderr: io.Discard, Silent: true, Report: func(err error, code int) int {
			t.Error(err)
			return code
		}})
		s.Run(t.Context(), diag.NewSource("before", "create table t (n int); insert into t values (7)"))
		move := catalog.Move{From: storage.SandboxRoot + "/user/hive/warehouse/t", To: storage.SandboxRoot + "/user/hive/warehouse/u"}
		err := s.catalog.BeginMoves(t.Context(), []catalog.Move{move})
		if err == nil && moved {
			err = files.Rename(move.From, move.To)
		}
		s.Run(t.Context(), diag.NewSource("after", "create table u (n int); select n from t; select count(*) from u"))
		if err != nil || out.String() != "7\n0\n" || s.Close() != nil || files.Close() != nil {
			t.Errorf("moved %t: got %q, %v", moved, &out, err)
		}
	}
}
