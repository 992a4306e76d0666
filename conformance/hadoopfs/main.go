// Command hadoopfs runs Hadoop's XML tests of the file shell with sengi, each file in a new sandbox.
package main

import (
	"encoding/xml"
	"errors"
	"flag"
	"fmt"
	"log"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/dlclark/regexp2/v2"
)

const (
	resources = "hadoop-hdfs-project/hadoop-hdfs/src/test/resources"
	// nameNode is mounted on the sandbox. Nothing connects to it.
	nameNode = "hdfs://localhost:8020"
	user     = "tester"
)

type test struct {
	Description string   `xml:"description"`
	Commands    []string `xml:"test-commands>command"`
	CleanUp     []string `xml:"cleanup-commands>command"`
	Admin       []string `xml:"test-commands>dfs-admin-command"`
	Windows     *string  `xml:"windows"`
	Comparators []struct {
		Type     string `xml:"type"`
		Expected string `xml:"expected-output"`
	} `xml:"comparators>comparator"`
}

type runner struct {
	sengi, resources string
	only             *regexp.Regexp
	verbose          bool
}

func main() {
	var r runner
	checkout := flag.String("checkout", "", "a checkout of Hadoop")
	flag.StringVar(&r.sengi, "sengi", "bin/sengi", "the binary under test")
	flag.BoolVar(&r.verbose, "v", false, "show each failure's command, output and expectation")
	only := flag.String("only", "", "a pattern for the descriptions of the tests to run")
	flag.Parse()
	log.SetFlags(0)
	var errs [2]error
	r.resources = filepath.Join(*checkout, resources)
	r.sengi, errs[0] = filepath.Abs(r.sengi)
	r.only, errs[1] = regexp.Compile(*only)
	if err := errors.Join(errs[:]...); err != nil {
		log.Fatal(err)
	}
	for _, suite := range []string{"testHDFSConf.xml", "testAclCLI.xml", "testAclCLIWithPosixAclInheritance.xml", "testXAttrConf.xml"} {
		if err := r.runSuite(suite); err != nil {
			log.Fatal(err)
		}
	}
}

func (r runner) runSuite(name string) error {
	var suite struct {
		Tests []test `xml:"tests>test"`
	}
	text, err := os.ReadFile(filepath.Join(r.resources, name))
	if err == nil {
		err = xml.Unmarshal(text, &suite)
	}
	if err != nil {
		return err
	}
	// As in the original, the tests share one file system: some rely on what earlier ones leave.
	scratch, err := os.MkdirTemp("", "hadoopfs")
	if err != nil {
		return err
	}
	defer os.RemoveAll(scratch)
	if err := r.prepare(scratch); err != nil {
		return err
	}
	var passed, failed, admin, windows int
	for _, t := range suite.Tests {
		switch {
		case !r.only.MatchString(t.Description):
		case len(t.Admin) > 0:
			admin++
		case t.Windows != nil && *t.Windows == "true":
			windows++
		default:
			failure, err := r.run(t, scratch)
			if err != nil {
				return fmt.Errorf("%s: %w", t.Description, err)
			} else if failure == "" {
				passed++
				continue
			}
			failed++
			if fmt.Println("FAIL", t.Description); r.verbose {
				fmt.Println(failure)
			}
		}
	}
	fmt.Printf("%s: %d of %d pass. Left out: %d that need dfsadmin, %d for Windows.\n", name, passed, passed+failed, admin, windows)
	return nil
}

