package settings

import (
	"cmp"
	"net"
	"net/url"
	"strings"

	"github.com/sengi-project/sengi/internal/diag"
)

// Metastore says how to reach a Hive metastore.
type Metastore struct {
	// Servers are tried in order. Each is host:port.
	Servers []string
	// Principal is the servers' Kerberos principal, where _HOST stands for each one's name. It is empty without Kerberos.
	Principal string
	// Framed is hive.metastore.thrift.framed.transport.enabled.
	Framed bool
}

func (s *Settings) setMetastore(value string) (err error) {
	if value != "" {
		s.Metastore, err = ParseMetastore(value)
	}
	return err
}

// ParseMetastore reads the value of hive.metastore.uris, which options may follow after a question mark.
func ParseMetastore(value string) (*Metastore, error) {
	const form = "Write thrift://HOST:PORT, or several with commas between. For Kerberos, add ?principal=hive/_HOST@REALM."
	uris, options, _ := strings.Cut(value, "?")
	metastore := new(Metastore)
	for uri := range strings.SplitSeq(uris, ",") {
		server, err := url.Parse(strings.TrimSpace(uri))
		if err != nil || server.Scheme != "thrift" || server.Hostname() == "" || server.User != nil || len(server.Path) > 1 {
			return nil, diag.Errorf("%q is not the URI of a metastore", uri).WithHint(form)
		}
		metastore.Servers = append(metastore.Servers, net.JoinHostPort(server.Hostname(), cmp.Or(server.Port(), "9083")))
	}
	for option := range strings.FieldsFuncSeq(options, func(c rune) bool { return c == '&' }) {
		switch principal, isPrincipal := strings.CutPrefix(option, "principal="); {
		case isPrincipal && principal != "":
			metastore.Principal = principal
		case option == "transport=framed":
			metastore.Framed = true
		default:
			return nil, unknownKey("option of a metastore", option, []string{"principal=NAME", "transport=framed"})
		}
	}
	if metastore.Framed && metastore.Principal != "" {
		return nil, diag.Errorf("a metastore with Kerberos has no framed transport").WithHint("Leave out transport=framed.")
	}
	return metastore, nil
}
