//go:build peers

package hdfs_test

import (
	"errors"
	"io"
	"strings"
	"testing"

	"github.com/sengi-project/sengi/internal/storage"
	"github.com/sengi-project/sengi/internal/storage/storagetest"
)

func TestFailover(t *testing.T) {
	bothProtocols(t, func(t *testing.T, c cluster, scheme string) {
		f, dir := c.fixture(scheme)
		content := noise(2*blockSize + 5)
		commit := f.Stage("out", storage.CreateNew, nil)
		file, err := commit.Create("part")
		f.Must(err)
		_, err = io.WriteString(file, content[:blockSize/2])
		// Over WebHDFS the writer is a datanode, and the minicluster's know of only one namenode.
		if f.Must(err); scheme == "hdfs" {
			f.Must(c.FailOver())
		}
		_, err = io.WriteString(file, content[blockSize/2:])
		f.Must(errors.Join(err, file.Close(), c.FailOver(), commit.Commit()))
		c.expect(dir+"/out/part", content)
	})
}

func TestADeadNamenodeIsPassedOver(t *testing.T) {
	bothProtocols(t, func(t *testing.T, c cluster, scheme string) {
		dead := closedPort(t)
		f, _ := c.fixture(scheme, "dfs.ha.namenodes.mini=dead,nn1,nn2", "dfs.namenode.rpc-address.mini.dead="+dead, "dfs.namenode.http-address.mini.dead="+dead)
		f.Write(storagetest.Files{"a": "1"})
		f.Expect(".", storagetest.Files{"a": "1"})
	})
}

func TestBadChecksums(t *testing.T) {
	c := plainCluster(t)
	f, dir := c.fixture("hdfs")
	content := noise(100_000)
	f.Write(storagetest.Files{"a": content})
	holders := c.holders(dir + "/a")
	c.must(c.Corrupt(dir+"/a", 0, holders[0]))
	// The namenode shuffles the replicas, and each new command trusts them all.
	for range 8 {
		same(t, "sengi", f.Again(c.subject("hdfs").Drivers).Text("a"), content)
	}
	c.must(c.Corrupt(dir+"/a", 0, holders[1]))
	expectError(t, readAll(f, "a"), "checksum is wrong")
}

func TestErasureCodedFiles(t *testing.T) {
	c := plainCluster(t)
	f, dir := c.fixture("hdfs")
	// Each is more than one group, and ends within a stripe.
	content := storagetest.Files{"RS-3-2-1024k": noise(7<<20 + 300_001), "XOR-2-1-1024k": noise(4<<20 + 77)}
	for policy, text := range content {
		f.Must(f.MkdirAll(policy))
		c.tool("hdfs.tools.ECAdmin", "-enablePolicy", "-policy", policy)
		c.tool("hdfs.tools.ECAdmin", "-setPolicy", "-path", dir+"/"+policy, "-policy", policy)
		c.put(dir+"/"+policy+"/a", text)
		same(t, "sengi", f.Text(policy+"/a"), text)
		f.Write(storagetest.Files{policy + "/b": text[:70_000]})
		c.expect(dir+"/"+policy+"/b", text[:70_000])
		c.must(c.Corrupt(dir+"/"+policy+"/a", 0, c.holders(dir + "/" + policy + "/a")[0]))
		same(t, "sengi, without the first block,", f.Text(policy+"/a"), text)
	}
	const name = "RS-3-2-1024k/a"
	holders := c.holders(dir + "/" + name)
	c.must(c.Corrupt(dir+"/"+name, 0, holders[2]))
	same(t, "sengi, without two blocks,", f.Text(name), content["RS-3-2-1024k"])
	c.must(c.Corrupt(dir+"/"+name, 0, holders[3]))
	expectError(t, readAll(f, name), "too few of its erasure-coded parts")
}

// midway calls a function when half of the content has been taken.
func midway(content string, do func()) io.Reader {
	half := len(content) / 2
	return io.MultiReader(strings.NewReader(content[:half]), readerOf(do), strings.NewReader(content[half:]))
}

type readerOf func()

func (r readerOf) Read([]byte) (int, error) {
	r()
	return 0, io.EOF
}

func TestADatanodeDiesUnderReadersAndWriters(t *testing.T) {
	c := plainCluster(t)
	// With five replicas, the node that stops is in every pipeline, at any place.
	f, dir := c.fixture("hdfs", "dfs.replication=5")
	web, _ := c.fixture("webhdfs")
	content := noise(3 * blockSize)
	f.Write(storagetest.Files{"old": content, "log": "start"})
	reader, err := f.Open("old")
	f.Must(err)
	defer reader.Close()
	got := make([]byte, len(content))
	_, err = reader.ReadAt(got[:1000], 0)
	f.Must(err)

	commit := f.Stage("out", storage.CreateNew, nil)
	var files []io.WriteCloser
	// Some have more to write. The others have sent all their data, and have only their block to close.
	sizes := []int{len(content), len(content), len(content), 2_500_000, 1 << 20, 1 << 20}
	for i := range sizes {
		file, err := commit.Create(string(rune('a' + i)))
		f.Must(err)
		_, err = io.WriteString(file, content[:1<<20])
		f.Must(err)
		files = append(files, file)
	}
	f.Must(f.Append("log", midway(content, func() { c.stop(c.holders(dir + "/old")[0]) })))
	for i, file := range files {
		_, err = io.WriteString(file, content[1<<20:sizes[i]])
		f.Must(errors.Join(err, file.Close()))
	}
	f.Must(commit.Commit())
	for i, size := range sizes {
		c.expect(dir+"/out/"+string(rune('a'+i)), content[:size])
	}
	c.expect(dir+"/log", "start"+content)

	_, err = reader.ReadAt(got[1000:], 1000)
	f.Must(err)
	same(t, "sengi", string(got), content)
	for i := range 6 {
		name := string(rune('a' + i))
		same(t, "WebHDFS", web.Text(storage.RootOf(web.Dir)+dir+"/out/"+name), content[:sizes[i]])
		web.Write(storagetest.Files{name: "x"})
	}
	f.ExpectTidy()
}

func TestTheOnlyReplicaDies(t *testing.T) {
	c := plainCluster(t)
	f, dir := c.fixture("hdfs", "dfs.replication=1")
	f.Write(storagetest.Files{"a": "old"})
	err := f.Put("a", midway(noise(blockSize), func() {
		staged := strings.TrimSpace(c.shell("-find", dir, "-name", ".sengi-*"))
		c.stop(c.holders(staged)...)
	}), true)
	expectError(t, err, "the datanode")
	c.must(c.RestartDataNodes())
	f.Expect(".", storagetest.Files{"a": "old"})
	f.ExpectTidy()
}
