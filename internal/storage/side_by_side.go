package storage

import (
	"errors"
	"io/fs"
	"runtime"
	"sync"
	"sync/atomic"
)

// askShare is how many questions a goroutine takes at a time. Fewer than two shares are not worth a second one.
const askShare = 32

// sideBySide asks the file system about many items, on all processors, and gives the answers in their order.
func sideBySide[T, R any](items []T, ask func(T) (R, error)) ([]R, []error) {
	return inShares(items, ask, askShare, runtime.GOMAXPROCS(0))
}

// askEach is sideBySide for any file system. A remote's answers are waited for, not worked for.
func askEach[T, R any](n *Namespace, items []T, ask func(T) (R, error)) ([]R, []error) {
	if len(n.settings.Remotes) == 0 {
		return sideBySide(items, ask)
	}
	return inShares(items, ask, 1, max(remotesAtOnce, runtime.GOMAXPROCS(0)))
}

func inShares[T, R any](items []T, ask func(T) (R, error), share, goroutines int) ([]R, []error) {
	answers, errs := make([]R, len(items)), make([]error, len(items))
	var taken atomic.Int64
	work := func() {
		for {
			from := int(taken.Add(int64(share))) - share
			if from >= len(items) {
				return
			}
			for i := from; i < min(from+share, len(items)); i++ {
				answers[i], errs[i] = ask(items[i])
			}
		}
	}
	var group sync.WaitGroup
	for helpers := len(items)/share - 1; helpers > 0 && helpersAtWork.Load() < int32(goroutines-1); helpers-- {
		helpersAtWork.Add(1)
		group.Go(func() {
			defer helpersAtWork.Add(-1)
			work()
		})
	}
	work()
	group.Wait()
	return answers, errs
}

// helpersAtWork keeps nested folders from multiplying goroutines, and with them open files.
var helpersAtWork atomic.Int32

// present drops the answers about what does not exist, and returns the first other error.
func present[R any](answers []R, errs []error) ([]R, error) {
	kept := answers[:0]
	for i, err := range errs {
		if err == nil {
			kept = append(kept, answers[i])
		} else if !errors.Is(err, fs.ErrNotExist) {
			return nil, err
		}
	}
	return kept, nil
}
