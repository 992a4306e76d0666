package hbase

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"sync"
	"time"

	"github.com/sengi-project/sengi/internal/connector/hbase/wire"
	"github.com/sengi-project/sengi/internal/connector/zookeeper"
	"github.com/sengi-project/sengi/internal/diag"
	"github.com/sengi-project/sengi/internal/store/hbase"
	zk "github.com/sengi-project/sengi/internal/store/zookeeper/wire"
)

const (
	serversNode      = "/rs"
	zooKeeperTimeout = 20 * time.Second
)

// directory is what clients look up in ZooKeeper. Its nodes belong to no session, so they outlast a restart of ZooKeeper.
type directory struct {
	address string
	store   hbase.Admin

	mutex sync.Mutex
	// disabled has the tables' states as they were last published.
	disabled map[string]bool
}

func (d *directory) with(ctx context.Context, work func(context.Context, *zookeeper.Client) error) error {
	if err := zookeeper.WithSession(ctx, d.address, zooKeeperTimeout, work); err != nil {
		return fmt.Errorf("HBase's nodes in ZooKeeper: %w", err)
	}
	return nil
}

func (d *directory) announce(ctx context.Context, id string, master, regionServer wire.Server) error {
	return d.with(ctx, func(ctx context.Context, client *zookeeper.Client) error {
		if stat, err := client.Stat(ctx, wire.Root+wire.MasterNode, false); err == nil && stat.EphemeralOwner != 0 {
			return diag.Errorf("another HBase is using %s", wire.Root).WithHint("Stop it, or give it another zookeeper.znode.parent.")
		}
		for node, message := range map[string]wire.Message{
			wire.IDNode: wire.Text(&id), wire.MasterNode: wire.ServerIn(&master), wire.MetaNode: wire.MetaServer(&regionServer),
		} {
			if err := client.Put(ctx, zookeeper.Node{Path: wire.Root + node, Data: wire.Stored(message)}); err != nil {
				return err
			}
		}
		return setChildren(ctx, client, wire.Root+serversNode, map[string][]byte{regionServer.String(): nil})
	})
}

// withdraw tells clients that no server is running. If ZooKeeper has gone too, the next start puts the nodes right.
func (d *directory) withdraw() {
	ctx, cancel := context.WithTimeout(context.Background(), time.Second)
	defer cancel()
	_ = d.with(ctx, func(ctx context.Context, client *zookeeper.Client) error {
		return errors.Join(client.Delete(ctx, wire.Root+wire.MasterNode, zk.AnyVersion), client.Delete(ctx, wire.Root+wire.MetaNode, zk.AnyVersion),
			setChildren(ctx, client, wire.Root+serversNode, nil))
	})
}

// publishStates serves the 1.x clients, which ask ZooKeeper whether a table is enabled.
// They read hbase:meta first, so calling this then also catches what the shell has changed.
func (d *directory) publishStates(ctx context.Context) error {
	d.mutex.Lock()
	defer d.mutex.Unlock()
	tables, err := d.store.Tables(ctx)
	if err != nil {
		return err
	}
	disabled, nodes := map[string]bool{}, map[string][]byte{}
	for _, table := range append(tables, metaTable()) {
		disabled[string(table.Name)], nodes[string(table.Name)] = table.Disabled, wire.Stored(wire.TableState(&table.Disabled))
	}
	if maps.Equal(disabled, d.disabled) {
		return nil
	}
	d.disabled = nil
	err = d.with(ctx, func(ctx context.Context, client *zookeeper.Client) error {
		return setChildren(ctx, client, wire.Root+wire.TablesNode, nodes)
	})
	if err == nil {
		d.disabled = disabled
	}
	return err
}

func setChildren(ctx context.Context, client *zookeeper.Client, parent string, wanted map[string][]byte) error {
	names, _, err := client.Children(ctx, parent, false)
	if err != nil && !errors.Is(err, zk.NoNode) {
		return err
	}
	for _, name := range names {
		if _, stays := wanted[name]; !stays {
			if err := client.Delete(ctx, zk.Join(parent, name), zk.AnyVersion); err != nil {
				return err
			}
		}
	}
	for name, data := range wanted {
		path := zk.Join(parent, name)
		old, _, err := client.Get(ctx, path, false)
		if errors.Is(err, zk.NoNode) {
			err = client.Put(ctx, zookeeper.Node{Path: path, Data: data})
		} else if err == nil && string(old) != string(data) {
			_, err = client.Set(ctx, path, data, zk.AnyVersion)
		}
		if err != nil {
			return err
		}
	}
	return nil
}
