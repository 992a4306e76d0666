package console

import (
	"errors"
	"io"
	"io/fs"
	"net/http"
	"slices"
	"strings"
	"time"

	"github.com/sengi-project/sengi/internal/diag"
	"github.com/sengi-project/sengi/internal/format"
	"github.com/sengi-project/sengi/internal/format/container"
	"github.com/sengi-project/sengi/internal/format/show"
	"github.com/sengi-project/sengi/internal/storage"
)

// entry is a file or a folder. Its Path has no scheme if it is in the default file system.
type entry struct {
	Name     string    `json:"name"`
	Path     string    `json:"path"`
	IsFolder bool      `json:"isFolder"`
	Size     int64     `json:"size"`
	Modified time.Time `json:"modified"`
}

func (s *server) spell(uri string) string {
	if plain, err := s.files.Resolve(storage.PathOf(uri)); err == nil && plain == uri {
		return storage.PathOf(uri)
	}
	return uri
}

func (s *server) describe(e storage.Entry) entry {
	return entry{e.Name(), s.spell(e.URI), e.IsDir, e.Size, e.ModTime}
}

func pathIn(r *http.Request) (string, error) {
	if path := r.URL.Query().Get("path"); path != "" {
		return path, nil
	}
	return "", diag.Errorf("the path is empty")
}

// showPath gives a page of a folder, with its folders first, or the start of a file.
func (s *server) showPath(r *http.Request) (any, error) {
	path, err := pathIn(r)
	if err != nil {
		return nil, err
	}
	found, err := s.files.Stat(path)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, notFound(diag.Errorf("there is no %s", path))
	} else if err != nil {
		return nil, err
	}
	shown := object{"entry": s.describe(found)}
	if !found.IsDir {
		file, err := s.files.Open(found.URI)
		if err != nil {
			return nil, err
		}
		defer file.Close()
		preview, err := show.Peek(r.Context(), container.File{Input: format.Input{URI: found.URI, Size: file.Size()}, ReaderAt: file})
		shown["preview"], shown["problem"] = preview, problemOf(err)
		return shown, nil
	}
	all, err := s.files.List(found.URI)
	var folders, files []storage.Entry
	for _, e := range all {
		switch {
		case !matches(r, e.Name()):
		case e.IsDir:
			folders = append(folders, e)
		default:
			files = append(files, e)
		}
	}
	entries := []entry{}
	for _, e := range pageOf(r, slices.Concat(folders, files)) {
		entries = append(entries, s.describe(e))
	}
	shown["entries"], shown["total"] = entries, len(folders)+len(files)
	return shown, err
}

// matches applies a request's filter, which is a part of a name in any case.
func matches(r *http.Request, name string) bool {
	return strings.Contains(strings.ToLower(name), strings.ToLower(r.FormValue("filter")))
}

// upload streams the body to a file, which appears whole or not at all.
func (s *server) upload(r *http.Request) (any, error) {
	path, err := pathIn(r)
	if err != nil {
		return nil, err
	}
	replace := r.URL.Query().Get("replace") == "true"
	switch old, missing := s.files.Stat(path); {
	case missing != nil:
	case old.IsDir:
		return nil, diag.Errorf("%s is a folder", path)
	case !replace:
		return nil, refusal{http.StatusConflict, diag.Errorf("%s already exists", path)}
	}
	return object{}, s.files.Put(path, r.Body, replace)
}

func (s *server) makeFolder(r *http.Request) (any, error) {
	path, err := pathIn(r)
	if err != nil {
		return nil, err
	}
	return object{}, s.files.MkdirAll(path)
}

func (s *server) remove(r *http.Request) (any, error) {
	path, err := pathIn(r)
	if err != nil {
		return nil, err
	}
	return object{}, s.files.RemoveByTrash(path, "", false)
}

func (s *server) downloadFile(r *http.Request) (any, error) {
	path, err := pathIn(r)
	if err != nil {
		return nil, err
	}
	file, err := s.files.Open(path)
	if err != nil {
		return nil, err
	}
	return attachment{name: storage.Entry{URI: path}.Name(), size: file.Size(), write: func(to io.Writer) error {
		defer file.Close()
		_, err := io.Copy(to, io.NewSectionReader(file, 0, file.Size()))
		return err
	}}, nil
}
