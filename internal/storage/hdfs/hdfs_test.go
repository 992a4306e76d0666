package hdfs_test

import (
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"github.com/sengi-project/sengi/internal/settings"
	"github.com/sengi-project/sengi/internal/storage"
	"github.com/sengi-project/sengi/internal/storage/drivers"
)

// closedPort is where a server of this test's was.
func closedPort(t *testing.T) string {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	defer listener.Close()
	return listener.Addr().String()
}

// firstContact looks at the root of SENGI_REMOTE.
func firstContact(t *testing.T, env map[string]string) error {
	env["SENGI_HOME"], env["USER"] = t.TempDir(), "analyst"
	config, err := settings.Load(settings.Sources{Getenv: func(name string) string { return env[name] }})
	if err != nil {
		t.Fatal(err)
	}
	files := storage.New(config, t.TempDir(), io.Discard).Reach(drivers.All())
	defer files.Close()
	_, err = files.Stat(env["SENGI_REMOTE"] + "/")
	return err
}

func TestWhatIsNoNamenode(t *testing.T) {
	pages := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) { _, _ = io.WriteString(w, "<html>") }))
	defer pages.Close()
	// A web server answers only a whole line, which a namenode's client need never send.
	greeter, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	defer greeter.Close()
	go func() {
		if conn, err := greeter.Accept(); err == nil {
			defer conn.Close()
			_, _ = io.WriteString(conn, "HTTP/1.1 400 Illegal character\r\n\r\n")
			_, _ = io.Copy(io.Discard, conn)
		}
	}()
	for root, want := range map[string]string{
		"hdfs://" + closedPort(t):                     "connection refused",
		"webhdfs://" + closedPort(t):                  "connection refused",
		"hdfs://" + greeter.Addr().String():           "does not speak the protocol of a namenode",
		"webhdfs://" + pages.Listener.Addr().String(): "not in Hadoop's protocol",
	} {
		if err := firstContact(t, map[string]string{"SENGI_REMOTE": root}); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %q", root, err, want)
		}
	}
}
