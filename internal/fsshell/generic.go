package fsshell

import (
	"io"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/sengi-project/sengi/internal/diag"
	"github.com/sengi-project/sengi/internal/settings"
)

// genericOptions applies the options before the command and returns the rest.
func (c *call) genericOptions(args []string) ([]string, error) {
	// Whatever their order, -D wins over -fs, and that over -conf.
	fromOption, defined := map[string]string{}, map[string]string{}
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
			fromOption[defaultFS] = value
		case "conf":
			if err := c.readSite(value); err != nil {
				return nil, err
			}
		case "D":
			name, value, _ := strings.Cut(value, "=")
			defined[settings.CurrentName(name)] = value
		}
	}
	maps.Copy(c.properties, fromOption)
	maps.Copy(c.properties, defined)
	for _, name := range slices.Sorted(maps.Keys(c.properties)) {
		if err := c.setProperty(name, c.properties[name]); err != nil {
			return nil, err
		}
	}
	return args, nil
}

const defaultFS = "fs.defaultFS"

func (c *call) readSite(name string) error {
	files, err := c.files([]string{name}, c.local)
	if err != nil {
		return err
	}
	return c.read(files[0], func(content io.Reader) error {
		return settings.ReadSite(files[0].URI, content, func(name, value string) { c.properties[settings.CurrentName(name)] = strings.TrimSpace(value) })
	})
}

// number reads a property that may have a unit, as in 2k.
func (c *call) number(property string, fallback int64) (int64, error) {
	text, given := c.properties[property]
	if !given {
		return fallback, nil
	}
	number, ok := settings.ParseBytes(text)
	if !ok {
		return 0, diag.Errorf("%s must be a whole number, not %q", property, text)
	}
	return number, nil
}

// setProperty honours or refuses the properties that change a result, and ignores the rest.
func (c *call) setProperty(name, value string) (err error) {
	c.Storage.Configure(name, value)
	switch name {
	case defaultFS:
		if value != "" {
			c.Storage, err = c.Storage.WithDefault(value)
		}
	case "dfs.blocksize":
		if c.blockSize, err = c.number(name, 0); err == nil && (c.blockSize <= 0 || c.blockSize%bytesPerChecksum != 0) {
			return diag.Errorf("dfs.blocksize must be a multiple of %d, not %q", bytesPerChecksum, value)
		}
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
	case "dfs.checksum.combine.mode", "dfs.checksum.type", "dfs.bytes-per-checksum":
		if !slices.Contains([]string{"MD5MD5CRC", "CRC32C", "512"}, value) {
			c.otherChecksum = name + "=" + value
		}
	}
	return err
}

// maxReplication is the default of dfs.replication.max.
const maxReplication = 512
