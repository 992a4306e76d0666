package settings

import (
	"net"
	"net/netip"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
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
	// Remote lists the other servers that Hive's shells may reach, each as HOST or HOST:PORT.
	Remote []string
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
		{"hiveserver_remote", "SENGI_HIVESERVER_REMOTE", none, h.setRemote},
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

func (h *HiveServer) setRemote(value string) error {
	h.Remote = strings.Fields(strings.ReplaceAll(strings.ToLower(value), ",", " "))
	for _, server := range h.Remote {
		_, port, noPort := net.SplitHostPort(server)
		if _, err := strconv.ParseUint(port, 10, 16); noPort == nil && err != nil || strings.ContainsAny(server, "/;@*") {
			// A URL may hold a password, so the value is not quoted.
			return diag.Errorf("hiveserver_remote takes hosts, each with its port or without").WithHint("For example: hive1.example.com:10000,hive2.example.com")
		}
	}
	return nil
}

// IsRemote reports whether Remote has a server. It looks no name up.
func (h *HiveServer) IsRemote(host string, port uint16) bool {
	host = strings.ToLower(host)
	return slices.ContainsFunc(h.Remote, func(server string) bool {
		return strings.Trim(server, "[]") == host || server == net.JoinHostPort(host, strconv.Itoa(int(port)))
	})
}
