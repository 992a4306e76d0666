package flume

import (
	"cmp"
	"context"
	"crypto/rand"
	"encoding/json"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/sengi-project/sengi/internal/daemon"
	"github.com/sengi-project/sengi/internal/settings"
	"github.com/sengi-project/sengi/internal/stoppable"
	"github.com/sengi-project/sengi/internal/tool/flume/component"
)

const (
	// statusFolder, in the system folder, has a file for each agent while the service called statusReader runs. Its name holds the format's version.
	statusFolder = "flume-status-1"
	statusReader = "console"
	statusEvery  = time.Second
	// statusLife is the age at which a file is taken to be that of an agent that was killed.
	statusLife = 10 * statusEvery
)

// Status is what a running agent says of itself.
type Status struct {
	Agent string `json:"agent"`
	PID   int    `json:"pid"`
	Parts []Part `json:"parts"`
}

// Part is a source, a channel or a sink.
type Part struct {
	Role string `json:"role"`
	Name string `json:"name"`
	Type string `json:"type"`
	// Channels are those that a source fills, or the one that a sink drains.
	Channels []string          `json:"channels"`
	Counters map[string]string `json:"counters"`
}

func describe(role string, c *component.Config) Part {
	part := Part{Role: role, Name: c.Name, Type: c.String("type", "")}
	if key := map[string]string{"source": "channels", "sink": "channel"}[role]; key != "" {
		part.Channels = distinctWords(c.String(key, ""))
	}
	return part
}

// publishStatus keeps the agent's file up to date. An agent goes on without one, so failures are dropped.
func (a *Agent) publishStatus(ctx context.Context) (stop func()) {
	ctx, cancel := context.WithCancel(ctx)
	home := a.Settings.Home
	path := home.System(statusFolder, rand.Text()+".json")
	var publishing sync.WaitGroup
	publishing.Go(func() {
		defer os.Remove(path)
		for awake := true; awake; awake = stoppable.Sleep(ctx, statusEvery) {
			if _, isRead := daemon.Find(home, statusReader); !isRead {
				continue
			}
			text, err := json.Marshal(a.status())
			if _, unmade := home.MakeSystem(statusFolder); cmp.Or(err, unmade) == nil && os.WriteFile(path+".new", text, 0o600) == nil {
				_ = os.Rename(path+".new", path)
			}
		}
	})
	return func() {
		cancel()
		publishing.Wait()
	}
}

func (a *Agent) status() Status {
	running := a.running.Load()
	status := Status{Agent: a.Agent, PID: os.Getpid(), Parts: slices.Clone(running.parts)}
	for i, part := range status.Parts {
		status.Parts[i].Counters = running.counters[strings.ToUpper(part.Role)+"."+part.Name].Report()
	}
	return status
}

// Running lists a home's agents by name, for the console. It removes the files of those that were killed.
func Running(home settings.Home) (agents []Status) {
	entries, _ := os.ReadDir(home.System(statusFolder))
	for _, entry := range entries {
		path := home.System(statusFolder, entry.Name())
		if info, err := entry.Info(); err == nil && time.Since(info.ModTime()) > statusLife {
			_ = os.Remove(path)
		}
		var status Status
		if text, err := os.ReadFile(path); err == nil && filepath.Ext(path) == ".json" && json.Unmarshal(text, &status) == nil {
			agents = append(agents, status)
		}
	}
	slices.SortFunc(agents, func(a, b Status) int { return cmp.Or(strings.Compare(a.Agent, b.Agent), a.PID-b.PID) })
	return agents
}
