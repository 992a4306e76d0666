package streaming

import (
	"cmp"
	"errors"
	"io"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/sengi-project/sengi/internal/diag"
	"github.com/sengi-project/sengi/internal/plan"
	"github.com/sengi-project/sengi/internal/storage"
	"github.com/sengi-project/sengi/internal/tool/mapreduce"
)

// These list what is shipped from the default file system. The generic options' paths are local.
const (
	cacheFiles    = "mapreduce.job.cache.files"
	cacheArchives = "mapreduce.job.cache.archives"
)

// shippedFiles finds each file, and unpacks each archive. A path may end in #NAME, for its name in a task's directory.
func (j *job) shippedFiles() (files []plan.PlacedFile, err error) {
	for _, property := range []string{mapreduce.Files, cacheFiles, mapreduce.Archives, cacheArchives} {
		namespace := j.Storage
		if property == mapreduce.Files || property == mapreduce.Archives {
			namespace = namespace.Local()
		}
		for _, item := range j.Conf.List(property) {
			written, name, _ := strings.Cut(item, "#")
			entry, err := namespace.Stat(written)
			if err != nil {
				return nil, diag.Errorf("File: %s does not exist", written).WithHint("The job ships it to its tasks. Its path starts from the working directory.")
			}
			file := plan.PlacedFile{Path: entry.URI, Name: cmp.Or(name, entry.Name())}
			if !filepath.IsLocal(file.Name) || path.Base(file.Name) != file.Name {
				return nil, diag.Errorf("%s cannot be the name of a file in a task's directory", file.Name)
			}
			if property == mapreduce.Archives || property == cacheArchives {
				if file.Path, err = j.unpack(entry); err != nil {
					return nil, diag.Locate(err, diag.Position{File: written})
				}
				file.Local = true
			}
			switch other := slices.IndexFunc(files, func(other plan.PlacedFile) bool { return other.Name == file.Name }); {
			case other < 0:
				files = append(files, file)
			case files[other].Path != file.Path:
				return nil, diag.Errorf("two shipped files are called %s", file.Name).WithHint("Give one another name, as in -files path#other.")
			}
		}
	}
	return files, nil
}

func (j *job) unpack(archive storage.Entry) (folder string, err error) {
	if folder, err = j.Storage.ScratchDir(); err == nil {
		folder, err = os.MkdirTemp(folder, "archive")
	}
	if err != nil {
		return "", err
	}
	file, err := j.Storage.Open(archive.URI)
	if err != nil {
		return "", err
	}
	return folder, errors.Join(storage.Unpack(io.NewSectionReader(file, 0, file.Size()), folder), file.Close())
}

// isFile reports whether a task will find a file of that name.
func (j *job) isFile(name string) bool {
	_, err := j.Storage.Local().Stat(name)
	return err == nil || slices.ContainsFunc(j.files, func(file plan.PlacedFile) bool { return file.Name == name })
}

// shippedName gives a task's name for a program that the command line also ships by that path.
func (j *job) shippedName(program string) string {
	uri, _ := j.Storage.Local().Resolve(program)
	if i := slices.IndexFunc(j.files, func(file plan.PlacedFile) bool { return file.Path == uri }); i >= 0 && path.Base(uri) == j.files[i].Name {
		return j.files[i].Name
	}
	return program
}
