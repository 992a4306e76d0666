//go:build peers

package examples

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"testing"
)

func TestPlaylists(t *testing.T) {
	c := copyOut(t, "playlists", "SENGI_PORTS=any")
	lines := c.lines("data/plays.json")
	latest, dumped := map[string][]string{}, map[string]bool{}
	for _, line := range slices.Backward(lines) {
		var play struct {
			Minute         int
			Listener, Song string
		}
		c.check(json.Unmarshal([]byte(line), &play))
		latest[play.Listener] = append(latest[play.Listener], fmt.Sprintf(`{"song":%q,"minute":%d}`, play.Song, play.Minute))
		dumped[fmt.Sprintf("(%d,%s,%s)", play.Minute, play.Listener, play.Song)] = true
	}
	want := "The first play, as a later player reads it:\n" + strings.TrimSuffix(lines[0], "}") + `,"device":"unknown"}` + "\n"
	for _, listener := range []string{"listener1", "listener2", "listener3"} {
		want += listener + ": [" + strings.Join(latest[listener][:3], ",") + "]\n"
	}
	for range 2 {
		c.same(c.job(), want)
	}
	c.same(c.sengi("serve", "--status"), "")

	explored, sampled := c.sengi("pig", "explore.pig"), 0
	for line := range strings.SplitSeq(explored, "\n") {
		if dumped[line] {
			sampled++
		}
	}
	// A fair sample of 600 rows has none, or over 90, once in 10^13 runs.
	if !strings.HasPrefix(explored, "plays: {minute: int,listener: chararray,song: chararray}\n") || sampled == 0 || sampled > 90 || !strings.Contains(explored, "times:long") {
		t.Errorf("explore.pig printed\n%s", explored)
	}
}
