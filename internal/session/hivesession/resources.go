package hivesession

import (
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/sengi-project/sengi/internal/diag"
	"github.com/sengi-project/sengi/internal/lang/hive"
	"github.com/sengi-project/sengi/internal/plan"
)

// resource is what ADD FILE, JAR or ARCHIVE named.
type resource struct {
	kind, written string
	// placed is what a script finds in its working directory. A jar has none, and
	// need not exist, since the classes that sengi has need no jar.
	placed plan.PlacedFile
}

func resourceKind(word string) (string, bool) {
	kind := strings.TrimSuffix(strings.ToLower(word), "s")
	return kind, kind == "file" || kind == "jar" || kind == "archive"
}

// resourceCommand runs ADD, LIST or DELETE.
func (s *Session) resourceCommand(verb string, words []string) error {
	kind, known := "", false
	if len(words) > 0 {
		kind, known = resourceKind(words[0])
		words = words[1:]
	}
	if !known || verb == "add" && len(words) == 0 {
		return diag.Errorf("%s takes FILE, JAR or ARCHIVE, and then paths", strings.ToUpper(verb))
	}
	named := func(r resource) bool {
		return r.kind == kind && (len(words) == 0 || slices.Contains(words, r.written))
	}
	switch verb {
	case "list":
		var lines []string
		for _, r := range s.resources {
			if named(r) {
				lines = append(lines, r.written)
			}
		}
		return s.printCommandLines("resource", lines)
	case "delete":
		s.resources = slices.DeleteFunc(s.resources, named)
		return nil
	}
	for _, word := range words {
		if err := s.addResource(resource{kind: kind, written: word}); err != nil {
			return err
		}
	}
	s.inform("Added resources: [%s]", strings.Join(words, ", "))
	return nil
}

func (s *Session) addResource(added resource) (err error) {
	if added.kind != "jar" {
		if added.placed, err = s.locateResource(added.written); err != nil {
			return err
		}
	}
	if added.kind == "archive" {
		if added.placed.Path, err = s.Storage.UnpackToScratch(added.placed.Path); err != nil {
			return diag.Errorf("cannot unpack %s: %w", added.written, err)
		}
		added.placed.Local = true
	}
	s.resources = append(slices.DeleteFunc(s.resources, func(old resource) bool {
		return old.written == added.written && old.kind == added.kind || old.placed.Name != "" && old.placed.Name == added.placed.Name
	}), added)
	return nil
}

// locateResource takes a path with no scheme to be local. What follows a # renames it.
func (s *Session) locateResource(written string) (plan.PlacedFile, error) {
	name, alias, _ := strings.Cut(written, "#")
	uri, err := s.Storage.Local().Resolve(name)
	if err == nil {
		_, err = s.Storage.Stat(uri)
	}
	if errors.Is(err, fs.ErrNotExist) {
		missing := diag.Errorf("%s does not exist", name)
		if strings.ContainsAny(name, `'"`) {
			missing = missing.WithHint("Write the path without quotes.")
		}
		err = missing
	}
	if alias == "" {
		alias = path.Base(uri)
	}
	if err == nil && (!fs.ValidPath(alias) || strings.Contains(alias, "/") || alias == ".") {
		err = diag.Errorf("%q cannot be a file's name in a script's working directory", alias)
	}
	return plan.PlacedFile{Path: uri, Name: alias}, err
}

// maxVariableBytes keeps out of a script's environment a value that would keep it from starting.
const maxVariableBytes = 100 << 10

// script gives a TRANSFORM the added files, and the properties as its environment.
func (s *Session) script() (program plan.Program) {
	for _, r := range s.resources {
		if r.placed.Name != "" {
			program.Files = append(program.Files, r.placed)
		}
	}
	all := s.allProperties()
	for _, key := range slices.Sorted(maps.Keys(all)) {
		if value := all[key]; len(value) < maxVariableBytes && !strings.Contains(value, "\x00") {
			program.Env = append(program.Env, fmt.Sprint(hive.VariableName(key), "=", value))
		}
	}
	return program
}
