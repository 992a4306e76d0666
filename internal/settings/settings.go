// Package settings works out the settings in force: flags first, then the
// environment, then $SENGI_HOME/config.toml, then defaults.
package settings

import (
	"cmp"
	"fmt"
	"maps"
	"net/url"
	"os/user"
	"path/filepath"
	"runtime"
	"slices"
	"strconv"
	"strings"

	"github.com/sengi-project/sengi/internal/diag"
)

// Settings is read-only once loaded.
type Settings struct {
	Home Home
	// FS is the default file system's URI. "hdfs:///" is the sandbox.
	FS      string
	Threads int
	// Memory is the engine's budget in bytes.
	Memory      int64
	Engine      string
	HiveVersion string
	// User is the Hadoop user, and Login the operating system's.
	User, Login string
	// LoginDir is the user's own home folder, if known.
	LoginDir string
	// Jars lists folders of Apache's jars, and installs that hold them.
	Jars []string
	// ZooKeeper lists the servers of a real ensemble for zkCli.sh, as host:port,host:port. It is empty for sengi's own.
	ZooKeeper string
	// HBaseCluster is the ZooKeeper of a real HBase, or "" for sengi's own store.
	HBaseCluster string
	// HBaseClient is the major release of Apache's client for users' Java: "1", "2", or "" for whichever is set up.
	HBaseClient string
	// SparkMaster is spark-submit's --master, or "" for that of Spark's own configuration.
	SparkMaster string
	// SparkOptions and YarnOptions are further arguments of spark-submit and of Hadoop Streaming, quoted as in a shell.
	SparkOptions, YarnOptions string
	// TaskBinary is the sengi that a cluster's machines run, or "" for this one.
	TaskBinary string
	// SharedFolders lists the local folders that every machine of a cluster has mounted at the same path.
	SharedFolders []string
	// Metastore is a Hive metastore whose tables can be read, or nil.
	Metastore *Metastore
	// ports holds the ports that are not the usual ones, by name.
	ports map[string]int
	// StoreUsers may connect to the servers that have no login.
	StoreUsers StoreUsers
	// SMTP is the mail server of workflows' email actions, or nil.
	SMTP *url.URL
	// SSHHosts lists the hosts that workflows' ssh actions may reach. "*" is any.
	SSHHosts []string
	// HiveServer has the settings of HiveServer2.
	HiveServer HiveServer
	// Mounts are sorted longest prefix first.
	Mounts []Mount
	// Remotes are the real clusters and buckets.
	Remotes []Remote
	// ShadowWrites lists the databases and services that may be changed under a shadow mount. See MayWrite.
	ShadowWrites []string
	// HadoopConf is the folder of core-site.xml and hdfs-site.xml, or "". HADOOP_CONF_DIR is never read.
	HadoopConf string
	// S3Endpoint is the URL of an S3 server other than Amazon's, or "".
	S3Endpoint string
	getenv     func(string) string
	// handed is set in a task.
	handed Access
	Debug  Debug
	// Choices lists each setting's value and origin.
	Choices []Choice
}

// Mount sends every URI under Prefix to the same place under Target.
type Mount struct{ Prefix, Target string }

// Choice records where a setting's value came from.
type Choice struct{ Key, Value, Origin string }

// Sources holds what settings are read from.
type Sources struct {
	// Flags maps keys, as config.toml spells them, to command-line values.
	Flags  map[string]string
	Getenv func(string) string
	// Dir is the working directory, which a relative home starts from.
	Dir string
}

// maxThreads keeps a slip of the finger from exhausting the machine.
const maxThreads = 4096

// setting declares one key. Its fallback runs only when no source has a value.
type setting struct {
	key, variable string
	fallback      func() string
	apply         func(value string) error
}

