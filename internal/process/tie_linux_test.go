package process

import (
	"bufio"
	"errors"
	"io"
	"os"
	"os/exec"
	"testing"
	"time"
)

func TestGroupEndsWhenThisProcessIsKilled(t *testing.T) {
	if os.Getenv("BE_THE_PARENT") != "" {
		// The pause lets Run tie the group.
		command := Command{Args: []string{"/bin/sh", "-c", "/bin/sleep 60 & /bin/sleep 0.3; echo ready; wait"}, Stdout: os.Stdout, Tied: true, Group: true}
		code, err := command.Run(t.Context())
		t.Fatalf("the program ended: %d, %v", code, err)
	}
	from, to, err := os.Pipe()
	if err != nil {
		t.Fatal(err)
	}
	defer from.Close()
	parent := exec.CommandContext(t.Context(), os.Args[0], "-test.run=^"+t.Name()+"$")
	parent.Env, parent.Stdout = append(os.Environ(), "BE_THE_PARENT=1"), to
	if err := errors.Join(parent.Start(), to.Close(), from.SetReadDeadline(time.Now().Add(30*time.Second))); err != nil {
		t.Fatal(err)
	}
	if line, err := bufio.NewReader(from).ReadString('\n'); line != "ready\n" {
		t.Fatalf("got %q, %v", line, err)
	}
	if err := parent.Process.Kill(); err != nil || parent.Wait() == nil {
		t.Fatalf("the parent was not killed: %v", err)
	}
	if _, err := io.ReadAll(from); err != nil {
		t.Errorf("the program's child still holds its output: %v", err)
	}
}
