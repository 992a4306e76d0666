package acid

import (
	"io/fs"
	"strings"
	"testing"

	"github.com/sengi-project/sengi/internal/storage"
)

type note struct{ *strings.Reader }

func (note) Close() error { return nil }

type notes map[string]string

func (n notes) Open(uri string) (storage.File, error) {
	if text, ok := n[uri]; ok {
		return note{strings.NewReader(text)}, nil
	}
	return nil, fs.ErrNotExist
}

// The expected folders are those of AcidUtils.getAcidState, in Hive 2.3 and 3.1, and of AcidUtils.isDirUsable in Hive 4.
func TestLive(t *testing.T) {
	hive2 := &Commits{Transactions: IDs{Last: 9, Open: []int64{7}, Aborted: []int64{3, 4}}}
	hive3 := &Commits{Transactions: IDs{Last: 90, Open: []int64{70}, Aborted: []int64{30}}, Writes: &IDs{Last: 9, Open: []int64{7}, Aborted: []int64{3, 4}}}
	files := notes{
		"file:/t/base_4/_metadata_acid":  `{"thisFileVersion":"0","dataFormat":"compacted"}`,
		"file:/t/base_04/_metadata_acid": `{"thisFileVersion":"0","dataFormat":"truncated"}`,
	}
	for _, c := range []struct {
		commits      *Commits
		listed, want string
	}{
		{nil, "000000_0 _hidden base_2 base_5 delta_5_5_0 delta_6_6_0 delta_x", "_hidden base_5 delta_6_6_0 delta_x"},
		{nil, "base_5_v9 base_5_v8", "base_5_v9"},
		{hive2, "000000_0 delta_2_2_0 delta_3_3_0 delta_3_4 delta_7_7_0 delete_delta_7_7_0 delta_8_9 delta_10_10_0", "000000_0 delta_2_2_0 delta_8_9"},
		{hive2, "base_3 delta_1_4 delta_2_2_0", "error: may mix"},
		{hive2, "base_3 delta_1_3 delta_5_5_0", "base_3 delta_5_5_0"},
		{hive2, "delta_9_12", "error: may mix"},
		{hive2, "base_8", "error: is newer"},
		{hive3, "base_3 delta_1_1_0", "delta_1_1_0"},
		{hive3, "base_04 delta_1_1_0", "delta_1_1_0"},
		{hive3, "base_4 delta_1_1_0", "base_4"},
		{hive3, "base_2 base_7 delta_5_5_0", "base_2 delta_5_5_0"},
		{hive3, "base_2 base_8 delta_5_5_0", "base_8"},
		{hive3, "base_10", "error: is newer"},
		{hive3, "base_2_v20 base_5_v30 base_6_v70 delta_5_5_0", "base_2_v20 delta_5_5_0"},
		{hive3, "delta_1_5_v40 delta_1_6_v70", "delta_1_5_v40"},
		{hive3, "delta_1_2_v91", "error: is newer"},
	} {
		var entries []storage.Entry
		for name := range strings.FieldsSeq(c.listed) {
			entries = append(entries, storage.Entry{URI: "file:/t/" + name, IsDir: name != "000000_0"})
		}
		live, err := c.commits.Live(files, entries)
		var names []string
		for _, entry := range live {
			names = append(names, entry.Name())
		}
		if message, fails := strings.CutPrefix(c.want, "error: "); fails != (err != nil) || fails && !strings.Contains(err.Error(), message) ||
			!fails && strings.Join(names, " ") != c.want {
			t.Errorf("%s: got %v, %v; want %s", c.listed, names, err, c.want)
		}
	}
}

func FuzzParseFolder(f *testing.F) {
	f.Add("delete_delta_0000001_0000002_0003_v0000004")
	f.Fuzz(func(t *testing.T, name string) {
		if folder, ok := ParseFolder(name); ok && (folder.Base != strings.HasPrefix(name, "base_") || folder.Base && folder.Deletes) {
			t.Errorf("%s: %+v", name, folder)
		}
	})
}
