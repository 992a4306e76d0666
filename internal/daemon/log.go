package daemon

import (
	"cmp"
	"io"
	"os"
)

// maxLog is the size past which a log's content moves to NAME.log.1, in the place of what was there.
const maxLog = 8 << 20

// trimLog copies and empties a long log, since the service has it open as its standard streams, which append.
// A line written in between is lost. If the copy fails, as on a full disk, the log stays as it is.
func trimLog(path string) {
	if info, err := os.Stat(path); err != nil || info.Size() <= maxLog {
		return
	}
	log, err := os.Open(path)
	if err != nil {
		return
	}
	defer log.Close()
	older, err := os.OpenFile(path+".1", os.O_WRONLY|os.O_CREATE|os.O_TRUNC, 0o600)
	if err != nil {
		return
	}
	if _, err := io.Copy(older, log); cmp.Or(err, older.Close()) == nil {
		_ = os.Truncate(path, 0)
	}
}
