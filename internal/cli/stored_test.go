package cli

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"

	"github.com/sengi-project/sengi/internal/daemon"
	"github.com/sengi-project/sengi/internal/service/console"
	"github.com/sengi-project/sengi/internal/settings"
)

// Each folder of testdata/stored has the archive that a release wrote, the script that wrote it, and the
// script that reads it back and adds to it. An archive never changes: see TestStoreThisRelease.
const storedArchive = "stored.tar.gz"

func storedReleases(t *testing.T) []string {
	folders, err := filepath.Glob("testdata/stored/[0-9]*")
	if err != nil || len(folders) == 0 {
		t.Fatalf("no stored data found: %v", err)
	}
	return folders
}

// runOnStored runs scripts with a release's archive as $ARCHIVE, and SENGI_HOME where it unpacks its home.
func runOnStored(t *testing.T, release string, params testscript.Params) {
	archive, err := filepath.Abs(filepath.Join(release, storedArchive))
	if err != nil {
		t.Fatal(err)
	}
	params.Setup = func(env *testscript.Env) error {
		home := filepath.Join(env.WorkDir, "home")
		env.Vars = append(env.Vars, "ARCHIVE="+archive, "SENGI_HOME="+home, "SENGI_PORTS=any", "USER=alice", "TZ=UTC")
		env.Defer(func() {
			Run(&Invocation{Context: context.WithoutCancel(t.Context()), Name: "sengi", Args: []string{"serve", "--stop"}, Env: env.Vars, Dir: env.WorkDir, Stdout: io.Discard, Stderr: io.Discard})
		})
		return nil
	}
	testscript.Run(t, params)
}

func TestEveryReleasesDataOpensWhole(t *testing.T) {
	for _, release := range storedReleases(t) {
		t.Run(filepath.Base(release), func(t *testing.T) {
			runOnStored(t, release, testscript.Params{Files: []string{filepath.Join(release, "read.txtar")}, Cmds: jobCommands()})
		})
	}
}

func TestANewerFormatIsRefusedAndLeftAlone(t *testing.T) {
	runOnStored(t, storedReleases(t)[0], testscript.Params{Files: []string{"testdata/stored/newer/formats.txtar"}, Cmds: jobCommands()})
}

// askConsole is the scripts' program `ask-console METHOD PATH [BODY]`. It prints the answer of SENGI_HOME's console.
func askConsole() error {
	home, args := settings.Home(os.Getenv("SENGI_HOME")), os.Args[1:]
	record, running := daemon.Find(home, console.Name)
	if !running {
		return errors.New("the console is not running")
	}
	secret, err := daemon.Secret(home)
	if err != nil {
		return err
	}
	request, err := http.NewRequestWithContext(context.Background(), args[0], "http://"+record.Addresses[console.Name]+args[1], strings.NewReader(strings.Join(args[2:], " ")))
	if err != nil {
		return err
	}
	request.Header.Set("Authorization", "Bearer "+secret)
	answer, err := http.DefaultClient.Do(request)
	if err != nil {
		return err
	}
	defer answer.Body.Close()
	if _, err := io.Copy(os.Stdout, answer.Body); err != nil || answer.StatusCode == http.StatusOK {
		return err
	}
	return errors.New(answer.Status)
}

func askConsoleMain() {
	if err := askConsole(); err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
}
