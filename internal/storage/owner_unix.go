//go:build unix

package storage

import (
	"io/fs"
	"os"
	"os/user"
	"strconv"
	"sync"
	"syscall"
)

// of gives numbers for accounts that have no name.
func (a *accounts) of(info fs.FileInfo) (owner, group string) {
	stat := info.Sys().(*syscall.Stat_t)
	return remembered(&a.users, stat.Uid, userName), remembered(&a.groups, stat.Gid, groupName)
}

func remembered(names *sync.Map, id uint32, find func(id string) string) string {
	name, known := names.Load(id)
	if !known {
		name, _ = names.LoadOrStore(id, find(strconv.Itoa(int(id))))
	}
	return name.(string)
}

func userName(id string) string {
	if account, err := user.LookupId(id); err == nil {
		return account.Username
	}
	return id
}

func groupName(id string) string {
	if group, err := user.LookupGroupId(id); err == nil {
		return group.Name
	}
	return id
}

func setHostOwner(name, owner, group string) error {
	if account, err := user.Lookup(owner); err == nil {
		owner = account.Uid
	}
	if found, err := user.LookupGroup(group); err == nil {
		group = found.Gid
	}
	uid, err := strconv.Atoi(owner)
	if err != nil {
		return user.UnknownUserError(owner)
	}
	gid, err := strconv.Atoi(group)
	if err != nil {
		return user.UnknownGroupError(group)
	}
	return os.Chown(name, uid, gid)
}
