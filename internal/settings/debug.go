package settings

import (
	"strconv"
	"strings"

	"github.com/sengi-project/sengi/internal/diag"
)

// Debug holds SENGI_DEBUG's switches, for tests and bug reports. The zero
// value is normal running.
type Debug struct {
	// BatchRows caps the rows in a batch.
	BatchRows int
	// AlwaysParallel uses every worker even on small inputs.
	NoOptimizer, NoAssembly, ForceSpill, SerializePlan, AlwaysParallel bool
	// ChunkBytes is how much input a worker takes at a time.
	ChunkBytes int
	// Cut, if above 0, cuts even small jobs into stages, and broadcasts only so many bytes.
	// With the local engine, the stages run in this process.
	Cut int
	// CPUProfile names a file for a pprof profile of the whole command.
	CPUProfile string
}

func parseDebug(list string) (Debug, error) {
	var debug Debug
	if list == "" {
		return debug, nil
	}
	fields := map[string]any{
		"batch": &debug.BatchRows, "chunk": &debug.ChunkBytes, "cut": &debug.Cut, "cpuprofile": &debug.CPUProfile,
		"no-optimizer": &debug.NoOptimizer, "no-assembly": &debug.NoAssembly, "force-spill": &debug.ForceSpill,
		"serialize-plan": &debug.SerializePlan, "always-parallel": &debug.AlwaysParallel,
	}
	for item := range strings.SplitSeq(list, ",") {
		name, value, hasValue := strings.Cut(strings.TrimSpace(item), "=")
		switch field := fields[name].(type) {
		case *bool:
			if hasValue {
				return Debug{}, diag.Errorf("%s takes no value", name)
			}
			*field = true
		case *int:
			number, err := strconv.ParseInt(value, 10, 32)
			if err != nil || number < 1 {
				return Debug{}, diag.Errorf("%s needs a positive whole number, as in %s=16", name, name)
			}
			*field = int(number)
		case *string:
			if value == "" {
				return Debug{}, diag.Errorf("%s needs a file name, as in %s=FILE", name, name)
			}
			*field = value
		default:
			if name != "" || hasValue {
				return Debug{}, unknownKey("switch", name, sortedKeys(fields))
			}
		}
	}
	return debug, nil
}
