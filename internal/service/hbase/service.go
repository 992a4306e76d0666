// Package hbase serves HBase's native protocol, so that Apache's Java clients reach sengi's store.
// It plays a master and one region server.
package hbase

import (
	"context"
	"crypto/md5"
	"errors"
	"fmt"
	"io"
	"net"
	"sync"
	"sync/atomic"
	"time"

	connector "github.com/sengi-project/sengi/internal/connector/hbase"
	"github.com/sengi-project/sengi/internal/connector/hbase/wire"
	"github.com/sengi-project/sengi/internal/daemon"
	"github.com/sengi-project/sengi/internal/diag"
	"github.com/sengi-project/sengi/internal/store/hbase"
)

// Name is the service's.
const Name = "hbase"

// Service owns the home's store while it runs.
func Service() daemon.Service {
	return daemon.Service{
		Name: Name, Summary: "HBase for Java clients (ports 16000 and 16020)", Needs: []string{"zookeeper"},
		Run: func(ctx context.Context, host *daemon.Host) error {
			store, err := connector.Own(ctx, host.Settings, host.Log)
			if err != nil {
				return err
			}
			return errors.Join(serve(ctx, host, store), store.Close())
		},
	}
}

type server struct {
	store hbase.Client
	log   io.Writer

	id                   string
	master, regionServer wire.Server
	// methods has the calls of each service.
	methods map[string]map[string]method

	directory *directory
	scanners  scanners
	nonces    nonces
	// definitions is held while a table's definition is read and written back.
	definitions sync.Mutex
	procedures  atomic.Int64
}

func serve(ctx context.Context, host *daemon.Host, store hbase.Client) error {
	master, err := host.ListenPrivately("hbase-master", 16000)
	if err != nil {
		return err
	}
	regionServer, err := host.ListenPrivately("hbase-regionserver", 16020)
	if err != nil {
		return err
	}
	zooKeeper, running := daemon.Find(host.Settings.Home, "zookeeper")
	if !running {
		return diag.Errorf("ZooKeeper stopped before HBase had started")
	}
	started, hash := time.Now(), md5.Sum([]byte(host.Settings.Home))
	s := &server{
		store: store, log: host.Log, master: nameOf(master, started), regionServer: nameOf(regionServer, started),
		id:        fmt.Sprintf("%x-%x-%x-%x-%x", hash[:4], hash[4:6], hash[6:8], hash[8:10], hash[10:]),
		directory: &directory{address: zooKeeper.Addresses["zookeeper"], store: store},
		// A client that outlives a restart must not meet another's scanner.
		scanners: scanners{last: uint64(started.UnixMicro()), open: map[uint64]*scanner{}},
	}
	s.methods = map[string]map[string]method{
		wire.ClientService: s.clientMethods(), wire.MasterService: s.masterMethods(),
		wire.AdminService: s.adminMethods(), wire.RegistryService: s.registryMethods(),
	}
	if err := s.directory.announce(ctx, s.id, s.master, s.regionServer); err != nil {
		return err
	}
	defer s.directory.withdraw()

	ctx, stop := context.WithCancel(ctx)
	defer stop()
	var ports sync.WaitGroup
	for _, listener := range []net.Listener{master, regionServer} {
		ports.Go(func() { daemon.Accept(ctx, listener, host.Log, func(socket net.Conn) { s.converse(ctx, socket) }) })
	}
	if err = host.Ready(); err == nil {
		s.scanners.expireUntil(ctx)
	}
	stop()
	ports.Wait()
	s.scanners.expire(time.Now())
	return err
}

func nameOf(listener net.Listener, started time.Time) wire.Server {
	address := listener.Addr().(*net.TCPAddr)
	return wire.Server{Host: address.IP.String(), Port: address.Port, Started: started.UnixMilli()}
}
