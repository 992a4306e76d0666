package cli

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"golang.org/x/text/encoding/charmap"
	"golang.org/x/text/encoding/unicode"
)

// runOnFile runs a shell command in a fresh folder and home, where one file has some content.
func runOnFile(t *testing.T, name, content, command string) (stdout, stderr string, err error) {
	t.Helper()
	dir := t.TempDir()
	if err := os.WriteFile(filepath.Join(dir, name), []byte(content), 0o600); err != nil {
		t.Fatal(err)
	}
	var said strings.Builder
	shell := exec.CommandContext(t.Context(), "sh", "-ec", command)
	shell.Dir, shell.Stderr = dir, &said
	shell.Env = []string{"PATH=" + os.Getenv("PATH"), "HOME=" + dir, "SENGI_HOME=" + dir, "HADOOP_USER_NAME=ann"}
	printed, err := shell.Output()
	return string(printed), said.String(), err
}

func TestFilesAsPeopleSaveThem(t *testing.T) {
	const (
		declaration = `<?xml version="1.0" encoding="UTF-8"?>` + "\n"
		site        = declaration + "<configuration>\n<property><name>x</name><value>José</value></property>\n</configuration>\n"
		streaming   = "echo a > in; sengi --fs file:/// mapred streaming -input in -output out "
	)
	// Each reader must print want for every form, but for those that it lists, whose cause it must name.
	readers := []struct{ name, file, text, command, want, names string }{
		{"a Pig script", "s.pig", "-- notes\nsh echo José\n", "sengi pig -x local s.pig", "José\n", "UTF-16 Latin-1"},
		{"Pig's parameters", "p", "# notes\nA=José\n", "echo 'sh echo $A' > s.pig; sengi pig -x local -param_file p s.pig", "José\n", "UTF-16 Latin-1"},
		{"a Hive script", "s.hql", "-- notes\nselect 'José\nAnn';\n", "sengi hive -S -f s.hql", "José\nAnn\n", "UTF-16 Latin-1"},
		{
			"Beeline's input", "s.hql", "!set outputformat csv2\nselect 'José' a;\n",
			"sengi beeline -u jdbc:hive2:// --silent=true < s.hql", "a\nJosé\n", "UTF-16 Latin-1",
		},
		{"Hive's input, which goes on after an error", "s", "select x;\nselect 7;\n", "sengi hive -S < s", "7\n", "UTF-16"},
		{"a checked file", "a.conf", "a.channels = c\na.channels.c.type = memory\n", "sengi check . > found || cat found >&2; grep -o '(Flume)' found", "(Flume)\n", "UTF-16"},
		{"a Jaql script", "s.jaql", "// notes\n'José';\n", "sengi jaql -b s.jaql", "\"José\"\n", "UTF-16 Latin-1"},
		{"a shell script", "job.sh", "#!/bin/sh\nx=a\necho \"$x b\"\n", "sengi run job.sh", "a b\n", "UTF-16"},
		{"a mapper", "m", "#!/bin/sh\nx=$(cat)\necho \"$x b\"\n", streaming + "-mapper ./m -file m; cat out/part*", "a b\t\n", "UTF-16"},
		{"a mapper for sh", "m.sh", "x=$(cat)\necho \"$x b\"\n", streaming + "-mapper 'sh m.sh' -file m.sh; cat out/part*", "a b\t\n", "UTF-16"},
		{"config.toml", "config.toml", "# notes\nfs = 'file:///'\n", "sengi hadoop fs -ls -C config.toml", "config.toml\n", "UTF-16"},
		{"hive-site.xml", "hive-site.xml", site, `HIVE_CONF_DIR=. sengi hive -S -e 'select "${hiveconf:x}"'`, "José\n", ""},
		{
			"an included site file", "more.xml", site,
			`echo '<configuration xmlns:xi="http://www.w3.org/2001/XInclude"><xi:include href="more.xml"/></configuration>' > s.xml;` +
				streaming + "-conf s.xml -mapper 'printenv x'; cat out/part*", "José\t\n", "",
		},
		{
			"a workflow", "workflow.xml", declaration + `<workflow-app xmlns="uri:oozie:workflow:0.5" name="José"><start to="e"/><end name="e"/></workflow-app>`,
			"sengi oozie validate workflow.xml", "Valid workflow-app\n", "",
		},
		{"Jaql's XML", "d", declaration + "<a>José</a>\n", `sengi --fs file:/// jaql -b -e "read(xml('d'))[0].a;"`, "\"José\"\n", ""},
		{"distcp's list", "list", "a\nb\n", "touch a b; sengi --fs file:/// hadoop distcp -f list out; ls out", "a\nb\n", "UTF-16"},
		{
			"an Avro schema", "s.avsc", "// notes\n\"int\"\n",
			"echo 7 | sengi avro-tools fromjson --schema-file s.avsc - | sengi avro-tools tojson -", "7\n", "UTF-16",
		},
		{"Avro's JSON", "d", "7\n8\n", `sengi avro-tools fromjson --schema '"int"' d | sengi avro-tools tojson -`, "7\n8\n", ""},
		{
			"an export", "d", "José\n", `: > db; sql() { sengi sqoop eval --connect jdbc:sqlite:db --query "$1"; }; sql 'create table t (a text)' >&2
			sengi --fs file:/// sqoop export --connect jdbc:sqlite:db --table t --export-dir d; sql 'select hex(a) from t' | grep -o '4A[0-9A-F]*'`,
			"4A6F73C3A9\n", "UTF-16 Latin-1",
		},
	}
	for _, reader := range readers {
		declaring := func(name string) string { return strings.Replace(reader.text, "UTF-8", name, 1) }
		wide, _ := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(declaring("UTF-16"))
		narrow, _ := charmap.ISO8859_1.NewEncoder().String(declaring("ISO-8859-1"))
		for _, form := range []struct{ name, content, cause string }{
			{name: "a mark and CRLF", content: "\ufeff" + strings.ReplaceAll(reader.text, "\n", "\r\n")},
			{name: "CR", content: strings.ReplaceAll(reader.text, "\n", "\r")},
			{name: "UTF-16", content: wide, cause: "UTF-16"},
			{name: "Latin-1", content: narrow, cause: "is not UTF-8"},
		} {
			t.Run(reader.name+" with "+form.name, func(t *testing.T) {
				t.Parallel()
				stdout, stderr, err := runOnFile(t, reader.file, form.content, reader.command)
				if strings.Contains(reader.names, form.name) {
					if !strings.Contains(stderr, form.cause) {
						t.Errorf("no message says %q: %s", form.cause, stderr)
					}
				} else if err != nil || stdout != reader.want {
					t.Errorf("got %q and %v, want %q: %s", stdout, err, reader.want, stderr)
				}
			})
		}
	}
}

