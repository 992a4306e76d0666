package hdfs

import (
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"math"
	"os"
	"slices"
	"sort"
	"sync/atomic"
	"syscall"
	"time"
)

// blockMap is where a file's bytes are. It does not change.
type blockMap struct {
	blocks []located
	size   int64
	// coding is nil for a file of replicas.
	coding *coding
	// growing means that the last block is still being written, and has yet to get its size.
	growing bool
}

// blockMapFrom reads LocatedBlocksProto.
func blockMapFrom(m message) (found *blockMap, err error) {
	if m.Has(6) {
		return nil, errEncrypted()
	}
	found = &blockMap{}
	if m.Has(7) {
		if found.coding, err = codingFrom(m.Child(7)); err != nil {
			return nil, err
		}
	}
	last, unfinished := locatedFrom(m.Child(4)), m.Has(4) && !m.Bool(5)
	for each := range m.All(2) {
		b := locatedFrom(each.Bytes)
		if unfinished && b.id == last.id {
			break
		} else if b.offset != found.size || b.size < 0 || b.size > math.MaxInt64-found.size {
			return nil, errMalformed
		}
		found.blocks, found.size = append(found.blocks, b), found.size+b.size
	}
	// Nothing of an erasure-coded group shows before it is finished.
	if found.growing = unfinished && found.coding == nil; found.growing {
		last.offset, last.size = found.size, max(last.size, 0)
		found.blocks = append(found.blocks, last)
	} else if size := m.Int(1); !unfinished {
		if size < 0 || size > found.size {
			return nil, errMalformed
		}
		// A snapshot ends where the file did, though its last block may have grown since.
		found.size = size
	}
	return found, nil
}

func (n *native) locate(path string) (*blockMap, error) {
	answer, err := n.call("getBlockLocations", about(path).WithInt(2, 0).WithInt(3, math.MaxInt64))
	if err != nil {
		return nil, err
	} else if !answer.Has(1) {
		return nil, syscall.ENOENT
	}
	found, err := blockMapFrom(answer.Child(1))
	if err == nil && found.growing {
		last := &found.blocks[len(found.blocks)-1]
		last.size, err = n.visibleSize(*last)
		found.size += last.size
	}
	return found, err
}

// visibleSize asks a datanode how much of an unfinished block was flushed, since the namenode does not know.
func (n *native) visibleSize(b located) (int64, error) {
	var failure error
	for _, r := range n.datanodes.soundFirst(b.replicas) {
		var pass *token
		if r.token.identifier != "" {
			pass = &r.token
		}
		conn, err := n.dialRPC(n.addressOf(r, ipcPort), "org.apache.hadoop.hdfs.protocol.ClientDatanodeProtocol", n.id, pass)
		if err == nil {
			var answer message
			answer, err = conn.call(0, 0, "getReplicaVisibleLength", message{}.With(1, b.message()))
			if conn.fail(fs.ErrClosed); err == nil {
				return max(answer.Int(1), 0), nil
			}
		}
		if !threw(err, "ReplicaNotFoundException") {
			failure = err
		}
	}
	if failure == nil && b.size > 0 {
		failure = errNoReplica
	}
	if failure != nil {
		return 0, fmt.Errorf("it is still being written, and no datanode gives the size of its last block: %w", failure)
	}
	return 0, nil
}

type blockFile struct {
	*native
	path string
	// first is the map at the opening. Later ones only say where its blocks are now.
	first  *blockMap
	latest atomic.Pointer[blockMap]
}

func (n *native) open(path string) (content, error) {
	found, err := n.locate(path)
	if err != nil {
		return content{}, err
	}
	file := &blockFile{native: n, path: path, first: found}
	file.latest.Store(found)
	var last block
	if len(found.blocks) > 0 {
		last = found.blocks[len(found.blocks)-1].block
	}
	return content{version: fmt.Sprint(last, found.size), size: found.size, fetch: file.fetch}, nil
}

func (f *blockFile) fetch(into []byte, offset int64) error {
	blocks := f.first.blocks
	for i := sort.Search(len(blocks), func(i int) bool { return blocks[i].offset+blocks[i].size > offset }); len(into) > 0; i++ {
		size := min(int64(len(into)), blocks[i].offset+blocks[i].size-offset)
		if err := f.fetchFrom(i, into[:size], offset-blocks[i].offset); err != nil {
			return err
		}
		into, offset = into[size:], offset+size
	}
	return nil
}

