package hdfs

import (
	"crypto/rand"
	"errors"
	"io/fs"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"syscall"

	"github.com/sengi-project/sengi/internal/diag"
	"github.com/sengi-project/sengi/internal/storage"
)

// native speaks ClientNamenodeProtocol.proto.
type native struct {
	*config
	namenodes *namenodes
	datanodes datanodes
	// name holds this client's leases, and id marks its calls.
	name   string
	id     []byte
	calls  atomic.Int32
	closed atomic.Bool
	// renewed is when the leases last were, in seconds since 1970.
	renewed atomic.Int64

	mutex sync.Mutex
	conns map[string]*rpcConn

	// defaults is FsServerDefaultsProto, and transitKey DataEncryptionKeyProto.
	defaults, transitKey remembered
}

func newNative(c *config) (*native, error) {
	namenodes, err := c.namenodes("rpc", "8020")
	id := rand.Text()[:16]
	return &native{config: c, namenodes: namenodes, name: "DFSClient_sengi_" + id, id: []byte(id), conns: map[string]*rpcConn{}}, err
}

func (n *native) Close() error {
	n.closed.Store(true)
	n.datanodes.close()
	n.mutex.Lock()
	defer n.mutex.Unlock()
	for _, conn := range n.conns {
		conn.fail(fs.ErrClosed)
	}
	return nil
}

func (n *native) connect(address string) (*rpcConn, error) {
	n.mutex.Lock()
	defer n.mutex.Unlock()
	if n.closed.Load() {
		return nil, fs.ErrClosed
	} else if conn := n.conns[address]; conn != nil && conn.usable() {
		return conn, nil
	}
	pass, err := n.delegationToken(address)
	if err != nil {
		return nil, err
	}
	conn, err := n.dialRPC(address, "org.apache.hadoop.hdfs.protocol.ClientProtocol", n.id, pass)
	if errors.Is(err, errMalformed) {
		return nil, errWrongPort(address)
	} else if err != nil {
		return nil, err
	}
	n.conns[address] = conn
	return conn, nil
}

func errWrongPort(address string) error {
	return diag.Errorf("%s does not speak the protocol of a namenode", address).WithHint("Check the port. That of its web pages goes with webhdfs://.")
}

func (n *native) call(method string, request message) (answer message, err error) {
	id := n.calls.Add(1) & (1<<31 - 1)
	err = n.namenodes.try(func(address string, attempt int) error {
		conn, err := n.connect(address)
		if err == nil {
			answer, err = conn.call(id, attempt, method, request)
		}
		if errors.Is(err, errMalformed) {
			return errWrongPort(address)
		}
		return err
	})
	return answer, err
}

func (n *native) tell(method string, request message) error {
	_, err := n.call(method, request)
	return err
}

// remembered is the first field of an answer that seldom changes.
type remembered struct{ atomic.Pointer[message] }

func (r *remembered) get(n *native, method string) (message, error) {
	if known := r.Load(); known != nil {
		return *known, nil
	}
	answer, err := n.call(method, nil)
	if answer = answer.child(1); err == nil {
		r.Store(&answer)
	}
	return answer, err
}

func (n *native) serverDefaults() (message, error) { return n.defaults.get(n, "getServerDefaults") }

// statusFrom reads HdfsFileStatusProto. Hadoop 2 keeps its flags above the permission's bits.
func statusFrom(m message) status {
	const folder, aclFlag, oldACLFlag = 1, 1, 1 << 12
	permission := m.child(4).int(1)
	return status{
		isDir: m.int(1) == folder, name: m.text(2), size: m.int(3), permission: permission, owner: m.text(5), group: m.text(6),
		modified: m.int(7), accessed: m.int(8), replication: int(m.int(10)), blockSize: m.int(11), id: m.int(13), encrypted: m.has(15),
		hasACL: m.int(18)&aclFlag != 0 || permission&oldACLFlag != 0,
	}
}

func (n *native) status(path string) (status, error) {
	answer, err := n.call("getFileInfo", about(path))
	if err == nil && !answer.has(1) {
		err = syscall.ENOENT
	}
	return statusFrom(answer.child(1)), err
}

