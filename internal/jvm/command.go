package jvm

import (
	"archive/zip"
	"bytes"
	"cmp"
	"context"
	"embed"
	"encoding/xml"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"

	"github.com/sengi-project/sengi/internal/process"
	"github.com/sengi-project/sengi/internal/storage"
)

// ownSources are in every JVM: its file systems, and the rewriting of classes as they load.
//
//go:embed java
var ownSources embed.FS

// Launch describes a JVM.
type Launch struct {
	// Files is what the JVM sees through Hadoop's FileSystem, and its default file system is the JVM's.
	Files *storage.Namespace
	// Sources, if any, are compiled as by Compile, and lead the class path.
	Sources fs.FS
	// Resources are files on the class path, by name.
	Resources map[string]string
	// ClassPath comes after Apache's jars.
	ClassPath []string
	// Options are the JVM's own, and override sengi's.
	Options []string
	// Properties are what every new Configuration holds.
	Properties map[string]string
	// Calls are for Sources to make, through sengi.Bridge.
	Calls map[string]Call
	// Deleted, if set, is told of each path that the JVM deletes, from any number of goroutines at once.
	Deleted func(uri string)
	Main    string
	Args    []string
}

// Command prepares a JVM, which sees no inherited configuration, and outlives neither this process nor ctx.
// The caller gives it a Dir and streams, runs it, and then calls release.
func (r *Runtime) Command(ctx context.Context, launch Launch) (command process.Command, release func(), err error) {
	attachment, err := r.Attach(ctx, launch)
	if err != nil {
		return command, nil, err
	}
	classPath := slices.Concat(attachment.ClassPath, r.ClassPath(), launch.ClassPath)
	args := slices.Concat([]string{r.Java}, attachment.Options, launch.Options, []string{"-cp", JoinPath(classPath), launch.Main}, launch.Args)
	return process.Command{Args: args, Env: attachment.Env, Tied: true}, attachment.Release, nil
}

// Attachment is what makes a JVM see sengi's files, whoever starts it and whichever Hadoop jars it has.
type Attachment struct {
	Options []string
	// ClassPath must lead the JVM's. It starts with a folder of configuration.
	ClassPath []string
	Env       process.Env
	// Release follows the JVM's end.
	Release func()
}

// Attach prepares what Command does, for a JVM that another program starts. It ignores the launch's ClassPath, Options, Main and Args.
func (r *Runtime) Attach(ctx context.Context, launch Launch) (*Attachment, error) {
	own, err := r.Compile(ctx, launch.Files, ownSources)
	if err != nil {
		return nil, err
	}
	classes := []string{own}
	if launch.Sources != nil {
		more, err := r.Compile(ctx, launch.Files, launch.Sources, own)
		if err != nil {
			return nil, err
		}
		classes = append(classes, more)
	}
	work, err := WorkFolder(launch.Files)
	if err != nil {
		return nil, err
	}
	if err := writeConfiguration(work, launch); err != nil {
		return nil, err
	}
	files := newFileService(launch.Files, work)
	files.deleted = launch.Deleted
	calls := files.calls()
	maps.Copy(calls, launch.Calls)
	server, err := openBridge(ctx, calls)
	if err != nil {
		return nil, err
	}
	return &Attachment{
		Options: r.options(work, launch.Files), ClassPath: append([]string{filepath.Join(work, "conf")}, classes...),
		Env: withUTF8(r.env).With("HADOOP_USER_NAME="+r.settings.User, "SENGI_BRIDGE="+server.listener.Addr().String()+":"+server.secret),
		Release: func() {
			server.close()
			files.remote.close()
			os.RemoveAll(work)
		},
	}, nil
}

// remoteSchemes are never left to Hadoop's clients. They lead where they do in the file shell.
const remoteSchemes = "hdfs webhdfs swebhdfs hftp viewfs maprfs s3 s3a s3n gs wasb wasbs abfs abfss adl oss swift o3fs ofs ftp sftp"

func (r *Runtime) options(work string, files *storage.Namespace) []string {
	schemes := remoteSchemes
	for _, mount := range r.settings.Mounts {
		scheme, _, _ := strings.Cut(mount.Prefix, ":")
		schemes += " " + strings.ToLower(scheme)
	}
	root, dir := files.Start()
	options := []string{
		// Older Javas know nothing of modules, nor of the warnings that these two silence.
		"-XX:+IgnoreUnrecognizedVMOptions", "--enable-native-access=ALL-UNNAMED", "--sun-misc-unsafe-memory-access=allow",
		"-XX:-UsePerfData", "-javaagent:" + filepath.Join(work, "agent.jar"),
		"-Dfile.encoding=UTF-8", "-Djava.io.tmpdir=" + filepath.Join(work, "tmp"), "-Djava.awt.headless=true", "-Dhadoop.home.dir=" + work,
		"-Dsengi.schemes=" + schemes, "-Dsengi.default=" + defaultFS(files), "-Dsengi.start=" + root + dir, "-Dsengi.user.dir=" + storage.PathOf(files.UserDir()),
	}
	// Libraries from the days of Java 8 reach into these.
	for name := range strings.FieldsSeq("java.io java.lang java.lang.reflect java.math java.net java.nio java.text java.util java.util.concurrent java.util.regex sun.nio.ch") {
		options = append(options, "--add-opens=java.base/"+name+"=ALL-UNNAMED")
	}
	return options
}

// withUTF8 lets Java read arguments and file names beyond ASCII where no locale is set.
func withUTF8(env process.Env) process.Env {
	if locale := cmp.Or(env.Get("LC_ALL"), env.Get("LC_CTYPE"), env.Get("LANG"), "C"); runtime.GOOS == "linux" && (locale == "C" || locale == "POSIX") {
		return env.With("LC_ALL=", "LC_CTYPE=C.UTF-8")
	}
	return env
}

