package settings

import "strings"

// typesetDashes are what word processors and web pages make of "-" and "--".
const typesetDashes = "\u2010\u2011\u2012\u2013\u2014\u2212"

// PlainOption undoes the typesetting of an option pasted from a document. The
// dash may have been "-" or "--", so it becomes the first of those that makes a
// known option. Any other argument comes back unchanged. Call it only where an
// option may stand, never on an option's value.
func PlainOption(arg string, known func(option string) bool) string {
	name := strings.TrimLeft(arg, typesetDashes+"-")
	if !strings.ContainsAny(arg[:len(arg)-len(name)], typesetDashes) {
		return arg
	}
	for _, option := range []string{"-" + name, "--" + name} {
		if known(option) {
			return option
		}
	}
	return arg
}

// IsHelpOption knows the three spellings of a request for help.
func IsHelpOption(option string) bool {
	return option == "--help" || option == "-help" || option == "-h"
}
