package hdfs

import (
	"cmp"
	"context"
	"encoding/hex"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"net/http"
	"net/http/httptrace"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"sync"
	"syscall"
	"time"

	"github.com/sengi-project/sengi/internal/storage"
)

func decimal(n int64) string { return strconv.FormatInt(n, 10) }
func octal(n int64) string   { return strconv.FormatInt(n, 8) }

// unlessZero leaves a parameter to the server.
func unlessZero(n int64) string { return strings.TrimLeft(decimal(n), "0") }

type webStatus struct {
	PathSuffix, Type, Owner, Group, Permission              string
	FileID, Length, BlockSize, ModificationTime, AccessTime int64
	Replication                                             int
	ACLBit                                                  bool
}

func (s webStatus) status() status {
	permission, _ := strconv.ParseInt(s.Permission, 8, 64)
	return status{
		name: s.PathSuffix, id: s.FileID, isDir: s.Type == "DIRECTORY", hasACL: s.ACLBit, size: s.Length, blockSize: s.BlockSize,
		permission: permission, owner: s.Owner, group: s.Group, modified: s.ModificationTime, accessed: s.AccessTime, replication: s.Replication,
	}
}

func (w *web) status(path string) (status, error) {
	var answer struct{ FileStatus webStatus }
	err := w.call(http.MethodGet, "GETFILESTATUS", path, &answer)
	if err == nil && answer.FileStatus.Type == "" {
		err = errMalformed
	}
	return answer.FileStatus.status(), err
}

func (w *web) list(path string) (all []status, err error) {
	var answer struct {
		FileStatuses *struct{ FileStatus []webStatus }
	}
	if err := w.call(http.MethodGet, "LISTSTATUS", path, &answer); err != nil || answer.FileStatuses == nil {
		return nil, cmp.Or(err, errMalformed)
	}
	for _, s := range answer.FileStatuses.FileStatus {
		all = append(all, s.status())
	}
	return all, nil
}

func (w *web) put(op, path string, parameters ...string) error {
	return w.call(http.MethodPut, op, path, nil, parameters...)
}

func (w *web) mkdirs(path string, umask fs.FileMode) error {
	return w.put("MKDIRS", path, "permission", octal(int64(0o777&^umask)), "unmaskedpermission", "777")
}

// rename always gives an option, since with none a file would move into a folder of the new name.
func (w *web) rename(from, to string, replace bool) error {
	option := "NONE"
	if replace {
		option = "OVERWRITE"
	}
	return w.ask(http.MethodPut, "RENAME", from, []string{"destination", to, "renameoptions", option}, func(response *http.Response) error {
		// A gateway that knows no options answers as the old rename does. The namenode says nothing.
		var answer struct{ Boolean bool }
		if decode(response, &answer) == nil && !answer.Boolean || response.StatusCode != http.StatusOK {
			return newException("IOException", "the server refuses")
		}
		return nil
	})
}

func (w *web) delete(path string, recursive bool) (bool, error) {
	var answer struct{ Boolean bool }
	err := w.call(http.MethodDelete, "DELETE", path, &answer, "recursive", strconv.FormatBool(recursive))
	return answer.Boolean, err
}

func (w *web) truncate(path string, size int64) error {
	// The same request says "done" once it is, and is refused until then.
	begun := false
	done, err := patiently(func() (bool, error) {
		var answer struct{ Boolean bool }
		err := w.call(http.MethodPost, "TRUNCATE", path, &answer, "newlength", decimal(size))
		if begun && threw(err, "AlreadyBeingCreatedException", "RecoveryInProgressException") {
			err = nil
		}
		begun = true
		return answer.Boolean, err
	})
	if err == nil && !done {
		err = errStillCutting
	}
	return err
}

func (w *web) space() (total, free int64, err error) {
	var answer struct {
		FsStatus struct{ Capacity, Remaining int64 }
	}
	err = w.call(http.MethodGet, "GETSTATUS", "/", &answer)
	return answer.FsStatus.Capacity, answer.FsStatus.Remaining, err
}

