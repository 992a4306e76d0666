package daemon

import (
	"encoding/json"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/gofrs/flock"

	"github.com/sengi-project/sengi/internal/diag"
	"github.com/sengi-project/sengi/internal/settings"
)

// Folder, in the system folder, holds these files for each service:
//
//	NAME.lock   held by the process that runs it, and tried only by those who would, and by Hold
//	NAME.ready  held while NAME.json is true, and tried by those who look
//	NAME.json   its Record
//	NAME.log    its output, when it runs in the background
const Folder = "services"

// Record describes a service that is ready.
type Record struct {
	Name string
	PID  int
	// Addresses has a host and port for each name given to Listen.
	Addresses map[string]string
	// Control is where Stop sends the Token.
	Control, Token string
	// Remotes are those of its settings, by which it runs its clients' jobs.
	Remotes []settings.Remote `json:",omitempty"`
}

// CheckShadows fails if a service is running that would take a client's jobs out from under the client's shadow mounts.
func CheckShadows(client *settings.Settings, name string) error {
	for _, remote := range client.Remotes {
		if !remote.Shadow {
			continue
		}
		if record, running := Find(client.Home, name); running && !slices.Contains(record.Remotes, remote) {
			return diag.Errorf("the server %s was started without the shadow mount of %s, so it would run the job for real", name, remote.Root).
				WithHint("Stop it with `sengi serve --stop %s`, or give the rehearsal a SENGI_HOME of its own.", name)
		}
	}
	return nil
}

// Find reports a service that is ready, in any process. It creates nothing.
func Find(home settings.Home, name string) (Record, bool) {
	ready := flock.New(home.System(Folder, name+".ready"), flock.SetFlag(os.O_RDONLY))
	defer ready.Close()
	if free, err := ready.TryRLock(); free || err != nil {
		return Record{}, false
	}
	var record Record
	text, err := os.ReadFile(home.System(Folder, name+".json"))
	return record, err == nil && json.Unmarshal(text, &record) == nil
}

// Running lists the services that are ready, by name.
func Running(home settings.Home) []Record {
	var records []Record
	entries, _ := os.ReadDir(home.System(Folder))
	for _, entry := range entries {
		if name, ok := strings.CutSuffix(entry.Name(), ".ready"); ok {
			if record, ok := Find(home, name); ok {
				records = append(records, record)
			}
		}
	}
	return records
}

// LogPath is where a service that Start began writes.
func LogPath(home settings.Home, name string) string { return home.System(Folder, name+".log") }

func lockPath(home settings.Home, name string) string { return home.System(Folder, name+".lock") }

// publish makes the record true until ready is closed.
func (r Record) publish(ready *flock.Flock) error {
	text, err := json.Marshal(r)
	if err == nil {
		err = os.WriteFile(filepath.Join(filepath.Dir(ready.Path()), r.Name+".json"), text, 0o600)
	}
	if err != nil {
		return err
	}
	return ready.Lock()
}
