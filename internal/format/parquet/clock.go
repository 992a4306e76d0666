package parquet

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/sengi-project/sengi/internal/diag"
	"github.com/sengi-project/sengi/internal/javalike"
	"github.com/sengi-project/sengi/internal/vector"
)

// Keys in a footer's metadata.
const (
	keyHiveZone         = "writer.time.zone"
	keyHiveProleptic    = "writer.date.proleptic"
	keySparkVersion     = "org.apache.spark.version"
	keySparkLegacy      = "org.apache.spark.legacyDateTime"
	keySparkLegacyInt96 = "org.apache.spark.legacyINT96"
	javaWriter          = "parquet-mr"
)

// clock turns stored times into wall-clock times in the proleptic calendar, and back.
type clock struct {
	// zone is nil if nothing is shifted.
	zone   *javalike.Zone
	hybrid bool
}

// clocks holds a file's clock for each way to store a time, and the rule for integers that goes with them.
type clocks struct {
	dates, instants, int96 clock
	checksRange            bool
}

func (f *Format) clocksFor(createdBy string, metadata map[string]string) (c clocks, err error) {
	byJava := strings.HasPrefix(createdBy, javaWriter)
	c.checksRange = f.ChecksRange
	c.dates.hybrid, c.int96.hybrid = f.Hybrid && byJava, f.Hybrid && byJava
	// Hive's INT96 is hybrid whatever this key says, which sengi also applies to its own.
	if proleptic, stated := metadata[keyHiveProleptic]; stated {
		if c.dates.hybrid = proleptic == "false"; !byJava {
			c.int96.hybrid = c.dates.hybrid
		}
	}
	if version, stated := metadata[keySparkVersion]; stated {
		_, legacy := metadata[keySparkLegacy]
		_, legacyInt96 := metadata[keySparkLegacyInt96]
		c.dates.hybrid, c.int96.hybrid = legacy || versionBefore(version, 3, 0), legacyInt96 || versionBefore(version, 3, 1)
		c.instants.hybrid = c.dates.hybrid
	}
	if c.instants.zone, err = loadZone(f.Zone); err != nil || !byJava && !f.ShiftAll {
		return c, err
	}
	c.int96.zone = c.instants.zone
	if recorded := metadata[keyHiveZone]; f.WriterZone && recorded != "" {
		c.int96.zone, err = loadZone(recorded)
	}
	return c, err
}

// versionBefore takes a version that it cannot parse for an old one.
func versionBefore(version string, major, minor int) bool {
	var parts [2]int
	_, _ = fmt.Sscanf(version, "%d.%d", &parts[0], &parts[1])
	return cmp.Or(parts[0]-major, parts[1]-minor) < 0
}

// loadZone returns nil for UTC.
func loadZone(name string) (*javalike.Zone, error) {
	if name == "" {
		return nil, nil
	}
	zone, known := javalike.LoadRecordedZone(name)
	if !known {
		return nil, diag.New(diag.Unsupported, "the time zone %q", name)
	}
	if offset, fixed := zone.Fixed(); fixed && offset == 0 {
		return nil, nil
	}
	return zone, nil
}

func (c clock) readDates(cells []vector.Days)  { c.recountDates(cells, javalike.HybridToProleptic) }
func (c clock) writeDates(cells []vector.Days) { c.recountDates(cells, javalike.ProlepticToHybrid) }

func (c clock) recountDates(cells []vector.Days, recount func(days int64) int64) {
	if !c.hybrid {
		return
	}
	for row, day := range cells {
		if day < javalike.GregorianCutover {
			cells[row] = vector.Days(recount(int64(day)))
		}
	}
}

func (c clock) readTimestamps(cells []vector.Instant) {
	c.shift(cells, c.zone.ToWall)
	c.recountTimestamps(cells, javalike.HybridTimeToProleptic)
}

func (c clock) writeTimestamps(cells []vector.Instant) {
	c.recountTimestamps(cells, javalike.ProlepticTimeToHybrid)
	c.shift(cells, c.zone.FromWall)
}

func (c clock) shift(cells []vector.Instant, shift func(seconds int64) int64) {
	if c.zone == nil {
		return
	}
	for row := range cells {
		cells[row].Seconds = shift(cells[row].Seconds)
	}
}

func (c clock) recountTimestamps(cells []vector.Instant, recount func(seconds int64) int64) {
	if !c.hybrid {
		return
	}
	for row := range cells {
		if seconds := &cells[row].Seconds; *seconds < javalike.FirstGregorianSecond {
			*seconds = recount(*seconds)
		}
	}
}
