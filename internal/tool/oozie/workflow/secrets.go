package workflow

import (
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/sengi-project/sengi/internal/tool/oozie/appfile"
)

const hidden = "*****"

// IsSecret reports whether a property's or an option's name says that its value is a password.
func IsSecret(name string) bool {
	name = strings.ToLower(name)
	return strings.Contains(name, "password") || strings.Contains(name, "passwd") || strings.Contains(name, "secret") || strings.HasSuffix(name, "pwd") ||
		strings.HasSuffix(name, "pass") || strings.HasSuffix(name, "session.token") || strings.HasSuffix(name, "session_token")
}

var passwordPattern = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`(?i)(-password\s+|fs\.s3[\w.-]*(?:secret|session\.token)[\w.]*['"]?[\s=]+|(?:passw(?:or)?d|pwd|secret|account\.key|session[._]token)[\w.-]*=)(?:'[^']*'|"[^"]*"|\S+)|(://[^/:@\s]*:)[^/@\s]+(@)`)
})

// HidePasswords masks the passwords in a command line or a URL.
func HidePasswords(text string) string {
	return passwordPattern().ReplaceAllString(text, "$1$2"+hidden+"$3")
}

// HideConf returns a copy of properties that is fit to show.
func HideConf(conf appfile.Conf) appfile.Conf {
	shown := make(appfile.Conf, len(conf))
	for name, value := range conf {
		if shown[name] = HidePasswords(value); IsSecret(name) {
			shown[name] = hidden
		}
	}
	return shown
}

var namePattern = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`[\w.-]+`) })
var expressionPattern = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`\$\{[^{}]*\}`) })

// hideExpressions masks the expressions that name a password, in a copy of an action that is not yet evaluated. It reports whether there were any.
func hideExpressions(element *appfile.Element) (_ *appfile.Element, found bool) {
	shown := *element
	shown.Children = nil
	shown.Text = expressionPattern().ReplaceAllStringFunc(element.Text, func(expression string) string {
		if slices.ContainsFunc(namePattern().FindAllString(expression, -1), IsSecret) {
			return hidden
		}
		return expression
	})
	for _, child := range element.Children {
		masked, inChild := hideExpressions(child)
		shown.Children, found = append(shown.Children, masked), found || inChild
	}
	return &shown, found || shown.Text != element.Text
}

// HideElement returns a copy of an evaluated action that is fit to store and show.
func HideElement(element *appfile.Element) *appfile.Element {
	shown := *element
	shown.Text, shown.Children = HidePasswords(element.Text), nil
	previous := ""
	for _, child := range element.Children {
		masked := HideElement(child)
		if child.Name == "password" || element.Name == "hive2" && previous == "-p" || IsSecret(previous) && (child.Name == "value" || strings.HasPrefix(previous, "-") && !strings.Contains(previous, "=")) {
			masked.Text = hidden
		}
		shown.Children, previous = append(shown.Children, masked), child.Value()
	}
	return &shown
}
