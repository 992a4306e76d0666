package descriptor

import (
	"cmp"
	"crypto/rand"
	"encoding/binary"
	"errors"
	"io/fs"
	"strings"

	"github.com/sengi-project/sengi/internal/diag"
	"github.com/sengi-project/sengi/internal/format"
	"github.com/sengi-project/sengi/internal/format/writable"
	"github.com/sengi-project/sengi/internal/function/jaqlfn"
)

// This file has the builtins that look at files and their splits.

func (s *Stores) ls(_ *jaqlfn.Call, args []value) (value, error) {
	pattern, err := required[string]("the pattern of ls", args[0])
	if err != nil {
		return nil, err
	}
	entries, err := s.Storage.Glob(pattern)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, err
	}
	listing := []value{}
	for _, entry := range entries {
		attributes, err := s.Storage.AttributesOf(entry)
		if err != nil {
			return nil, err
		}
		r := fields("modifyTime", jaqlfn.Date(entry.ModTime.UnixMilli()), "length", entry.Size, "blockSize", int64(0), "replication", int64(attributes.Replication),
			"path", entry.URI, "owner", attributes.Owner, "group", attributes.Group, "permission", attributes.Mode.Perm().String()[1:])
		if r = with(r, "accessTime", nil); attributes.Accessed > 0 {
			r = with(r, "accessTime", jaqlfn.Date(attributes.Accessed))
		}
		if !entry.IsDir {
			r = with(r, "blockSize", cmp.Or(attributes.BlockSize, blockBytes))
		}
		listing = append(listing, r)
	}
	return listing, nil
}

func (s *Stores) hdfsShell(call *jaqlfn.Call, args []value) (value, error) {
	command, err := required[string]("the command of hdfsShell", args[0])
	if err != nil {
		return nil, err
	}
	// Hadoop 0.20's FsShell gives -1 for any failure but that of -test.
	words := strings.Fields(command)
	code := s.Shell(call.Context(), words)
	if code != 0 && (code != 1 || words[0] != "-test") {
		code = -1
	}
	return int64(code), call.Context().Err()
}

func (s *Stores) getHdfsPath(_ *jaqlfn.Call, args []value) (value, error) {
	name, err := required[string]("the path", args[0])
	if err != nil {
		return nil, err
	}
	entry, err := s.Storage.Stat(name)
	if errors.Is(err, fs.ErrNotExist) {
		err = s.Storage.Missing(name)
	}
	return entry.URI, err
}

func (s *Stores) hadoopTemp(_ *jaqlfn.Call, args []value) (value, error) {
	schema, err := required[*jaqlfn.Schema]("the schema of HadoopTemp", args[0])
	if err != nil {
		return nil, err
	}
	name := "jaqltemp_" + strings.ToLower(rand.Text()[:16])
	s.mutex.Lock()
	defer s.mutex.Unlock()
	s.temporaries = append(s.temporaries, name)
	return fields("type", "jaqltemp", "location", name, "options", fields("schema", schema)), nil
}

// expandFD lists in a descriptor the files that it has written.
func (s *Stores) expandFD(_ *jaqlfn.Call, args []value) (value, error) {
	u, err := s.resolve(args[0], writing)
	if err != nil {
		return nil, err
	}
	if get(u.options, "adapter") != hadoopOutput || get(u.options, "format") == tableOutput {
		return args[0], nil
	}
	files, err := s.inputs(u, u.locations())
	names := []value{}
	for _, file := range files {
		names = append(names, file.URI)
	}
	return with(with(u.descriptor, "location", names), "expanded", true), cmp.Or(u.err, err)
}

const fileSplitClass = mapredPackage + "FileSplit"

// encodeSplit follows FileSplit.write.
func encodeSplit(split format.Split, hosts []value) (value, error) {
	encoded, err := appendUTF(nil, split.File)
	encoded = binary.BigEndian.AppendUint64(binary.BigEndian.AppendUint64(encoded, uint64(split.Offset)), uint64(split.Length))
	return fields("class", fileSplitClass, "split", encoded, "locations", append([]value{}, hosts...)), err
}

func decodeSplit(given value) (format.Split, error) {
	r, _ := given.(record)
	encoded, _ := get(r, "split").([]byte)
	d := decoder{Cursor: writable.Cursor{Data: encoded}}
	split := format.Split{File: d.UTF(), Offset: int64(d.word(8)), Length: int64(d.word(8))}
	if d.Failed || get(r, "class") != fileSplitClass || split.Offset < 0 || split.Length < 0 {
		return split, diag.Errorf("%s is not a split of a file", brief(given)).WithHint("inputSplits and makeFileSplit give those.")
	}
	return split, nil
}

func (s *Stores) inputSplits(_ *jaqlfn.Call, args []value) (value, error) {
	u, err := s.resolve(args[0], reading)
	if err != nil {
		return nil, err
	}
	if kind := get(u.options, "format"); kind != textInput && kind != sequenceInput && kind != anyJSONInput {
		return nil, diag.New(diag.Unsupported, "the splits of a descriptor whose format is %s", brief(kind))
	}
	splits, err := s.splits(u, u.locations())
	u.fail(err)
	encoded := make([]value, len(splits))
	for i := 0; i < len(splits) && u.err == nil; i++ {
		encoded[i], u.err = encodeSplit(splits[i], []value{"localhost"})
	}
	return encoded, u.err
}

func makeFileSplit(_ *jaqlfn.Call, args []value) (value, error) {
	file, fileErr := required[string]("the file of a split", args[0])
	start, startErr := jaqlfn.ExactLong(args[1])
	length, lengthErr := jaqlfn.ExactLong(args[2])
	hosts, hostsErr := as[[]value]("the hosts of a split", args[3])
	split, err := encodeSplit(format.Split{File: file, Offset: start, Length: length}, hosts)
	return split, cmp.Or(fileErr, startErr, lengthErr, hostsErr, err)
}

func fileSplitToRecord(_ *jaqlfn.Call, args []value) (value, error) {
	split, err := decodeSplit(args[0])
	if err != nil {
		return nil, err
	}
	hosts, _ := get(args[0].(record), "locations").([]value)
	return fields("path", split.File, "start", split.Offset, "length", split.Length, "locations", append([]value{}, hosts...)), nil
}
