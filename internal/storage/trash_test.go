package storage

import "testing"

func TestWhatTheTrashRefusesStays(t *testing.T) {
	f := newFixture(t)
	f.must(f.MkdirAll("/user/alice"))
	f.put(files{"/user/alice/a": "kept"})
	// This folder holds the trash.
	if err := f.RemoveByTrash("/user/alice", "60", false); err == nil {
		t.Error("the trash took its own folder")
	}
	f.expect("/user/alice", files{"a": "kept"})
}
