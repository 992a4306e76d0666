package component

import (
	"strings"
	"testing"
	"time"

	"github.com/sengi-project/sengi/internal/javalike"
)

func FuzzTemplate(f *testing.F) {
	f.Add("/logs/%Y-%m-%d/%{host}/%s%%%t", "../x", "1700000000000")
	f.Fuzz(func(t *testing.T, text, host, timestamp string) {
		template := &Template{zone: javalike.DefaultZone(), roundUnit: 60, roundValue: 10}
		// The escapes in brackets would look up this machine's name.
		if strings.Contains(text, "%[") || template.compile(text) != nil {
			return
		}
		path, _ := template.Append(nil, Headers{}.With("host", host).With("timestamp", timestamp), time.Unix(0, 0))
		if strings.HasPrefix(text, "/") && !strings.Contains(text, ".") && strings.Contains(string(path), "/../") {
			t.Errorf("a header led to %q", path)
		}
	})
}
