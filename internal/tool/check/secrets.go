package check

import (
	"regexp"
	"strings"
	"sync"

	"github.com/sengi-project/sengi/internal/secret"
)

// This file keeps passwords out of the report. A parser's message may quote any word, and a variable carries one far from its name.

type secretMarks struct{ cutLogin, query, literal, word *regexp.Regexp }

var secretPatterns = sync.OnceValue(func() secretMarks {
	return secretMarks{
		// A slash in a password, as in many of Amazon's keys, ends a URL's host early.
		cutLogin: regexp.MustCompile(`://[^/:@\s]*:\d*[^\d/@\s][^/@\s]*/\S*@`),
		query:    regexp.MustCompile(`(://[^\s?]*)\?\w+=\S*`),
		literal:  regexp.MustCompile(`'[^']*'`),
		word:     regexp.MustCompile(`[^\s'"=/,()]+`),
	}
})

// noteSecret passes over a value that is too short to tell from a message's own words.
func (c *checker) noteSecret(value string) {
	if len(value) > 3 && !isUnknown(value) && value[0] != '$' && value[0] != '-' {
		c.secrets[value] = true
	}
}

// noteSecretsIn finds the values that a line gives to names such as DB_PASS.
func (c *checker) noteSecretsIn(line string) {
	for _, value := range secret.Values(line) {
		c.noteSecret(value)
	}
}

// hideSecrets masks those that were noted in any file, where they are whole words.
func (c *checker) hideSecrets(message string) string {
	for value := range c.secrets {
		if strings.Contains(message, value) && secretPatterns().word.FindString(value) != value {
			message = strings.ReplaceAll(message, value, secret.Mask)
		}
	}
	return secretPatterns().word.ReplaceAllStringFunc(message, func(word string) string {
		if bare := strings.TrimRight(word, ":.;"); c.secrets[word] || c.secrets[bare] {
			return secret.Mask
		}
		return word
	})
}

// hideSecretsOf masks, in a message about a line, the passwords which that line holds. Beside a JDBC URL, any string may be one.
func hideSecretsOf(line, message string) string {
	message = secret.HideFrom(line, message)
	if strings.Contains(line, "jdbc:") {
		for _, literal := range secretPatterns().literal.FindAllString(line, -1) {
			message = strings.ReplaceAll(message, literal, "'"+secret.Mask+"'")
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
	message = secretPatterns().query.ReplaceAllString(message, "$1?"+secret.Mask)
	if message = strings.Join(strings.Fields(secret.Hide(message)), " "); len(message) > longest {
		return strings.ToValidUTF8(message[:longest], "") + "..."
	}
	return message
}
