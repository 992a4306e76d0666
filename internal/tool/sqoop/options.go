package sqoop

import (
	"cmp"
	"errors"
	"io/fs"
	"maps"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/sengi-project/sengi/internal/diag"
	"github.com/sengi-project/sengi/internal/settings"
)

const (
	connectOptions = "connect= username= password= P password-file= connection-param-file= driver= connection-manager= relaxed-isolation " +
		"metadata-transaction-isolation-level= hadoop-home= hadoop-mapred-home= temporary-rootdir= skip-dist-cache throw-on-error verbose help "
	recordOptions = "fields-terminated-by= lines-terminated-by= enclosed-by= optionally-enclosed-by= escaped-by= mysql-delimiters " +
		"input-fields-terminated-by= input-lines-terminated-by= input-enclosed-by= input-optionally-enclosed-by= input-escaped-by= " +
		"null-string= null-non-string= input-null-string= input-null-non-string= map-column-java= class-name= package-name= jar-file= outdir= bindir= "
	hiveOptions = "hive-import hive-table= hive-database= hive-overwrite create-hive-table hive-drop-import-delims hive-delims-replacement= " +
		"hive-partition-key= hive-partition-value= map-column-hive= external-table-dir= hive-home= "
	importOptions = "warehouse-dir= as-textfile as-sequencefile as-avrodatafile as-parquetfile compress compression-codec= num-mappers= " +
		"autoreset-to-one-mapper direct direct-split-size= inline-lob-limit= fetch-size= mapreduce-job-name= "
	oneTableOptions = "table= query= columns= where= split-by= split-limit= boundary-query= target-dir= append delete-target-dir " +
		"incremental= check-column= last-value= merge-key= validate " + hbaseOptions
	exportOptions = "table= export-dir= columns= update-key= update-mode= staging-table= clear-staging-table batch direct num-mappers= validate mapreduce-job-name= "

	// refusedOptions are Sqoop's, or the starts of them, that sengi does not have.
	refusedOptions = "accumulo- hcatalog- create-hcatalog-table drop-and-create-hcatalog-table call password-alias validator validation- " +
		"oracle-escaping-disabled escape-mapping-column-names"
)

// command is a tool with its options. Its JSON form is a saved job.
type command struct {
	Tool string
	// Options are by their long names, without dashes.
	Options map[string]string
	// Properties are Hadoop's.
	Properties map[string]string `json:",omitempty"`
	// Extra holds the arguments after "--".
	Extra []string `json:",omitempty"`
}

func (c *command) has(option string) bool   { _, given := c.Options[option]; return given }
func (c *command) get(option string) string { return c.Options[option] }

// getOr tells an empty value from none.
func (c *command) getOr(option, otherwise string) string {
	if value, given := c.Options[option]; given {
		return value
	}
	return otherwise
}

// list cuts a value at its commas.
func (c *command) list(option string) (items []string) {
	for item := range strings.SplitSeq(c.get(option), ",") {
		if item = strings.TrimSpace(item); item != "" {
			items = append(items, item)
		}
	}
	return items
}

// mapping reads COLUMN=TYPE pairs, parted by the commas outside brackets.
func (c *command) mapping(option string) (map[string]string, error) {
	pairs, depth := map[string]string{}, 0
	for _, pair := range strings.FieldsFunc(c.get(option), func(r rune) bool {
		depth += strings.Count("(<", string(r)) - strings.Count(")>", string(r))
		return r == ',' && depth == 0
	}) {
		if decoded, err := url.PathUnescape(pair); err == nil {
			pair = decoded
		}
		column, value, ok := strings.Cut(pair, "=")
		if !ok {
			return nil, diag.Errorf("--%s takes COLUMN=TYPE, and not %s", option, pair)
		}
		pairs[strings.TrimSpace(column)] = strings.TrimSpace(value)
	}
	return pairs, nil
}

func (c *command) isOn(property string) bool {
	return strings.EqualFold(c.Properties[property], "true") || strings.EqualFold(c.Properties[settings.OldName(property)], "true")
}