// run says why a test failed, or gives "".
func (r runner) run(t test, scratch string) (failure string, err error) {
	fill := strings.NewReplacer("NAMENODE", nameNode, "CLITEST_DATA", "file:"+scratch+"/data/", "USERNAME", user, "#LF#", "\n")
	var last []string
	var output []byte
	for i, line := range slices.Concat(t.Commands, t.CleanUp) {
		var args []string
		for _, word := range regexp.MustCompile(`'([^']*)'|"([^"]*)"|(\S+)`).FindAllStringSubmatch(line, -1) {
			args = append(args, fill.Replace(word[1]+word[2]+word[3]))
		}
		if err := confine(args, scratch); err != nil {
			return "", err
		}
		command := exec.Command(r.sengi, append([]string{"hadoop", "fs"}, args...)...)
		command.Dir = filepath.Join(scratch, "work")
		command.Env = []string{"SENGI_HOME=" + filepath.Join(scratch, "home"), "HOME=" + scratch, "USER=" + user, "HADOOP_USER_NAME=" + user}
		printed, err := command.CombinedOutput()
		if err != nil && !errors.As(err, new(*exec.ExitError)) {
			return "", err
		} else if i < len(t.Commands) {
			last, output = args, printed
		}
	}
	for _, comparator := range t.Comparators {
		expected := fill.Replace(comparator.Expected)
		if ok, err := compare(comparator.Type, string(output), expected); err != nil || !ok {
			return fmt.Sprintf("  $ %s\n  %s wants %q\n  got %q", strings.Join(last, " "), comparator.Type, expected, output), err
		}
	}
	return "", nil
}

func (r runner) prepare(scratch string) error {
	for _, dir := range []string{"home", "work", "data", "tmp"} {
		if err := os.Mkdir(filepath.Join(scratch, dir), 0o777); err != nil {
			return err
		}
	}
	inputs, err := filepath.Glob(filepath.Join(r.resources, "data*"))
	for _, input := range inputs {
		content, readErr := os.ReadFile(input)
		err = errors.Join(err, readErr, os.WriteFile(filepath.Join(scratch, "data", filepath.Base(input)), content, 0o666))
	}
	return errors.Join(err, os.WriteFile(filepath.Join(scratch, "home", "config.toml"), fmt.Appendf(nil, "[mounts]\n%q = \"hdfs:///\"\n", nameNode), 0o666))
}

// confine keeps a command from the machine's own files. An absolute local target moves under scratch.
// An absolute local source, which the tests expect to be missing, must be so.
func confine(args []string, scratch string) error {
	has := func(commands ...string) bool {
		return slices.ContainsFunc(args, func(arg string) bool { return slices.Contains(commands, arg) })
	}
	for i, arg := range args {
		switch isLast := i == len(args)-1; {
		case strings.HasPrefix(arg, "file:") && !strings.HasPrefix(arg, "file:"+scratch):
			return fmt.Errorf("%s is outside the scratch folder", arg)
		case !filepath.IsAbs(arg):
		case isLast && has("-get", "-copyToLocal", "-getmerge"):
			args[i] = filepath.Join(scratch, arg)
		case !isLast && has("-put", "-copyFromLocal", "-moveFromLocal", "-appendToFile"):
			if _, err := os.Lstat(arg); err == nil {
				return fmt.Errorf("%s exists on this machine", arg)
			}
		}
	}
	return nil
}

// compare follows the classes in org.apache.hadoop.cli.util.
func compare(comparator, output, expected string) (bool, error) {
	split := func(text, at string) []string {
		return strings.FieldsFunc(text, func(r rune) bool { return strings.ContainsRune(at, r) })
	}
	switch comparator {
	case "ExactComparator":
		return output == expected, nil
	case "ExactLineComparator":
		return slices.Contains(split(output, "\r\n"), expected), nil
	case "SubstringComparator":
		return strings.Contains(output, expected), nil
	case "TokenComparator":
		return !slices.ContainsFunc(split(expected, ",\r\n"), func(token string) bool { return !strings.Contains(output, token) }), nil
	case "RegexpAcrossOutputComparator":
		return matchesAny(expected, output)
	case "RegexpComparator":
		return matchesAny("^(?:"+expected+")$", split(output, "\r\n")...)
	}
	return false, fmt.Errorf("unknown comparator %s", comparator)
}

// matchesAny needs regexp2, since the tests use look-ahead.
func matchesAny(expression string, texts ...string) (found bool, err error) {
	pattern, err := regexp2.Compile(expression, regexp2.None)
	for i := 0; err == nil && !found && i < len(texts); i++ {
		found, err = pattern.MatchString(texts[i])
	}
	return found, err
}
