// Command zookeeper compares sengi's ZooKeeper with Apache's, through one client, with every write synced to the same disk.
package main

import (
	"context"
	"flag"
	"fmt"
	"log"
	"math/rand/v2"
	"os"
	"os/exec"
	"os/signal"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"sync/atomic"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/sengi-project/sengi/bench/timing"
	"github.com/sengi-project/sengi/internal/connector/zookeeper"
	"github.com/sengi-project/sengi/internal/daemon/daemontest"
	"github.com/sengi-project/sengi/internal/service/zookeeper/apache"
	"github.com/sengi-project/sengi/internal/store/zookeeper/wire"
)

const (
	nodes     = 1000
	valueSize = 100
	rounds    = 3
)

// workload keeps sessions*depth calls under way. writes is the percentage of those that change a node.
type workload struct {
	name                    string
	sessions, depth, writes int
	// churn makes each write the creation of a sequential node, or its deletion.
	churn bool
}

func workloads() []workload {
	return []workload{
		{"90% get, 10% set; 32 sessions, 1 call each", 32, 1, 10, false},
		{"90% get, 10% set; 8 sessions, 32 calls each", 8, 32, 10, false},
		{"get; 8 sessions, 32 calls each", 8, 32, 0, false},
		{"set; 8 sessions, 32 calls each", 8, 32, 100, false},
		{"create and delete; 8 sessions, 32 calls each", 8, 32, 100, true},
		{"set; 1 session, 1 call", 1, 1, 100, false},
	}
}

func main() {
	sengi := flag.String("sengi", "bin/sengi", "the program to measure")
	jars := flag.String("jars", ".cache/zookeeper-peer", "the folder of Apache's jars, which `make peers` fills")
	data := flag.String("data", os.TempDir(), "a folder on the disk that both servers write to")
	span := flag.Duration("time", 1400*time.Millisecond, "the length of each run")
	flag.Parse()
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt)
	err := compare(ctx, *sengi, *jars, *data, *span)
	if stop(); err != nil {
		log.Fatal(err)
	}
}

func compare(ctx context.Context, sengi, jars, data string, span time.Duration) error {
	dir, err := os.MkdirTemp(data, "zookeeper-bench-")
	if err != nil {
		return err
	}
	defer os.RemoveAll(dir)
	began := time.Now()
	theirs, server, err := apache.Start(ctx, jars, dir)
	if err != nil {
		return err
	}
	defer apache.Stop(server)
	theirStart := time.Since(began)
	var (
		ours   string
		starts []time.Duration
	)
	for i := range 5 {
		began = time.Now()
		if ours, server, err = startSengi(ctx, sengi, filepath.Join(dir, fmt.Sprint("home", i))); err != nil {
			return err
		}
		defer apache.Stop(server)
		starts = append(starts, time.Since(began))
	}
	slices.Sort(starts)
	fmt.Printf("Ready, with no data: sengi %v (median of 5), Apache %v\n\n", starts[2].Round(time.Millisecond), theirStart.Round(time.Millisecond))

	// Java compiles the server's code while it runs.
	for _, load := range workloads() {
		if _, err := load.run(ctx, theirs, 2*span); err != nil {
			return err
		}
	}
	fmt.Println("| Calls | sengi, a second | Apache, a second | Ratio |\n| --- | --- | --- | --- |")
	var ratios []float64
	for _, load := range workloads() {
		// The servers take turns. Each has one run to warm up, and the median of the rest counts.
		var rates [2][]float64
		for range 1 + rounds {
			for i, address := range []string{ours, theirs} {
				rate, err := load.run(ctx, address, span)
				if err != nil {
					return err
				}
				rates[i] = append(rates[i], rate)
			}
		}
		median := func(i int) float64 { return slices.Sorted(slices.Values(rates[i][1:]))[rounds/2] }
		ratios = append(ratios, median(0)/median(1))
		fmt.Printf("| %s | %.0f | %.0f | %.1f |\n", load.name, median(0), median(1), median(0)/median(1))
	}
	fmt.Printf("\nGeometric mean: %.1f\n", timing.GeometricMean(ratios))
	return nil
}

func startSengi(ctx context.Context, sengi, home string) (string, *exec.Cmd, error) {
	port, err := daemontest.FreePort()
	if err != nil {
		return "", nil, err
	}
	address := fmt.Sprint("127.0.0.1:", port)
	server := exec.CommandContext(ctx, sengi, "--home", home, "zkServer.sh", "start-foreground")
	server.Env = append(os.Environ(), "SENGI_PORTS=zookeeper="+strconv.Itoa(port))
	if err := server.Start(); err != nil {
		return "", nil, err
	}
	for deadline := time.Now().Add(time.Minute); !strings.Contains(apache.Ask(address, "srvr"), "Mode:"); time.Sleep(time.Millisecond) {
		if ctx.Err() != nil || time.Now().After(deadline) {
			apache.Stop(server)
			return "", nil, fmt.Errorf("%s did not start", server)
		}
	}
	return address, server, nil
}

// run returns the calls a second.
func (w workload) run(ctx context.Context, address string, span time.Duration) (float64, error) {
	clients := make([]*zookeeper.Client, w.sessions)
	for i := range clients {
		client, err := zookeeper.Dial(ctx, address, zookeeper.Options{})
		if err != nil {
			return 0, err
		}
		defer client.Close()
		clients[i] = client
	}
	var group errgroup.Group
	paths, value := make([]string, nodes), make([]byte, valueSize)
	for i := range paths {
		paths[i] = fmt.Sprint("/bench/node", i)
		group.Go(func() error { return clients[0].Put(ctx, zookeeper.Node{Path: paths[i], Data: value}) })
	}
	if err := group.Wait(); err != nil {
		return 0, err
	}
	var (
		calls atomic.Int64
		done  atomic.Bool
	)
	began := time.Now()
	time.AfterFunc(span, func() { done.Store(true) })
	for i := range w.sessions * w.depth {
		group.Go(func() (err error) {
			client, random, created, count := clients[i%w.sessions], rand.New(rand.NewPCG(uint64(i), 0)), "", int64(0)
			for ; err == nil && (!done.Load() || created != ""); count++ {
				switch path := paths[random.IntN(nodes)]; {
				case random.IntN(100) >= w.writes:
					_, _, err = client.Get(context.Background(), path, false)
				case !w.churn:
					_, err = client.Set(context.Background(), path, value, wire.AnyVersion)
				case created == "":
					created, err = client.Create(context.Background(), zookeeper.Node{Path: "/bench/item", Data: value, Mode: wire.Sequential})
				default:
					created, err = "", client.Delete(context.Background(), created, wire.AnyVersion)
				}
			}
			calls.Add(count)
			return err
		})
	}
	err := group.Wait()
	return float64(calls.Load()) / time.Since(began).Seconds(), err
}
