// Package apache runs Apache's own ZooKeeper server, for the tests and the benchmark to compare with.
package apache

import (
	"context"
	"fmt"
	"io"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"time"

	"github.com/sengi-project/sengi/internal/daemon/daemontest"
)

// Start runs a standalone server on loopback, from a folder of jars and with its data in dir. It returns once the server answers.
func Start(ctx context.Context, jars, dir string, javaOptions ...string) (address string, server *exec.Cmd, err error) {
	port, err := daemontest.FreePort()
	if err != nil {
		return "", nil, err
	}
	config := filepath.Join(dir, "zoo.cfg")
	text := fmt.Sprintf("clientPortAddress=127.0.0.1\nclientPort=%d\ndataDir=%s\ntickTime=2000\nmaxClientCnxns=0\nadmin.enableServer=false\n",
		port, filepath.ToSlash(dir))
	if err := os.WriteFile(config, []byte(text), 0o600); err != nil {
		return "", nil, err
	}
	server = exec.CommandContext(ctx, "java", javaOptions...)
	server.Args = append(server.Args, "-Dslf4j.internal.verbosity=ERROR", "-cp", filepath.Join(jars, "*"), "org.apache.zookeeper.server.ZooKeeperServerMain", config)
	server.Stderr = os.Stderr
	if err := server.Start(); err != nil {
		return "", nil, err
	}
	address = fmt.Sprint("127.0.0.1:", port)
	// A server that is starting may take a connection and never answer it.
	for deadline := time.Now().Add(2 * time.Minute); !strings.Contains(ask(address, "srvr", 250*time.Millisecond), "Mode:"); time.Sleep(5 * time.Millisecond) {
		if ctx.Err() != nil || time.Now().After(deadline) {
			Stop(server)
			return "", nil, fmt.Errorf("the ZooKeeper of the jars in %q did not start", jars)
		}
	}
	return address, server, nil
}

// Stop kills a server, and waits for it.
func Stop(server *exec.Cmd) {
	_ = server.Process.Kill()
	_ = server.Wait()
}

// Ask sends a four-letter word. The answer is empty if there is none.
func Ask(address, word string) string { return ask(address, word, 10*time.Second) }

func ask(address, word string, patience time.Duration) string {
	socket, err := net.Dial("tcp", address)
	if err != nil {
		return ""
	}
	defer socket.Close()
	_ = socket.SetDeadline(time.Now().Add(patience))
	_, _ = io.WriteString(socket, word+"\n")
	answer, _ := io.ReadAll(socket)
	return string(answer)
}
