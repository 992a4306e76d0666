package session

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"io"
	"os"
	"slices"

	"github.com/sengi-project/sengi/internal/cluster"
	"github.com/sengi-project/sengi/internal/diag"
	"github.com/sengi-project/sengi/internal/engine"
	"github.com/sengi-project/sengi/internal/function"
	"github.com/sengi-project/sengi/internal/function/hivefn"
	"github.com/sengi-project/sengi/internal/function/jaqlfn"
	"github.com/sengi-project/sengi/internal/function/mapredfn"
	"github.com/sengi-project/sengi/internal/function/pigfn/library"
	"github.com/sengi-project/sengi/internal/lang/jaql/descriptor"
	"github.com/sengi-project/sengi/internal/process"
	"github.com/sengi-project/sengi/internal/settings"
	"github.com/sengi-project/sengi/internal/storage"
	"github.com/sengi-project/sengi/internal/storage/drivers"
)

// Kit carries to a cluster's tasks the functions and runners that a tool makes for one job. Without one, those stay with the coordinator.
type Kit struct {
	// Name is the kit's key in TaskOptions.Kits, where Unpack must be.
	Name   string
	Pack   func() ([]byte, error)
	Unpack Unpacker
	// Functions are those that Unpack gives, and HasRunners says that it gives the session's runners.
	Functions  function.Set
	HasRunners bool
	// Stateless says that no volatile function of the job keeps anything from row to row that changes a result.
	Stateless bool
	// Collect, if set, is given what one attempt at each task has reported.
	Collect func([]byte) error
}

// Unpacker restores in a task what a Kit has packed.
type Unpacker func(at TaskSite, packed []byte) (*Unpacked, error)

// TaskSite is where a task runs.
type TaskSite struct {
	Context  context.Context
	Settings *settings.Settings
	Storage  *storage.Namespace
	Host     process.Command
	// Scratch is a folder that goes with the task.
	Scratch string
}

// Unpacked is a task's copy of a Kit.
type Unpacked struct {
	Functions function.Set
	Runners   map[string]Runner
	// Close ends whatever was started, and returns the report for Collect.
	Close func() ([]byte, error)
}

// packedKit is what a task is told beside its stage.
type packedKit struct {
	Name  string
	State []byte
	// Dir and Zone are the coordinator's working directory and time zone.
	Dir, Zone string
}

// travellingFunctions are those that are the same in every process.
func travellingFunctions() []function.Set {
	plain := slices.DeleteFunc(jaqlfn.Library(), func(b jaqlfn.Builtin) bool { return b.Effect || b.Calls || b.Sequential })
	return []function.Set{library.Functions(), hivefn.Set(), mapredfn.Set(), jaqlfn.Structure(), jaqlfn.Functions(nil, plain), descriptor.Conversions()}
}

// TaskOptions describe one attempt at a task of a cluster.
type TaskOptions struct {
	Number int
	// Scratch is a folder for temporary files, or "" for the system's.
	Scratch string
	// Settings give the threads and the memory. The job gives the storage.
	Settings *settings.Settings
	// Host is for the programs that the task runs. They start in the job's working directory, if this machine has it.
	Host process.Command
	Kits map[string]Unpacker
	// SetZone, if set, is given the job's time zone before anything asks for the process's.
	SetZone func(id string) error
}

// RunTask is cluster.Work.
func RunTask(ctx context.Context, options TaskOptions, in io.Reader, out io.Writer) (code int, err error) {
	return cluster.Work(ctx, cluster.Machine{
		Number: options.Number, Threads: options.Settings.Threads, Memory: options.Settings.Memory, Scratch: options.Scratch,
		Equip: func(secrets, kit []byte, scratch string) (*cluster.Equipment, error) {
			return options.equip(ctx, secrets, kit, scratch)
		},
	}, in, out)
}

func (o TaskOptions) equip(ctx context.Context, secrets, kit []byte, scratch string) (_ *cluster.Equipment, err error) {
	var access settings.Access
	var packed packedKit
	if json.Unmarshal(secrets, &access) != nil || json.Unmarshal(kit, &packed) != nil {
		return nil, diag.Errorf("the task was not told how to reach the job's storage")
	}
	if o.SetZone != nil {
		if err := o.SetZone(packed.Zone); err != nil {
			return nil, err
		}
	}
	at := TaskSite{Context: ctx, Settings: o.Settings.WithAccess(access), Host: o.Host, Scratch: scratch}
	if info, err := os.Stat(packed.Dir); err == nil && info.IsDir() {
		at.Host.Dir = packed.Dir
	}
	at.Host.Dir = cmp.Or(at.Host.Dir, scratch)
	reach := drivers.All()
	if at.Settings.Home != access.Home {
		// Without the shadow's record, the task would read the files that a rehearsal has replaced.
		reach.Shadow = func(site storage.Site, _ storage.Reader, _ storage.Sandbox) (storage.Remote, error) {
			return nil, diag.Errorf("a task cannot reach the shadow mount of %s, since its machine has no %s", site.Root, access.Home).
				WithHint("List in SENGI_SHARED_FOLDERS only the folders that every machine has mounted.")
		}
	}
	at.Storage = storage.New(at.Settings, at.Host.Dir, io.Discard).Reach(reach)
	unpacked := &Unpacked{Close: func() ([]byte, error) { return nil, nil }}
	if packed.Name != "" {
		if unpacked, err = o.Kits[packed.Name](at, packed.State); err != nil {
			return nil, errors.Join(err, at.Storage.Close())
		}
	}
	s := New(at.Settings, at.Storage, io.Discard, append(travellingFunctions(), unpacked.Functions)...)
	return &cluster.Equipment{
		Config:  engine.Config{Functions: s.functions, Open: s.open, Folder: s.folder, Runners: unpacked.Runners, Host: at.Host},
		Storage: at.Storage,
		Close: func() ([]byte, error) {
			report, err := unpacked.Close()
			return report, errors.Join(err, at.Storage.Close())
		},
	}, nil
}
