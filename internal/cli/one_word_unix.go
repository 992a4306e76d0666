//go:build unix

package cli

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"syscall"

	"github.com/zeebo/xxh3"
)

// oneWord gives a path under a home whose name has spaces, as it has on macOS, by way of a link whose name has none.
// Scripts write $HADOOP_HOME/bin/hadoop and $(hadoop classpath) without quotes. Any other path stays as it is.
func (inv *Invocation) oneWord(path string) string {
	home := string(inv.Settings.Home)
	rest, inside := strings.CutPrefix(path, home+"/")
	if !inside || !strings.Contains(home, " ") {
		return path
	}
	temporary := inv.Getenv("TMPDIR")
	if !filepath.IsAbs(temporary) || strings.ContainsAny(temporary, " :") {
		temporary = "/tmp"
	}
	link := filepath.Join(temporary, fmt.Sprintf("sengi-%d-%016x", os.Getuid(), xxh3.HashString(home)))
	// It is usually there already. One that another user made could be turned to that user's programs.
	_ = os.Symlink(home, link)
	info, err := os.Lstat(link)
	if err != nil || int(info.Sys().(*syscall.Stat_t).Uid) != os.Getuid() {
		return path
	}
	if target, _ := os.Readlink(link); target != home {
		return path
	}
	return link + "/" + rest
}
