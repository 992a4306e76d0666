package hivesession

import (
	"io"
	"os/user"

	"github.com/sengi-project/sengi/internal/diag"
	"github.com/sengi-project/sengi/internal/lang/hive"
)

// maxLocalFile bounds a file that a statement takes into its plan.
const maxLocalFile = 256 << 20

func (s *Session) surroundings() hive.Surroundings {
	return hive.Surroundings{Database: s.database, User: s.Settings.User, Groups: s.groups, ReadLocal: s.readLocal}
}

// groups is empty for a user whom this machine does not know.
func (s *Session) groups() (names []string) {
	account, err := user.Lookup(s.Settings.User)
	if err != nil {
		return nil
	}
	ids, _ := account.GroupIds()
	for _, id := range ids {
		if group, err := user.LookupGroupId(id); err == nil {
			names = append(names, group.Name)
		}
	}
	return names
}

func (s *Session) readLocal(name string) ([]byte, error) {
	local := s.Storage.Local()
	entry, err := local.Stat(name)
	if err != nil {
		return nil, err
	}
	if entry.Size > maxLocalFile {
		return nil, diag.New(diag.Unsupported, "%s is larger than 256 MiB", name).WithHint("Load it into a table, and use IN (SELECT ...).")
	}
	file, err := local.Open(entry.URI)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	return io.ReadAll(io.NewSectionReader(file, 0, entry.Size))
}
