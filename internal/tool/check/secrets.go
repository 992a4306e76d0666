package check

import (
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/sengi-project/sengi/internal/tool/oozie/workflow"
)

// This file keeps passwords out of the report. A parser's message may quote any word, and a variable carries one far from its name.

const hidden = "*****"

type secretMarks struct{ near, assigned, login, cutLogin, query, literal, word *regexp.Regexp }

var secretPatterns = sync.OnceValue(func() secretMarks {
	return secretMarks{
		near:     regexp.MustCompile(`(?i)(?:passw(?:or)?d|pwd|secret|access\.?key|identified by)[\w.]*['"]?[\s=:,]+['"]?([^\s'";]+)|://[^/:@\s]*:(\S+)@`),
		assigned: regexp.MustCompile(`(?:([\w.]+)\s*=\s*|%de(?:fault|clare)\s+(\w+)\s+)['"]?([^\s'";&]+)`),
		login:    regexp.MustCompile(`(://[^/:@\s]*:)\d*[^\d/\s]\S*@`),
		// A slash in a password, as in many of Amazon's keys, ends a URL's host early.
		cutLogin: regexp.MustCompile(`://[^/:@\s]*:\d*[^\d/@\s][^/@\s]*/\S*@`),
		query:    regexp.MustCompile(`(://[^\s?]*)\?\w+=\S*`),
		literal:  regexp.MustCompile(`'[^']*'`),
		word:     regexp.MustCompile(`[^\s'"=/,()]+`),
	}
})

func isSecretName(name string) bool {
	lower := strings.ToLower(name)
	return (workflow.IsSecret(name) || strings.HasSuffix(lower, "pw")) && name != "PWD" && !strings.ContainsAny(name, "=/ ") && !strings.HasSuffix(lower, "file")
}

// noteSecret passes over a value that is too short to tell from a message's own words.
func (c *checker) noteSecret(value string) {
	if len(value) > 3 && !isUnknown(value) && value[0] != '$' && value[0] != '-' {
		c.secrets[value] = true
	}
}

// noteSecretsIn finds the values that a line gives to names such as DB_PASS.
func (c *checker) noteSecretsIn(line string) {
	lower := strings.ToLower(line)
	if !slices.ContainsFunc([]string{"pass", "pw", "secret", "token"}, func(word string) bool { return strings.Contains(lower, word) }) {
		return
	}
	for _, match := range secretPatterns().assigned.FindAllStringSubmatch(line, -1) {
		if isSecretName(match[1] + match[2]) {
			c.noteSecret(match[3])
		}
	}
}

// hideSecrets masks those that were noted in any file, where they are whole words.
func (c *checker) hideSecrets(message string) string {
	for secret := range c.secrets {
		if strings.Contains(message, secret) && secretPatterns().word.FindString(secret) != secret {
			message = strings.ReplaceAll(message, secret, hidden)
		}
	}
	return secretPatterns().word.ReplaceAllStringFunc(message, func(word string) string {
		if bare := strings.TrimRight(word, ":.;"); c.secrets[word] || c.secrets[bare] {
			return hidden
		}
		return word
	})
}

// hideSecretsOf masks, in a message about a line, the passwords which that line holds. Beside a JDBC URL, any string may be one.
func hideSecretsOf(line, message string) string {
	for _, match := range secretPatterns().near.FindAllStringSubmatch(line, -1) {
		message = strings.ReplaceAll(message, match[1]+match[2], hidden)
	}
	if strings.Contains(line, "jdbc:") {
		for _, literal := range secretPatterns().literal.FindAllString(line, -1) {
			message = strings.ReplaceAll(message, literal, "'"+hidden+"'")
		}
	}
	return message
}

// clean makes a message one short line that holds no password, no stand-in and no path of this machine.
func (c *checker) clean(message string) string {
	const longest = 400
	if message == "" {
		return ""
	}
	message = strings.NewReplacer("file://"+c.folder+"/", "", c.folder+"/", "", unknownText, "?", installFolder, "$HADOOP_HOME").Replace(message)
	message = secretPatterns().query.ReplaceAllString(secretPatterns().login.ReplaceAllString(message, "$1"+hidden+"@"), "$1?"+hidden)
	if message = strings.Join(strings.Fields(workflow.HidePasswords(message)), " "); len(message) > longest {
		return strings.ToValidUTF8(message[:longest], "") + "..."
	}
	return message
}
