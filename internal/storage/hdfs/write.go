package hdfs

import (
	"cmp"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"slices"
	"sync"
	"time"

	"google.golang.org/protobuf/encoding/protowire"
)

const (
	packetData = 64 << 10
	// mostUnacknowledged packets are in flight, and kept in case a datanode dies.
	mostUnacknowledged = 32
	// headerRoom is for a packet's two lengths and its PacketHeaderProto.
	headerRoom = 6 + 25
	// heartbeat is the number of a packet that only keeps a pipeline open.
	heartbeat = -1
)

// The stages of OpWriteBlockProto.
const (
	stageAppend, stageAppendRecovery           = 0, 1
	stageStreamingRecovery, stageCloseRecovery = 3, 5
	stageCreate                                = 6
)

// packet has its data at the end of buffer, and room before that for the header and the checksums.
type packet struct {
	buffer []byte
	// wire is the part of buffer to send.
	wire        []byte
	number, end int64
}

// blockWriter sends a file's blocks, each through a pipeline of datanodes. When one dies, it goes on with the
// others, as DataStreamer does, and leaves it to the namenode to make up the replicas.
type blockWriter struct {
	*native
	path              string
	fileID, blockSize int64
	sum               checksum

	// mutex keeps the pulse apart from the caller's writes.
	mutex sync.Mutex
	timer *time.Timer
	ended bool
	err   error

	// current is the block being written or else the last, and has the size that is acknowledged.
	current *located
	// conn is nil between blocks.
	conn *dataConn
	// sent is how much of the block has gone.
	sent, number   int64
	filling        []byte
	unacknowledged []packet
	spare          [][]byte
	excluded       []replica
	// recoveries counts those since the last progress.
	recoveries int
}

func (n *native) create(path string, as layout) (io.WriteCloser, error) {
	// The second flag asks for replicas even under an erasure-coding policy. Naming no protocol of encryption makes a zone refuse.
	const flags = 0x01 | 0x80
	defaults, err := n.serverDefaults()
	if err != nil {
		return nil, err
	}
	answer, err := n.call("create", about(path).With(2, permissionMessage(0o666&^as.umask)).WithText(3, n.name).WithInt(4, flags).WithBool(5, false).
		WithInt(6, cmp.Or(as.replication, defaults.Int(4))).WithInt(7, cmp.Or(as.blockSize, defaults.Int(1))).With(9, permissionMessage(0o666)))
	if err != nil {
		return nil, err
	}
	w, err := n.newWriter(path, answer.Child(1))
	if err != nil {
		return nil, err
	}
	return w, nil
}

func (n *native) append(path string) (io.WriteCloser, error) {
	if s, err := n.status(path); err != nil {
		return nil, err
	} else if s.encrypted {
		return nil, errEncrypted()
	}
	answer, err := n.call("append", about(path).WithText(2, n.name))
	if err != nil {
		return nil, err
	}
	w, err := n.newWriter(path, answer.Child(2))
	if err != nil {
		return nil, err
	}
	if last := locatedFrom(answer.Child(1)); answer.Has(1) {
		w.mutex.Lock()
		w.current, w.sent = &last, last.size
		w.err = w.reopen(stageAppend, -1, errNoReplica)
		w.mutex.Unlock()
	}
	return w, nil
}

func (n *native) newWriter(path string, file message) (*blockWriter, error) {
	s := statusFrom(file)
	defaults, err := n.serverDefaults()
	w := &blockWriter{native: n, path: path, fileID: s.id, blockSize: s.blockSize}
	if err == nil {
		w.sum, err = newChecksum(cmp.Or(defaults.Int(8), crcIEEE), defaults.Int(2))
	}
	switch {
	case err != nil:
	case s.encrypted:
		err = errEncrypted()
	case file.Has(17):
		err = errors.New("the namenode wants it erasure-coded, which sengi cannot write")
	case s.blockSize <= 0 || s.blockSize%int64(w.sum.chunk) != 0:
		err = fmt.Errorf("the block size, %d, must be a multiple of %d", s.blockSize, w.sum.chunk)
	default:
		w.mutex.Lock()
		defer w.mutex.Unlock()
		w.timer = time.AfterFunc(w.pulse(), w.beat)
		return w, nil
	}
	w.giveUp()
	return nil, err
}

