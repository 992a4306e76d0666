package s3

import (
	"cmp"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"syscall"
)

// profiles holds the sections of ~/.aws/config and ~/.aws/credentials, by name.
type profiles map[string]map[string]string

func (o *options) readProfiles() error {
	o.profiles = profiles{}
	for _, file := range [][2]string{{"AWS_CONFIG_FILE", "config"}, {"AWS_SHARED_CREDENTIALS_FILE", "credentials"}} {
		if o.env(file[0]) == "" && o.Settings.LoginDir == "" {
			continue
		}
		text, err := os.ReadFile(cmp.Or(o.env(file[0]), filepath.Join(o.Settings.LoginDir, ".aws", file[1])))
		if err != nil && !errors.Is(err, fs.ErrNotExist) && !errors.Is(err, syscall.ENOTDIR) {
			return err
		}
		o.profiles.add(string(text))
	}
	return nil
}

// add skips what it does not understand, as Amazon's clients do. No line may be quoted in a message.
func (p profiles) add(text string) {
	var section map[string]string
	// A key with no value starts an indented block for one service.
	nested := false
	for line := range strings.Lines(strings.TrimPrefix(text, "\ufeff")) {
		indented := line[0] == ' ' || line[0] == '\t'
		line = strings.TrimSpace(line)
		switch key, value, isPair := strings.Cut(line, "="); {
		case line == "" || line[0] == '#' || line[0] == ';' || nested && indented:
		case line[0] == '[':
			name, _, _ := strings.Cut(line[1:], "]")
			name = strings.TrimSpace(strings.TrimPrefix(strings.TrimSpace(name), "profile "))
			if p[name] == nil {
				p[name] = map[string]string{}
			}
			section, nested = p[name], false
		case isPair && section != nil:
			for _, comment := range []string{" #", " ;", "\t#", "\t;"} {
				value, _, _ = strings.Cut(value, comment)
			}
			value = strings.TrimSpace(value)
			section[strings.ToLower(strings.TrimSpace(key))], nested = value, value == ""
		}
	}
}
