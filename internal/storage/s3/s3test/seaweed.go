package s3test

import (
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"
)

// Seaweed starts a SeaweedFS that ends with the test, and gives its endpoint. It takes no data in its first 15 seconds,
// so a test does well to call Parallel next, and let the others run meanwhile.
func Seaweed(t testing.TB) (endpoint string) {
	t.Helper()
	program := os.Getenv("SEAWEEDFS")
	if program == "" {
		t.Fatal("SEAWEEDFS is not set: run the tests with `make test`")
	}
	// A socket's path must be short.
	dir, err := os.MkdirTemp("", "weed") //nolint:usetesting // See above.
	must := func(err error) {
		t.Helper()
		if err != nil {
			log, _ := os.ReadFile(filepath.Join(dir, "log"))
			t.Fatalf("SeaweedFS: %v\n%s", err, log[max(len(log)-4000, 0):])
		}
	}
	must(err)
	t.Cleanup(func() { _ = os.RemoveAll(dir) })
	must(os.WriteFile(filepath.Join(dir, "s3.json"), fmt.Appendf(nil,
		`{"identities": [{"name": "test", "credentials": [{"accessKey": %q, "secretKey": %q}], "actions": ["Admin", "Read", "Write", "List"]}]}`,
		AccessKey, SecretKey), 0o600))
	args := []string{"server", "-dir=" + dir, "-ip=127.0.0.1", "-master.peers=none", "-master.volumeSizeLimitMB=1000", "-volume.max=32", "-volume.minFreeSpace=0",
		"-filer.localSocket=" + filepath.Join(dir, "filer.sock"), "-s3", "-s3.config=s3.json", "-s3.port.iceberg=0", "-s3.localSocket=" + filepath.Join(dir, "s3.sock")}
	addresses := map[string]string{}
	var listeners []net.Listener
	for name := range strings.FieldsSeq("master.port master.port.grpc volume.port volume.port.grpc filer.port filer.port.grpc s3.port s3.port.grpc") {
		listener, err := net.Listen("tcp4", "127.0.0.1:0")
		must(err)
		listeners, addresses[name] = append(listeners, listener), "http://"+listener.Addr().String()
		args = append(args, "-"+name+"="+strings.TrimPrefix(listener.Addr().String(), "127.0.0.1:"))
	}
	for _, listener := range listeners {
		must(listener.Close())
	}
	log, err := os.Create(filepath.Join(dir, "log"))
	must(err)
	// The shell stops the server once its input closes, as it does if the test is killed.
	server := exec.Command("sh", append([]string{"-c", `"$0" "$@" & read -r _; kill -9 $!; wait`, program}, args...)...)
	server.Dir, server.Stdout, server.Stderr, server.Env = dir, log, log, []string{"HOME=" + dir, "TMPDIR=" + dir}
	life, err := server.StdinPipe()
	must(err)
	must(errors.Join(server.Start(), log.Close()))
	t.Cleanup(func() {
		_, _ = life.Close(), server.Wait()
		// No option moves these.
		for _, part := range []string{"master", "volume", "filer", "s3"} {
			_ = os.Remove("/tmp/seaweedfs-" + part + "-grpc-" + strings.TrimPrefix(addresses[part+".port.grpc"], "http://127.0.0.1:") + ".sock")
		}
	})
	// A folder that the filer holds under /buckets is a bucket.
	must(await(http.MethodPost, addresses["filer.port"]+"/buckets/"+Bucket+"/", http.StatusCreated))
	must(await(http.MethodGet, addresses["s3.port"]+"/status", http.StatusOK))
	return addresses["s3.port"]
}

func await(method, address string, status int) error {
	for deadline := time.Now().Add(2 * time.Minute); ; time.Sleep(50 * time.Millisecond) {
		request, err := http.NewRequest(method, address, nil)
		if err != nil {
			return err
		}
		response, err := (&http.Client{Timeout: 20 * time.Second}).Do(request)
		if err == nil {
			text, _ := io.ReadAll(response.Body)
			if response.Body.Close(); response.StatusCode == status {
				return nil
			}
			err = fmt.Errorf("%s: %s", response.Status, text)
		}
		if time.Now().After(deadline) {
			return err
		}
	}
}
