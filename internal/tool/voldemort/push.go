package voldemort

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/sengi-project/sengi/internal/diag"
	"github.com/sengi-project/sengi/internal/format/avro"
	"github.com/sengi-project/sengi/internal/format/show"
	"github.com/sengi-project/sengi/internal/settings"
	"github.com/sengi-project/sengi/internal/storage"
	"github.com/sengi-project/sengi/internal/store/voldemort"
)

// Push builds a version of a read-only store from a job's output, and swaps it in.
type Push struct {
	Store string
	// KeyField is by default the first. ValueField is by default the only other, or else all the others as a record.
	KeyField, ValueField string
	// Version is 0 for the next.
	Version int64
	// AvroType, if set, is the serializer of a store that has no definition, with the fields' own schemas. Otherwise it holds strings and JSON.
	AvroType string
	// Files are read through Rows.
	Files []string
	Rows  func(file string, visit func(show.Row) error) error
}

// errFound ends the look at a first row.
var errFound = errors.New("found")

// Run leaves the version in use as it was if anything fails.
func (p Push) Run(ctx context.Context, files *storage.Namespace, home settings.Home) (version int64, keys int, err error) {
	unlock, err := lockStore(ctx, files, p.Store)
	if err != nil {
		return 0, 0, err
	}
	defer unlock()
	// A damaged version may be pushed over, but not one that a later release wrote.
	if _, _, err := PushedDefinition(home, p.Store); err != nil && diag.From(err).Kind == diag.Unsupported {
		return 0, 0, err
	}
	definition, err := p.definition(home)
	if err != nil {
		return 0, 0, err
	}
	keyCodec, keyErr := definition.Key.KeyCodec()
	valueCodec, err := definition.Value.Codec()
	if err = cmp.Or(keyErr, err); err != nil {
		return 0, 0, err
	}
	version, keys, err = voldemort.ReadOnlyStore(home, p.Store).Push(p.Version, StoresXML(definition), func(add func(key, value []byte) error) error {
		return p.eachRow(func(row show.Row) error {
			key, value, err := p.pick(row)
			if err != nil {
				return err
			} else if key.value == nil {
				return errors.New("the key is null")
			}
			encodedKey, keyErr := key.encode(keyCodec)
			encodedValue, err := value.encode(valueCodec)
			if err = cmp.Or(keyErr, err); err != nil {
				return err
			}
			return add(encodedKey, encodedValue)
		})
	})
	if duplicate, ok := errors.AsType[*voldemort.DuplicateError](err); ok {
		shown, _ := keyCodec.JSON(duplicate.Key)
		err = diag.New(diag.BadData, "the key %.200s comes more than once, so nothing was pushed", shown).WithHint("Group the rows by the key first.")
	}
	return version, keys, err
}

// eachRow fails if there are none, since an empty store is seldom meant to replace a full one.
func (p Push) eachRow(visit func(show.Row) error) error {
	total := 0
	for _, file := range p.Files {
		rows := 0
		err := p.Rows(file, func(row show.Row) error {
			rows++
			if err := visit(row); err != nil {
				return fmt.Errorf("record %d: %w", rows, err)
			}
			return nil
		})
		if total += rows; err != nil {
			return err
		}
	}
	if total == 0 {
		return diag.New(diag.BadData, "the input has no records, so nothing was pushed")
	}
	return nil
}

