//go:build peers

package hdfs_test

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"reflect"
	"strings"
	"testing"
	"time"

	"github.com/sengi-project/sengi/internal/storage"
	"github.com/sengi-project/sengi/internal/storage/hdfs"
	"github.com/sengi-project/sengi/internal/storage/storagetest"
)

func bothProtocols(t *testing.T, test func(t *testing.T, c cluster, scheme string)) {
	for _, scheme := range []string{"hdfs", "webhdfs"} {
		t.Run(scheme, func(t *testing.T) { test(t, plainCluster(t), scheme) })
	}
}

func TestSuite(t *testing.T) {
	bothProtocols(t, func(t *testing.T, c cluster, scheme string) { storagetest.Run(t, c.subject(scheme)) })
}

func TestHadoopReadsWhatSengiWrites(t *testing.T) {
	bothProtocols(t, func(t *testing.T, c cluster, scheme string) {
		f, dir := c.fixture(scheme, "dfs.blocksize=128k", "dfs.replication=3", "fs.permissions.umask-mode=027")
		for _, size := range []int{0, 1, 512, 64<<10 + 1, 128 << 10, 300_000} {
			name, content := fmt.Sprint("a b+%", size), noise(size)
			f.Write(storagetest.Files{name: content})
			c.expect(dir+"/"+name, content)
		}
		c.put(dir+"/twin", noise(300_000), "-Ddfs.blocksize=128k")
		if sums := strings.Fields(c.shell("-checksum", dir+"/twin", dir+"/*300000")); sums[2] != sums[len(sums)-1] {
			t.Errorf("the checksums differ: %q", sums)
		}
		c.put(dir+"/older", noise(1000), "-Ddfs.checksum.type=CRC32", "-Ddfs.bytes-per-checksum=128")
		same(t, "sengi", f.Text("older"), noise(1000))
		facts, _, _ := storage.Ability[hdfs.Cluster](f.Namespace, ".")
		for _, name := range []string{dir + "/twin", dir + "/older", dir + "/a b+%0"} {
			if sum, err := facts.Checksum(name); err != nil || !strings.HasSuffix(c.shell("-checksum", name), "\t"+sum+"\n") {
				t.Errorf("the checksum of %s is %q, %v", name, sum, err)
			}
		}
		if got := c.shell("-stat", "%u %a %r %o", dir+"/*300000"); got != "analyst 640 3 131072\n" {
			t.Errorf("Hadoop says %q", got)
		}
	})
}

func TestAppendAndTruncate(t *testing.T) {
	bothProtocols(t, func(t *testing.T, c cluster, scheme string) {
		f, dir := c.fixture(scheme, "dfs.blocksize=128k")
		content, size := noise(400_000), 0
		f.Write(storagetest.Files{"a": ""})
		// These end inside a chunk, at a chunk's end, and at a block's.
		for _, end := range []int{3, 3, 700, 1024, 128 << 10, 140_001, 400_000} {
			f.Must(f.Append("a", strings.NewReader(content[size:end])))
			size = end
		}
		c.expect(dir+"/a", content)
		f.Must(f.Truncate("a", 200_001))
		f.Must(f.Append("a", strings.NewReader("end")))
		c.expect(dir+"/a", content[:200_001]+"end")
		same(t, "sengi", f.Text("a"), content[:200_001]+"end")
	})
}

func TestAttributes(t *testing.T) {
	bothProtocols(t, func(t *testing.T, c cluster, scheme string) {
		f, dir := c.fixture(scheme, c.asSuperuser())
		f.Write(storagetest.Files{"theirs/f": "", "ours/f": ""})
		view := func(name string) string {
			path := dir + "/" + name
			return strings.ReplaceAll(c.shell("-getfacl", "-R", path)+c.shell("-getfattr", "-d", path)+c.shell("-stat", "%a %r", path, path+"/f"), path, "")
		}
		// Hadoop changes one folder, and sengi copies the result to the other.
		for _, command := range []string{
			"-chown -R report:staff", "-chmod 1750", "-setrep 1", "-setfacl -m default:user:etl:r-x", "-setfacl -R -m user:etl:rw-,group:audit:r--",
			"-chmod 700", "-setfacl -k", "-setfacl -b", "-setfattr -n user.Note -v 0x00ff", "-setfattr -n trusted.empty", "-setfattr -x user.Note",
		} {
			c.shell(append(strings.Fields(command), dir+"/theirs")...)
			for _, name := range []string{"", "/f"} {
				attributes, err := f.Attributes("theirs" + name)
				f.Must(errors.Join(err, f.SetAttributes("ours"+name, attributes)))
				if copied, err := f.Attributes("ours" + name); err != nil || !reflect.DeepEqual(copied, attributes) {
					t.Fatalf("after %s, %+v became %+v, %v", command, attributes, copied, err)
				}
			}
			if got, want := view("ours"), view("theirs"); got != want {
				t.Fatalf("after %s, Hadoop shows\n%s\nand wants\n%s", command, got, want)
			}
		}
		facts, _, _ := storage.Ability[hdfs.Cluster](f.Namespace, ".")
		usage, err := facts.Usage(dir)
		if got := strings.Fields(c.shell("-count", "-q", dir)); err != nil || usage.Quota != -1 || fmt.Sprint(usage.DirectoryCount, usage.FileCount) != got[4]+" "+got[5] {
			t.Errorf("Hadoop counts %q, and sengi %+v, %v", got, usage, err)
		}
		if minutes, _, err := facts.(storage.TrashKeeper).TrashMinutes(); minutes != 90 || err != nil {
			t.Errorf("the trash keeps things for %d minutes, %v", minutes, err)
		}
		if total, free, err := f.DiskSpace(f.Dir); err != nil || free <= 0 || total < free {
			t.Errorf("%d of %d bytes are free, %v", free, total, err)
		}
	})
}