func (w *web) open(path string) (content, error) {
	opened, err := w.status(path)
	if err == nil && opened.isDir {
		err = syscall.EISDIR
	}
	return content{version: fmt.Sprint(opened.id, opened.modified, opened.size), size: opened.size, fetch: func(into []byte, offset int64) error {
		err := w.fetch(path, into, offset)
		// Each range is asked for by name, and the name may since have gone to another file.
		if now, failure := w.status(path); failure != nil {
			return cmp.Or(err, failure)
		} else if now.id != opened.id || now.size < opened.size {
			return errChanged
		}
		return err
	}}, err
}

// fetch goes on from where a datanode broke off. Every other time, it asks the namenode to avoid those that did.
func (w *web) fetch(path string, into []byte, offset int64) error {
	const attempts = 12
	fill := func(response *http.Response) error {
		if response.StatusCode != http.StatusOK {
			return cmp.Or(decode(response, nil), fmt.Errorf("the server answers %s", response.Status))
		}
		n, err := io.ReadFull(response.Body, into)
		into, offset = into[n:], offset+int64(n)
		_ = response.Body.Close()
		return err
	}
	var avoided []string
	var failure error
	for attempt := range attempts {
		var target *url.URL
		parameters := []string{"offset", decimal(offset), "length", strconv.Itoa(len(into)), "excludedatanodes", strings.Join(avoided[:len(avoided)*(attempt%2)], ",")}
		err := w.ask(http.MethodGet, "OPEN", path, parameters, func(response *http.Response) (err error) {
			if response.StatusCode == http.StatusOK {
				return fill(response)
			}
			target, err = w.redirect(response)
			return err
		})
		if target == nil && (err == nil || attempt%2 == 0) {
			return err
		} else if target != nil {
			if failure = w.watched(http.MethodGet, target.String(), w.dataTimeout, fill); failure == nil || threw(failure, "AccessControlException", "FileNotFoundException") {
				return failure
			}
			avoided = append(avoided, target.Hostname())
		}
	}
	return fmt.Errorf("no datanode gives it: %w", failure)
}

func (w *web) create(path string, as layout) (io.WriteCloser, error) {
	return w.upload(http.MethodPut, "CREATE", path, "overwrite", "false", "createparent", "false", "permission", octal(int64(0o666&^as.umask)),
		"unmaskedpermission", "666", "replication", unlessZero(as.replication), "blocksize", unlessZero(as.blockSize))
}

func (w *web) append(path string) (io.WriteCloser, error) {
	return w.upload(http.MethodPost, "APPEND", path)
}

// upload streams a file to one datanode, and fails if that dies. One that is dead already is passed over.
func (w *web) upload(method, op, path string, parameters ...string) (io.WriteCloser, error) {
	// A standby would send the file on too, and the datanode might then turn to no other.
	if len(w.namenodes.addresses) > 1 {
		if _, err := w.status("/"); err != nil {
			return nil, err
		}
	}
	var failure error
	for range 12 {
		var target *url.URL
		if err := w.ask(method, op, path, parameters, func(response *http.Response) (err error) {
			target, err = w.redirect(response)
			return err
		}); err != nil {
			return nil, err
		}
		var u *upload
		if u, failure = w.startUpload(method, target); failure == nil {
			return u, nil
		} else if _, lost := errors.AsType[unreachable](failure); !lost {
			break
		}
	}
	return nil, failure
}

type upload struct {
	pipe    *io.PipeWriter
	timeout time.Duration
	cancel  context.CancelCauseFunc
	done    chan struct{}
	// err is set before done is closed.
	err error
}

