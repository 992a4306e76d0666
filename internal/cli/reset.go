package cli

import (
	"bufio"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"syscall"

	"github.com/spf13/cobra"

	"github.com/sengi-project/sengi/internal/daemon"
	"github.com/sengi-project/sengi/internal/diag"
	"github.com/sengi-project/sengi/internal/state"
	"github.com/sengi-project/sengi/internal/storage"
)

func resetCommand() (*cobra.Command, func(*Invocation) int) {
	command := &cobra.Command{
		Use: "reset", Short: "Erase the sandbox, the tables and the stores, after asking", Args: cobra.NoArgs,
		Long: "Lists what it would erase under SENGI_HOME, asks, and starts afresh.\nIt keeps config.toml and everything that sengi did not create.",
	}
	yes := command.Flags().BoolP("yes", "y", false, "do not ask")
	return command, func(inv *Invocation) int {
		return withSettings(inv, func(inv *Invocation) int {
			if err := reset(inv, *yes); err != nil {
				return inv.Fail(err, 1)
			}
			return 0
		})
	}
}

func reset(inv *Invocation, yes bool) error {
	home := inv.Settings.Home
	ownsSandbox := storage.OwnsSandbox(home)
	var doomed []string
	if ownsSandbox {
		files, size := measure(home.Sandbox())
		doomed = append(doomed, fmt.Sprintf("%s (the sandbox: %d files, %d bytes)", home.Sandbox(), files, size))
	} else if _, err := os.Lstat(home.Sandbox()); err == nil {
		fmt.Fprintf(inv.Stderr, "note: keeping %s, which sengi did not create\n", home.Sandbox())
	}
	if state.Exists(home) {
		doomed = append(doomed, state.Path(home)+" (every database and table definition, and all records of jobs)")
	}
	kept, _ := os.ReadDir(home.System())
	for _, entry := range kept {
		if holds := map[string]string{"stores": "the data of HBase, ZooKeeper and Voldemort", "flume": "Flume's channels and positions"}[entry.Name()]; holds != "" {
			doomed = append(doomed, fmt.Sprintf("%s (%s)", home.System(entry.Name()), holds))
		}
	}
	if len(doomed) == 0 {
		fmt.Fprintf(inv.Stdout, "Nothing to erase in %s\n", home)
		return nil
	}
	fmt.Fprintf(inv.Stdout, "This erases:\n  %s\n", strings.Join(doomed, "\n  "))
	if running := runningServices(inv); len(running) > 0 {
		fmt.Fprintf(inv.Stdout, "It first stops %s.\n", strings.Join(running, ", "))
	}
	if !yes && !confirm(inv, "Erase them? [y/N] ") {
		return diag.Errorf("nothing was erased").WithHint("Answer y, or run `sengi reset --yes`.")
	}
	// Killed jobs may have left half-done commits among local files.
	release, err := holdHome(inv)
	if err != nil {
		return err
	}
	defer release()
	if err := erase(inv, ownsSandbox); err != nil {
		return err
	}
	fmt.Fprintln(inv.Stdout, "Erased.")
	return nil
}

func measure(dir string) (files int, size int64) {
	// What cannot be read is only missing from the count.
	_ = filepath.WalkDir(dir, func(_ string, entry fs.DirEntry, err error) error {
		if err == nil && !entry.IsDir() && !storage.IsReserved(entry.Name()) {
			if info, err := entry.Info(); err == nil {
				files, size = files+1, size+info.Size()
			}
		}
		return nil
	})
	return files, size
}

// confirm takes an interruption, or the end of the input, for no.
func confirm(inv *Invocation, question string) bool {
	fmt.Fprint(inv.Stderr, question)
	answers := make(chan string, 1)
	go func() {
		line, _ := bufio.NewReader(inv.Stdin).ReadString('\n')
		answers <- strings.ToLower(strings.TrimSpace(line))
	}()
	select {
	case answer := <-answers:
		return answer == "y" || answer == "yes"
	case <-inv.Context.Done():
		return false
	}
}

// erase takes each part out of use in one step, so that a kill leaves it whole or gone. The definitions go before their rows.
func erase(inv *Invocation, sandbox bool) error {
	home := inv.Settings.Home
	parts := []string{state.Path(home), home.System("stores"), home.System("flume")}
	if sandbox {
		parts = append(parts, home.Sandbox())
	}
	bin, noBin := inv.Storage.ScratchDir()
	for _, part := range append(parts, home.System("attributes")) {
		err := noBin
		if err == nil {
			err = os.Rename(part, filepath.Join(bin, filepath.Base(part)))
		}
		if errors.Is(err, syscall.ENOSPC) || errors.Is(err, syscall.EDQUOT) {
			// Erasing is the cure for that.
			err = os.RemoveAll(part)
		}
		if err != nil && !errors.Is(err, fs.ErrNotExist) {
			return err
		}
	}
	// This empties the bin. The loop below tries again.
	_ = inv.Storage.Close()
	entries, err := os.ReadDir(home.System())
	for _, entry := range entries {
		// A script under `sengi run` still needs its commands, and the services are held by their locks.
		if entry.Name() != installsDir && entry.Name() != daemon.Folder {
			err = errors.Join(err, os.RemoveAll(home.System(entry.Name())))
		}
	}
	return err
}
