package hdfs

import (
	"crypto/md5"
	"encoding/hex"
	"fmt"
	"net/http"
	"net/url"
	"slices"
	"syscall"

	"github.com/sengi-project/sengi/internal/diag"
	"github.com/sengi-project/sengi/internal/storage"
)

// Cluster has the facts that only HDFS itself knows. Get one from storage.Ability.
type Cluster interface {
	// ListAttributes spares a request for each of a folder's entries. It leaves out extended attributes, and entries with an ACL.
	ListAttributes(dir string) (map[string]storage.Attributes, error)
	Usage(path string) (Usage, error)
	// Checksum gives an algorithm's name, a tab and hexadecimal digits, as `hadoop fs -checksum` does.
	Checksum(path string) (string, error)
}

// Usage is Hadoop's ContentSummary, with the names that WebHDFS gives it. A quota is -1 if there is none.
type Usage struct {
	DirectoryCount, FileCount, Length, SpaceConsumed int64
	Quota, SpaceQuota                                int64
	// The others include what only snapshots hold.
	SnapshotDirectoryCount, SnapshotFileCount, SnapshotLength, SnapshotSpaceConsumed int64
}

func (f *fileSystem) Usage(path string) (Usage, error) {
	usage, err := f.server.usage(path)
	return usage, f.failed("measure", path, err)
}

func (f *fileSystem) Checksum(path string) (string, error) {
	sum, err := f.server.checksum(path)
	return sum, f.failed("get the checksum of", path, err)
}

// TrashMinutes makes it a storage.TrashKeeper.
func (f *fileSystem) TrashMinutes() (server int64, client string, err error) {
	server, err = f.server.trashMinutes()
	return server, f.config.get(storage.TrashInterval), f.failed("find the trash of", "/", err)
}

func (n *native) trashMinutes() (int64, error) {
	defaults, err := n.serverDefaults()
	return defaults.Int(7), err
}

func (w *web) trashMinutes() (int64, error) {
	var answer struct{ FsServerDefaults struct{ TrashInterval int64 } }
	err := w.call(http.MethodGet, "GETSERVERDEFAULTS", "/", &answer)
	// Older servers lack the operation.
	if threw(err, "IllegalArgumentException", "UnsupportedOperationException") {
		err = nil
	}
	return answer.FsServerDefaults.TrashInterval, err
}

func (n *native) usage(path string) (Usage, error) {
	answer, err := n.call("getContentSummary", about(path))
	m := answer.Child(1)
	return Usage{
		Length: m.Int(1), FileCount: m.Int(2), DirectoryCount: m.Int(3), Quota: m.Int(4), SpaceConsumed: m.Int(5), SpaceQuota: m.Int(6),
		SnapshotLength: m.Int(8), SnapshotFileCount: m.Int(9), SnapshotDirectoryCount: m.Int(10), SnapshotSpaceConsumed: m.Int(11),
	}, err
}

func (w *web) usage(path string) (Usage, error) {
	var answer struct{ ContentSummary Usage }
	err := w.call(http.MethodGet, "GETCONTENTSUMMARY", path, &answer)
	return answer.ContentSummary, err
}

// FileChecksum is MD5MD5CRC32FileChecksum. Digests has, for each block, the MD5 of its chunks' CRCs.
func FileChecksum(digests []byte, crc string, chunk, chunksPerBlock int64) string {
	if len(digests) == 0 {
		crc, chunk = "CRC32", 0
	}
	if len(digests) <= md5.Size {
		chunksPerBlock = 0
	}
	// FileChecksumHelper digests its whole buffer, which starts at 32 bytes and doubles.
	room := 32
	for room < len(digests) {
		room *= 2
	}
	digests = slices.Concat(digests, make([]byte, room-len(digests)))
	return fmt.Sprintf("MD5-of-%dMD5-of-%d%s\t%08x%016x%x", chunksPerBlock, chunk, crc, chunk, chunksPerBlock, md5.Sum(digests))
}

func (n *native) checksum(path string) (string, error) {
	found, err := n.locate(path)
	switch {
	case err != nil:
		return "", err
	case found.coding != nil:
		return "", diag.New(diag.Unsupported, "the checksum of an erasure-coded file, over hdfs://").WithHint("Ask for it over webhdfs://.")
	case found.growing:
		return "", syscall.EBUSY
	}
	var digests []byte
	var first message
	for i, b := range found.blocks {
		answer, err := n.blockChecksum(b)
		if i == 0 {
			first = answer
		}
		if err != nil {
			return "", err
		} else if kind := answer.Int(4); answer.Int(1) != first.Int(1) || kind != first.Int(4) || kind != crcIEEE && kind != crcCastagnoli {
			return "", diag.New(diag.Unsupported, "the checksum of a file whose blocks have different kinds, or none")
		}
		digests = append(digests, answer.Child(3)...)
	}
	crc := "CRC32C"
	if first.Int(4) == crcIEEE {
		crc = "CRC32"
	}
	return FileChecksum(digests, crc, first.Int(1), first.Int(2)), nil
}

// blockChecksum gives OpBlockChecksumResponseProto.
func (n *native) blockChecksum(b located) (message, error) {
	err := errNoReplica
	for _, r := range n.datanodes.soundFirst(b.replicas) {
		var conn *dataConn
		if conn, err = n.dialData(r); err == nil {
			var answer message
			answer, err = conn.request(opBlockChecksum, message{}.With(1, baseHeader(b.block, r.token)))
			if conn.close(); err == nil {
				return answer.Child(3), nil
			}
		}
	}
	return nil, err
}

func (w *web) checksum(path string) (string, error) {
	var target *url.URL
	var answer struct {
		FileChecksum struct{ Algorithm, Bytes string }
	}
	read := func(response *http.Response) error { return decode(response, &answer) }
	err := w.ask(http.MethodGet, "GETFILECHECKSUM", path, nil, func(response *http.Response) (err error) {
		if response.StatusCode == http.StatusOK {
			return read(response)
		}
		target, err = w.redirect(response)
		return err
	})
	if target != nil {
		err = w.watched(http.MethodGet, target.String(), w.rpcTimeout, read)
	}
	// The server pads the 28 bytes.
	sum, digits := answer.FileChecksum, hex.EncodedLen(4+8+md5.Size)
	if err == nil && len(sum.Bytes) < digits {
		err = errMalformed
	}
	return sum.Algorithm + "\t" + sum.Bytes[:min(digits, len(sum.Bytes))], err
}