func TestPermissionsAreTheClusters(t *testing.T) {
	bothProtocols(t, func(t *testing.T, c cluster, scheme string) {
		f, dir := c.fixture(scheme)
		c.put(dir+"/private", "x", "-Dfs.permissions.umask-mode=077")
		if attributes, err := f.Attributes("private"); err != nil || attributes.Mode != 0o600 {
			t.Errorf("%+v, %v", attributes, err)
		}
		for _, err := range []error{readAll(f, "private"), f.MkdirAll("/mine")} {
			if expectError(t, err, "Permission denied: user=analyst"); scheme == "hdfs" && !errors.Is(err, fs.ErrPermission) {
				t.Errorf("%v is no fs.ErrPermission", err)
			}
		}
	})
}

func TestAReplacedFileIsNotMixedWithItsSuccessor(t *testing.T) {
	bothProtocols(t, func(t *testing.T, c cluster, scheme string) {
		f, _ := c.fixture(scheme)
		old := noise(3 << 20)
		f.Write(storagetest.Files{"a": old})
		file, err := f.Open("a")
		f.Must(err)
		defer file.Close()
		f.Must(f.Put("a", strings.NewReader(strings.Repeat("n", len(old))), true))
		// The old blocks may or may not be gone yet.
		got := make([]byte, 100)
		if _, err := file.ReadAt(got, 2<<20); err != nil {
			expectError(t, err, "replaced")
		} else {
			same(t, "sengi", string(got), old[2<<20:][:100])
		}
		same(t, "sengi", f.Text("a"), strings.Repeat("n", len(old)))
	})
}

// The namenode takes an unfinished block to be empty, and Flume's files are in that state for hours.
func testUnfinishedFile(t *testing.T, c cluster) {
	f, dir := c.fixture("hdfs")
	files, _, _ := storage.Ability[storage.Renamer](f.Namespace, ".")
	file, err := files.Create(dir + "/log")
	f.Must(err)
	content := noise(blockSize + 1<<20 + 64<<10)
	_, err = io.WriteString(file, content)
	f.Must(err)
	for tries := 0; c.shell("-cat", dir+"/log") != content && tries < 100; tries++ {
		time.Sleep(50 * time.Millisecond)
	}
	same(t, "sengi", f.Text("log"), content)
	f.Must(file.Close())
}

func TestUnfinishedFile(t *testing.T) { testUnfinishedFile(t, plainCluster(t)) }

func TestASnapshotEndsWhereTheFileDid(t *testing.T) {
	bothProtocols(t, func(t *testing.T, c cluster, scheme string) {
		f, dir := c.fixture(scheme)
		f.Write(storagetest.Files{"a": "before"})
		c.tool("hdfs.tools.DFSAdmin", "-allowSnapshot", dir)
		c.shell("-createSnapshot", dir, "monday")
		f.Must(f.Append("a", strings.NewReader(" and after")))
		f.Expect(".snapshot", storagetest.Files{"monday/a": "before"})
		f.Expect(".", storagetest.Files{"a": "before and after"})
	})
}

func TestEncryptionZones(t *testing.T) {
	c := plainCluster(t)
	f, dir := c.fixture("hdfs")
	f.Must(f.MkdirAll("zone"))
	c.must(c.CreateZone(dir + "/zone"))
	c.put(dir+"/zone/a", "secret")
	c.shell("-chmod", "666", dir+"/zone/a")
	for _, err := range []error{readAll(f, "zone/a"), f.Append("zone/a", strings.NewReader("x")), f.Put("zone/b", strings.NewReader("x"), false)} {
		expectError(t, err, "encryption zone")
	}
	c.expect(dir+"/zone/*", "secret")
	web, _ := c.fixture("webhdfs")
	zone := storage.RootOf(web.Dir) + dir + "/zone"
	web.Write(storagetest.Files{zone + "/b": "more"})
	web.Expect(zone, storagetest.Files{"a": "secret", "b": "more"})
	c.expect(dir+"/zone/b", "more")
}
