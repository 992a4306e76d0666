package stoppable

import (
	"context"
	"errors"
	"io"
	"slices"
	"strings"
	"testing"
	"time"
)

func TestEachStartsNothingAfterAFailure(t *testing.T) {
	var started []int
	err := Each(t.Context(), 10, 1, func(_ context.Context, index int) error {
		if started = append(started, index); index == 2 {
			return io.ErrClosedPipe
		}
		return nil
	})
	if !errors.Is(err, io.ErrClosedPipe) || !slices.Equal(started, []int{0, 1, 2}) {
		t.Errorf("started %v, and ended with %v", started, err)
	}
}

func TestAllEndWithTheirContext(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	if Sleep(ctx, time.Hour) || !Sleep(t.Context(), 0) {
		t.Error("Sleep tells the wrong cause")
	}
	_, readErr := io.ReadAll(Reader(ctx, strings.NewReader("")))
	_, copyErr := io.Copy(io.Discard, Reader(ctx, strings.NewReader("text")))
	_, readAtErr := ReaderAt(ctx, strings.NewReader("text")).ReadAt(make([]byte, 1), 0)
	for i, err := range []error{readErr, copyErr, readAtErr, Each(ctx, 3, 2, func(context.Context, int) error { return nil })} {
		if !errors.Is(err, context.Canceled) {
			t.Errorf("call %d ended with %v", i, err)
		}
	}
}
