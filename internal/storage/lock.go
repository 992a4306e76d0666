package storage

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"time"

	"github.com/gofrs/flock"
	"github.com/zeebo/xxh3"

	"github.com/sengi-project/sengi/internal/settings"
	"github.com/sengi-project/sengi/internal/stoppable"
)

// LockMode says whether others may hold a lock at the same time.
type LockMode uint8

const (
	// Shared excludes only Exclusive holders.
	Shared LockMode = iota
	// Exclusive excludes everyone.
	Exclusive
)

// The package's own locks. No caller's name starts with a NUL.
const (
	renameLock = "\x00rename"
	repairLock = "\x00repair"
	settleLock = "\x00settle"
)

const (
	lockPoll     = 5 * time.Millisecond
	lockPatience = 2 * time.Second
)

// Lock waits for the lock called name, such as "table default.logs", which all
// processes with this home share and which dies with its holder. Each call is
// a separate holder, so release a Shared lock before asking for it Exclusive.
// When Lock returns, any commit that an earlier holder died in has been repaired.
func (n *Namespace) Lock(ctx context.Context, name string, mode LockMode) (unlock func(), err error) {
	if n.IsRehearsal() {
		return func() {}, nil
	}
	if n.confined && mode == Exclusive {
		return nil, errReadOnly()
	}
	unlock, err = lockNamed(ctx, n.settings.Home, name, mode, func() {
		fmt.Fprintf(n.notices, "note: waiting for another job that is using %s\n", name)
	})
	if err != nil {
		return nil, err
	}
	if err := n.Repair(); err != nil {
		unlock()
		return nil, err
	}
	return unlock, nil
}

// LockAll takes several locks exclusively. It holds none while it waits, so others may take them in any order.
func (n *Namespace) LockAll(ctx context.Context, names []string) (unlock func(), err error) {
	impatient, cancel := context.WithCancel(ctx)
	cancel()
	var held []func()
	unlock = func() {
		for _, release := range held {
			release()
		}
		held = nil
	}
	for first := 0; len(held) < len(names); {
		next, patience := (first+len(held))%len(names), impatient
		if len(held) == 0 {
			patience = ctx
		}
		release, err := n.Lock(patience, names[next], Exclusive)
		if err == nil {
			held = append(held, release)
			continue
		}
		if unlock(); ctx.Err() != nil || !errors.Is(err, context.Canceled) {
			return nil, err
		}
		first = next
	}
	return unlock, nil
}

// lockNamed calls slow, if it is not nil, once the wait is long enough to notice.
func lockNamed(ctx context.Context, home settings.Home, name string, mode LockMode, slow func()) (func(), error) {
	dir, err := home.MakeSystem("locks")
	if err != nil {
		return nil, err
	}
	lock := flock.New(filepath.Join(dir, fmt.Sprintf("%x", xxh3.HashString128(name).Bytes())))
	try := lock.TryLock
	if mode == Shared {
		try = lock.TryRLock
	}
	for waited := time.Duration(0); ; waited += lockPoll {
		if held, err := try(); err != nil {
			return nil, home.Unusable(err)
		} else if held {
			return func() { lock.Close() }, nil
		}
		if waited == lockPatience && slow != nil {
			slow()
		}
		if !stoppable.Sleep(ctx, lockPoll) {
			return nil, ctx.Err()
		}
	}
}
