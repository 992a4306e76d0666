package storage

import (
	"archive/tar"
	"archive/zip"
	"bytes"
	"io"
	"os"
	"path/filepath"
	"testing"
)

func unpackBytes(archive []byte, folder string) error {
	return Unpack(io.NewSectionReader(bytes.NewReader(archive), 0, int64(len(archive))), folder)
}

func TestUnpackReadsZip(t *testing.T) {
	var archive bytes.Buffer
	writer := zip.NewWriter(&archive)
	file, _ := writer.Create("a/b.txt")
	_, _ = file.Write([]byte("content"))
	folder := t.TempDir()
	if err := writer.Close(); err != nil {
		t.Fatal(err)
	}
	err := unpackBytes(archive.Bytes(), folder)
	if content, _ := os.ReadFile(filepath.Join(folder, "a", "b.txt")); err != nil || string(content) != "content" {
		t.Errorf("got %q, %v", content, err)
	}
}

func TestUnpackStaysInItsFolder(t *testing.T) {
	for _, entries := range [][]tar.Header{
		{{Name: "../escaped"}},
		{{Name: "up", Typeflag: tar.TypeSymlink, Linkname: ".."}, {Name: "up/escaped"}},
	} {
		var archive bytes.Buffer
		writer := tar.NewWriter(&archive)
		for _, entry := range entries {
			if err := writer.WriteHeader(&entry); err != nil {
				t.Fatal(err)
			}
		}
		folder := t.TempDir()
		err := unpackBytes(archive.Bytes(), folder)
		if _, missing := os.Stat(filepath.Join(folder, "..", "escaped")); err == nil || missing == nil {
			t.Errorf("%s: the error is %v, and the file outside: %v", entries[0].Name, err, missing)
		}
	}
}
