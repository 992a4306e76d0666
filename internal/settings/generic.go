package settings

import (
	"slices"
	"strconv"
	"strings"

	"github.com/sengi-project/sengi/internal/diag"
)

func isGeneric(option string) bool {
	names := []string{"fs", "conf", "jt", "files", "libjars", "archives", "tokenCacheFile"}
	return strings.HasPrefix(option, "-D") || strings.HasPrefix(option, "-") && slices.Contains(names, strings.TrimPrefix(option[1:], "-"))
}

// GenericOption reads the first of args as an option of Hadoop's GenericOptionsParser, such as -D or -files.
// It gives the name without dashes, and how many words the option and its value take, or 0 for any other word.
func GenericOption(args []string) (name, value string, words int, err error) {
	option := PlainOption(args[0], isGeneric)
	switch attached, isProperty := strings.CutPrefix(option, "-D"); {
	case !isGeneric(option):
		return "", "", 0, nil
	case isProperty && attached != "":
		return "D", attached, 1, nil
	case len(args) < 2:
		return "", "", 0, diag.Errorf("%s: Missing argument", option)
	}
	return strings.TrimLeft(option, "-"), args[1], 2, nil
}

// ParseBytes reads a number as Configuration.getLongBytes does: 2k is 2048.
func ParseBytes(text string) (int64, bool) {
	digits, shift := strings.ToLower(strings.TrimSpace(text)), 0
	if at := strings.IndexAny(digits, "kmgt"); at >= 0 && at == len(digits)-1 {
		digits, shift = digits[:at], 10+10*strings.IndexByte("kmgt", digits[at])
	}
	number, err := strconv.ParseInt(digits, 10, 64-shift)
	return number << shift, err == nil
}