// startUpload returns once the datanode is reached.
func (w *web) startUpload(method string, target *url.URL) (*upload, error) {
	body, pipe := io.Pipe()
	ctx, cancel := context.WithCancelCause(context.Background())
	connected := make(chan struct{})
	announce := sync.OnceFunc(func() { close(connected) })
	ctx = httptrace.WithClientTrace(ctx, &httptrace.ClientTrace{GotConn: func(httptrace.GotConnInfo) { announce() }})
	u := &upload{pipe: pipe, timeout: w.rpcTimeout, cancel: cancel, done: make(chan struct{})}
	go func() {
		defer cancel(nil)
		response, err := w.send(ctx, method, target.String(), "", body)
		if err == nil {
			if err = decode(response, nil); response.StatusCode >= http.StatusMultipleChoices {
				err = fmt.Errorf("the datanode answers %s", response.Status)
			}
		}
		u.err = err
		_ = body.Close()
		close(u.done)
	}()
	select {
	case <-connected:
		return u, nil
	case <-u.done:
		return nil, cmp.Or(u.err, errMalformed)
	}
}

func (u *upload) Write(data []byte) (written int, err error) {
	watch := time.AfterFunc(u.timeout, func() { u.cancel(fmt.Errorf("the datanode took nothing for %v", u.timeout)) })
	defer watch.Stop()
	for piece := range slices.Chunk(data, 1<<20) {
		watch.Reset(u.timeout)
		n, err := u.pipe.Write(piece)
		if written += n; err != nil {
			<-u.done
			return written, cmp.Or(u.err, err)
		}
	}
	return written, nil
}

func (u *upload) Close() error {
	_ = u.pipe.Close()
	<-u.done
	return u.err
}

func (w *web) acl(path string) (acl storage.ACL, err error) {
	var answer struct{ ACLStatus struct{ Entries []string } }
	err = w.call(http.MethodGet, "GETACLSTATUS", path, &answer)
	for _, text := range answer.ACLStatus.Entries {
		text, isDefault := strings.CutPrefix(text, "default:")
		parts := strings.Split(text, ":")
		if len(parts) != 3 || len(parts[2]) != 3 {
			return nil, errMalformed
		}
		entry := storage.ACLEntry{Default: isDefault, Kind: storage.ACLKind(parts[0]), Name: parts[1]}
		for _, letter := range parts[2] {
			if entry.Allows <<= 1; letter != '-' {
				entry.Allows++
			}
		}
		acl = append(acl, entry)
	}
	return acl, err
}

func (w *web) setACL(path string, acl storage.ACL) error {
	if len(acl) == 0 {
		return w.put("REMOVEACL", path)
	}
	var entries []string
	for _, entry := range acl {
		entries = append(entries, entry.String())
	}
	return w.put("SETACL", path, "aclspec", strings.Join(entries, ","))
}

func (w *web) xattrs(path string) (map[string][]byte, error) {
	var answer struct {
		XAttrs []struct{ Name, Value string }
	}
	if err := w.call(http.MethodGet, "GETXATTRS", path, &answer, "encoding", "hex"); err != nil || len(answer.XAttrs) == 0 {
		return nil, err
	}
	all := map[string][]byte{}
	for _, each := range answer.XAttrs {
		value, err := hex.DecodeString(strings.TrimPrefix(each.Value, "0x"))
		if err != nil {
			return nil, errMalformed
		}
		all[each.Name] = value
	}
	return all, nil
}

func (w *web) setXAttr(path, name string, value []byte) error {
	encoded := ""
	if len(value) > 0 {
		encoded = "0x" + hex.EncodeToString(value)
	}
	return w.put("SETXATTR", path, "xattr.name", name, "xattr.value", encoded, "flag", "CREATE,REPLACE")
}

func (w *web) removeXAttr(path, name string) error {
	return w.put("REMOVEXATTR", path, "xattr.name", name)
}

func (w *web) setOwner(path, owner, group string) error {
	return w.put("SETOWNER", path, "owner", owner, "group", group)
}

func (w *web) setPermission(path string, permission int64) error {
	return w.put("SETPERMISSION", path, "permission", octal(permission))
}

func (w *web) setReplication(path string, replication int) error {
	return w.put("SETREPLICATION", path, "replication", strconv.Itoa(replication))
}

func (w *web) setTimes(path string, modified, accessed int64) error {
	return w.put("SETTIMES", path, "modificationtime", decimal(modified), "accesstime", decimal(accessed))
}
