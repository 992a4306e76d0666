package settings

import (
	"regexp"
	"sync"
)

var passwordHint = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`(?i)passw(or)?d|secret[._]?(access)?[._]?key|account\.key|session[._]token|s3[an]?://[^/\s]*:|://[^/\s]*:[^/\s]*@|DBStorage`)
})

// MayHoldPassword reports whether a user's statements must stay out of a history on disk. Pig's DBStorage takes a password with no name.
func MayHoldPassword(text string) bool { return passwordHint().MatchString(text) }
