package settings

import (
	"os/user"
	"slices"
	"strconv"
	"strings"

	"github.com/sengi-project/sengi/internal/diag"
)

const portNames = "hiveserver2, hiveserver2-http, console, oozie, zookeeper, hbase-master, hbase-regionserver, hbase-rest, hbase-thrift, voldemort, voldemort-http, health"

// Port is the port for the listener called name. 0 means any free one.
func (s *Settings) Port(name string, usual int) int {
	if port, ok := s.ports[name]; ok {
		return port
	}
	if _, ok := s.ports["any"]; ok {
		return 0
	}
	return usual
}

func (s *Settings) setPorts(value string) error {
	s.ports = map[string]int{}
	for entry := range strings.FieldsSeq(strings.ReplaceAll(value, ",", " ")) {
		name, number, _ := strings.Cut(entry, "=")
		port, err := strconv.ParseUint(number, 10, 16)
		if (err != nil) != (name == "any") {
			return diag.Errorf("%q does not give a port", entry).
				WithHint("Write a list such as zookeeper=2182,oozie=11001. The word `any` lets all others take free ports.")
		}
		if name != "any" && !slices.Contains(strings.Split(portNames, ", "), name) {
			return diag.Errorf("no port is called %q", name).WithHint("The ports are %s.", portNames)
		}
		s.ports[name] = int(port)
	}
	return nil
}

// StoreUsers are other accounts of this machine.
type StoreUsers struct {
	All bool
	IDs []int
}

func (u *StoreUsers) set(value string) error {
	for entry := range strings.FieldsSeq(strings.ReplaceAll(value, ",", " ")) {
		if entry == "*" {
			u.All = true
			continue
		}
		if account, err := user.Lookup(entry); err == nil {
			entry = account.Uid
		}
		id, err := strconv.Atoi(entry)
		if err != nil {
			return diag.Errorf("/etc/passwd has no user %q", entry).WithHint("Give the number that `id -u NAME` prints, or * for everyone.")
		}
		u.IDs = append(u.IDs, id)
	}
	return nil
}
