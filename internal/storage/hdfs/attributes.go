package hdfs

import (
	"bytes"
	"io/fs"
	"maps"
	"slices"
	"time"

	"github.com/sengi-project/sengi/internal/storage"
)

type attributeServer interface {
	// acl gives the entries that the permission does not cover.
	acl(path string) (storage.ACL, error)
	// setACL replaces the whole list, and removes it if that is empty.
	setACL(path string, acl storage.ACL) error
	xattrs(path string) (map[string][]byte, error)
	setXAttr(path, name string, value []byte) error
	removeXAttr(path, name string) error
	// setOwner leaves alone what is "".
	setOwner(path, owner, group string) error
	setPermission(path string, permission int64) error
	setReplication(path string, replication int) error
	// setTimes leaves alone what is -1.
	setTimes(path string, modified, accessed int64) error
}

const stickyBit = 0o1000

func permissionOf(mode fs.FileMode) int64 {
	if mode&fs.ModeSticky != 0 {
		return int64(mode.Perm()) | stickyBit
	}
	return int64(mode.Perm())
}

func (s status) attributes() storage.Attributes {
	a := storage.Attributes{Owner: s.owner, Group: s.group, Mode: fs.FileMode(s.permission).Perm(), Replication: s.replication}
	if a.BlockSize, a.Accessed = s.blockSize, s.accessed; s.permission&stickyBit != 0 {
		a.Mode |= fs.ModeSticky
	}
	return a
}

func (f *fileSystem) ListAttributes(dir string) (map[string]storage.Attributes, error) {
	statuses, err := f.server.list(dir)
	byName := make(map[string]storage.Attributes, len(statuses))
	for _, s := range statuses {
		if !s.hasACL {
			byName[s.name] = s.attributes()
		}
	}
	return byName, f.failed("list", dir, err)
}

func (f *fileSystem) Attributes(path string) (storage.Attributes, error) {
	a, err := f.attributes(path)
	return a, f.failed("read", path, err)
}

func (f *fileSystem) attributes(path string) (a storage.Attributes, err error) {
	s, err := f.server.status(path)
	if err != nil {
		return a, err
	}
	if a = s.attributes(); s.hasACL {
		extra, err := f.server.acl(path)
		if err != nil {
			return a, err
		}
		a.ACL = wholeACL(a, extra)
	}
	// A user may list a file that is not theirs to read, and a cluster may have no extended attributes.
	if a.XAttrs, err = f.server.xattrs(path); threw(err, "AccessControlException", "IOException", "UnsupportedOperationException", "RpcNoSuchMethodException") {
		err = nil
	}
	return a, err
}

// wholeACL is AclUtil.getAclFromPermAndEntries: where there are access entries, the group's bits of the mode are their mask.
func wholeACL(a storage.Attributes, extra storage.ACL) storage.ACL {
	base, access := a.FullACL(), extra.Scope(false)
	if len(access) > 0 {
		base[1].Kind = storage.ACLMask
	}
	return slices.Concat(base[:1], access, base[1:], extra.Scope(true))
}

// SetAttributes sends only what differs, since each change needs rights of its own. A file's block size is fixed.
func (f *fileSystem) SetAttributes(path string, want storage.Attributes) error {
	have, err := f.attributes(path)
	change := func(differs bool, send func() error) {
		if err == nil && differs {
			err = send()
		}
	}
	for _, name := range slices.Sorted(maps.Keys(want.XAttrs)) {
		old, had := have.XAttrs[name]
		change(!had || !bytes.Equal(old, want.XAttrs[name]), func() error { return f.server.setXAttr(path, name, want.XAttrs[name]) })
	}
	for name := range have.XAttrs {
		_, kept := want.XAttrs[name]
		change(!kept, func() error { return f.server.removeXAttr(path, name) })
	}
	change(have.Replication > 0 && want.Replication > 0 && want.Replication != have.Replication, func() error { return f.server.setReplication(path, want.Replication) })
	change(want.Accessed != 0 && want.Accessed != have.Accessed, func() error { return f.server.setTimes(path, -1, want.Accessed) })

	acl, newACL := want.FullACL(), !slices.Equal(want.ACL, have.ACL)
	// A list with no default entries would leave the old ones in place.
	change(newACL && len(have.ACL) > 0 && len(acl.Scope(true)) == 0 && (len(want.ACL) == 0 || len(have.ACL.Scope(true)) > 0), func() error { return f.server.setACL(path, nil) })
	change(newACL && len(want.ACL) > 0, func() error { return f.server.setACL(path, acl) })
	change(newACL || want.Mode != have.Mode, func() error { return f.server.setPermission(path, permissionOf(want.Mode)) })

	owner, group := ifChanged(have.Owner, want.Owner), ifChanged(have.Group, want.Group)
	change(owner+group != "", func() error { return f.server.setOwner(path, owner, group) })
	return f.failed("change", path, err)
}

func ifChanged(old, name string) string {
	if name == old {
		return ""
	}
	return name
}

func (f *fileSystem) SetModTime(path string, modified time.Time) error {
	return f.failed("change", path, f.server.setTimes(path, modified.UnixMilli(), -1))
}
