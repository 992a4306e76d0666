package voldemort

import (
	"fmt"
	"html"
	"strconv"
	"strings"
	"time"

	store "github.com/sengi-project/sengi/internal/store/voldemort"
	"github.com/sengi-project/sengi/internal/tool/voldemort"
)

// metadata is the store from which clients learn the cluster and the definitions.
type metadata struct{ *node }

const clusterXML = `<cluster>
  <name>%s</name>
  <server>
    <id>0</id>
    <host>localhost</host>
    <http-port>%d</http-port>
    <socket-port>%d</socket-port>
    <admin-port>%[3]d</admin-port>
    <partitions>%s</partitions>
  </server>
</cluster>`

func (m metadata) get(key []byte) ([]store.Versioned, error) {
	var value []byte
	switch name := string(key); name {
	case "cluster.xml":
		partitions := make([]string, m.config.Partitions)
		for i := range partitions {
			partitions[i] = strconv.Itoa(i)
		}
		value = fmt.Appendf(nil, clusterXML, html.EscapeString(m.config.Cluster), m.config.HTTPPort, m.config.SocketPort, strings.Join(partitions, ", "))
	case "stores.xml":
		value = voldemort.StoresXML(m.definitions()...)
	case "node.id":
		value = []byte(strconv.Itoa(nodeID))
	case "server.state":
		value = []byte("NORMAL_SERVER")
	default:
		definition, ok := m.definition(name)
		if !ok && voldemort.CheckName(name) == nil {
			if _, _, err := voldemort.PushedDefinition(m.home, name); err != nil {
				return nil, err
			}
		}
		if !ok {
			return nil, &voldemort.Failure{Code: voldemort.CodeNoSuchStore, Message: fmt.Sprintf("Store %.200s does not exist on node %d", name, nodeID)}
		}
		value = voldemort.StoresXML(definition)
	}
	return unversioned(value), nil
}

func (metadata) each(func([]byte, []store.Versioned) error) error {
	return general("The metadata cannot be listed.")
}

// unversioned gives a value an empty clock.
func unversioned(value []byte) []store.Versioned {
	return []store.Versioned{{Clock: store.Clock{Millis: time.Now().UnixMilli()}, Value: value}}
}
