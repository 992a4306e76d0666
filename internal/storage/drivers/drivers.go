// Package drivers lists the remote file systems.
package drivers

import (
	"github.com/sengi-project/sengi/internal/storage"
	"github.com/sengi-project/sengi/internal/storage/hdfs"
)

// All is for Namespace.Reach.
func All() storage.Drivers {
	return storage.Drivers{
		Remote: []storage.Driver{hdfs.Driver()},
	}
}