func (s *Settings) declarations() []setting {
	return append([]setting{
		{"fs", "SENGI_FS", func() string { return "hdfs:///" }, s.setFS},
		{"remote", "SENGI_REMOTE", func() string { return "" }, func(value string) error { return s.addRemotes(value, false) }},
		{"shadow", "SENGI_SHADOW", func() string { return "" }, func(value string) error { return s.addRemotes(value, true) }},
		{"shadow_writes", "SENGI_SHADOW_WRITES", func() string { return "" }, s.setShadowWrites},
		{"hadoop_conf", "SENGI_HADOOP_CONF", func() string { return "" }, s.setHadoopConf},
		{"s3_endpoint", "SENGI_S3_ENDPOINT", func() string { return "" }, s.setS3Endpoint},
		{"threads", "SENGI_THREADS", func() string { return strconv.Itoa(runtime.GOMAXPROCS(0)) }, s.setThreads},
		{"memory", "SENGI_MEMORY", defaultMemory, s.setMemory},
		{"engine", "SENGI_ENGINE", func() string { return "local" }, s.setEngine},
		{"spark_master", "SENGI_SPARK_MASTER", func() string { return "" }, func(value string) error { s.SparkMaster = value; return nil }},
		{"spark_options", "SENGI_SPARK_OPTIONS", func() string { return "" }, func(value string) error { s.SparkOptions = value; return nil }},
		{"yarn_options", "SENGI_YARN_OPTIONS", func() string { return "" }, func(value string) error { s.YarnOptions = value; return nil }},
		{"task_binary", "SENGI_TASK_BINARY", func() string { return "" }, s.setTaskBinary},
		{"shared_folders", "SENGI_SHARED_FOLDERS", func() string { return "" }, s.setSharedFolders},
		{"hive_version", "SENGI_HIVE_VERSION", func() string { return "2.3" }, s.setHiveVersion},
		{"user", "HADOOP_USER_NAME", func() string { return s.Login }, s.setUser},
		{"jars", "SENGI_JARS", s.Home.Jars, s.setJars},
		{"ports", "SENGI_PORTS", func() string { return "" }, s.setPorts},
		{"store_users", "SENGI_STORE_USERS", func() string { return "" }, s.StoreUsers.set},
		{"smtp", "SENGI_SMTP", func() string { return "" }, s.setSMTP},
		{"ssh_hosts", "SENGI_SSH_HOSTS", func() string { return "" }, s.setSSHHosts},
		{"zookeeper", "SENGI_ZOOKEEPER", func() string { return "" }, func(value string) error { s.ZooKeeper = value; return nil }},
		{"hbase_cluster", "SENGI_HBASE_CLUSTER", func() string { return "" }, s.setHBaseCluster},
		{"hbase_client", "SENGI_HBASE_CLIENT", func() string { return "" }, s.setHBaseClient},
		{"metastore", "SENGI_METASTORE", func() string { return "" }, s.setMetastore},
	}, s.HiveServer.declarations()...)
}

// Load reads and checks the settings. It creates nothing.
func Load(sources Sources) (*Settings, error) {
	home, origin, err := FindHome(sources)
	if err != nil {
		return nil, err
	}
	s := &Settings{Home: home, Login: login(sources.Getenv), Choices: []Choice{{"home", string(home), origin}}}
	s.getenv = sources.Getenv
	s.LoginDir = cmp.Or(sources.Getenv("HOME"), sources.Getenv("USERPROFILE"))
	declarations := s.declarations()
	file, err := readConfig(home.Config(), declarations)
	if err != nil {
		return nil, err
	}
	for _, declared := range declarations {
		choice := Choice{Key: declared.key}
		if value, ok := sources.Flags[declared.key]; ok {
			choice.Value, choice.Origin = value, "--"+strings.ReplaceAll(declared.key, "_", "-")
		} else if value := sources.Getenv(declared.variable); value != "" {
			choice.Value, choice.Origin = value, declared.variable
		} else if value, ok := file.values[declared.key]; ok {
			choice.Value, choice.Origin = value, home.Config()
		} else {
			choice.Value, choice.Origin = declared.fallback(), "default"
		}
		if err := declared.apply(choice.Value); err != nil {
			return nil, diag.Locate(err, diag.Position{File: choice.Origin})
		}
		s.Choices = append(s.Choices, choice)
	}
	s.Mounts = file.mounts
	if s.Debug, err = parseDebug(sources.Getenv("SENGI_DEBUG")); err != nil {
		return nil, diag.Locate(err, diag.Position{File: "SENGI_DEBUG"})
	}
	return s, nil
}