// property answers to an old name too.
func (c *command) property(name string) string {
	return cmp.Or(c.Properties[name], c.Properties[settings.OldName(name)])
}

func spelt(option string) string {
	if len(option) == 1 {
		return "-" + option
	}
	return "--" + option
}

func longName(name string) string {
	switch name {
	case "m":
		return "num-mappers"
	case "e":
		return "query"
	case "z":
		return "compress"
	}
	return name
}

// parseCommand follows Commons CLI's GnuParser: one dash does as well as two, and of a repeated option the first counts.
func parseCommand(toolName string, args []string) (*command, error) {
	if len(strings.Fields(toolName)) > 1 {
		return nil, crowdedArgument("sqoop")
	}
	chosen, err := findTool(toolName)
	if err != nil {
		return nil, err
	}
	known := strings.Fields(chosen.options)
	c := &command{Tool: toolName, Options: map[string]string{}, Properties: map[string]string{}}
	for previous := toolName; len(args) > 0; {
		if args[0] == "--" || args[0] == "–" || args[0] == "—" {
			c.Extra = args[1:]
			break
		}
		name, value, words, err := settings.GenericOption(args)
		if err == nil && words > 0 {
			c.setGeneric(name, value)
		} else if err == nil {
			if name, value, words, err = readOption(args, known, previous); err == nil && !c.has(name) {
				c.Options[name] = value
			}
		}
		if err != nil {
			return nil, err
		}
		previous, args = spelt(name), args[words:]
	}
	return c, nil
}

func (c *command) setGeneric(name, value string) {
	switch name {
	case "D":
		key, value, _ := strings.Cut(value, "=")
		c.Properties[key] = value
	case "fs":
		c.Properties["fs.defaultFS"] = value
	case "conf":
		c.Options["conf"] = strings.TrimPrefix(c.get("conf")+","+value, ",")
	}
}

// readOption takes the first option of args, and says how many words it has.
func readOption(args, known []string, previous string) (name, value string, words int, err error) {
	isKnown := func(arg string) bool {
		name := longName(strings.TrimLeft(arg, "-"))
		return strings.HasPrefix(arg, "-") && (slices.Contains(known, name) || slices.Contains(known, name+"="))
	}
	option, value, attached := strings.Cut(args[0], "=")
	option = settings.PlainOption(strings.TrimSpace(option), isKnown)
	if count, isMappers := strings.CutPrefix(option, "-m"); isMappers && count != "" && strings.Trim(count, "0123456789") == "" {
		option, value, attached = "-m", count, true
	}
	name, words = longName(strings.TrimLeft(option, "-")), 1
	switch {
	case !strings.HasPrefix(option, "-"):
		// It could be a password, so it is not shown.
		return "", "", 0, diag.Errorf("Unrecognized argument after %s", previous).
			WithHint("Put straight quotes around a value with spaces, and nothing after the \\ that ends a line.")
	case len(strings.Fields(option)) > 1:
		return "", "", 0, crowdedArgument(previous)
	case !isKnown(option):
		return "", "", 0, unknownOption(name, known)
	case !slices.Contains(known, name+"="):
		if attached {
			err = diag.Errorf("%s takes no value", spelt(name))
		}
		return name, "", 1, err
	case attached:
	case len(args) < 2 || isKnown(args[1]):
		return "", "", 0, diag.Errorf("Missing argument for option: %s", name)
	default:
		value, words = args[1], 2
	}
	if name != "password" && strings.IndexAny(value, "“‘") == 0 {
		return "", "", 0, diag.Errorf("the value of %s starts with a curly quote", spelt(name)).WithHint("Type straight quotes in its place.")
	}
	if len(value) > 1 && value[0] == '"' && value[len(value)-1] == '"' {
		value = value[1 : len(value)-1]
	}
	return name, value, words, nil
}

// crowdedArgument shows none of an argument that has several words, since one may be a password.
func crowdedArgument(previous string) error {
	return diag.Errorf("the argument after %s has several words", previous).WithHint("In an options file, each option and each value needs a line of its own.")
}

