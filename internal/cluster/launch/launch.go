// Package launch holds what the Spark and YARN runners share: which binary the tasks run, what storage
// they can reach, and how the cluster's own client is started.
package launch

import (
	"cmp"
	"encoding/binary"
	"io"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"

	"github.com/kballard/go-shellquote"

	"github.com/sengi-project/sengi/internal/diag"
	"github.com/sengi-project/sengi/internal/process"
	"github.com/sengi-project/sengi/internal/secret"
	"github.com/sengi-project/sengi/internal/settings"
	"github.com/sengi-project/sengi/internal/storage"
)

// Binary is the sengi that tasks run.
type Binary struct {
	Path string
	// Platform is what `uname -sm` prints where it runs, or "" if that is no Linux that sengi is built for.
	Platform string
}

// FindBinary gives the one in the settings, or else this one.
func FindBinary(config *settings.Settings) (b Binary, err error) {
	if b.Path = config.TaskBinary; b.Path == "" {
		if b.Path, err = os.Executable(); err != nil {
			return b, err
		}
	}
	file, err := os.Open(b.Path)
	if err != nil {
		return b, diag.Errorf("cannot read the binary for tasks: %w", err)
	}
	defer file.Close()
	// An ELF file names its processor at offset 18.
	var header [20]byte
	if _, err := io.ReadFull(file, header[:]); err == nil && string(header[:4]) == "\x7fELF" {
		b.Platform = map[uint16]string{62: "Linux x86_64", 183: "Linux aarch64"}[binary.LittleEndian.Uint16(header[18:])]
	}
	return b, nil
}

func (b Binary) String() string { return b.Path + " (" + cmp.Or(b.Platform, "not for Linux") + ")" }

// Misfit is the error for machines that cannot run b. Theirs is their `uname -sm`, or "" if that is not known.
func (b Binary) Misfit(theirs string) error {
	processor := "amd64"
	if theirs == "Linux aarch64" || theirs == "" && b.Platform == "Linux x86_64" {
		processor = "arm64"
	}
	problem := "is not built for Linux on x86_64 or aarch64"
	if b.Platform != "" {
		problem = "is built for " + b.Platform
	}
	if theirs != "" {
		problem += ", and they are " + theirs
	}
	return diag.Errorf("the cluster's machines cannot run %s: it %s", b.Path, problem).
		WithHint("Build this release for them: CGO_ENABLED=0 GOOS=linux GOARCH=%s go build ./cmd/sengi\nThen set SENGI_TASK_BINARY to that file.", processor)
}

// Reach refuses the first of some qualified URIs that only this machine can see.
func Reach(config *settings.Settings, files *storage.Namespace, uris []string) error {
	isShared := func(uri string) bool {
		return slices.ContainsFunc(config.SharedFolders, func(dir string) bool { return storage.Contains(storage.LocalURI(dir), uri) })
	}
	const otherwise = "If every machine has %s mounted at the same path, list it in SENGI_SHARED_FOLDERS.\nOr run the job here, with SENGI_ENGINE=local."
	sharesHome := isShared(storage.LocalURI(string(config.Home)))
	for _, uri := range uris {
		switch {
		case files.IsShadowed(uri) && !sharesHome:
			return diag.Errorf("the cluster's machines cannot reach %s, which is under a shadow mount whose writes go to this one", uri).WithHint(otherwise, config.Home)
		case storage.IsSandbox(uri) && !sharesHome:
			return diag.Errorf("the cluster's machines cannot reach %s, which is in the sandbox on this one", storage.PathOf(uri)).
				WithHint("Keep the data in the cluster's HDFS or in S3, and name that in SENGI_REMOTE and SENGI_FS.\n"+
					"Hive makes its tables in the sandbox unless they have a LOCATION, or --hiveconf sets hive.metastore.warehouse.dir.\n"+otherwise, config.Home)
		case storage.IsLocal(uri) && !isShared(uri):
			return diag.Errorf("the cluster's machines cannot reach %s, which is local to this one", storage.HostPath(uri)).
				WithHint("Keep the data in the cluster's HDFS or in S3.\n"+otherwise, "its folder")
		}
	}
	return nil
}

// ReachDefault refuses a default file system that is the sandbox, or under a shadow mount. Local files depend on their folder.
func ReachDefault(config *settings.Settings, files *storage.Namespace) error {
	// A file system that has no name is reported elsewhere.
	if root, err := files.Resolve(config.FS); err == nil && !storage.IsLocal(root) {
		return Reach(config, files, []string{root})
	}
	return nil
}

// Options splits a setting's value into arguments, as a shell would. Variable names the setting, and secretsGo says where a password belongs.
func Options(value, variable, secretsGo string) ([]string, error) {
	at := diag.Position{File: variable}
	words, err := shellquote.Split(value)
	if err != nil {
		return nil, diag.Errorf("a quote or a backslash is not closed").At(at)
	}
	for i, word := range words {
		parts := strings.Split(word, "=")
		if found := slices.IndexFunc(parts[:len(parts)-1], secret.IsName); found >= 0 {
			return nil, diag.Errorf("%s may not be set here, since settings and command lines are shown", parts[found]).At(at).WithHint("Put it in %s.", secretsGo)
		}
		// Spark's options are words with two dashes, and Hadoop's have one.
		words[i] = settings.PlainOption(word, func(option string) bool {
			return strings.HasPrefix(option, "--") == strings.Contains(variable, "SPARK")
		})
	}
	return words, nil
}

// RealEnv undoes `sengi run`, in which the name hadoop, HADOOP_HOME and their like lead to sengi.
func RealEnv(home settings.Home, env process.Env) process.Env {
	isOwn := func(path string) bool { return strings.HasPrefix(path, home.System()+string(filepath.Separator)) }
	path := slices.DeleteFunc(filepath.SplitList(env.Get("PATH")), isOwn)
	return slices.DeleteFunc(env.With("PATH="+strings.Join(path, string(filepath.ListSeparator))), func(pair string) bool {
		_, value, _ := strings.Cut(pair, "=")
		return isOwn(value)
	})
}

// Supported refuses a system on which a cluster's client cannot be started and stopped with all that it starts.
func Supported(engine string) error {
	if runtime.GOOS == "windows" {
		return diag.New(diag.Unsupported, "the engine %s on Windows", engine).WithHint("Start the job from Linux or macOS.")
	}
	return nil
}
