// Package voldemort holds what Voldemort's server and commands share, which is its configuration
// and its serializers, and the commands themselves: the shell, and the push of a read-only store.
package voldemort

import (
	"cmp"
	"encoding/json"
	"encoding/xml"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/sengi-project/sengi/internal/diag"
	"github.com/sengi-project/sengi/internal/settings"
	"github.com/sengi-project/sengi/internal/storage"
	"github.com/sengi-project/sengi/internal/textfile"
)

// Definition is one store of stores.xml. What only a cluster needs is left out.
type Definition struct {
	Name          string     `xml:"name"`
	Persistence   string     `xml:"persistence"`
	Description   string     `xml:"description,omitempty"`
	Routing       string     `xml:"routing"`
	Copies        int        `xml:"replication-factor"`
	Reads         int        `xml:"required-reads"`
	Writes        int        `xml:"required-writes"`
	Key           Serializer `xml:"key-serializer"`
	Value         Serializer `xml:"value-serializer"`
	RetentionDays int        `xml:"retention-days,omitempty"`
}

// The kinds of persistence that are not plain durable stores.
const (
	ReadOnly = "read-only"
	Memory   = "memory"
)

// TextStore defines a store whose keys and values are strings.
func TextStore(name, persistence string) Definition {
	return Definition{Name: name, Persistence: persistence, Key: Serializer{Type: "string"}, Value: Serializer{Type: "string"}}
}

// StoresXML writes definitions as a cluster of one node has them.
func StoresXML(stores ...Definition) []byte {
	file := struct {
		XMLName xml.Name     `xml:"stores"`
		Stores  []Definition `xml:"store"`
	}{}
	for _, store := range stores {
		store.Routing, store.Copies, store.Reads, store.Writes = cmp.Or(store.Routing, "client"), 1, 1, 1
		file.Stores = append(file.Stores, store)
	}
	// These types always marshal.
	text, _ := xml.MarshalIndent(file, "", "  ")
	return text
}

// ParseStores reads stores.xml, or a file of the folder STORES.
func ParseStores(source *diag.Source) ([]Definition, error) {
	var stores []Definition
	err := eachElement(source, func(name string, decode func(any) error) error {
		switch name {
		case "stores":
			return nil
		case "view":
			return diag.New(diag.Unsupported, "a view, which is a Java class in the server")
		case "store":
			var store Definition
			if err := decode(&store); err != nil {
				return err
			}
			err := store.tidy()
			stores = append(stores, store)
			return err
		}
		return diag.Errorf("<%s> is not a store's definition", name)
	})
	return stores, err
}

// eachElement descends into the elements that visit does not decode.
func eachElement(source *diag.Source, visit func(name string, decode func(any) error) error) error {
	text, err := textfile.XMLAsUTF8(strings.NewReader(source.Text))
	if err != nil {
		return diag.Locate(err, diag.Position{File: source.Name})
	}
	decoder := textfile.NewXMLDecoder(text)
	for seen := false; ; {
		token, err := decoder.Token()
		line, _ := decoder.InputPos()
		if start, ok := token.(xml.StartElement); ok {
			seen, err = true, visit(start.Name.Local, func(into any) error { return decoder.DecodeElement(into, &start) })
		}
		if syntax, ok := errors.AsType[*xml.SyntaxError](err); ok {
			line, err = syntax.Line, errors.New(syntax.Msg)
		}
		switch {
		case errors.Is(err, io.EOF) && seen:
			return nil
		case errors.Is(err, io.EOF):
			return diag.Errorf("there is no XML").At(diag.Position{File: source.Name})
		case err != nil:
			return diag.Locate(err, diag.Position{File: source.Name, Line: line})
		}
	}
}

func (d *Definition) tidy() error {
	for _, text := range []*string{&d.Name, &d.Persistence, &d.Routing, &d.Key.Type, &d.Value.Type} {
		*text = strings.TrimSpace(*text)
	}
	switch d.Persistence {
	case "cache":
		d.Persistence = Memory
	case "bdb", "rocksdb", "krati", Memory, ReadOnly:
	default:
		return diag.New(diag.Unsupported, "the persistence %q of store %s", d.Persistence, d.Name).WithHint("Use bdb, memory or read-only.")
	}
	if d.Key.Type == "" || d.Value.Type == "" {
		return diag.Errorf("store %s needs a <key-serializer> and a <value-serializer>, each with a <type>", d.Name)
	}
	return CheckName(d.Name)
}

// CheckName refuses a store's name that could not be a folder's, or is the server's own.
func CheckName(name string) error {
	odd := func(c rune) bool { return c <= ' ' || strings.ContainsRune(`/\:*?"<>|`, c) }
	if name == "" || len(name) > 200 || name[0] == '.' || strings.ContainsFunc(name, odd) || name == "metadata" || strings.HasPrefix(name, "voldsys$_") {
		return diag.Errorf("%q cannot be the name of a store", name).WithHint("Use letters, digits, - and _.")
	}
	return nil
}

