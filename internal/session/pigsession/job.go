package pigsession

import (
	"errors"
	"io/fs"
	"slices"

	"github.com/sengi-project/sengi/internal/diag"
	"github.com/sengi-project/sengi/internal/format"
	"github.com/sengi-project/sengi/internal/format/images"
	"github.com/sengi-project/sengi/internal/lang/pig"
	"github.com/sengi-project/sengi/internal/session"
	"github.com/sengi-project/sengi/internal/storage"
)

// A map task reads one block, whose default size depends on the file system.
const (
	hdfsBlockBytes  = 128 << 20
	localBlockBytes = 32 << 20
	// minSplitBytes keeps a tiny pig.maxCombinedSplitSize from making a task of every byte.
	minSplitBytes = 1 << 20
)

// checkPaths finds existing outputs and missing inputs before any job runs. It
// looks as far as the next file command, which may change them.
func (r Runner) checkPaths(steps []pig.Step) (int, error) {
	var outputs []string
	for _, step := range steps {
		if _, ok := step.(*pig.FileCommand); ok {
			break
		}
		job, ok := step.(*pig.Job)
		if !ok {
			continue
		}
		earlier := outputs
		if job.Output != nil && job.Output.Java != nil {
			if _, err := r.java.Run(job.Output.Java); err != nil {
				return ExitScript, err
			}
			// A location need not be a path.
			if uri, err := r.Storage.Resolve(job.Output.Path); err == nil {
				outputs = append(outputs, uri)
			}
		} else if job.Output != nil && job.Output.Table == nil && job.Write.Table == nil {
			uri, err := r.checkOutput(job.Output, outputs)
			if err != nil {
				return ExitScript, diag.Locate(err, job.Write.Position)
			}
			outputs = append(outputs, uri)
		}
		for _, input := range job.Inputs {
			if input.Table || input.Scan.Table != nil || input.Java != nil || r.mayBeWritten(input.Path, earlier) {
				continue
			}
			if _, err := r.files(input); err != nil {
				return failureCode(job, false), err
			}
		}
	}
	return 0, nil
}

func (r Runner) checkOutput(output *pig.Output, earlier []string) (string, error) {
	uri, err := r.Storage.Resolve(output.Path)
	if err != nil {
		return "", err
	}
	if slices.ContainsFunc(earlier, func(other string) bool { return storage.Contains(uri, other) }) && !output.Overwrite {
		return "", diag.Errorf("an earlier STORE already writes to %s", uri).WithHint("Give each STORE a folder of its own.")
	}
	if _, err := r.Storage.Stat(uri); err == nil && !output.Overwrite {
		return "", diag.Errorf("the output %s already exists", uri).
			WithHint("STORE never overwrites. Choose another name, or put this line before it: rmf %s", output.Path)
	}
	return uri, nil
}

// mayBeWritten reports whether an input could be, or lie in, one of the outputs.
func (r Runner) mayBeWritten(paths string, outputs []string) bool {
	return slices.ContainsFunc(outputs, func(output string) bool { return r.Storage.MayOverlap(paths, output) })
}

func (r Runner) files(input pig.Input) ([]format.Input, error) {
	if input.Java != nil {
		return r.loadInJava(input.Java)
	}
	var files []format.Input
	for _, path := range storage.SplitList(input.Path) {
		entries, err := r.inputFiles(input, path)
		if err != nil {
			return nil, diag.Locate(err, input.Scan.Position)
		}
		for _, entry := range entries {
			files = append(files, format.Input{URI: entry.URI, Size: entry.Size})
		}
	}
	return files, nil
}

func (r Runner) inputFiles(input pig.Input, path string) ([]storage.Entry, error) {
	if input.Scan.Format.Images != nil {
		// Pig has more to say of a path that is missing.
		if entries, err := r.Storage.PersonalFiles(path); !errors.Is(err, fs.ErrNotExist) {
			return entries, err
		}
	}
	return pig.InputFiles(r.Storage, path)
}

// listSplits gives a job's scans their files.
func (r Runner) listSplits(job *pig.Job) error {
	for _, input := range job.Inputs {
		if input.Table || input.Scan.Table != nil {
			continue
		}
		files, err := r.files(input)
		if err == nil && input.Scan.Format.Images != nil {
			files, err = images.WithData(r.Storage, files)
		}
		if err != nil {
			return err
		}
		size := int64(hdfsBlockBytes)
		switch {
		case job.Properties.SplitBytes > 0:
			size = max(job.Properties.SplitBytes, minSplitBytes)
		case len(files) > 0 && storage.IsLocal(files[0].URI):
			size = localBlockBytes
		}
		input.Scan.Splits = format.Splits(files, size, !job.Properties.NoSplitCombination)
	}
	return nil
}

func (r Runner) store(job *pig.Job, execute func(session.Output) error) error {
	output, err := r.beginParts(job.Output)
	if err != nil {
		return err
	}
	if err = r.withFurtherOutputs(job, output.commit, func() error { return execute(output) }); err == nil {
		err = output.finish(job.Properties)
	}
	if err != nil {
		return errors.Join(err, output.commit.Abort())
	}
	return output.commit.Commit()
}
