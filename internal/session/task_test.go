package session

import (
	"encoding/json"
	"path/filepath"
	"strings"
	"testing"

	"github.com/sengi-project/sengi/internal/process"
	"github.com/sengi-project/sengi/internal/settings"
)

func TestATaskWithoutTheJobsHomeDoesNotReadThroughItsShadow(t *testing.T) {
	const root = "hdfs://127.0.0.1:1"
	own, err := settings.Load(settings.Sources{Getenv: process.Env{"SENGI_HOME=" + t.TempDir()}.Get})
	if err != nil {
		t.Fatal(err)
	}
	secrets, err := json.Marshal(settings.Access{Home: settings.Home(filepath.Join(t.TempDir(), "absent")), FS: root, Remotes: []settings.Remote{{Root: root, Shadow: true}}})
	if err != nil {
		t.Fatal(err)
	}
	equipment, err := TaskOptions{Settings: own}.equip(t.Context(), secrets, []byte("{}"), t.TempDir())
	if err != nil {
		t.Fatal(err)
	}
	if _, err := equipment.Config.Open(root + "/in"); err == nil || !strings.Contains(err.Error(), "cannot reach the shadow mount") {
		t.Error("got", err)
	}
	if _, err := equipment.Close(); err != nil {
		t.Error(err)
	}
}
