package settings

import (
	"os"
	"path/filepath"
	"runtime"

	"github.com/sengi-project/sengi/internal/diag"
)

// Home is the absolute path of the folder that holds sengi's data. Its methods
// are the one description of that folder's layout.
type Home string

// Config is the settings file.
func (h Home) Config() string { return filepath.Join(string(h), "config.toml") }

// Accounts holds HiveServer2's named users. Like Config, it outlasts a reset.
func (h Home) Accounts() string { return filepath.Join(string(h), "hiveserver-users.json") }

// Sandbox is the folder that stands in for HDFS.
func (h Home) Sandbox() string { return filepath.Join(string(h), "hdfs") }

// Jars is where `sengi java setup` puts Apache's jars. A reset keeps them.
func (h Home) Jars() string { return filepath.Join(string(h), "sengi-jars") }

// System names something in the folder of sengi's own records. Its name is
// one that no user's folder has, so erasing it is safe wherever Home points.
func (h Home) System(names ...string) string {
	return filepath.Join(append([]string{string(h), "sengi-system"}, names...)...)
}

// MakeSystem creates a folder under System and returns its path.
func (h Home) MakeSystem(names ...string) (string, error) {
	dir := h.System(names...)
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return "", h.Unusable(err)
	}
	return dir, nil
}

// Unusable explains a failure to create or open something under Home.
func (h Home) Unusable(cause error) error {
	return diag.Errorf("cannot keep sengi's data in %s: %w", h, cause).
		WithHint("Set SENGI_HOME to a folder that you can write to. Two accounts cannot share one.")
}

// FindHome returns the home and where that choice came from.
func FindHome(sources Sources) (home Home, origin string, err error) {
	getenv := sources.Getenv
	if dir := sources.Flags["home"]; dir != "" {
		return Home(absolute(sources.Dir, dir)), "--home", nil
	}
	if dir := getenv("SENGI_HOME"); dir != "" {
		return Home(absolute(sources.Dir, dir)), "SENGI_HOME", nil
	}
	var data string
	switch {
	case filepath.IsAbs(getenv("XDG_DATA_HOME")):
		data = getenv("XDG_DATA_HOME")
	case runtime.GOOS == "windows":
		data = getenv("LOCALAPPDATA")
	case runtime.GOOS == "darwin":
		data = filepath.Join(getenv("HOME"), "Library", "Application Support")
	default:
		data = filepath.Join(getenv("HOME"), ".local", "share")
	}
	if !filepath.IsAbs(data) {
		return "", "", diag.Errorf("cannot find your data folder, because HOME is not set").
			WithHint("Set SENGI_HOME to a folder for sengi's data.")
	}
	return Home(filepath.Join(data, "sengi")), "default", nil
}
