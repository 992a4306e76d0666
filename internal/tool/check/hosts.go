package check

import (
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/sengi-project/sengi/internal/secret"
)

type hostPatterns struct{ address, host *regexp.Regexp }

var patterns = sync.OnceValue(func() hostPatterns {
	return hostPatterns{
		address: regexp.MustCompile(`(?i)(\$?(?:jdbc:)?[a-z][a-z0-9]*)://([^\s'"<>]+)|(jdbc:oracle):thin:[^\s<>]*@/*([^\s'"<>@]+)`),
		host:    regexp.MustCompile(`^(?:[a-zA-Z0-9][\w.-]*|\[[0-9a-fA-F:]+\])(?::\d+)?$`),
	}
})

// hostsInFile leaves out comments, where most addresses are those of licences and manuals.
func (v *visit) hostsInFile(text string) {
	isXML, property := suffixOf(v.Path) == ".xml", ""
	if isXML {
		text = without(without(text, "<!--", "-->"), "<description>", "</description>")
	}
	for line := range strings.Lines(text) {
		line = strings.TrimSpace(line)
		v.noteSecretsIn(line)
		if slices.ContainsFunc([]string{"#", "-- ", "//", "/*", "*"}, func(mark string) bool { return strings.HasPrefix(line, mark) }) {
			continue
		}
		if !strings.Contains(line, "xmlns") && !strings.Contains(line, "schemaLocation") {
			v.hostsIn(line)
		}
		if name, value, isPair := strings.Cut(line, "="); !isXML && isPair && !strings.Contains(strings.TrimPrefix(strings.TrimSpace(name), "export "), " ") {
			v.hostsInSetting(name, value)
		}
		for element := range strings.SplitSeq(line, "<") {
			switch name, value, _ := strings.Cut(element, ">"); {
			case !isXML:
			case name == "name":
				property = value
			case name == "value":
				if v.hostsInSetting(property, value); secret.IsName(property) {
					v.noteSecret(value)
				}
			default:
				v.hostsInSetting(name, value)
			}
		}
	}
}

// without drops what lies between two marks.
func without(text, start, end string) string {
	var kept strings.Builder
	for text != "" {
		before, rest, _ := strings.Cut(text, start)
		kept.WriteString(before)
		_, text, _ = strings.Cut(rest, end)
	}
	return kept.String()
}

// hostsInSetting takes a value for a list of hosts if its name says so.
func (v *visit) hostsInSetting(name, value string) {
	name, value = strings.ToLower(strings.TrimSpace(name)), strings.Trim(value, " \t'\"")
	for end := range strings.FieldsSeq("host hosts hostname bind tracker quorum servers brokerlist broker.list zookeeperconnect address resourcemanager resource-manager") {
		if strings.HasSuffix(name, end) && (strings.ContainsAny(value, ".:") || value == "localhost") && !strings.Contains(value, "/") {
			v.addHosts("", value)
		}
	}
}

// hostsIn notes those of the URLs in a text.
func (v *visit) hostsIn(text string) {
	for line := range strings.Lines(text) {
		if !strings.Contains(line, "://") && !strings.Contains(line, "jdbc:") {
			continue
		}
		for _, match := range patterns().address.FindAllStringSubmatch(line, -1) {
			if scheme := strings.ToLower(match[1] + match[3]); scheme[0] != '$' && scheme != "file" && scheme != "hbase" && scheme != "ivy" {
				v.addHosts(scheme+"://", match[2]+match[4])
			}
		}
	}
}

// addHosts takes what follows a URL's slashes. A password may hold any character, so a URL in which it cannot be told from the host gives none.
func (v *visit) addHosts(scheme, rest string) {
	if at := strings.LastIndexByte(rest, '@'); at >= 0 {
		login := rest[:at]
		if end := strings.IndexAny(login, "?;"); end < 0 || !strings.Contains(login[end:], "=") {
			rest = rest[at+1:]
		} else if strings.Contains(login[:end], "@") || !strings.Contains(login[:end], "/") && !strings.HasPrefix(scheme, "jdbc:") {
			return
		}
	}
	if end := strings.IndexAny(rest, "/?;#)\\"); end >= 0 {
		rest = rest[:end]
	}
	for host := range strings.SplitSeq(rest, ",") {
		if parts := strings.Split(host, ":"); len(parts) == 3 && scheme == "jdbc:oracle://" {
			host = parts[0] + ":" + parts[1]
		}
		if patterns().host.MatchString(host) && !isUnknown(host) && !strings.HasPrefix(host, "0.0.0.0") && host != "sengi" {
			v.Hosts = append(v.Hosts, scheme+host)
		}
	}
}
