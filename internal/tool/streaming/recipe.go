package streaming

import (
	"encoding/json"

	"github.com/sengi-project/sengi/internal/session"
	"github.com/sengi-project/sengi/internal/tool/mapreduce"
)

// recipe is what a cluster's task needs in order to make one of a job's runners again.
type recipe struct {
	// With no Stage, the runner is the aggregate reducer or, with SumsLongs, LongSumReducer.
	SumsLongs   bool
	Stage, Side string
	Text, Meant string
	Words       []string
	Options     options
}

// Remake is the mapreduce.Remake of Streaming's jobs.
func Remake(copied *mapreduce.Job, text []byte) (session.Runner, error) {
	var r recipe
	if err := json.Unmarshal(text, &r); err != nil || r.Stage == "" {
		return r.reducer(), err
	}
	j := &job{Job: copied, options: r.Options}
	c := j.newCommand(stage{name: r.Stage, side: r.Side}, r.Text, r.Words)
	c.meant = r.Meant
	return c.runTask, nil
}