// Config is what a server takes from a Voldemort home.
type Config struct {
	Cluster                          string
	SocketPort, HTTPPort, Partitions int
	Stores                           []Definition
}

// stock is the configuration of Voldemort's own first steps.
func stock() Config {
	return Config{Cluster: "mycluster", SocketPort: 6666, HTTPPort: 8081, Partitions: 2, Stores: []Definition{TextStore("test", "bdb")}}
}

// Store finds a definition.
func (c Config) Store(name string) (Definition, bool) {
	if at := slices.IndexFunc(c.Stores, func(d Definition) bool { return d.Name == name }); at >= 0 {
		return c.Stores[at], true
	}
	return Definition{}, false
}

// ReadConfig reads a folder's cluster.xml, and its STORES or else its stores.xml. The stock settings stand in for those that are absent.
func ReadConfig(dir string, read func(path string) (*diag.Source, error), notes io.Writer) (Config, error) {
	config := stock()
	if source, err := read(filepath.Join(dir, "cluster.xml")); err == nil {
		if err := config.readCluster(source, notes); err != nil {
			return config, err
		}
	} else if !errors.Is(err, fs.ErrNotExist) {
		return config, err
	}
	var paths []string
	entries, _ := os.ReadDir(filepath.Join(dir, "STORES"))
	for _, entry := range entries {
		if !entry.IsDir() && !strings.HasPrefix(entry.Name(), ".") {
			paths = append(paths, filepath.Join(dir, "STORES", entry.Name()))
		}
	}
	if paths == nil {
		paths = []string{filepath.Join(dir, "stores.xml")}
		if _, err := os.Stat(paths[0]); errors.Is(err, fs.ErrNotExist) {
			return config, nil
		}
	}
	config.Stores = nil
	for _, path := range paths {
		source, err := read(path)
		if err != nil {
			return config, err
		}
		stores, err := ParseStores(source)
		if err != nil {
			return config, err
		}
		for _, store := range stores {
			if _, twice := config.Store(store.Name); twice {
				return config, diag.Errorf("store %s is defined twice", store.Name).At(diag.Position{File: source.Name})
			}
			config.Stores = append(config.Stores, store)
		}
	}
	return config, nil
}

func (c *Config) readCluster(source *diag.Source, notes io.Writer) error {
	var cluster struct {
		Name    string `xml:"name"`
		Servers []struct {
			HTTPPort   uint16 `xml:"http-port"`
			SocketPort uint16 `xml:"socket-port"`
			Partitions string `xml:"partitions"`
		} `xml:"server"`
	}
	if err := eachElement(source, func(_ string, decode func(any) error) error { return decode(&cluster) }); err != nil {
		return err
	} else if len(cluster.Servers) == 0 {
		return diag.Errorf("the cluster has no <server>").At(diag.Position{File: source.Name})
	}
	first, partitions := cluster.Servers[0], 0
	for _, server := range cluster.Servers {
		partitions += len(strings.Fields(strings.ReplaceAll(server.Partitions, ",", " ")))
	}
	c.Cluster, c.Partitions = cmp.Or(strings.TrimSpace(cluster.Name), c.Cluster), max(partitions, 1)
	c.SocketPort, c.HTTPPort = cmp.Or(int(first.SocketPort), c.SocketPort), cmp.Or(int(first.HTTPPort), c.HTTPPort)
	if len(cluster.Servers) > 1 {
		fmt.Fprintf(notes, "note: %s has %d servers. sengi runs one, with all the partitions and the first one's ports\n", source.Name, len(cluster.Servers))
	}
	return nil
}

func configPath(home settings.Home) string { return home.System("stores", "voldemort-1.json") }

// checkFormat keeps the stock configuration from standing in for one that a later release saved.
func checkFormat(home settings.Home) error {
	names, _ := fs.Glob(os.DirFS(home.System("stores")), "voldemort-*.json")
	for _, name := range names {
		if path := home.System("stores", name); path != configPath(home) {
			return diag.New(diag.Unsupported, "%s has a format that this sengi does not read", path).WithHint("Use the newer sengi that wrote it.")
		}
	}
	return nil
}

// Save keeps the configuration for later servers and pushes.
func (c Config) Save(home settings.Home) error {
	if err := checkFormat(home); err != nil {
		return err
	}
	return storage.ReplaceFile(configPath(home), fmt.Sprint(configPath(home), ".", os.Getpid()), func(file *os.File) error { return json.NewEncoder(file).Encode(c) })
}

// SavedConfig is the last one saved, or else the stock one.
func SavedConfig(home settings.Home) (Config, error) {
	if err := checkFormat(home); err != nil {
		return Config{}, err
	}
	text, err := os.ReadFile(configPath(home))
	if errors.Is(err, fs.ErrNotExist) {
		return stock(), nil
	}
	var config Config
	if err == nil {
		err = json.Unmarshal(text, &config)
	}
	return config, diag.Locate(err, diag.Position{File: configPath(home)})
}