func defaultFS(files *storage.Namespace) string {
	switch root, _ := files.Start(); root {
	case "hdfs:":
		return storage.SandboxRoot
	case storage.LocalRoot:
		return "file:///"
	default:
		return root
	}
}

// writeConfiguration fills work. Its conf leads the class path, and so hides every other file of the same name.
func writeConfiguration(work string, launch Launch) error {
	temporary := filepath.ToSlash(filepath.Join(work, "tmp"))
	properties := map[string]string{
		"fs.defaultFS": defaultFS(launch.Files), "fs.AbstractFileSystem.hdfs.impl": "sengi.Files$ForContext", "hadoop.tmp.dir": temporary,
		"mapreduce.framework.name": "local", "mapreduce.jobtracker.staging.root.dir": temporary + "/staging", "mapreduce.jobtracker.system.dir": temporary + "/system",
	}
	for _, scheme := range []string{"s3a", "s3n", "s3", "webhdfs", "swebhdfs"} {
		properties["fs.AbstractFileSystem."+scheme+".impl"] = properties["fs.AbstractFileSystem.hdfs.impl"]
	}
	for _, scheme := range []string{"s3a", "abfs", "gs"} {
		// Hadoop's defaults name committers that need the clients of those stores.
		properties["mapreduce.outputcommitter.factory.scheme."+scheme] = "org.apache.hadoop.mapreduce.lib.output.FileOutputCommitterFactory"
	}
	maps.Copy(properties, launch.Properties)
	// Hadoop reads mapred-default.xml between the first two.
	resources := map[string]string{
		"core-site.xml": Site(properties), "mapred-site.xml": Site(properties), "hdfs-site.xml": Site(nil), "yarn-site.xml": Site(nil), "hive-site.xml": Site(nil),
	}
	resources["log4j.properties"], resources["log4j2.properties"] = logging()
	maps.Copy(resources, launch.Resources)
	for name, text := range resources {
		name = filepath.Join(work, "conf", filepath.FromSlash(name))
		if err := errors.Join(os.MkdirAll(filepath.Dir(name), 0o777), os.WriteFile(name, []byte(text), 0o666)); err != nil {
			return err
		}
	}
	agent, err := agentJar()
	return errors.Join(err, os.WriteFile(filepath.Join(work, "agent.jar"), agent, 0o666), os.Mkdir(temporary, 0o777))
}

// Site is the text of a file such as core-site.xml.
func Site(properties map[string]string) string {
	var text strings.Builder
	text.WriteString("<configuration>\n")
	for _, name := range slices.Sorted(maps.Keys(properties)) {
		// Strings always encode.
		_ = xml.NewEncoder(&text).EncodeElement(struct {
			Name  string `xml:"name"`
			Value string `xml:"value"`
		}{name, properties[name]}, xml.StartElement{Name: xml.Name{Local: "property"}})
	}
	return text.String() + "\n</configuration>\n"
}

// Logging is the log4j.properties that sengi's own JVMs get.
func Logging() string {
	first, _ := logging()
	return first
}

// logging sets up log4j 1, and Spark's log4j 2, to show the user's own messages, each job's progress and counters, and real trouble.
func logging() (first, second string) {
	const pattern = "%d{ISO8601} %p %c{2}: %m%n"
	first = "log4j.rootLogger=INFO,err\nlog4j.appender.err=org.apache.log4j.ConsoleAppender\nlog4j.appender.err.target=System.err\n" +
		"log4j.appender.err.layout=org.apache.log4j.PatternLayout\nlog4j.appender.err.layout.ConversionPattern=" + pattern + "\n" +
		// The local runner names a page that nobody serves.
		"log4j.appender.err.filter.1=org.apache.log4j.varia.StringMatchFilter\nlog4j.appender.err.filter.1.StringToMatch=The url to track the job\n" +
		"log4j.appender.err.filter.1.AcceptOnMatch=false\n"
	second = "rootLogger.level=INFO\nrootLogger.appenderRef.err.ref=err\nappender.err.type=Console\nappender.err.name=err\nappender.err.target=SYSTEM_ERR\n" +
		"appender.err.layout.type=PatternLayout\nappender.err.layout.pattern=" + pattern + "\n"
	for i, rule := range strings.Fields(`=WARN .hadoop.mapreduce.Job=INFO .hadoop.streaming.StreamJob=INFO .hadoop.examples=INFO .hadoop.metrics2=ERROR
		.hadoop.util.NativeCodeLoader=ERROR .hadoop.mapreduce.JobResourceUploader=ERROR .hadoop.io.compress.zlib=ERROR .hadoop.io.compress.bzip2=ERROR
		.hadoop.hbase.util.UnsafeAvailChecker=ERROR .hadoop.hbase.unsafe=ERROR .hadoop.hbase.client.ZKConnectionRegistry=ERROR`) {
		name, level, _ := strings.Cut(rule, "=")
		first += fmt.Sprintf("log4j.logger.org.apache%s=%s\n", name, level)
		second += fmt.Sprintf("logger.l%[1]d.name=org.apache%[2]s\nlogger.l%[1]d.level=%[3]s\n", i, name, level)
	}
	return first, second
}

// agentJar only names the agent, which is on the class path.
func agentJar() ([]byte, error) {
	var jar bytes.Buffer
	archive := zip.NewWriter(&jar)
	manifest, err := archive.CreateHeader(&zip.FileHeader{Name: "META-INF/MANIFEST.MF"})
	if err == nil {
		_, err = manifest.Write([]byte("Manifest-Version: 1.0\nPremain-Class: sengi.Agent\n"))
	}
	err = errors.Join(err, archive.Close())
	return jar.Bytes(), err
}
