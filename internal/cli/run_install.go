package cli

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/zeebo/xxh3"

	"github.com/sengi-project/sengi/internal/diag"
	"github.com/sengi-project/sengi/internal/jvm"
	"github.com/sengi-project/sengi/internal/process"
	"github.com/sengi-project/sengi/internal/settings"
)

// installsDir holds, for each sengi binary and set of jars, a folder that passes for an
// installation of every tool. It outlives the script, whose background jobs
// would otherwise find a real cluster's client next on the PATH.
const installsDir = "installs"

// toolVariables prepares the install, and returns the variables that lead a child program to it and to these settings.
func (inv *Invocation) toolVariables() (install string, variables []string, err error) {
	hadoop := jvm.Runtime{Folders: jvm.FindJars(inv.Settings, inv.Env, jvm.Hadoop)}
	if install, err = prepareInstall(inv.Settings.Home, hadoop.Jars()); err != nil {
		return "", nil, err
	}
	bin := filepath.Join(install, "bin")
	if strings.ContainsRune(bin, os.PathListSeparator) {
		return "", nil, diag.Errorf("%s cannot go on a PATH, because it holds %q", bin, os.PathListSeparator).WithHint("Set SENGI_HOME to another folder.")
	}
	return install, append(slices.Concat(inv.Settings.Variables(), installVariables(inv.oneWord(install))),
		jvm.InstallsVariable+"="+jvm.JoinPath(jvm.Installs(inv.Env)),
		"PATH="+strings.Join(append([]string{bin}, filepath.SplitList(inv.Getenv("PATH"))...), string(os.PathListSeparator))), nil
}

// hideClusterClient keeps a job's own programs, such as a mapper or Pig's sh, from a real `hadoop` that this machine has.
// That would reach a cluster that the settings do not name, or get past a shadow mount.
func (inv *Invocation) hideClusterClient() error {
	client := process.Env(inv.Env).Find("hadoop")
	if home := inv.Getenv("HADOOP_HOME"); !isScript(client) && (home == "" || !isScript(filepath.Join(home, "bin", "hadoop"))) {
		return nil
	}
	_, variables, err := inv.toolVariables()
	// The other tools' homes stay, since sengi reads their configuration there.
	inv.Env = process.Env(inv.Env).With(slices.DeleteFunc(variables, func(pair string) bool {
		name, _, _ := strings.Cut(pair, "=")
		return strings.HasSuffix(name, "_HOME") && name != "SENGI_HOME" && !strings.HasPrefix(name, "HADOOP_")
	})...)
	return err
}

// isScript tells Hadoop's own launcher from a link to sengi.
func isScript(name string) bool {
	file, err := os.Open(name)
	if err != nil {
		return false
	}
	defer file.Close()
	var start [2]byte
	_, err = file.Read(start[:])
	return err == nil && string(start[:]) == "#!"
}

// installVariables redirect scripts that call $HADOOP_HOME/bin/hadoop and the like.
func installVariables(install string) []string {
	var pairs []string
	for name := range strings.FieldsSeq(`HADOOP_HOME HADOOP_PREFIX HADOOP_INSTALL HADOOP_COMMON_HOME HADOOP_HDFS_HOME HADOOP_MAPRED_HOME
		HADOOP_YARN_HOME PIG_HOME HIVE_HOME HCAT_HOME SQOOP_HOME FLUME_HOME HBASE_HOME OOZIE_HOME MAHOUT_HOME JAQL_HOME`) {
		pairs = append(pairs, name+"="+install)
	}
	return pairs
}

func prepareInstall(home settings.Home, hadoopJars []string) (string, error) {
	program, err := os.Executable()
	if err != nil {
		return "", err
	}
	// Each `go run` may be a new binary, so drop the folders of those that are gone.
	others, _ := os.ReadDir(home.System(installsDir))
	for _, other := range others {
		link := linkPath(home.System(installsDir, other.Name(), "bin"), "sengi")
		if target, err := os.Readlink(link); err == nil {
			if _, err := os.Stat(target); errors.Is(err, fs.ErrNotExist) {
				os.RemoveAll(home.System(installsDir, other.Name()))
			}
		}
	}
	install, err := home.MakeSystem(installsDir, fmt.Sprintf("%016x", xxh3.HashString(program+jvm.JoinPath(hadoopJars))))
	if err != nil {
		return "", err
	}
	if err := makeLinks(filepath.Join(install, "bin"), program, slices.Concat(toolNames(), shimNames(), []string{"sengi"})); err != nil {
		return "", home.Unusable(err)
	}
	if err := layOutHadoop(install, hadoopJars); err != nil {
		return "", home.Unusable(err)
	}
	return install, nil
}

// emptyJar is a zip file with no entries.
const emptyJar = "PK\x05\x06\x00\x00\x00\x00\x00\x00\x00\x00\x00\x00\x00\x00\x00\x00\x00\x00\x00\x00"

// layOutHadoop adds what scripts look for under $HADOOP_HOME. Two jars are empty, since sengi knows them by their names.
// The real ones are linked where a script's javac expects them.
func layOutHadoop(install string, jars []string) error {
	if _, err := os.Lstat(filepath.Join(install, "sbin")); err == nil {
		return nil
	}
	const tools = "share/hadoop/tools/lib"
	for _, jar := range []string{tools + "/hadoop-streaming-3.3.6.jar", "share/hadoop/mapreduce/hadoop-mapreduce-examples-3.3.6.jar"} {
		name := filepath.Join(install, jar)
		if err := errors.Join(os.MkdirAll(filepath.Dir(name), 0o777), os.WriteFile(name, []byte(emptyJar), 0o666)); err != nil {
			return err
		}
	}
	for _, jar := range jars {
		name, part := filepath.Base(jar), "common/lib"
		for _, own := range []string{"common", "hdfs", "mapreduce", "yarn"} {
			if strings.HasPrefix(name, "hadoop-"+own+"-") {
				part = own
			}
		}
		// An install may have a jar twice, and its examples would make a glob match two.
		if link := filepath.Join(install, "share", "hadoop", part, name); !strings.Contains(name, "-examples-") {
			if err := cmp.Or(os.MkdirAll(filepath.Dir(link), 0o777), os.Symlink(jar, link)); err != nil && !errors.Is(err, fs.ErrExist) {
				return err
			}
		}
	}
	if err := makeLinks(filepath.Join(install, "contrib"), filepath.Join("..", tools), []string{"streaming"}); err != nil {
		return err
	}
	return makeLinks(install, "bin", []string{"sbin"})
}
