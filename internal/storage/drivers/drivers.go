// Package drivers lists the remote file systems.
package drivers

import (
	"github.com/sengi-project/sengi/internal/storage"
	"github.com/sengi-project/sengi/internal/storage/hdfs"
	"github.com/sengi-project/sengi/internal/storage/s3"
	"github.com/sengi-project/sengi/internal/storage/shadow"
)

// All is for Namespace.Reach.
func All() storage.Drivers {
	return storage.Drivers{
		Remote: []storage.Driver{s3.Driver(), hdfs.Driver()},
		Shadow: shadow.Open,
	}
}
