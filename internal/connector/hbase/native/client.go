// Package native reaches a real HBase cluster over its own protocol. It finds the servers
// through the cluster's ZooKeeper and hbase:meta, and follows regions as they split and move.
package native

import (
	"context"
	"errors"
	"fmt"
	"net"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/sengi-project/sengi/internal/connector/hbase/wire"
	"github.com/sengi-project/sengi/internal/connector/zookeeper"
	"github.com/sengi-project/sengi/internal/diag"
	"github.com/sengi-project/sengi/internal/stoppable"
	"github.com/sengi-project/sengi/internal/store/hbase"
	zk "github.com/sengi-project/sengi/internal/store/zookeeper/wire"
)

const (
	connectTimeout = 10 * time.Second
	// patience is how long a call is tried again while its region or the master is away.
	patience = 2 * time.Minute
)

type client struct {
	quorum, root string
	pool         pool

	mutex sync.Mutex
	// servers has the addresses that ZooKeeper gave, by node.
	servers map[string]string
	// regions has those of each table in order. A list is never changed.
	regions map[hbase.TableName][]location
}

var _ hbase.Client = (*client)(nil)

// Dial checks that a cluster is there. That is named by its ZooKeeper, as in
// zk1,zk2:2181/hbase or in HBase's own form, zk1,zk2:2181:/hbase. The port and the node may be left out.
func Dial(ctx context.Context, cluster, user string) (hbase.Client, error) {
	c := &client{pool: pool{user: user}, servers: map[string]string{}, regions: map[hbase.TableName][]location{}}
	c.quorum, c.root = ParseCluster(cluster)
	if _, err := c.node(ctx, wire.IDNode); errors.Is(err, zk.NoNode) {
		return nil, diag.Errorf("the ZooKeeper at %s has no HBase under %s", c.quorum, c.root).
			WithHint("Add the cluster's zookeeper.znode.parent, as in %s/hbase-unsecure.", c.quorum)
	} else if err != nil {
		return nil, diag.Errorf("cannot reach the HBase cluster %s: %w", cluster, err).
			WithHint("A cluster is named by its ZooKeeper, as in zk1,zk2,zk3:2181/hbase.")
	}
	return c, nil
}

// ParseCluster splits a cluster's name into its ZooKeeper's servers and its node. The last host's port serves those that have none.
func ParseCluster(cluster string) (quorum, root string) {
	list, root, found := strings.Cut(cluster, "/")
	if root = strings.TrimSuffix("/"+root, "/"); !found {
		root = wire.Root
	}
	hosts := strings.Split(strings.TrimSuffix(strings.ReplaceAll(list, " ", ""), ":"), ",")
	if _, port, err := net.SplitHostPort(hosts[len(hosts)-1]); err == nil {
		for i, host := range hosts {
			if !strings.Contains(host, ":") {
				hosts[i] = net.JoinHostPort(host, port)
			}
		}
	}
	return strings.Join(hosts, ","), root
}

func (c *client) Close() error {
	c.pool.close()
	return nil
}

// withZooKeeper holds a session only while it is needed, which is seldom.
func (c *client) withZooKeeper(ctx context.Context, read func(context.Context, *zookeeper.Client) error) error {
	return zookeeper.WithSession(ctx, c.quorum, connectTimeout, read)
}

func (c *client) node(ctx context.Context, name string) (data []byte, err error) {
	err = c.withZooKeeper(ctx, func(ctx context.Context, session *zookeeper.Client) error {
		data, _, err = session.Get(ctx, c.root+name, false)
		return err
	})
	return data, err
}

// serverAt gives the address of the master, or of the server of hbase:meta.
func (c *client) serverAt(ctx context.Context, node string) (string, error) {
	c.mutex.Lock()
	address := c.servers[node]
	c.mutex.Unlock()
	if address != "" {
		return address, nil
	}
	data, err := c.node(ctx, node)
	if err != nil {
		return "", unsent{err}
	}
	var server wire.Server
	if err := wire.ReadStored(data, wire.ServerIn(&server)); err != nil {
		return "", fmt.Errorf("%s%s in ZooKeeper: %w", c.root, node, err)
	}
	c.mutex.Lock()
	defer c.mutex.Unlock()
	c.servers[node] = server.Address()
	return server.Address(), nil
}

// forget drops what is known of where a table's regions are, or with no name of where the master is.
func (c *client) forget(table hbase.TableName) {
	c.mutex.Lock()
	defer c.mutex.Unlock()
	switch delete(c.regions, table); table {
	case "":
		delete(c.servers, wire.MasterNode)
	case wire.MetaTable:
		delete(c.servers, wire.MetaNode)
	}
}

// unsent is a failure before a call was sent, and unanswered one after.
type (
	unsent     struct{ error }
	unanswered struct{ error }
)

func (e unsent) Unwrap() error     { return e.error }
func (e unanswered) Unwrap() error { return e.error }

// isPassing reports whether a server refused a call, without doing it, for a reason that time may cure.
func isPassing(err error) bool {
	refusal, refused := errors.AsType[*hbase.Error](err)
	if !refused {
		_, wasUnsent := errors.AsType[unsent](err)
		return wasUnsent
	}
	return slices.Contains(strings.Fields(`NotServingRegionException RegionMovedException RegionOpeningException RegionTooBusyException WrongRegionException
		RegionServerStoppedException RegionServerAbortedException ServerNotRunningYetException PleaseHoldException MasterNotRunningException
		CallQueueTooBigException CallDroppedException RpcThrottlingException ThrottlingException MultiActionResultTooLarge RetryImmediatelyException
		UnknownScannerException ScannerResetException OutOfOrderScannerNextException LeaseException`), refusal.Exception.SimpleName())
}

// retry repeats an attempt on a table, or with no name on the master. One that may have
// been done is repeated only if that is harmless.
func (c *client) retry(ctx context.Context, table hbase.TableName, harmless bool, attempt func() error) error {
	started := time.Now()
	for round := 0; ; round++ {
		err := attempt()
		_, lost := errors.AsType[unanswered](err)
		switch {
		case err == nil || !lost && !isPassing(err):
			return err
		case ctx.Err() != nil:
			return ctx.Err()
		}
		c.forget(table)
		if lost && !harmless {
			return diag.Errorf("the cluster did not answer, so the change may or may not have been made: %v", err)
		} else if time.Since(started) > patience {
			return diag.Errorf("gave up on the HBase cluster after %v: %v", patience, err)
		} else if err := pause(ctx, round); err != nil {
			return err
		}
	}
}

// pause waits longer in each round, up to about a second.
func pause(ctx context.Context, round int) error {
	stoppable.Sleep(ctx, 10*time.Millisecond<<min(round, 7))
	return ctx.Err()
}
