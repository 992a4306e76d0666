package check

import (
	"path"
	"regexp"
	"slices"
	"strings"
	"sync"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/sengi-project/sengi/internal/textfile"
)

// kind is what a file holds. Those that start others come first, since files are visited in this order.
type kind uint8

const (
	unlisted kind = iota
	shellScript
	oozieJob
	oozieBundle
	oozieCoordinator
	oozieWorkflow
	pigScript
	hiveScript
	jaqlScript
	hbaseScript
	flumeAgent
	sqoopOptions
	siteFile
	pythonProgram
	javaSource
	javaArchive
	// otherSQL has nothing that marks it as Hive's, and is checked only if something gives it to Hive.
	otherSQL
)

func (k kind) String() string {
	return [...]string{
		"", "shell", "Oozie job", "Oozie bundle", "Oozie coordinator", "Oozie workflow", "Pig", "Hive", "Jaql", "HBase shell", "Flume",
		"Sqoop options", "site file", "Python", "Java source", "jar", "SQL",
	}[k]
}

func kindOfSuffix(suffix string) kind {
	switch suffix {
	case ".sh", ".bash", ".ksh":
		return shellScript
	case ".pig", ".piglatin", ".grunt":
		return pigScript
	case ".hql", ".hive", ".hiveql", ".hiverc":
		return hiveScript
	case ".jaql":
		return jaqlScript
	case ".hbase":
		return hbaseScript
	case ".jar":
		return javaArchive
	}
	return unlisted
}

func suffixOf(name string) string { return strings.ToLower(path.Ext(name)) }

func mayHoldJob(name string) bool {
	suffix := suffixOf(name)
	return kindOfSuffix(suffix) != unlisted || suffix == "" || slices.Contains(strings.Fields(".sql .q .ddl .xml .properties .conf .cfg .txt .rb .opt .opts .par .py .java .scala"), suffix)
}

// marks are what files of a kind hold near their starts.
type marks struct{ shell, hive, oozieJob, oozieApp, flume, sqoop, hbase, streaming *regexp.Regexp }

var kindMarks = sync.OnceValue(func() marks {
	return marks{
		shell: regexp.MustCompile(`\A#!\s*\S*(/|env +)(ba|k|da)?sh\b`),
		hive: regexp.MustCompile(`\b(row\s+format|stored\s+(as|by)|lateral\s+view|data\s+(local\s+)?inpath|insert\s+overwrite|partitioned\s+by|` +
			`external\s+table|add\s+jar|set\s+(hive|mapred\w*)\.|distribute\s+by|msck\s+repair|temporary\s+function)|\$\{hive(conf|var):`),
		oozieJob:  regexp.MustCompile(`(?m)^\s*oozie\.(wf|coord|bundle)\.application\.path\b`),
		oozieApp:  regexp.MustCompile(`<(?:\w+:)?(workflow|coordinator|bundle)-app[\s>]`),
		flume:     regexp.MustCompile(`(?m)^\s*[\w-]+\.channels\.[\w-]+\.type\b`),
		sqoop:     regexp.MustCompile(`(?m)^\s*--connect\s*\n(\s*(#.*)?\n)*\s*['"]?jdbc:`),
		hbase:     regexp.MustCompile(`\A(\s*#.*\n)*\s*(list\s*\n\s*)?(create|put|scan|disable|alter|create_namespace|truncate) +['"][\w:.-]+['"]`),
		streaming: regexp.MustCompile(`map|reduc|combin`),
	}
})

// classify takes the start of the file.
func (f *file) classify(head string) {
	// A file in UTF-16 is known for what it is, so that it gets its error.
	head, _, _ = transform.String(unicode.BOMOverride(transform.Nop), head)
	if text, err := textfile.Decode(f.path, []byte(head)); err == nil {
		head = text
	}
	suffix, m := suffixOf(f.path), kindMarks()
	// Most files are none of these, and a search for a word is far quicker than a pattern.
	has := func(word string, pattern *regexp.Regexp) bool {
		return strings.Contains(head, word) && pattern.MatchString(head)
	}
	switch f.kind = kindOfSuffix(suffix); {
	case f.kind != unlisted:
	case suffix == ".java" || suffix == ".scala":
		f.classifyJava(head)
	case suffix == ".py":
		f.imports = slices.DeleteFunc([]string{"org.apache.pig.scripting", "pyspark", "mrjob"}, func(name string) bool {
			return !strings.Contains(head, "import "+name) && !strings.Contains(head, "from "+name)
		})
		if len(f.imports) > 0 || strings.Contains(head, "stdin") && m.streaming.MatchString(strings.ToLower(path.Base(f.path))) {
			f.kind = pythonProgram
		}
	case suffix == ".sql" || suffix == ".q" || suffix == ".ddl":
		if f.kind = otherSQL; m.hive.MatchString(strings.ToLower(head)) || suffix == ".q" {
			f.kind = hiveScript
		}
	case suffix == ".xml" && has("uri:oozie:", m.oozieApp):
		f.kind = map[string]kind{"workflow": oozieWorkflow, "coordinator": oozieCoordinator, "bundle": oozieBundle}[m.oozieApp.FindStringSubmatch(head)[1]]
	case suffix == ".xml":
		if strings.HasSuffix(f.path, "-site.xml") && strings.Contains(head, "<configuration") {
			f.kind = siteFile
		}
	case strings.HasPrefix(head, "#!") && m.shell.MatchString(head):
		f.kind = shellScript
	case suffix == ".properties" && has(".application.path", m.oozieJob):
		f.kind = oozieJob
	case suffix != ".txt" && has(".channels.", m.flume):
		f.kind = flumeAgent
	case has("--connect", m.sqoop):
		f.kind = sqoopOptions
	case m.hbase.MatchString(head):
		f.kind = hbaseScript
	}
}

// classifyJava keeps the imports that are of the ecosystem.
func (f *file) classifyJava(head string) {
	f.class = strings.TrimSuffix(path.Base(f.path), path.Ext(f.path))
	for line := range strings.Lines(head) {
		keyword, name, _ := strings.Cut(strings.TrimSpace(line), " ")
		name = strings.Clone(strings.TrimSuffix(strings.TrimPrefix(strings.TrimSpace(name), "static "), ";"))
		if project, isApaches := strings.CutPrefix(name, "org.apache."); keyword == "import" && isApaches {
			if project, _, _ = strings.Cut(project, "."); slices.Contains(strings.Fields("hadoop pig hive flume oozie spark mahout sqoop crunch zookeeper"), project) {
				f.kind, f.imports = javaSource, append(f.imports, name)
			}
		} else if keyword == "package" && !strings.ContainsAny(name, " \t") && !strings.Contains(f.class, ".") {
			f.class = name + "." + f.class
		} else if keyword == "public" {
			break
		}
	}
}
