// Package secret is the one place that knows what a password or a key looks like in users' text.
// It goes by the name before a value and by the shapes of logins, so a bare secret is not found.
package secret

import (
	"slices"
	"strings"
)

// Mask stands in the place of a secret.
const Mask = "*****"

// IsName reports whether the name of a property, a variable or an option says that its value is a secret.
// A name that says where a secret is kept is not one.
func IsName(name string) bool {
	if name == "PWD" || name == "OLDPWD" || strings.ContainsAny(name, "=/ ") {
		return false
	}
	name = strings.Map(func(r rune) rune {
		if r == '_' || r == '-' || r == ':' {
			return '.'
		}
		return r
	}, strings.ToLower(name))
	has := func(words ...string) bool {
		return slices.ContainsFunc(words, func(word string) bool { return strings.Contains(name, word) })
	}
	ends := func(words ...string) bool {
		return slices.ContainsFunc(words, func(word string) bool { return strings.HasSuffix(name, word) })
	}
	if ends("file", "path", "alias", "secretname") || has("secretar", "secretkeyref", "secrets.", "pullsecrets") {
		return false
	}
	return has("password", "passwd", "paswd", "pswd", "passphrase", "secret", "access.key", "accesskey", "account.key", "api.key", "apikey", "encryption.key") ||
		ends("pwd", "pw", "pass") || ends("token") && name != "token"
}

// MayBeIn reports whether statements must stay out of a history on disk. A mere mention of a password is enough.
func MayBeIn(text string) bool {
	lower := strings.ToLower(text)
	return strings.Contains(lower, "password") || strings.Contains(lower, "passwd") || strings.Contains(text, "DBStorage") || len(find(text)) > 0
}

// Hide puts Mask in the place of each secret.
func Hide(text string) string { return replace(text, func(int) string { return Mask }) }

// Shown is the value of a property, fit to show.
func Shown(name, value string) string {
	if IsName(name) {
		return Mask
	}
	return Hide(value)
}

// Blot puts a star in the place of each byte of a secret, so that offsets into the text stay true.
func Blot(text string) string {
	return replace(text, func(size int) string { return strings.Repeat("*", size) })
}

// HideFrom masks the secrets of a script's line in a message about it, which may quote them without their names.
func HideFrom(line, message string) string {
	for _, value := range Values(line) {
		message = strings.ReplaceAll(message, value, Mask)
	}
	return message
}

// Values lists a text's secrets without their quotes, but for those that are too short to tell from other words.
func Values(text string) (values []string) {
	const shortest = 4
	for _, found := range find(text) {
		if value := strings.Trim(text[found.start:found.end], quotes); len(value) >= shortest {
			values = append(values, value)
		}
	}
	return values
}

func replace(text string, mask func(size int) string) string {
	var shown strings.Builder
	done := 0
	for _, found := range find(text) {
		if found.end > done {
			start := max(found.start, done)
			shown.WriteString(text[done:start] + mask(found.end-start))
			done = found.end
		}
	}
	return shown.String() + text[done:]
}
