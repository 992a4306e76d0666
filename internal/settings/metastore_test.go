package settings

import (
	"fmt"
	"net"
	"strings"
	"testing"
)

func TestParseMetastore(t *testing.T) {
	for value, want := range map[string]string{
		"thrift://a, thrift://[::1]:1/":           "&{[a:9083 [::1]:1]  false}",
		"thrift://a:1?principal=hive/_HOST@A.B":   "&{[a:1] hive/_HOST@A.B false}",
		"thrift://a:1?transport=framed":           "&{[a:1]  true}",
		"a:9083":                                  "is not the URI of a metastore",
		"thrift://a,":                             "is not the URI of a metastore",
		"thrift://a?ssl=true":                     "unknown option",
		"thrift://a?transport=framed&principal=p": "no framed transport",
	} {
		if got := fmt.Sprint(ParseMetastore(value)); !strings.Contains(got, want) {
			t.Errorf("%s: got %s", value, got)
		}
	}
}

func FuzzParseMetastore(f *testing.F) {
	f.Add("thrift://a:1,thrift://[::1]?principal=p")
	f.Fuzz(func(t *testing.T, value string) {
		if metastore, err := ParseMetastore(value); err == nil {
			if _, port, err := net.SplitHostPort(metastore.Servers[0]); err == nil && port == "" {
				t.Errorf("%q has no port", value)
			}
		}
	})
}
