package hdfs

import (
	"errors"
	"strings"
	"syscall"

	"github.com/sengi-project/sengi/internal/diag"
)

// exception is what a server threw.
type exception struct{ class, text string }

// newException keeps the class's own name, and drops the stack trace.
func newException(class, text string) *exception {
	text, _, _ = strings.Cut(text, "\n\tat ")
	return &exception{class[strings.LastIndexAny(class, ".$")+1:], strings.Join(strings.Fields(text), " ")}
}

func (e *exception) Error() string {
	if e.text == "" {
		return e.class
	}
	return e.text
}

func (e *exception) Unwrap() error {
	if e.class == "AccessControlException" {
		return syscall.EACCES
	}
	return nil
}

func threw(err error, classes ...string) bool {
	thrown, ok := errors.AsType[*exception](err)
	for _, class := range classes {
		if ok && thrown.class == class {
			return true
		}
	}
	return false
}

var errChanged = errors.New("it was replaced or cut short while it was being read")

func errEncrypted() error {
	return diag.New(diag.Unsupported, "a file in an encryption zone, over hdfs://").WithHint("Reach it over webhdfs:// or swebhdfs://, where the datanode applies the key.")
}

// plain turns the exceptions that every file system has into their usual errors, and says what to do about some others.
func plain(err error) error {
	thrown, ok := errors.AsType[*exception](err)
	switch {
	case !ok:
	case thrown.class == "FileNotFoundException" && strings.Contains(thrown.text, "Path is not a file"):
		return syscall.EISDIR
	case thrown.class == "FileNotFoundException":
		return syscall.ENOENT
	case thrown.class == "FileAlreadyExistsException":
		return syscall.EEXIST
	case thrown.class == "PathIsNotEmptyDirectoryException":
		return syscall.ENOTEMPTY
	case thrown.class == "ParentNotDirectoryException", thrown.class == "AccessControlException" && strings.Contains(thrown.text, "is not a directory"):
		return syscall.ENOTDIR
	case thrown.class == "UnknownCryptoProtocolVersionException":
		return errEncrypted()
	case thrown.class == "UnresolvedPathException":
		return diag.New(diag.Unsupported, "a symbolic link on HDFS")
	case strings.Contains(thrown.text, "SIMPLE authentication is not enabled"):
		return errNeedsKerberos()
	}
	return err
}

func errNeedsKerberos() error {
	return diag.Errorf("the cluster needs Kerberos, and sengi's settings do not say so").WithHint(confHint)
}

const confHint = "Set SENGI_HADOOP_CONF to the folder of the cluster's core-site.xml and hdfs-site.xml."
