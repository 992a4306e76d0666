//go:build peers && slow

package examples

import (
	"fmt"
	"strings"
	"testing"
)

func TestWordCountInR(t *testing.T) {
	c := copyOut(t, "wordcount-r")
	c.same(c.job(), wordCounts(c))
}

func TestLighthousesInJava(t *testing.T) {
	c := copyWithJars(t, "lighthouses-java", "SENGI_PORTS=any")
	defer c.sengi("serve", "--stop")
	describe := func(row []string) string {
		return fmt.Sprintf("%s: %s metres, %s, %s miles\n", row[0], row[1], row[2], row[3])
	}
	rows := c.rows("data/lighthouses.tsv", "\t")
	want := describe(rows[0]) + describe(append(rows[0][:3], "30"))
	for _, row := range rows {
		if strings.HasPrefix(row[0], "west-") && row[0] != "west-03" {
			want += describe(row)
		}
	}
	c.same(c.job(), want)
	if status := c.sengi("serve", "--status"); strings.Contains(status, "hbase-master") {
		t.Errorf("the job left its server: %s", status)
	}
}