func isRefused(option string) bool {
	return slices.ContainsFunc(strings.Fields(refusedOptions), func(start string) bool { return strings.HasPrefix(option, start) })
}

func unknownOption(name string, known []string) error {
	if isRefused(name) {
		return diag.New(diag.Unsupported, "the option --%s", name)
	}
	names := make([]string, len(known))
	for i, option := range known {
		names[i] = strings.TrimSuffix(option, "=")
	}
	if strings.HasPrefix(name, "p") && diag.Nearest(name, names) == "" {
		// MySQL's client takes a password in this way.
		name = "p..."
	}
	return suggest(diag.Errorf("Unrecognized argument: --%.40s", name), "--", name, names, "`sqoop help TOOL` lists a tool's options.")
}

// expandOptionsFiles follows OptionsFileUtil: a line is one argument, unless it ends in a backslash.
func expandOptionsFiles(args []string, read func(string) (*diag.Source, error)) (expanded []string, err error) {
	for i := 0; i < len(args); i++ {
		if settings.PlainOption(args[i], func(option string) bool { return option == "--options-file" }) != "--options-file" {
			expanded = append(expanded, args[i])
			continue
		}
		if i++; i == len(args) {
			return nil, diag.Errorf("Missing options file")
		}
		file, err := read(args[i])
		if errors.Is(err, fs.ErrNotExist) {
			return nil, diag.Errorf("the options file %s does not exist", args[i])
		}
		if err == nil {
			expanded, err = appendOptionsFile(expanded, file)
		}
		if err != nil {
			return nil, err
		}
	}
	return expanded, nil
}

func appendOptionsFile(args []string, file *diag.Source) ([]string, error) {
	var pending strings.Builder
	// A message leaves the line's text out, since it may be a password.
	place := diag.Position{File: file.Name}
	for i, line := range strings.Split(strings.NewReplacer("\r\n", "\n", "\r", "\n").Replace(file.Text), "\n") {
		if line = strings.TrimSpace(line); line == "" || line[0] == '#' {
			continue
		}
		start, continues := strings.CutSuffix(line, `\`)
		if pending.WriteString(start); continues {
			place.Line = i + 1
			continue
		}
		arg := pending.String()
		pending.Reset()
		if quote := arg[0]; quote == '"' || quote == '\'' {
			if place.Line = i + 1; len(arg) == 1 || arg[len(arg)-1] != quote {
				return nil, diag.Errorf("the quote that opens this option does not end it").At(place)
			}
			arg = arg[1 : len(arg)-1]
		}
		args = append(args, arg)
	}
	if pending.Len() > 0 {
		return nil, diag.Errorf("the file's last line ends in a backslash").At(place)
	}
	return args, nil
}

func (h Host) localPath(name string) string {
	if filepath.IsAbs(name) {
		return name
	}
	return filepath.Join(h.Dir, name)
}

// readSites puts sqoop-site.xml and the files of -conf beneath the command's own properties.
func (r *run) readSites() (err error) {
	names, given := r.list("conf"), r.Properties
	if folder := r.Getenv("SQOOP_CONF_DIR"); folder != "" || r.Getenv("SQOOP_HOME") != "" {
		site := r.localPath(filepath.Join(cmp.Or(folder, filepath.Join(r.Getenv("SQOOP_HOME"), "conf")), "sqoop-site.xml"))
		if _, err := os.Stat(site); err == nil {
			names = append([]string{site}, names...)
		}
	}
	r.Properties, r.ownProperties = map[string]string{}, given
	for _, name := range names {
		file, err := r.ReadFile(name)
		if err == nil {
			err = settings.ReadSite(r.localPath(name), strings.NewReader(file.Text), func(key, value string) { r.Properties[key] = value })
		}
		if err != nil {
			return err
		}
	}
	maps.Copy(r.Properties, given)
	for name, value := range r.Properties {
		r.Storage.Configure(name, value)
	}
	if system := r.property("fs.defaultFS"); system != "" {
		r.Storage, err = r.Storage.WithDefault(system)
	}
	return err
}
