package spark

import (
	"bufio"
	"context"
	"crypto/rand"
	"crypto/subtle"
	_ "embed"
	"encoding/json"
	"fmt"
	"io"
	"net"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/sengi-project/sengi/internal/cluster"
	"github.com/sengi-project/sengi/internal/cluster/launch"
	"github.com/sengi-project/sengi/internal/diag"
	"github.com/sengi-project/sengi/internal/process"
)

//go:embed driver.py
var driverSource string

// Messages to and from driver.py are frames, with one of these for a destination. Those that tasks send the coordinator pass as they are.
const (
	hello = iota
	// commonBytes are a piece of the next stage's Common.
	commonBytes
	runStage
	cancelJobs
	releaseStage
	describe
	probePlatform
	taskEnded
	// A request ends with one of these.
	reply
	replyError
)

const (
	// helloWait is how long a connection has to show the secret.
	helloWait = 5 * time.Second
	// cancelPause is the time between cancellations, which miss a job that has not begun.
	cancelPause = 100 * time.Millisecond
	// stopWait is how long the driver has to cancel its job, or to end, before it is made to end.
	stopWait = 15 * time.Second
)

// application is one run of spark-submit. It ends when its link closes, as that does if this process is killed.
type application struct {
	link     net.Conn
	messages chan message
	// exited is closed when spark-submit has ended, which terminate brings about.
	exited    chan struct{}
	terminate context.CancelFunc
	log       *launch.Log
	// lost says that the link is of no more use.
	lost bool
}

type message struct {
	kind    int
	payload []byte
}

// submit starts the driver, which starts Spark on its first request. Command has spark-submit and its options.
func submit(ctx context.Context, command process.Command, scratch, binary string, watch func(line string)) (*application, error) {
	driver := filepath.Join(scratch, "sengi_driver.py")
	if err := os.WriteFile(driver, []byte(driverSource), 0o600); err != nil {
		return nil, err
	}
	listener, err := net.ListenTCP("tcp4", &net.TCPAddr{IP: net.IPv4(127, 0, 0, 1)})
	if err != nil {
		return nil, err
	}
	defer listener.Close()
	lifetime, terminate := context.WithCancel(context.WithoutCancel(ctx))
	a := &application{messages: make(chan message), exited: make(chan struct{}), terminate: terminate, log: &launch.Log{Watch: watch}}
	secret := rand.Text()
	command.Args = append(slices.Clone(command.Args), driver, binary)
	command.Env = command.Env.With(fmt.Sprintf("SENGI_DRIVER=%d %s", listener.Addr().(*net.TCPAddr).Port, secret))
	// In a group of its own, Spark does not get a terminal's Ctrl-C.
	command.Stdin, command.Stdout, command.Stderr, command.Group = nil, a.log, a.log, true
	go func() {
		if _, err := command.Run(lifetime); err != nil {
			fmt.Fprintln(a.log, err)
		}
		close(a.exited)
		listener.Close()
	}()
	defer context.AfterFunc(ctx, func() { listener.Close() })()
	for a.link == nil {
		link, err := listener.Accept()
		if err != nil {
			terminate()
			if <-a.exited; ctx.Err() != nil {
				return nil, ctx.Err()
			}
			return nil, diag.Errorf("Spark did not start").WithHint("%s\nSpark needs Java, and Python 3.6 or later in PYSPARK_PYTHON or as python3.", a.log.Gist())
		}
		if knowsSecret(link, secret) {
			a.link = link
		} else {
			link.Close()
		}
	}
	go a.listen()
	return a, nil
}

func knowsSecret(link net.Conn, secret string) bool {
	if link.SetReadDeadline(time.Now().Add(helloWait)) != nil {
		return false
	}
	kind, shown, err := cluster.ReadFrame(io.LimitReader(link, int64(2*len(secret))), nil)
	return err == nil && kind == hello && subtle.ConstantTimeCompare(shown, []byte(secret)) == 1 && link.SetReadDeadline(time.Time{}) == nil
}

func (a *application) listen() {
	defer close(a.messages)
	for in := bufio.NewReader(a.link); ; {
		kind, payload, err := cluster.ReadFrame(in, nil)
		if err != nil {
			return
		}
		a.messages <- message{kind, payload}
	}
}

// Write sends a piece of the next stage's Common.
func (a *application) Write(data []byte) (int, error) {
	return len(data), cluster.WriteFrame(a.link, commonBytes, data)
}

// ask sends a request and reads its reply into answer. Other messages go to handle, whose first error cancels the request.
func (a *application) ask(ctx context.Context, kind int, request, answer any, handle func(message) error) (failed error) {
	payload, err := json.Marshal(request)
	if err != nil {
		return err
	}
	if cluster.WriteFrame(a.link, kind, payload) != nil {
		return a.ended()
	}
	var again, giveUp <-chan time.Time
	interrupted := ctx.Done()
	for {
		select {
		case m, open := <-a.messages:
			switch {
			case !open:
				return a.ended()
			case m.kind == reply && failed == nil:
				return json.Unmarshal(m.payload, answer)
			case m.kind == replyError && failed == nil:
				return explain(string(m.payload))
			case m.kind == reply, m.kind == replyError:
				return failed
			case failed == nil && handle != nil:
				failed = handle(m)
			}
		case <-interrupted:
			if interrupted, failed = nil, ctx.Err(); kind == describe {
				// Spark is still starting, and has no job to cancel.
				a.stop()
				return failed
			}
		case <-again:
			// A broken link shows as the end of the messages.
			_ = cluster.WriteFrame(a.link, cancelJobs, nil)
			again = time.After(cancelPause)
		case <-giveUp:
			a.stop()
			return failed
		}
		if failed != nil && again == nil {
			again, giveUp = time.After(0), time.After(stopWait)
		}
	}
}

func (a *application) ended() error {
	a.stop()
	return diag.Errorf("the Spark application has ended").WithHint("%s", a.log.Gist())
}

// stop returns when spark-submit has ended.
func (a *application) stop() {
	a.lost = true
	a.link.Close()
	for range a.messages {
	}
	defer time.AfterFunc(stopWait, a.terminate).Stop()
	<-a.exited
}

// watchLog returns what passes on the lines of Spark's log that a user should see.
func watchLog(stderr io.Writer, verbose bool) func(string) {
	var warn sync.Once
	return func(line string) {
		if verbose {
			fmt.Fprintln(stderr, line)
		} else if strings.Contains(line, "has not accepted any resources") {
			warn.Do(func() {
				diag.Print(stderr, diag.New(diag.Warning, "Spark is still waiting for executors").
					WithHint("The cluster may be busy, or have no machine with the memory and cores that SENGI_SPARK_OPTIONS asks for."))
			})
		}
	}
}
