package hdfs

import (
	"bufio"
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"hash/crc32"
	"io"
	"net"
	"slices"
	"strconv"
	"sync"
	"time"

	"github.com/sengi-project/sengi/internal/simd"
	"github.com/sengi-project/sengi/internal/storage/auth"
)

// block is ExtendedBlockProto.
type block struct {
	pool            string
	id, stamp, size int64
}

func (b block) message() message {
	return about(b.pool).WithInt(2, b.id).WithInt(3, b.stamp).WithInt(4, b.size)
}

// replica is a datanode that has a block, or is to get it.
type replica struct {
	// info is DatanodeInfoProto, which starts with DatanodeIDProto.
	info        message
	storageType int64
	storageID   string
	token       token
	// index is the place in an erasure-coded group.
	index int
}

func (r replica) uuid() string { return r.info.Child(1).Text(3) }

// The fields of DatanodeIDProto that hold ports.
const transferPort, ipcPort = 4, 6

func (r replica) address(byName bool, port field) string {
	id, host := r.info.Child(1), field(1)
	if byName {
		host = 2
	}
	return net.JoinHostPort(id.Text(host), strconv.FormatInt(id.Int(port), 10))
}

func (c *config) addressOf(r replica, port field) string {
	return r.address(c.flag("dfs.client.use.datanode.hostname"), port)
}

// located is LocatedBlockProto.
type located struct {
	block
	offset int64
	token  token
	// replicas has the nearest first.
	replicas []replica
}

func locatedFrom(m message) located {
	const disk = 1
	id := m.Child(1)
	b := located{block: block{id.Text(1), id.Int(2), id.Int(3), id.Int(4)}, offset: m.Int(2), token: tokenFrom(m.Child(5))}
	types, ids, indexes, tokens := slices.Collect(m.All(7)), slices.Collect(m.All(8)), m.Child(9), slices.Collect(m.All(10))
	for i, node := range slices.Collect(m.All(3)) {
		r := replica{info: node.Bytes, storageType: disk, token: b.token}
		if i < len(types) && i < len(ids) {
			r.storageType, r.storageID = int64(types[i].Integer), string(ids[i].Bytes)
		}
		if i < len(indexes) {
			r.index = int(indexes[i])
		}
		if i < len(tokens) {
			r.token = tokenFrom(tokens[i].Bytes)
		}
		b.replicas = append(b.replicas, r)
	}
	return b
}

// datanodes keeps connections between reads, and remembers which nodes have failed.
type datanodes struct {
	mutex  sync.Mutex
	idle   []*dataConn
	failed map[string]time.Time
	closed bool
}

const (
	// A datanode hangs up after four idle seconds.
	keepIdle, mostIdle = 3 * time.Second, 32
	// readBuffer takes several packets at a time, since each read of the socket wakes the sender.
	readBuffer = 512 << 10
	// distrust is the default of dfs.client.write.exclude.nodes.cache.expiry.interval.millis.
	distrust = 10 * time.Minute
)

func (d *datanodes) take(r replica) *dataConn {
	d.mutex.Lock()
	defer d.mutex.Unlock()
	for i, conn := range slices.Backward(d.idle) {
		if conn.node == r.uuid() && time.Since(conn.idleSince) < keepIdle {
			d.idle = slices.Delete(d.idle, i, i+1)
			return conn
		}
	}
	return nil
}

func (d *datanodes) keep(conn *dataConn) {
	d.mutex.Lock()
	defer d.mutex.Unlock()
	conn.idleSince = time.Now()
	d.idle = append(d.idle, conn)
	for len(d.idle) > 0 && (d.closed || len(d.idle) > mostIdle || time.Since(d.idle[0].idleSince) > keepIdle) {
		d.idle[0].close()
		d.idle = slices.Delete(d.idle, 0, 1)
	}
}

func (d *datanodes) close() {
	d.mutex.Lock()
	defer d.mutex.Unlock()
	for _, conn := range d.idle {
		conn.close()
	}
	d.idle, d.closed = nil, true
}

// judge records how a node did.
func (d *datanodes) judge(r replica, err error) {
	d.mutex.Lock()
	defer d.mutex.Unlock()
	if err == nil {
		delete(d.failed, r.uuid())
		return
	} else if d.failed == nil {
		d.failed = map[string]time.Time{}
	}
	d.failed[r.uuid()] = time.Now()
}

func (d *datanodes) suspects(r replica) bool {
	d.mutex.Lock()
	defer d.mutex.Unlock()
	return time.Since(d.failed[r.uuid()]) < distrust
}

// soundFirst moves the nodes that have lately failed to the end.
func (d *datanodes) soundFirst(replicas []replica) []replica {
	var sound, suspect []replica
	for _, r := range replicas {
		if d.suspects(r) {
			suspect = append(suspect, r)
		} else {
			sound = append(sound, r)
		}
	}
	return append(sound, suspect...)
}

