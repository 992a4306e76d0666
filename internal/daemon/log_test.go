package daemon

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func TestALongLogIsSetAsideWhileItIsOpen(t *testing.T) {
	path := filepath.Join(t.TempDir(), "oozie.log")
	log, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_APPEND, 0o600)
	if err != nil {
		t.Fatal(err)
	}
	defer log.Close()
	full := strings.Repeat("x", maxLog)
	for _, text := range []string{full, "past the limit\n", "later\n"} {
		if _, err := log.WriteString(text); err != nil {
			t.Fatal(err)
		}
		trimLog(path)
	}
	now, _ := os.ReadFile(path)
	older, _ := os.ReadFile(path + ".1")
	if string(now) != "later\n" || string(older) != full+"past the limit\n" {
		t.Errorf("the log has %d bytes, and the older one %d", len(now), len(older))
	}
}
