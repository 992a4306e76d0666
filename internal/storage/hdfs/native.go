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
	if answer = answer.Child(1); err == nil {
		r.Store(&answer)
	}
	return answer, err
}

func (n *native) serverDefaults() (message, error) { return n.defaults.get(n, "getServerDefaults") }

// statusFrom reads HdfsFileStatusProto. Hadoop 2 keeps its flags above the permission's bits.
func statusFrom(m message) status {
	const folder, aclFlag, oldACLFlag = 1, 1, 1 << 12
	permission := m.Child(4).Int(1)
	return status{
		isDir: m.Int(1) == folder, name: m.Text(2), size: m.Int(3), permission: permission, owner: m.Text(5), group: m.Text(6),
		modified: m.Int(7), accessed: m.Int(8), replication: int(m.Int(10)), blockSize: m.Int(11), id: m.Int(13), encrypted: m.Has(15),
		hasACL: m.Int(18)&aclFlag != 0 || permission&oldACLFlag != 0,
	}
}

func (n *native) status(path string) (status, error) {
	answer, err := n.call("getFileInfo", about(path))
	if err == nil && !answer.Has(1) {
		err = syscall.ENOENT
	}
	return statusFrom(answer.Child(1)), err
}

func (n *native) list(path string) (all []status, err error) {
	for after := ""; ; after = all[len(all)-1].name {
		answer, err := n.call("getListing", about(path).WithText(2, after).WithBool(3, false))
		if err != nil {
			return nil, err
		} else if !answer.Has(1) {
			return nil, syscall.ENOENT
		}
		listing, before := answer.Child(1), len(all)
		for each := range listing.All(1) {
			all = append(all, statusFrom(each.Bytes))
		}
		if remaining := listing.Int(2); remaining == 0 || len(all) == before {
			return all, nil
		}
	}
}

func permissionMessage(mode fs.FileMode) message { return message{}.WithInt(1, int64(mode)) }

func (n *native) mkdirs(path string, umask fs.FileMode) error {
	return n.tell("mkdirs", about(path).With(2, permissionMessage(0o777&^umask)).WithBool(3, true).With(4, permissionMessage(0o777)))
}

func (n *native) rename(from, to string, replace bool) error {
	return n.tell("rename2", about(from).WithText(2, to).WithBool(3, replace))
}

func (n *native) delete(path string, recursive bool) (bool, error) {
	answer, err := n.call("delete", about(path).WithBool(2, recursive))
	return answer.Bool(1), err
}

var errStillCutting = errors.New("the datanodes have yet to cut its last block")

func (n *native) truncate(path string, size int64) error {
	answer, err := n.call("truncate", about(path).WithInt(2, size).WithText(3, n.name))
	if err != nil || answer.Bool(1) {
		return err
	}
	closed, err := patiently(func() (bool, error) {
		answer, err := n.call("isFileClosed", about(path))
		return answer.Bool(1), err
	})
	if err == nil && !closed {
		err = errStillCutting
	}
	return err
}

func (n *native) space() (total, free int64, err error) {
	answer, err := n.call("getFsStats", nil)
	return answer.Int(1), answer.Int(3), err
}

func (n *native) acl(path string) (acl storage.ACL, err error) {
	answer, err := n.call("getAclStatus", about(path))
	for each := range answer.Child(1).All(4) {
		e := each.Bytes
		acl = append(acl, storage.ACLEntry{Kind: storage.ACLKinds()[e.Int(1)&3], Default: e.Bool(2), Allows: fs.FileMode(e.Int(3)), Name: e.Text(4)})
	}
	return acl, err
}

func (n *native) setACL(path string, acl storage.ACL) error {
	if len(acl) == 0 {
		return n.tell("removeAcl", about(path))
	}
	request := about(path)
	for _, e := range acl {
		entry := message{}.WithInt(1, int64(slices.Index(storage.ACLKinds(), e.Kind))).WithBool(2, e.Default).WithInt(3, int64(e.Allows))
		if e.Name != "" {
			entry = entry.WithText(4, e.Name)
		}
		request = request.With(2, entry)
	}
	return n.tell("setAcl", request)
}

func xattrSpaces() []string { return []string{"user", "trusted", "security", "system", "raw"} }

func xattrNamed(name string) message {
	space, rest, _ := strings.Cut(name, ".")
	return message{}.WithInt(1, int64(slices.Index(xattrSpaces(), strings.ToLower(space)))).WithText(2, rest)
}

func (n *native) xattrs(path string) (map[string][]byte, error) {
	answer, err := n.call("getXAttrs", about(path))
	if !answer.Has(1) {
		return nil, err
	}
	all, spaces := map[string][]byte{}, xattrSpaces()
	for each := range answer.All(1) {
		if space := uint64(each.Bytes.Int(1)); space < uint64(len(spaces)) {
			all[spaces[space]+"."+each.Bytes.Text(2)] = each.Bytes.Child(3)
		}
	}
	return all, nil
}

func (n *native) setXAttr(path, name string, value []byte) error {
	const createOrReplace = 3
	return n.tell("setXAttr", about(path).With(2, xattrNamed(name).With(3, value)).WithInt(3, createOrReplace))
}

func (n *native) removeXAttr(path, name string) error {
	return n.tell("removeXAttr", about(path).With(2, xattrNamed(name)))
}

func (n *native) setOwner(path, owner, group string) error {
	request := about(path)
	if owner != "" {
		request = request.WithText(2, owner)
	}
	if group != "" {
		request = request.WithText(3, group)
	}
	return n.tell("setOwner", request)
}

func (n *native) setPermission(path string, permission int64) error {
	return n.tell("setPermission", about(path).With(2, message{}.WithInt(1, permission)))
}

func (n *native) setReplication(path string, replication int) error {
	return n.tell("setReplication", about(path).WithInt(2, int64(replication)))
}

func (n *native) setTimes(path string, modified, accessed int64) error {
	return n.tell("setTimes", about(path).WithInt(2, modified).WithInt(3, accessed))
}