// giveUp has the namenode close the file at what was acknowledged. Otherwise it does so when the lease ends.
func (w *blockWriter) giveUp() { _ = w.tell("recoverLease", about(w.path).WithText(2, w.name)) }

// pulse is well within the minute that a lease lasts, and the time for which a datanode bears silence.
func (w *blockWriter) pulse() time.Duration { return min(time.Minute, w.dataTimeout) / 3 }

// beat keeps the lease and the pipeline. The next write meets whatever goes wrong here.
func (w *blockWriter) beat() {
	if now := time.Now().Unix(); w.renewed.Swap(now) != now {
		_ = w.tell("renewLease", about(w.name))
	}
	w.mutex.Lock()
	defer w.mutex.Unlock()
	if w.ended || w.err != nil || w.closed.Load() {
		w.disconnect()
		return
	}
	if w.conn != nil {
		w.conn.allow(w.dataTimeout)
		_, _ = w.conn.out.Write(packetHeader(nil, 0, heartbeat, 0, 0))
	}
	w.timer.Reset(w.pulse())
}

func (w *blockWriter) disconnect() {
	if w.conn != nil {
		w.conn.close()
		w.conn = nil
	}
}

// capacity is the most data in a packet, and dataStart where that lies in its buffer.
func (w *blockWriter) capacity() int  { return max(packetData/w.sum.chunk, 1) * w.sum.chunk }
func (w *blockWriter) dataStart() int { return headerRoom + w.sum.sizeFor(w.capacity()) }

func (w *blockWriter) Write(data []byte) (written int, err error) {
	for len(data) > 0 && err == nil {
		var n int
		n, err = w.fill(data)
		data, written = data[n:], written+n
	}
	return written, err
}

// fill adds to one packet, and sends that if it is full.
func (w *blockWriter) fill(data []byte) (int, error) {
	w.mutex.Lock()
	defer w.mutex.Unlock()
	if w.err != nil {
		return 0, w.err
	}
	if last := len(w.spare) - 1; w.filling == nil && last >= 0 {
		w.filling, w.spare = w.spare[last][:w.dataStart()], w.spare[:last]
	} else if w.filling == nil {
		w.filling = make([]byte, w.dataStart())
	}
	room := int(min(int64(w.capacity()), w.blockSize-w.sent))
	if partial := int(w.sent % int64(w.sum.chunk)); partial > 0 {
		// After an append, the old last chunk must be filled by a packet of its own.
		room = w.sum.chunk - partial
	}
	room -= len(w.filling) - w.dataStart()
	n := min(room, len(data))
	if w.filling = append(w.filling, data[:n]...); n == room {
		w.err = w.flush()
	}
	return n, w.err
}

func packetHeader(to []byte, offset, number int64, sums, data int) []byte {
	to = binary.BigEndian.AppendUint16(binary.BigEndian.AppendUint32(to, uint32(4+sums+data)), headerRoom-6)
	to = protowire.AppendFixed64(protowire.AppendTag(to, 1, protowire.Fixed64Type), uint64(offset))
	to = protowire.AppendFixed64(protowire.AppendTag(to, 2, protowire.Fixed64Type), uint64(number))
	to = message(to).WithBool(3, data == 0 && number != heartbeat)
	return protowire.AppendFixed32(protowire.AppendTag(to, 4, protowire.Fixed32Type), uint32(data))
}

