package settings

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"slices"
	"strings"
	"syscall"

	"github.com/BurntSushi/toml"

	"github.com/sengi-project/sengi/internal/diag"
	"github.com/sengi-project/sengi/internal/textfile"
)

// config is the content of config.toml, with values as the environment would spell them.
type config struct {
	values map[string]string
	mounts []Mount
}

func readConfig(name string, declarations []setting) (config, error) {
	saved, err := os.Open(name)
	if errors.Is(err, fs.ErrNotExist) || errors.Is(err, syscall.ENOTDIR) {
		return config{}, nil
	} else if err != nil {
		return config{}, err
	}
	defer saved.Close()
	text, err := textfile.Read(name, saved, 1)
	if err != nil {
		return config{}, err
	}
	file, err := parseConfig(text, declarations)
	position := diag.Position{File: name}
	if syntax, ok := errors.AsType[toml.ParseError](err); ok {
		position.Line = syntax.Position.Line
		err = diag.Errorf("%s", syntax.Message)
	}
	return file, diag.Locate(err, position)
}

func parseConfig(text string, declarations []setting) (config, error) {
	// The library recurses once for each level.
	const maxBrackets = 1000
	if strings.Count(text, "[")+strings.Count(text, "{") > maxBrackets {
		return config{}, diag.Errorf("the settings may have at most %d brackets", maxBrackets)
	}
	var table map[string]any
	if _, err := toml.Decode(text, &table); err != nil {
		return config{}, err
	}
	var known []string
	for _, declared := range declarations {
		known = append(known, declared.key)
	}
	file := config{values: map[string]string{}}
	for _, key := range sortedKeys(table) {
		var err error
		switch {
		case key == "mounts":
			file.mounts, err = parseMounts(table[key])
		case slices.Contains(known, key):
			file.values[key], err = scalar(key, table[key])
		default:
			err = unknownKey("setting", key, append(known, "mounts"))
		}
		if err != nil {
			return config{}, err
		}
	}
	return file, nil
}

func scalar(key string, value any) (string, error) {
	switch value.(type) {
	case string, int64, float64:
		return fmt.Sprint(value), nil
	}
	return "", diag.Errorf("%s must be a string or a number", key)
}

func parseMounts(value any) ([]Mount, error) {
	malformed := diag.Errorf("each entry of [mounts] must map one URI to another").
		WithHint(`For example: "hdfs://namenode:8020/data" = "file:///srv/data"`)
	table, ok := value.(map[string]any)
	if !ok {
		return nil, malformed
	}
	var mounts []Mount
	for _, prefix := range sortedKeys(table) {
		target, _ := table[prefix].(string)
		if !strings.Contains(prefix, ":/") || !strings.Contains(target, ":/") {
			return nil, malformed
		}
		mounts = append(mounts, Mount{Prefix: prefix, Target: target})
	}
	slices.SortStableFunc(mounts, func(a, b Mount) int { return len(b.Prefix) - len(a.Prefix) })
	return mounts, nil
}
