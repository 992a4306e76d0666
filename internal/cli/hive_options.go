package cli

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/sengi-project/sengi/internal/diag"
	"github.com/sengi-project/sengi/internal/settings"
)

const hiveUsage = `Usage: hive [options] -e STATEMENTS
       hive [options] -f SCRIPT
       hive [options]              read statements from standard input
  --database NAME       the database to start in
  --hivevar NAME=VALUE  a value for ${NAME}; also -d and --define
  --hiveconf KEY=VALUE  a property, as SET gives
  -i SCRIPT             a script to run first, in place of .hiverc
  -S, --silent          print only results, warnings and errors
  -v, --verbose         print each statement before it runs
  -h HOST, -p PORT      run the statements on sengi's HiveServer2, or one that SENGI_HIVESERVER_REMOTE lists
  --config DIR          the folder of hive-site.xml and .hiverc
  --version, --help`

type hiveOptions struct {
	help, version         bool
	confDir               string
	statements            *diag.Source
	file, database        string
	host, port            string
	initFiles             []string
	silent, verbose       bool
	properties, variables []hiveProperty
}

type hiveProperty struct {
	Name, Value string
	// origin is the file that set it, if any.
	origin string
}

// assignedProperty reads NAME=VALUE, or a name that is to be true.
func assignedProperty(text string) hiveProperty {
	name, value, assigned := strings.Cut(text, "=")
	if !assigned {
		value = "true"
	}
	return hiveProperty{Name: name, Value: value}
}

// hiveFlag is an option of Hive's OptionsProcessor, which takes one dash or two before any name.
type hiveFlag struct {
	names      []string
	takesValue bool
	set        func(value string)
}

func (o *hiveOptions) flags() []hiveFlag {
	assignment := func(list *[]hiveProperty) func(string) {
		return func(text string) { *list = append(*list, assignedProperty(text)) }
	}
	return []hiveFlag{
		{[]string{"e"}, true, func(text string) { o.statements = diag.NewSource("-e", text) }},
		{[]string{"f"}, true, func(name string) { o.file = name }},
		{[]string{"i"}, true, func(name string) { o.initFiles = append(o.initFiles, name) }},
		{[]string{"database"}, true, func(name string) { o.database = name }},
		{[]string{"hiveconf"}, true, assignment(&o.properties)},
		{[]string{"hivevar", "d", "define"}, true, assignment(&o.variables)},
		{[]string{"S", "silent"}, false, func(string) { o.silent = true }},
		{[]string{"v", "verbose"}, false, func(string) { o.verbose = true }},
		{[]string{"h"}, true, func(host string) { o.host = host }},
		{[]string{"p"}, true, func(port string) { o.port = port }},
		{[]string{"H", "help"}, false, func(string) { o.help = true }},
		{[]string{"version"}, false, func(string) { o.version = true }},
		{[]string{"config"}, true, func(dir string) { o.confDir = dir }},
		{[]string{"auxpath"}, true, func(jars string) { assignment(&o.properties)("hive.aux.jars.path=" + jars) }},
		{[]string{"skiphadoopversion", "skiphbasecp"}, false, func(string) {}},
	}
}

func parseHiveOptions(args []string) (*hiveOptions, error) {
	o := new(hiveOptions)
	flags := o.flags()
	find := func(option string) int {
		name, isOption := strings.CutPrefix(option, "-")
		name, _, _ = strings.Cut(strings.TrimPrefix(name, "-"), "=")
		return slices.IndexFunc(flags, func(flag hiveFlag) bool { return isOption && slices.Contains(flag.names, name) })
	}
	for len(args) > 0 {
		option := settings.PlainOption(args[0], func(option string) bool { return find(option) >= 0 })
		_, value, attached := strings.Cut(option, "=")
		i := find(option)
		switch args = args[1:]; {
		case option == "--service" && len(args) > 0 && args[0] == "cli":
			args = args[1:]
			continue
		case option == "--service":
			return nil, diag.New(diag.Unsupported, "this version of sengi has no `hive --service %s`", strings.Join(args[:min(1, len(args))], ""))
		case i < 0 && !strings.HasPrefix(option, "-"):
			return nil, diag.Errorf("hive does not know what to do with %q", option).WithHint("A script goes after -f, and statements after -e, in one pair of quotes.")
		case i < 0:
			return nil, diag.Errorf("hive has no option %s", option).WithHint("%s", hiveUsage)
		case option == "-h" && (len(args) == 0 || strings.HasPrefix(args[0], "-")):
			o.help = true
			continue
		case !flags[i].takesValue || attached:
		case len(args) == 0:
			return nil, diag.Errorf("%s needs a value", option).WithHint("%s", hiveUsage)
		default:
			value, args = args[0], args[1:]
		}
		flags[i].set(value)
	}
	return o, nil
}

func hiveConfDir(inv *Invocation) string {
	if dir, home := inv.Getenv("HIVE_CONF_DIR"), inv.Getenv("HIVE_HOME"); dir != "" || home == "" {
		return dir
	}
	return filepath.Join(inv.Getenv("HIVE_HOME"), "conf")
}

// readHiveSite returns the properties in hive-site.xml, if there is one. Where
// a cluster keeps its files is left out, so that an inherited configuration
// never aims a statement at them.
func readHiveSite(inv *Invocation) ([]hiveProperty, error) {
	dir := hiveConfDir(inv)
	if dir == "" {
		return nil, nil
	}
	name := filepath.Join(dir, "hive-site.xml")
	file, err := os.Open(inv.Path(name))
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	} else if err != nil {
		return nil, diag.Errorf("cannot read %s: %w", name, err)
	}
	defer file.Close()
	var kept []hiveProperty
	err = settings.ReadSite(inv.Path(name), file, func(key, value string) {
		if key != "hive.metastore.warehouse.dir" && settings.CurrentName(key) != "fs.defaultFS" {
			kept = append(kept, hiveProperty{key, strings.TrimSpace(value), name})
		}
	})
	return kept, err
}
