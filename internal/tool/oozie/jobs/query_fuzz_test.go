package jobs

import (
	"strings"
	"testing"
	"time"

	"github.com/sengi-project/sengi/internal/diag"
)

func FuzzFilter(f *testing.F) {
	f.Add("name=a;name=b;status=RUNNING;text=x;startcreatedtime=-3d;endcreatedtime=2020-01-01T00:00Z;unit=days")
	f.Add("endcreatedtime=")
	f.Fuzz(func(t *testing.T, filter string) {
		if _, err := Filter(Workflow, filter, time.Unix(1e9, 0)); err != nil && !strings.HasPrefix(diag.From(err).Message, "E0") {
			t.Errorf("an error with no code: %v", err)
		}
	})
}
