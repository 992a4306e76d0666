package fsshell

import (
	"strconv"
	"strings"

	"github.com/sengi-project/sengi/internal/diag"
	"github.com/sengi-project/sengi/internal/settings"
)

// genericOptions applies the options before the command and returns the rest.
func (c *call) genericOptions(args []string) ([]string, error) {
	var fromOption, fromProperty string
	for len(args) > 0 {
		option, value, words, err := settings.GenericOption(args)
		if err != nil {
			return nil, usageError(diag.From(err).Message)
		} else if words == 0 {
			break
		}
		// The remaining options concern jobs, not files.
		switch args = args[words:]; option {
		case "fs":
			fromOption = value
		case "conf":
			return nil, diag.New(diag.Unsupported, "the option -conf").WithHint("Give each property with -D.")
		case "D":
			name, value, _ := strings.Cut(value, "=")
			if name == "fs.defaultFS" || name == "fs.default.name" {
				fromProperty = value
			} else if err := c.setProperty(name, value); err != nil {
				return nil, err
			}
		}
	}
	// A property wins over -fs, whatever their order.
	for _, uri := range []string{fromProperty, fromOption} {
		if uri != "" {
			view, err := c.Storage.WithDefault(uri)
			c.Storage = view
			return args, err
		}
	}
	return args, nil
}

// setProperty honours or refuses the properties that change a result, and ignores the rest.
func (c *call) setProperty(name, value string) error {
	switch name {
	case "dfs.replication":
		copies, err := strconv.Atoi(strings.TrimSpace(value))
		if err != nil || copies < 1 || copies > maxReplication {
			return diag.Errorf("dfs.replication must be from 1 to %d, not %q", maxReplication, value)
		}
		c.replication = copies
	case "fs.permissions.umask-mode", "dfs.umaskmode":
		if strings.TrimLeft(value, "0") != "22" {
			return diag.New(diag.Unsupported, "%s=%s", name, value).WithHint("Set permissions afterwards with -chmod.")
		}
	case "fs.trash.interval":
		if value != "0" {
			return diag.New(diag.Unsupported, "%s=%s", name, value).WithHint("There is no trash: -rm deletes for good.")
		}
	}
	return nil
}

// maxReplication is the default of dfs.replication.max.
const maxReplication = 512