func (w *blockWriter) flush() error {
	if w.conn == nil {
		if err := w.startBlock(); err != nil {
			return err
		}
	}
	buffer, data := w.filling, w.filling[w.dataStart():]
	w.filling = nil
	sums := w.sum.sizeFor(len(data))
	wire := buffer[w.dataStart()-sums-headerRoom:]
	w.sum.compute(wire[headerRoom:][:sums], data)
	packetHeader(wire[:0], w.sent, w.number, sums, len(data))
	w.sent += int64(len(data))
	if err := w.send(packet{buffer: buffer, wire: wire}, mostUnacknowledged, stageStreamingRecovery); err != nil || w.sent < w.blockSize {
		return err
	}
	return w.endBlock()
}

// send queues a packet, and returns once no more than some are unacknowledged.
func (w *blockWriter) send(p packet, most int, recovery int64) error {
	p.number, p.end = w.number, w.sent
	w.number++
	w.unacknowledged = append(w.unacknowledged, p)
	return w.settle(w.unacknowledged[len(w.unacknowledged)-1:], most, recovery)
}

func (w *blockWriter) settle(unsent []packet, most int, recovery int64) error {
	for {
		bad, err := w.transmit(unsent, most)
		if err == nil {
			return nil
		}
		if err := w.reopen(recovery, bad, err); err != nil || recovery == stageCloseRecovery {
			// That stage itself finishes the block.
			w.unacknowledged = nil
			return err
		}
		unsent = w.unacknowledged
	}
}

// transmit says, beside an error, which node of the pipeline is to blame.
func (w *blockWriter) transmit(unsent []packet, most int) (bad int, err error) {
	var broken error
	for _, p := range unsent {
		w.conn.allow(w.patience())
		if _, broken = w.conn.out.Write(p.wire); broken != nil {
			// The acknowledgements that have come may name a node further on.
			most = 0
			w.conn.allow(time.Second)
			break
		}
	}
	for len(w.unacknowledged) > most {
		if broken == nil {
			w.conn.allow(w.patience())
		}
		ack, err := readDelimited(w.conn.in)
		if err != nil {
			return 0, cmp.Or(broken, err)
		}
		for i, reply := range slices.Backward(slices.Collect(ack.All(2))) {
			if reply.Integer != statusOK {
				return min(i, len(w.current.replicas)-1), refusal(int64(reply.Integer), "")
			}
		}
		if first := w.unacknowledged[0]; ack.Signed(1) == first.number {
			if w.current.size, w.recoveries = first.end, 0; first.buffer != nil {
				w.spare = append(w.spare, first.buffer)
			}
			w.unacknowledged = w.unacknowledged[1:]
		} else if ack.Signed(1) != heartbeat {
			return 0, errMalformed
		}
	}
	return 0, broken
}

// patience outlasts that of each node for the next, so that the right one is blamed.
func (w *blockWriter) patience() time.Duration {
	return w.dataTimeout + 5*time.Second*time.Duration(len(w.current.replicas))
}

func (w *blockWriter) endBlock() error {
	err := w.settle(nil, 0, stageStreamingRecovery)
	if err == nil {
		err = w.send(packet{wire: packetHeader(nil, w.sent, w.number, 0, 0)}, 0, stageCloseRecovery)
	}
	w.disconnect()
	w.sent = 0
	return err
}

func (w *blockWriter) startBlock() (err error) {
	previous := w.current
	for range 6 {
		request := about(w.path).WithText(2, w.name).WithInt(5, w.fileID)
		if previous != nil {
			request = request.With(3, previous.message())
		}
		for _, r := range w.excluded {
			request = request.With(4, r.info)
		}
		var answer message
		var refused error
		_, _ = patiently(func() (bool, error) {
			answer, refused = w.call("addBlock", request)
			return !threw(refused, "NotReplicatedYetException"), nil
		})
		next := locatedFrom(answer.Child(1))
		if refused != nil && err != nil {
			return fmt.Errorf("%w; and then: %w", err, refused)
		} else if refused != nil || len(next.replicas) == 0 {
			return cmp.Or(refused, errMalformed)
		}
		next.size, w.current = 0, &next
		var bad int
		if bad, err = w.connect(stageCreate, 0); err == nil {
			return nil
		}
		err = w.blame(bad, err)
		if err := w.tell("abandonBlock", message{}.With(1, next.message()).WithText(2, w.path).WithText(3, w.name).WithInt(4, w.fileID)); err != nil {
			return err
		}
	}
	return err
}

