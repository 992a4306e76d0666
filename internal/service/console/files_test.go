package console

import (
	"bytes"
	"compress/gzip"
	"fmt"
	"image"
	"image/png"
	"net/http"
	"net/url"
	"strings"
	"testing"

	"github.com/sengi-project/sengi/internal/format/show"
)

type shownPath struct {
	Entries []entry
	Total   int
	Preview show.Preview
	Problem *problem
}

func (c *client) look(path, more string) shownPath {
	c.t.Helper()
	return ask[shownPath](c, "GET", "files?path="+url.QueryEscape(path)+more, "")
}

func TestEveryFormatHasAPreview(t *testing.T) {
	c := newClient(t)
	for format, want := range map[string]string{
		"ORC": " | pen 3 | ink NULL", "PARQUET": " | pen 3 | ink NULL", "AVRO": " | pen 3 | ink NULL", "TEXTFILE": ` | pen 3 | ink \N`, "SEQUENCEFILE": " |  pen\x013 |  ink\x01\\N",
	} {
		c.run("hive", fmt.Sprintf("CREATE TABLE in_%s (item STRING, sold INT) STORED AS %[1]s LOCATION '/%[1]s'; INSERT INTO in_%[1]s VALUES ('pen', 3), ('ink', NULL)", format))
		equal(t, table(nil, c.look(c.look("/"+format, "").Entries[0].Path, "").Preview.Table.Rows), want)
	}
	c.run("hive", "CREATE TABLE in_rc STORED AS RCFILE LOCATION '/rc' AS SELECT 'pen' AS item")
	equal(t, table(nil, c.look("/rc/000000_0", "").Preview.Table.Rows), " | pen")

	var packed, picture bytes.Buffer
	packer := gzip.NewWriter(&packed)
	_, _ = packer.Write(bytes.Repeat([]byte("a\tb\n"), 1_000_000))
	check(t, packer.Close())
	check(t, png.Encode(&picture, image.NewGray(image.Rect(0, 0, 2, 2))))
	for i, example := range [][2]string{
		{packed.String(), "text 100 true true <nil>"}, {"\ufeffa,b\r\nc,d\r\n\r\n", "text 3 true false <nil>"}, {"{\"a\":1,\"b\":2}\n{\"a\":1,\"b\":2}", "text 2 false false <nil>"},
		{strings.Repeat("x", 1<<20), "text 1 false true <nil>"}, {"", "text 0 false false <nil>"}, {"<svg onload=alert(1)>", "text 1 false false <nil>"},
		{picture.String(), "picture 0 false false <nil>"}, {"\x00\x01\x02", "binary 1 false false <nil>"},
		{"\xff\xfea\x00", "binary 1 false false bad data"}, {"PAR1\x00\x00", "Parquet 0 false false bad data"},
	} {
		c.put(fmt.Sprint(i), example[0])
		got, kind := c.look(fmt.Sprint(i), ""), "<nil>"
		if got.Problem != nil {
			kind = got.Problem.Kind
		}
		equal(t, fmt.Sprint(got.Preview.Format, " ", len(got.Preview.Lines), got.Preview.Table != nil, got.Preview.More, " ", kind), example[1])
	}
}

func TestFoldersArePagedAndFilesKeptWhole(t *testing.T) {
	c := newClient(t)
	for i := range pageLength + 1 {
		ask[object](c, "POST", fmt.Sprintf("folders?path=/many/%03d", i), "")
	}
	const odd = "/many/0 a:b*{c}%2F#?'é.txt"
	c.put(odd, "old")
	equal(t, len(c.look("/many", "").Entries), pageLength)
	equal(t, c.look("/many", "&from=200").Entries[1].Path, odd)
	equal(t, c.look("/many", "&filter=TXT").Total, 1)

	status, _ := c.request("PUT", "/api/files?path="+url.QueryEscape(odd), "new")
	equal(t, status, http.StatusConflict)
	status, _ = c.request("PUT", "/api/files?replace=true&path=/many", "new")
	equal(t, status, http.StatusBadRequest)
	equal(t, c.download("/download/file", odd), "old")
	ask[object](c, "PUT", "files?replace=true&path="+url.QueryEscape(odd), "new")
	equal(t, c.download("/download/file", odd), "new")

	for _, path := range []string{"", "/"} {
		status, _ = c.request("DELETE", "/api/files?path="+path, "")
		equal(t, status, http.StatusBadRequest)
	}
	ask[object](c, "DELETE", "files?path="+url.QueryEscape(odd), "")
	equal(t, c.look("/many", "").Total, pageLength+1)
}