func (n *native) list(path string) (all []status, err error) {
	for after := ""; ; after = all[len(all)-1].name {
		answer, err := n.call("getListing", about(path).withText(2, after).withBool(3, false))
		if err != nil {
			return nil, err
		} else if !answer.has(1) {
			return nil, syscall.ENOENT
		}
		listing, before := answer.child(1), len(all)
		for each := range listing.each(1) {
			all = append(all, statusFrom(each.bytes))
		}
		if remaining := listing.int(2); remaining == 0 || len(all) == before {
			return all, nil
		}
	}
}

func permissionMessage(mode fs.FileMode) message { return message{}.withInt(1, int64(mode)) }

func (n *native) mkdirs(path string, umask fs.FileMode) error {
	return n.tell("mkdirs", about(path).with(2, permissionMessage(0o777&^umask)).withBool(3, true).with(4, permissionMessage(0o777)))
}

func (n *native) rename(from, to string, replace bool) error {
	return n.tell("rename2", about(from).withText(2, to).withBool(3, replace))
}

func (n *native) delete(path string, recursive bool) (bool, error) {
	answer, err := n.call("delete", about(path).withBool(2, recursive))
	return answer.bool(1), err
}

var errStillCutting = errors.New("the datanodes have yet to cut its last block")

func (n *native) truncate(path string, size int64) error {
	answer, err := n.call("truncate", about(path).withInt(2, size).withText(3, n.name))
	if err != nil || answer.bool(1) {
		return err
	}
	closed, err := patiently(func() (bool, error) {
		answer, err := n.call("isFileClosed", about(path))
		return answer.bool(1), err
	})
	if err == nil && !closed {
		err = errStillCutting
	}
	return err
}

func (n *native) space() (total, free int64, err error) {
	answer, err := n.call("getFsStats", nil)
	return answer.int(1), answer.int(3), err
}

func (n *native) acl(path string) (acl storage.ACL, err error) {
	answer, err := n.call("getAclStatus", about(path))
	for each := range answer.child(1).each(4) {
		e := each.bytes
		acl = append(acl, storage.ACLEntry{Kind: storage.ACLKinds()[e.int(1)&3], Default: e.bool(2), Allows: fs.FileMode(e.int(3)), Name: e.text(4)})
	}
	return acl, err
}

func (n *native) setACL(path string, acl storage.ACL) error {
	if len(acl) == 0 {
		return n.tell("removeAcl", about(path))
	}
	request := about(path)
	for _, e := range acl {
		entry := message{}.withInt(1, int64(slices.Index(storage.ACLKinds(), e.Kind))).withBool(2, e.Default).withInt(3, int64(e.Allows))
		if e.Name != "" {
			entry = entry.withText(4, e.Name)
		}
		request = request.with(2, entry)
	}
	return n.tell("setAcl", request)
}

func xattrSpaces() []string { return []string{"user", "trusted", "security", "system", "raw"} }

func xattrNamed(name string) message {
	space, rest, _ := strings.Cut(name, ".")
	return message{}.withInt(1, int64(slices.Index(xattrSpaces(), strings.ToLower(space)))).withText(2, rest)
}

func (n *native) xattrs(path string) (map[string][]byte, error) {
	answer, err := n.call("getXAttrs", about(path))
	if !answer.has(1) {
		return nil, err
	}
	all, spaces := map[string][]byte{}, xattrSpaces()
	for each := range answer.each(1) {
		if space := uint64(each.bytes.int(1)); space < uint64(len(spaces)) {
			all[spaces[space]+"."+each.bytes.text(2)] = each.bytes.child(3)
		}
	}
	return all, nil
}

func (n *native) setXAttr(path, name string, value []byte) error {
	const createOrReplace = 3
	return n.tell("setXAttr", about(path).with(2, xattrNamed(name).with(3, value)).withInt(3, createOrReplace))
}

func (n *native) removeXAttr(path, name string) error {
	return n.tell("removeXAttr", about(path).with(2, xattrNamed(name)))
}

func (n *native) setOwner(path, owner, group string) error {
	request := about(path)
	if owner != "" {
		request = request.withText(2, owner)
	}
	if group != "" {
		request = request.withText(3, group)
	}
	return n.tell("setOwner", request)
}

func (n *native) setPermission(path string, permission int64) error {
	return n.tell("setPermission", about(path).with(2, message{}.withInt(1, permission)))
}

func (n *native) setReplication(path string, replication int) error {
	return n.tell("setReplication", about(path).withInt(2, int64(replication)))
}

func (n *native) setTimes(path string, modified, accessed int64) error {
	return n.tell("setTimes", about(path).withInt(2, modified).withInt(3, accessed))
}
