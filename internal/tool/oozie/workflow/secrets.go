package workflow

import (
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/sengi-project/sengi/internal/secret"
	"github.com/sengi-project/sengi/internal/tool/oozie/appfile"
)

// HideConf returns a copy of properties that is fit to show.
func HideConf(conf appfile.Conf) appfile.Conf {
	shown := make(appfile.Conf, len(conf))
	for name, value := range conf {
		shown[name] = secret.Shown(name, value)
	}
	return shown
}

var namePattern = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`[\w.-]+`) })
var expressionPattern = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`\$\{[^{}]*\}`) })

func namesSecret(text string) bool {
	return slices.ContainsFunc(namePattern().FindAllString(text, -1), secret.IsName)
}

// hideExpressions masks the expressions that name a password, in a copy of an action that is not yet evaluated. It reports whether there were any.
func hideExpressions(element *appfile.Element) (_ *appfile.Element, found bool) {
	shown := *element
	shown.Children = nil
	shown.Text = expressionPattern().ReplaceAllStringFunc(element.Text, func(expression string) string {
		if namesSecret(expression) {
			return secret.Mask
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
	shown.Text, shown.Children = secret.Hide(element.Text), nil
	previous := ""
	for _, child := range element.Children {
		masked := HideElement(child)
		if child.Name == "password" || element.Name == "hive2" && previous == "-p" || secret.IsName(previous) && (child.Name == "value" || strings.HasPrefix(previous, "-") && !strings.Contains(previous, "=")) {
			masked.Text = secret.Mask
		}
		shown.Children, previous = append(shown.Children, masked), child.Value()
	}
	return &shown
}