// definition is that of stores.xml, or else is made from the input.
func (p Push) definition(home settings.Home) (Definition, error) {
	config, err := SavedConfig(home)
	if err != nil {
		return Definition{}, err
	}
	if definition, defined := config.Store(p.Store); defined && definition.Persistence != ReadOnly {
		return definition, diag.Errorf("store %s takes writes, so it cannot be pushed", p.Store).WithHint("Push to another name.")
	} else if defined {
		return definition, nil
	}
	definition := TextStore(p.Store, ReadOnly)
	if p.AvroType != "" {
		err = p.eachRow(func(row show.Row) error {
			key, value, err := p.pick(row)
			if err != nil || key.schema == nil {
				return cmp.Or(err, errors.New("the file is not Avro"))
			}
			definition.Key = Serializer{Type: p.AvroType, Schemas: []SchemaInfo{{Version: "0", Text: key.schema.String()}}}
			definition.Value = Serializer{Type: p.AvroType, Schemas: []SchemaInfo{{Version: "0", Text: value.schema.String()}}}
			return errFound
		})
		if !errors.Is(err, errFound) {
			return definition, err
		}
	}
	// Clients that are connected would go on reading new values by the old schema.
	if old, ok, err := PushedDefinition(home, p.Store); err == nil && ok && !slices.Equal(StoresXML(old), StoresXML(definition)) {
		return definition, diag.Errorf("the input's schemas are not those of store %s", p.Store).WithHint("Push to another name, or define the store in stores.xml.")
	}
	return definition, nil
}

// PushedDefinition is the one that the version in use was built with.
func PushedDefinition(home settings.Home, name string) (_ Definition, pushed bool, err error) {
	store := voldemort.ReadOnlyStore(home, name)
	versions, _, err := store.Versions()
	if err != nil || len(versions) == 0 {
		return Definition{}, false, err
	}
	table, err := voldemort.OpenTable(store.Path(slices.Max(versions)))
	if err != nil {
		return Definition{}, false, err
	}
	defer table.Close()
	stores, err := ParseStores(diag.NewSource(name, string(table.Definition)))
	if err != nil || len(stores) != 1 {
		return Definition{}, false, err
	}
	return stores[0], true, nil
}

// field is a value, with its schema if it comes from an Avro file.
type field struct {
	value  any
	schema *avro.Schema
}

func (f field) encode(codec *Codec) ([]byte, error) {
	if f.schema != nil && codec.isAvro() {
		return codec.Encode(f.value)
	} else if f.schema != nil {
		f.value = avro.Unlabelled(f.schema, f.value)
	}
	if text, isText := f.value.(string); isText {
		return codec.EncodeText(text)
	}
	return codec.Encode(f.value)
}

func (p Push) pick(row show.Row) (key, value field, err error) {
	at := func(i int) field {
		if row.Schema == nil {
			return field{value: row.Fields[i].Value}
		}
		return field{row.Fields[i].Value, row.Schema.Fields[i].Schema}
	}
	find := func(name string) int {
		return slices.IndexFunc(row.Fields, func(m avro.Member) bool { return name == "" || m.Key == name })
	}
	keyAt, valueAt := find(p.KeyField), find(p.ValueField)
	switch {
	case keyAt < 0 || valueAt < 0 || keyAt == valueAt && p.ValueField != "" || len(row.Fields) < 2:
		var names []string
		for _, member := range row.Fields {
			names = append(names, member.Key)
		}
		return key, value, fmt.Errorf("the key and the value must be two of the fields %q", names)
	case p.ValueField != "":
		return at(keyAt), at(valueAt), nil
	case len(row.Fields) == 2:
		return at(keyAt), at(1 - keyAt), nil
	}
	value.value = slices.Concat(row.Fields[:keyAt], row.Fields[keyAt+1:])
	if row.Schema != nil {
		others := *row.Schema
		others.Fields = slices.Concat(others.Fields[:keyAt], others.Fields[keyAt+1:])
		value.schema = &others
	}
	return at(keyAt), value, nil
}

// Rollback puts an earlier version of a read-only store in use, or with 0 the one before.
func Rollback(ctx context.Context, files *storage.Namespace, home settings.Home, store string, version int64) (int64, error) {
	unlock, err := lockStore(ctx, files, store)
	if err != nil {
		return 0, err
	}
	defer unlock()
	return voldemort.ReadOnlyStore(home, store).Rollback(version)
}

func lockStore(ctx context.Context, files *storage.Namespace, name string) (unlock func(), err error) {
	if err := CheckName(name); err != nil {
		return nil, err
	}
	return files.Lock(ctx, "the Voldemort store "+name, storage.Exclusive)
}
