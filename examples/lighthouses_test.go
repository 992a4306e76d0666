package examples

import (
	"fmt"
	"regexp"
	"strings"
	"testing"
)

func TestLighthouses(t *testing.T) {
	c := copyOut(t, "lighthouses")
	defer c.sengi("serve", "--stop")
	rows := c.rows("data/lighthouses.tsv", "\t")
	want := fmt.Sprintf(" lamp:colour %[2]s\n lamp:miles %[3]s\n tower:metres %[1]s\n lamp:miles 30\n lamp:miles %[3]s\n", rows[0][1], rows[0][2], rows[0][3])
	for _, row := range rows {
		if strings.HasPrefix(row[0], "west-") && row[0] != "west-02" && row[0] != "west-03" {
			want += fmt.Sprintf(" %s column=lamp:colour, %s\n", row[0], row[2])
		}
	}
	// A run that was stopped may have left the table.
	c.sengi("hbase", "shell", "-n", "create.rb")
	for range 2 {
		output, cells := c.job(), ""
		for _, cell := range regexp.MustCompile(`(?m)^(.*)timestamp=\S+, value=(.*\n)`).FindAllStringSubmatch(output, -1) {
			cells += cell[1] + cell[2]
		}
		if c.same(cells, want); !strings.Contains(output, fmt.Sprintf("\n%d row(s)\n", len(rows)-1)) {
			t.Errorf("the count is not %d:\n%s", len(rows)-1, output)
		}
	}
}