func TestInputsPastALimitGetAShortMessage(t *testing.T) {
	for name, c := range map[string]struct{ file, content, command, says string }{
		"brackets in the settings": {"config.toml", "a=" + strings.Repeat("[", 1001), "sengi doctor", "at most 1000 brackets"},
		"large settings":           {"config.toml", strings.Repeat("#", 1<<20+1), "sengi doctor", "at most 1 MiB"},
		"a site that includes itself": {
			"s.xml", `<configuration><include href="s.xml"/></configuration>`, "sengi hadoop fs -conf s.xml -ls /", "more than 8 deep",
		},
		"a line with no end":      {"unused", "", "sengi hive < /dev/zero", "at most 64 MiB"},
		"a variable that doubles": {"s", "set hivevar:a=${a}${a}; select ${a};", "sengi hive -f s", "variables expand"},
		"a huge replacement":      {"s", "select replace(repeat('a', 20000), 'a', repeat('b', 20000));", "sengi hive -f s", "more than 256 MiB"},
		"a huge pattern":          {"s", "select 'a' rlike '" + strings.Repeat("(", 100_000) + "';", "sengi hive -f s", "the regular expression"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			if _, stderr, err := runOnFile(t, c.file, c.content, c.command); err == nil || !strings.Contains(stderr, c.says) || len(stderr) > 5000 {
				t.Errorf("%v, and %d bytes: %.500s", err, len(stderr), stderr)
			}
		})
	}
}
