package settings

import (
	"net/netip"
	"path/filepath"
	"time"

	"github.com/sengi-project/sengi/internal/diag"
)

// HiveServer holds the settings of HiveServer2.
type HiveServer struct {
	// Address is the one that it listens on.
	Address netip.Addr
	// Certificate and Key are PEM files, and Audit is the log's file. Each is an absolute path, or "".
	Certificate, Key, Audit string
	// Idle is how long a session or a result is kept with no call for it.
	Idle time.Duration
}

func (h *HiveServer) declarations() []setting {
	file := func(into *string) func(string) error {
		return func(value string) error {
			if *into = value; value != "" && !filepath.IsAbs(value) {
				return diag.Errorf("a server's file must be named by its full path, not as %q", value)
			}
			return nil
		}
	}
	none := func() string { return "" }
	return []setting{
		{"hiveserver_address", "SENGI_HIVESERVER_ADDRESS", func() string { return "127.0.0.1" }, h.setAddress},
		{"hiveserver_certificate", "SENGI_HIVESERVER_CERTIFICATE", none, file(&h.Certificate)},
		{"hiveserver_key", "SENGI_HIVESERVER_KEY", none, file(&h.Key)},
		{"hiveserver_audit", "SENGI_HIVESERVER_AUDIT", none, file(&h.Audit)},
		{"hiveserver_idle", "SENGI_HIVESERVER_IDLE", func() string { return "4h" }, h.setIdle},
	}
}

func (h *HiveServer) setAddress(value string) (err error) {
	if h.Address, err = netip.ParseAddr(value); err != nil {
		return diag.Errorf("%q is not an IP address", value).WithHint("Give one of this machine's, or 0.0.0.0 for all of them.")
	}
	return nil
}

func (h *HiveServer) setIdle(value string) (err error) {
	if h.Idle, err = time.ParseDuration(value); err != nil || h.Idle < time.Millisecond {
		return diag.Errorf("the idle time must be such as 30m or 4h, not %q", value)
	}
	return nil
}