// dataConn is a connection of datatransfer.proto.
type dataConn struct {
	socket    net.Conn
	in        *bufio.Reader
	out       io.Writer
	node      string
	idleSince time.Time
	// Scratch space for a packet.
	head, spill []byte
}

func (d *dataConn) close() { _ = d.socket.Close() }

// allow gives the next steps some time. A socket that refuses is closed, and they will say so.
func (d *dataConn) allow(timeout time.Duration) { _ = d.socket.SetDeadline(time.Now().Add(timeout)) }

func (n *native) dialData(r replica) (*dataConn, error) {
	for fresh := false; ; fresh = true {
		mechanism, err := n.dataLogin(r)
		if err != nil {
			return nil, err
		}
		socket, err := net.DialTimeout("tcp", n.addressOf(r, transferPort), min(connectTimeout, n.dataTimeout))
		if err != nil {
			return nil, err
		}
		conn := &dataConn{socket: socket, in: bufio.NewReaderSize(socket, readBuffer), out: socket, node: r.uuid()}
		if conn.allow(n.dataTimeout); mechanism != nil {
			err = conn.secure(mechanism)
		}
		if err == nil {
			return conn, nil
		}
		if conn.close(); fresh || !errors.Is(err, errStaleKey) {
			return nil, err
		}
		n.transitKey.Store(nil)
	}
}

// dataLogin chooses as SaslDataTransferClient.send does. A datanode on a privileged port has proved itself by that.
func (n *native) dataLogin(r replica) (auth.Mechanism, error) {
	defaults, err := n.serverDefaults()
	if encrypts := defaults.Bool(6); encrypts {
		key, err := n.transitKey.get(n, "getDataEncryptionKey")
		if err != nil || len(key) > 0 {
			user := fmt.Sprintf("%d %s %s", int32(key.Int(1)), key.Text(2), base64Of(key.Text(3)))
			return auth.DigestMD5(user, base64Of(key.Text(4)), "hdfs", "0", auth.Privacy), err
		}
	}
	if !n.kerberos || n.dataProtection == 0 || r.token.identifier == "" || r.info.Child(1).Int(transferPort) < 1024 {
		return nil, err
	}
	return r.token.mechanism("hdfs", "0", n.dataProtection), err
}

// The operations, and two of the statuses, of datatransfer.proto.
const (
	opWriteBlock, opReadBlock, opBlockChecksum = 80, 81, 85
	statusOK, statusVerified                   = 0, 6
)

func baseHeader(b block, pass token) message {
	return message{}.With(1, b.message()).With(2, pass.message())
}

// operation starts a request about a block.
func (n *native) operation(b block, pass token) message {
	return message{}.With(1, message{}.With(1, baseHeader(b, pass)).WithText(2, n.name))
}

// request gives BlockOpResponseProto, even beside a refusal.
func (d *dataConn) request(op byte, body message) (message, error) {
	const version = 28
	if _, err := d.out.Write(delimited([]byte{0, version, op}, body)); err != nil {
		return nil, err
	}
	answer, err := readDelimited(d.in)
	if err == nil && answer.Int(1) != statusOK {
		err = refusal(answer.Int(1), answer.Text(5))
	}
	return answer, err
}

func refusal(status int64, words string) error {
	const badToken = 5
	if status == badToken {
		words = cmp.Or(words, "the block's token is not accepted")
	}
	return errors.New(cmp.Or(words, "the datanode answers with status "+strconv.FormatInt(status, 10)))
}

// checksum is ChecksumProto: four bytes for each chunk of data, unless table is nil.
type checksum struct {
	kind  int64
	chunk int
	table *crc32.Table
}

// The values of ChecksumTypeProto.
const crcNone, crcIEEE, crcCastagnoli = 0, 1, 2

// maxPacket is PacketReceiver.MAX_PACKET_SIZE.
const maxPacket = 16 << 20

func newChecksum(kind, chunk int64) (checksum, error) {
	c := checksum{kind: kind, chunk: int(chunk)}
	switch {
	case chunk <= 0 || chunk > maxPacket/2 || kind < crcNone || kind > crcCastagnoli:
		return c, fmt.Errorf("sengi knows no checksum of type %d over %d bytes", kind, chunk)
	case kind == crcIEEE:
		c.table = crc32.IEEETable
	case kind == crcCastagnoli:
		c.table = crc32.MakeTable(crc32.Castagnoli)
	}
	return c, nil
}

func (c checksum) sizeFor(data int) int {
	if c.table == nil {
		return 0
	}
	return (data + c.chunk - 1) / c.chunk * 4
}

func (c checksum) compute(sums, data []byte) {
	simd.ChunkSums(sums, data, c.chunk, c.table, simd.HasAssembly())
}

func (c checksum) matches(sums, data []byte) bool {
	var found [512]byte
	for piece := range slices.Chunk(sums, len(found)) {
		if c.compute(found[:len(piece)], data); !bytes.Equal(found[:len(piece)], piece) {
			return false
		}
		data = data[min(len(piece)/4*c.chunk, len(data)):]
	}
	return true
}
