// Package voldemort is a Voldemort cluster of one node: its two socket protocols, and JSON over HTTP.
package voldemort

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"sync"
	"time"

	"github.com/sengi-project/sengi/internal/daemon"
	"github.com/sengi-project/sengi/internal/stoppable"
	store "github.com/sengi-project/sengi/internal/store/voldemort"
	"github.com/sengi-project/sengi/internal/tool/voldemort"
)

// The names of the service, which is also that of its socket port, and of its web port.
const (
	Name     = "voldemort"
	HTTPPort = "voldemort-http"
)

// retentionCheck is how often stores with retention-days are swept.
const retentionCheck = 24 * time.Hour

// Service serves the configuration that was last saved.
func Service() daemon.Service {
	return daemon.Service{Name: Name, Summary: "Voldemort on port 6666, and its keys as JSON on 8081", Run: run}
}

func run(ctx context.Context, host *daemon.Host) (err error) {
	n := &node{home: host.Settings.Home}
	if n.config, err = voldemort.SavedConfig(n.home); err != nil {
		return err
	}
	socket, err := host.ListenPrivately(Name, n.config.SocketPort)
	if err != nil {
		return err
	}
	web, err := host.ListenPrivately(HTTPPort, n.config.HTTPPort)
	if err != nil {
		return err
	}
	n.config.SocketPort, n.config.HTTPPort = socket.Addr().(*net.TCPAddr).Port, web.Addr().(*net.TCPAddr).Port
	if n.data, err = store.Open(n.home, host.Log); err != nil {
		return err
	}
	defer func() { err = errors.Join(err, n.close()) }()
	if err := n.openStores(); err != nil {
		return err
	}
	if err := host.Ready(); err != nil {
		return err
	}
	var parts sync.WaitGroup
	defer parts.Wait()
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	parts.Go(func() { n.expire(ctx, host.Log) })
	parts.Go(func() {
		daemon.Accept(ctx, socket, host.Log, func(conn net.Conn) {
			if err := n.serve(conn); err != nil && !errors.Is(err, io.EOF) && !errors.As(err, new(*net.OpError)) {
				fmt.Fprintf(host.Log, "voldemort: closed a connection: %v\n", err)
			}
		})
	})
	return daemon.ServeHTTP(ctx, web, daemon.LocalOnly(n.routes()))
}

// serve answers one client, who begins by naming a protocol.
func (n *node) serve(conn io.ReadWriter) error {
	in, out := &voldemort.Input{From: bufio.NewReader(conn), Budget: voldemort.MaxRequestBytes}, bufio.NewWriter(conn)
	var answer func() error
	switch protocol := string(in.Take(3)); protocol {
	case "":
		return in.Err
	case "pb0":
		answer = func() error { return n.answerProtobuf(in, out) }
	case "vp0", "vp1", "vp2", "vp3":
		answer = func() error { return n.answerNative(int(protocol[2]-'0'), in, out) }
	default:
		_, _ = io.WriteString(conn, "no")
		return fmt.Errorf("the protocol %q is not supported: use pb0, or vp0 to vp3", protocol)
	}
	// Here and in the answers, Flush reports a failed write.
	for _, _ = out.WriteString("ok"); ; in.Budget = voldemort.MaxRequestBytes {
		if err := out.Flush(); err != nil {
			return err
		}
		if err := answer(); err != nil {
			return err
		}
	}
}

func (n *node) expire(ctx context.Context, log io.Writer) {
	for ctx.Err() == nil {
		for _, definition := range n.config.Stores {
			if definition.RetentionDays > 0 {
				before := time.Now().AddDate(0, 0, -definition.RetentionDays)
				if err := n.data.Expire(ctx, definition.Name, before.UnixMilli()); err != nil && ctx.Err() == nil {
					fmt.Fprintf(log, "voldemort: cannot remove the old values of %s: %v\n", definition.Name, err)
				}
			}
		}
		stoppable.Sleep(ctx, retentionCheck)
	}
}