// blame takes a node out of the pipeline, and keeps it from the file's later blocks.
func (w *blockWriter) blame(bad int, err error) error {
	node := w.current.replicas[bad]
	w.datanodes.judge(node, err)
	w.excluded, w.current.replicas = append(w.excluded, node), slices.Delete(w.current.replicas, bad, bad+1)
	return fmt.Errorf("the datanode %s failed: %w", w.addressOf(node, transferPort), err)
}

// connect sets up the pipeline.
func (w *blockWriter) connect(stage, stamp int64) (bad int, err error) {
	nodes, planned := w.current.replicas, w.current.block
	planned.size = w.blockSize
	request := w.operation(planned, w.current.token).WithInt(4, stage).WithInt(5, int64(len(nodes))).WithInt(6, w.current.size).WithInt(7, w.sent).
		WithInt(8, stamp).With(9, message{}.WithInt(1, w.sum.kind).WithInt(2, int64(w.sum.chunk))).WithInt(11, nodes[0].storageType).WithText(16, nodes[0].storageID)
	for _, r := range nodes[1:] {
		request = request.With(2, r.info).WithInt(12, r.storageType).WithText(17, r.storageID)
	}
	nodes[0].token = w.current.token
	if w.conn, err = w.dialData(nodes[0]); err != nil {
		return 0, err
	}
	w.conn.allow(w.patience())
	answer, err := w.conn.request(opWriteBlock, request)
	if err != nil {
		w.disconnect()
	}
	return max(slices.IndexFunc(nodes, func(r replica) bool { return r.address(false, transferPort) == answer.Text(2) }), 0), err
}

// reopen gives the block a new generation stamp on the nodes that are left, which makes the others' replicas stale. Bad is -1 if none has failed.
func (w *blockWriter) reopen(stage int64, bad int, cause error) error {
	w.disconnect()
	for {
		if bad >= 0 {
			cause = w.blame(bad, cause)
		}
		if w.recoveries++; len(w.current.replicas) == 0 || w.recoveries > 6 {
			return cause
		}
		old := w.current.message()
		answer, err := w.call("updateBlockForPipeline", message{}.With(1, old).WithText(2, w.name))
		if err != nil {
			return err
		}
		renewed := locatedFrom(answer.Child(1))
		w.current.token = renewed.token
		if bad, cause = w.connect(stage, renewed.stamp); cause != nil {
			stage = max(stage, stageAppendRecovery)
			continue
		}
		w.current.stamp = renewed.stamp
		request := about(w.name).With(2, old).With(3, w.current.message())
		for _, r := range w.current.replicas {
			request = request.With(4, r.info.Child(1)).WithText(5, r.storageID)
		}
		return w.tell("updatePipeline", request)
	}
}

func (w *blockWriter) Close() error {
	w.mutex.Lock()
	defer w.mutex.Unlock()
	if w.err == nil {
		w.err = w.finish()
	}
	w.ended = true
	w.timer.Stop()
	// A file whose lease is lost may by now be another writer's.
	if w.disconnect(); w.err != nil && !threw(w.err, "LeaseExpiredException", "FileNotFoundException") {
		w.giveUp()
	}
	return w.err
}

func (w *blockWriter) finish() error {
	if len(w.filling) > w.dataStart() {
		if err := w.flush(); err != nil {
			return err
		}
	}
	if w.conn != nil {
		if err := w.endBlock(); err != nil {
			return err
		}
	}
	request := about(w.path).WithText(2, w.name).WithInt(4, w.fileID)
	if w.current != nil {
		request = request.With(3, w.current.message())
	}
	closed, err := patiently(func() (bool, error) {
		answer, err := w.call("complete", request)
		return answer.Bool(1), err
	})
	if err == nil && !closed {
		return errors.New("too few datanodes have reported its last block")
	}
	return err
}
