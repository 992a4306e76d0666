package daemon

import (
	"cmp"
	"context"
	"io"
	"net"
	"os"
	"os/exec"
	"strings"
	"time"

	"github.com/gofrs/flock"

	"github.com/sengi-project/sengi/internal/diag"
	"github.com/sengi-project/sengi/internal/process"
	"github.com/sengi-project/sengi/internal/settings"
)

// Start returns once the service is ready. If no process runs it, one is started with `sengi serve NAME`,
// which outlives this one. It gets env, and the settings that were given as flags.
func Start(ctx context.Context, s *settings.Settings, env process.Env, name string) (Record, error) {
	for ctx.Err() == nil {
		if record, ok := Find(s.Home, name); ok {
			return record, nil
		}
		child, ended, err := spawn(s, env, name)
		if err != nil {
			return Record{}, err
		}
		for waiting := true; waiting; {
			if record, ok := Find(s.Home, name); ok {
				if record.PID != child.Pid {
					// Another was faster. Left alone, this one could undo a stop that comes before it looks.
					_ = child.Kill()
				}
				return record, nil
			}
			select {
			case <-ctx.Done():
				waiting = false
			case <-time.After(poll):
			case err := <-ended:
				if err != nil {
					return Record{}, err
				}
				// It gave way to another process, which may itself have ended since.
				waiting = false
			}
		}
	}
	return Record{}, ctx.Err()
}

func spawn(s *settings.Settings, env process.Env, name string) (_ *os.Process, ended <-chan error, err error) {
	self, err := os.Executable()
	if err != nil {
		return nil, nil, err
	}
	if _, err := s.Home.MakeSystem(Folder); err != nil {
		return nil, nil, err
	}
	path, before := LogPath(s.Home, name), int64(0)
	trimLog(path)
	if info, err := os.Stat(path); err == nil {
		before = info.Size()
	}
	log, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_APPEND, 0o600)
	if err != nil {
		return nil, nil, s.Home.Unusable(err)
	}
	defer log.Close()
	child := &exec.Cmd{
		Path: self, Args: []string{"sengi", "serve", name}, Dir: string(s.Home), Stdout: log, Stderr: log,
		Env: env.With(s.Variables()...), SysProcAttr: detached(),
	}
	if err := child.Start(); err != nil {
		return nil, nil, err
	}
	result := make(chan error, 1)
	go func() {
		err := child.Wait()
		if err != nil {
			text, _ := os.ReadFile(path)
			said := strings.TrimSpace(string(text[min(before, int64(len(text))):]))
			err = diag.Errorf("%s did not start", name).WithHint("%s", cmp.Or(said, err.Error()))
		}
		result <- err
	}()
	return child.Process, result, nil
}

// Stop ends a service, with those that ran only for it, and leaves the rest of its process running. It returns once their data
// is closed, and reports whether it was running.
func Stop(ctx context.Context, home settings.Home, name string) (bool, error) {
	record, ok := Find(home, name)
	if !ok {
		return false, nil
	}
	conn, err := new(net.Dialer).DialContext(ctx, "tcp", record.Control)
	if err != nil {
		if now, ok := Find(home, name); !ok || now.Token != record.Token {
			return true, nil
		}
		return true, diag.Errorf("cannot reach %s, which is process %d: %w", name, record.PID, err)
	}
	defer conn.Close()
	defer context.AfterFunc(ctx, func() { conn.Close() })()
	// Either fails if the process ends first.
	if _, err := io.WriteString(conn, record.Token); err == nil {
		_, _ = io.Copy(io.Discard, conn)
	}
	return true, ctx.Err()
}

// Hold stops the named services in turn, and makes any start of them wait until release. Each must come before those that it needs.
// The caller may then delete anything but Folder.
func Hold(ctx context.Context, home settings.Home, names []string) (release func(), err error) {
	if _, err := home.MakeSystem(Folder); err != nil {
		return nil, err
	}
	var locks []*flock.Flock
	release = func() {
		for _, lock := range locks {
			lock.Close()
		}
	}
	for _, name := range names {
		lock := flock.New(lockPath(home, name))
		locks = append(locks, lock)
		if err := seize(ctx, home, name, lock); err != nil {
			release()
			return nil, err
		}
	}
	return release, nil
}

// seize tries until it has the lock, since a client may start the service again after each stop.
func seize(ctx context.Context, home settings.Home, name string, lock *flock.Flock) error {
	for ctx.Err() == nil {
		if held, err := lock.TryLock(); err != nil {
			return home.Unusable(err)
		} else if held {
			return nil
		}
		if was, err := Stop(ctx, home, name); err != nil {
			return err
		} else if !was {
			time.Sleep(poll)
		}
	}
	return ctx.Err()
}
