package settings

import (
	"net"
	"path/filepath"
	"slices"
	"strings"

	"github.com/sengi-project/sengi/internal/diag"
)

// HasShadow reports whether any root is under a shadow mount, which makes every job a rehearsal.
func (s *Settings) HasShadow() bool {
	return slices.ContainsFunc(s.Remotes, func(remote Remote) bool { return remote.Shadow })
}

func (s *Settings) setShadowWrites(value string) error {
	for entry := range strings.SplitSeq(value, ",") {
		if entry = strings.TrimSpace(entry); strings.Contains(entry, "://") || strings.HasPrefix(entry, "jdbc:") {
			return diag.Errorf("the setting shadow_writes takes no URL").WithHint("List HOST:PORT, HOST or a file's full path, with commas between. * is all.")
		} else if entry != "" {
			s.ShadowWrites = append(s.ShadowWrites, entry)
		}
	}
	return nil
}

// MayWrite refuses a change to a database or a service that a shadow mount could neither keep nor undo. Deed says what
// would be done, as in "write to MySQL". A place is HOST:PORT, HOST or a file's full path. Files in the home are sengi's own.
func (s *Settings) MayWrite(deed string, places ...string) error {
	if !s.HasShadow() {
		return nil
	}
	refused := slices.DeleteFunc(slices.Clone(places), s.isWritable)
	if len(refused) == 0 {
		return nil
	}
	list := strings.Join(refused, ",")
	return diag.Errorf("under a shadow mount, sengi does not %s at %s", deed, list).
		WithHint("The change would be real, and `sengi shadow drop` could not undo it. To allow it, set SENGI_SHADOW_WRITES=%s", list)
}

func (s *Settings) isWritable(place string) bool {
	if inside, err := filepath.Rel(string(s.Home), place); filepath.IsAbs(place) && err == nil && filepath.IsLocal(inside) {
		return true
	}
	host, _, _ := net.SplitHostPort(place)
	return slices.ContainsFunc(s.ShadowWrites, func(allowed string) bool {
		if filepath.IsAbs(place) {
			return allowed == "*" || filepath.Clean(allowed) == filepath.Clean(place)
		}
		return allowed == "*" || strings.EqualFold(allowed, place) || strings.EqualFold(allowed, host)
	})
}
