package settings

import (
	"path/filepath"

	"github.com/sengi-project/sengi/internal/diag"
)

func (s *Settings) setEngine(value string) error {
	if s.Engine = value; value != "local" && value != "spark" && value != "yarn" {
		return diag.Errorf("unknown engine %q", value).WithHint("Use local, spark or yarn.")
	}
	return nil
}

func (s *Settings) setTaskBinary(value string) error {
	if s.TaskBinary = value; value != "" && !filepath.IsAbs(value) {
		return diag.Errorf("the binary for tasks must be named by its full path, not as %q", value)
	}
	return nil
}

func (s *Settings) setSharedFolders(value string) error {
	s.SharedFolders = filepath.SplitList(value)
	for _, dir := range s.SharedFolders {
		if !filepath.IsAbs(dir) {
			return diag.Errorf("a shared folder must be named by its full path, not as %q", dir)
		}
	}
	return nil
}
