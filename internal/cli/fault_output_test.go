//go:build linux && amd64

package cli

import (
	"os"
	"strings"
	"testing"
)

// A command whose results are lost must fail, whether or not its own code looks at each write. One whose reader has gone ends quietly.
func TestAFullOrClosedStandardOutput(t *testing.T) {
	job := readFaultyJobs(t)[0]
	job.keys = map[string][]string{"prepare": {"hive -S -f $IN/src.hql", "hadoop fs -put $IN/new.csv /a", "sh $IN/shop.sh", "sengi search index /index /a"}}
	h := newFaultyHome(t, job, t.TempDir())
	full, err := os.OpenFile("/dev/full", os.O_WRONLY, 0)
	h.must(err)
	defer full.Close()
	reader, closed, err := os.Pipe()
	h.must(err)
	defer closed.Close()
	h.must(reader.Close())
	for _, line := range []string{
		"hadoop version", "hadoop fs -cat /a", "hadoop fs -ls /", "hdfs fsck /", "mapred job -list all", `pig -e "a = load '/a'; dump a;"`, `pig -e "a = load '/a' as (x); describe a;"`,
		`hive -e "select * from src"`, `hive -e "show tables"`, `beeline -u jdbc:hive2:// -e "select * from src"`, `jaql -b -e "[1];"`,
		`sqoop eval --connect jdbc:sqlite:$IN/shop.db -e "select * from t"`, "sqoop job --list", "oozie jobs", `avro-tools fromjson --schema '"int"' /dev/null`,
		"sengi search query /index heron", "sengi ml train linear-regression $IN/labelled.csv --test-fraction 0.3", "shadoop mbr file://$IN/points.csv", "sengi inspect $IN/new.csv",
		"sengi diff $IN/new.csv $IN/new.csv", "sengi check $IN/app", "sengi doctor", "sengi --help", "sengi completion bash",
	} {
		for _, output := range []*os.File{full, closed} {
			var said strings.Builder
			command := h.command(line)
			command.Stdout, command.Stderr = output, &said
			err := command.Run()
			if code := command.ProcessState.ExitCode(); output == full && (code <= 0 || !strings.Contains(said.String(), "no space left")) {
				t.Errorf("%s, to a full disk: %v\n%s", line, err, &said)
			} else if output == closed && (code != 0 && code != exitBrokenPipe || strings.Contains(said.String(), "broken pipe")) {
				t.Errorf("%s, to a closed pipe: %v\n%s", line, err, &said)
			}
		}
	}
}
