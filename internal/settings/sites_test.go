package settings

import (
	"maps"
	"os"
	"strings"
	"testing"
	"testing/fstest"
)

func TestSiteFilesWithIncludesAndFinalProperties(t *testing.T) {
	read := func(core string) (map[string]string, error) {
		dir := t.TempDir()
		if err := os.CopyFS(dir, fstest.MapFS{
			"core-site.xml": {Data: []byte("\uFEFF<?xml version='1.0' encoding='ISO-8859-1'?>\r\n<configuration xmlns:xi='http://www.w3.org/2001/XInclude'>" + core + "</configuration>")},
			"more.xml":      {Data: []byte("<configuration><property name='b' value='included'/></configuration>")},
			"hdfs-site.xml": {Data: []byte("<configuration><property><name>a</name><value>late</value></property></configuration>")},
		}); err != nil {
			t.Fatal(err)
		}
		return (&Settings{HadoopConf: dir}).HadoopProperties()
	}
	got, err := read("<property><name>a</name><value> ${b} </value><final>true</final></property><xi:include href='more.xml'/>" +
		"<xi:include href='absent.xml'><xi:fallback/></xi:include>")
	if err != nil || !maps.Equal(got, map[string]string{"a": "included", "b": "included"}) {
		t.Errorf("got %v, %v", got, err)
	}
	for href, want := range map[string]string{"absent.xml": "includes absent.xml", "core-site.xml": "more than 8 deep"} {
		if _, err := read("<xi:include href='" + href + "'/>"); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s gave %v", href, err)
		}
	}
}
