package spark

import (
	"encoding/hex"
	"encoding/json"
	"regexp"

	"github.com/sengi-project/sengi/internal/cluster/launch"
	"github.com/sengi-project/sengi/internal/diag"
)

// explain finds the cause in the text of an exception that the driver has caught. A task's own account of a failure comes in a frame instead.
func explain(exception string) error {
	var report []byte
	if marked := regexp.MustCompile(`sengi's task crashed: ((?:[0-9a-f]{2})+)`).FindStringSubmatch(exception); marked != nil {
		// The pattern lets only pairs of digits through.
		report, _ = hex.DecodeString(marked[1])
	}
	var crash struct {
		Status       int
		Stderr, Host string
	}
	const killed = -9
	switch {
	case json.Unmarshal(report, &crash) != nil:
		return diag.Errorf("Spark could not run the job").WithHint("%s\nAdd --verbose to SENGI_SPARK_OPTIONS to see Spark's log.", launch.Gist(exception))
	case crash.Status == killed:
		return diag.Errorf("a task was killed each time that it ran, last on %s", crash.Host).
			WithHint("It may have run out of memory. Raise spark.executor.memoryOverhead in SENGI_SPARK_OPTIONS.")
	default:
		return diag.Errorf("a task ended with status %d each time that it ran, last on %s", crash.Status, crash.Host).WithHint("%s", crash.Stderr)
	}
}