// fetchFrom tries every replica of one block. It then asks the namenode anew, up to three times: tokens expire, and blocks move.
func (f *blockFile) fetchFrom(index int, into []byte, offset int64) (err error) {
	known := f.first.blocks[index]
	for round := 0; len(into) > 0; round++ {
		current := f.latest.Load()
		if index >= len(current.blocks) || current.blocks[index].id != known.id || current.blocks[index].size < known.size {
			return errChanged
		}
		if b := current.blocks[index]; current.coding != nil {
			err = f.readStriped(current.coding, b, into, offset)
		} else {
			err = f.readAny(b.block, b.replicas, into, offset)
		}
		if err == nil {
			break
		} else if round == 3 || f.closed.Load() {
			return fmt.Errorf("no datanode gives its block blk_%d: %w", known.id, err)
		}
		time.Sleep(f.retryWindow * time.Duration(round) / 2)
		if f.latest.Load() == current {
			if current, err = f.locate(f.path); err != nil {
				return err
			}
			f.latest.Store(current)
		}
	}
	return nil
}

var (
	errNoReplica = errors.New("the namenode knows of no replica")
	errChecksum  = errors.New("its checksum is wrong")
)

func (n *native) readAny(b block, replicas []replica, into []byte, offset int64) error {
	failure := errNoReplica
	for _, r := range n.datanodes.soundFirst(replicas) {
		err := n.readReplica(b, r, into, offset)
		if n.datanodes.judge(r, err); err == nil {
			return nil
		} else if !errors.Is(failure, errChecksum) {
			failure = fmt.Errorf("at %s, %w", n.addressOf(r, transferPort), err)
		}
	}
	return failure
}

func (n *native) readReplica(b block, r replica, into []byte, offset int64) (err error) {
	request := n.operation(b, r.token).WithInt(2, offset).WithInt(3, int64(len(into)))
	// A connection that was kept may have died since, through no fault of the node's.
	for conn := n.datanodes.take(r); ; conn = nil {
		kept := conn != nil
		if !kept {
			if conn, err = n.dialData(r); err != nil {
				return err
			}
		}
		if err = conn.readBlock(request, into, offset, n.dataTimeout); err == nil {
			n.datanodes.keep(conn)
			return nil
		}
		if conn.close(); !kept || errors.Is(err, errChecksum) || errors.Is(err, os.ErrDeadlineExceeded) {
			return err
		}
	}
}

func (d *dataConn) readBlock(request message, into []byte, offset int64, timeout time.Duration) error {
	d.allow(timeout)
	answer, err := d.request(opReadBlock, request)
	if err != nil {
		return err
	}
	kind := answer.Child(4).Child(1)
	sum, err := newChecksum(kind.Int(1), kind.Int(2))
	if err != nil {
		return err
	}
	for packets, last := 1, false; !last; packets++ {
		if packets%16 == 0 {
			d.allow(timeout)
		}
		var filled int
		if filled, last, err = d.readPacket(sum, into, offset); err != nil {
			return err
		}
		into, offset = into[filled:], offset+int64(filled)
	}
	if len(into) > 0 {
		return errors.New("the replica is too short")
	}
	// This lets the connection serve again. If it fails, so will that.
	_, _ = d.out.Write(delimited(nil, message{}.WithInt(1, statusVerified)))
	return nil
}

func resized(buffer []byte, size int) []byte { return slices.Grow(buffer[:0], size)[:size] }

// readPacket takes two lengths, PacketHeaderProto, checksums and data. A datanode sends whole chunks, so the first
// and last packets may hold more than was asked for. The others go straight to their place.
func (d *dataConn) readPacket(sum checksum, into []byte, offset int64) (filled int, last bool, err error) {
	d.head = resized(d.head, 6)
	if _, err := io.ReadFull(d.in, d.head); err != nil {
		return 0, false, err
	}
	payload, headerSize := int(binary.BigEndian.Uint32(d.head))-4, int(binary.BigEndian.Uint16(d.head[4:]))
	d.head = resized(d.head, headerSize)
	if _, err := io.ReadFull(d.in, d.head); err != nil {
		return 0, false, err
	}
	header := message(d.head)
	skip, last, size := offset-header.Int(1), header.Bool(3), int(header.Int(4))
	if size == 0 && payload == 0 && last {
		return 0, true, nil
	} else if size <= 0 || size > maxPacket || payload != size+sum.sizeFor(size) || skip < 0 || skip > int64(size) && len(into) > 0 {
		return 0, false, errMalformed
	}
	direct := skip == 0 && size <= len(into)
	data := into[:min(size, len(into))]
	if !direct {
		d.spill = resized(d.spill, size)
		data = d.spill
	}
	d.head = resized(d.head, payload-size)
	if _, err = io.ReadFull(d.in, d.head); err == nil {
		_, err = io.ReadFull(d.in, data)
	}
	switch {
	case err != nil:
		return 0, false, err
	case !sum.matches(d.head, data):
		return 0, false, errChecksum
	case direct:
		return size, last, nil
	}
	return copy(into, data[min(skip, int64(size)):]), last, nil
}