// Variables are the NAME=value pairs that hand the home, and the settings that were given as flags, to a child program.
func (s *Settings) Variables() []string {
	pairs := []string{"SENGI_HOME=" + string(s.Home)}
	for _, declared := range s.declarations() {
		for _, choice := range s.Choices {
			if choice.Key == declared.key && strings.HasPrefix(choice.Origin, "--") {
				pairs = append(pairs, declared.variable+"="+choice.Value)
			}
		}
	}
	return pairs
}

func absolute(dir, name string) string {
	if filepath.IsAbs(name) {
		return filepath.Clean(name)
	}
	return filepath.Join(dir, name)
}

func login(getenv func(string) string) string {
	if name := cmp.Or(getenv("USER"), getenv("LOGNAME"), getenv("USERNAME")); name != "" {
		return name
	}
	if account, err := user.Current(); err == nil {
		return filepath.Base(account.Username)
	}
	return "sengi"
}

func (s *Settings) setFS(value string) error {
	if !strings.Contains(value, ":/") {
		return diag.Errorf("the default file system %q is not a URI", value).
			WithHint("Use hdfs:/// for the sandbox, or file:/// for local files.")
	}
	s.FS = value
	return nil
}

func (s *Settings) setThreads(value string) (err error) {
	if s.Threads, err = strconv.Atoi(value); err != nil || s.Threads < 1 || s.Threads > maxThreads {
		return diag.Errorf("threads must be a whole number from 1 to %d, not %q", maxThreads, value)
	}
	return nil
}

func (s *Settings) setHiveVersion(value string) error {
	s.HiveVersion = value
	if value != "2.3" && value != "3.1" {
		return diag.Errorf("unknown Hive version %q", value).WithHint("Use 2.3 or 3.1.")
	}
	return nil
}

func (s *Settings) setHBaseCluster(value string) error {
	if s.HBaseCluster = strings.TrimSpace(value); strings.Contains(value, "://") {
		return diag.Errorf("an HBase cluster is named by its ZooKeeper, and not by a URI such as %q", value).WithHint("For example: zk1,zk2,zk3:2181/hbase")
	}
	return nil
}

func (s *Settings) setHBaseClient(value string) error {
	if s.HBaseClient = value; value != "" && value != "1" && value != "2" {
		return diag.Errorf("unknown release %q of HBase's client", value).WithHint("Use 1 or 2.")
	}
	return nil
}

func (s *Settings) setUser(value string) error {
	if value == "" || value == "." || value == ".." || strings.ContainsAny(value, "/\x00") {
		return diag.Errorf("%q cannot be a user name, because it names a folder under /user", value)
	}
	s.User = value
	return nil
}

func (s *Settings) setJars(value string) error {
	s.Jars = filepath.SplitList(value)
	for _, dir := range s.Jars {
		if !filepath.IsAbs(dir) {
			return diag.Errorf("a folder of jars must be named by its full path, not as %q", dir)
		}
	}
	return nil
}

func unknownKey(what, key string, known []string) *diag.Error {
	hint := cmp.Or(diag.DidYouMean(key, known), fmt.Sprintf("The choices are %s.", strings.Join(known, ", ")))
	return diag.Errorf("unknown %s %q", what, key).WithHint("%s", hint)
}

func sortedKeys[V any](table map[string]V) []string { return slices.Sorted(maps.Keys(table)) }
