package pigsession

import (
	"os"
	"path/filepath"

	"github.com/sengi-project/sengi/internal/lang/pig"
	"github.com/sengi-project/sengi/internal/storage"
)

// withFurtherOutputs runs a job, and adds to its commit the files that its STREAMs wrote besides their rows.
func (r Runner) withFurtherOutputs(job *pig.Job, commit *storage.Commit, run func() error) error {
	if len(job.Streams) == 0 {
		return run()
	}
	scratch, err := r.Storage.ScratchDir()
	if err != nil {
		return err
	}
	for _, stream := range job.Streams {
		if stream.Program.KeptIn != "" {
			// Another STORE of the same run has it.
			return pig.FurtherOutputsRefused(stream).At(stream.Position)
		}
		if stream.Program.KeptIn, err = os.MkdirTemp(scratch, "kept"); err != nil {
			return err
		}
		defer func() {
			_ = os.RemoveAll(stream.Program.KeptIn)
			stream.Program.KeptIn = ""
		}()
	}
	if err := run(); err != nil {
		return err
	}
	for _, stream := range job.Streams {
		for _, name := range stream.Program.Kept {
			// With no rows, no task has made the folder.
			folder := filepath.Join(stream.Program.KeptIn, name)
			parts, _ := os.ReadDir(folder)
			for _, part := range parts {
				if err := commit.Copy(storage.LocalURI(filepath.Join(folder, part.Name())), name+"/"+part.Name()); err != nil {
					return err
				}
			}
		}
	}
	return nil
}
