package cluster

import (
	"bytes"
	"encoding/binary"
	"errors"
	"io"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/sengi-project/sengi/internal/diag"
	"github.com/sengi-project/sengi/internal/plan"
	"github.com/sengi-project/sengi/internal/storage"
)

// A program's files that tasks cannot open for themselves go to them in pieces:
//
//	filePayload; the offset in 8 bytes; a relative path, which for a folder ends in a slash; a zero; the bytes
//
// In the plan, such a file's path is shippedScheme and the first name of that path.
const (
	shippedScheme = "shipped:"
	// deepestFolder stops a link that leads back up.
	deepestFolder = 64
)

// withShippedFiles returns the pipe as tasks run it. A file that is missing is left for them to report.
func (c *coordinator) withShippedFiles(n *plan.Pipe) *plan.Pipe {
	pipe := *n
	pipe.Program.Files = slices.Clone(n.Program.Files)
	for i, file := range pipe.Program.Files {
		uri := file.Path
		if file.Local && filepath.IsAbs(file.Path) {
			uri = storage.LocalURI(file.Path)
		} else if file.Local {
			uri = storage.LocalURI(filepath.Join(c.Config.Host.Dir, file.Path))
		}
		if !storage.IsLocal(uri) && c.Runner.Check(c.ctx, []string{uri}) == nil || !c.exists(uri) {
			continue
		}
		if !slices.Contains(c.shipped, uri) {
			c.shipped = append(c.shipped, uri)
		}
		pipe.Program.Files[i].Path = shippedScheme + strconv.Itoa(slices.Index(c.shipped, uri))
	}
	return &pipe
}

func (c *coordinator) exists(uri string) bool {
	if _, isFolder, _ := c.Config.Folder(uri); isFolder {
		return true
	}
	file, err := c.Config.Open(uri)
	return err == nil && file.Close() == nil
}

// shippedFiles lists those of a node by their numbers.
func shippedFiles(n plan.Node) (numbers []int) {
	if pipe, ok := n.(*plan.Pipe); ok {
		for _, file := range pipe.Program.Files {
			name, isShipped := strings.CutPrefix(file.Path, shippedScheme)
			if number, err := strconv.Atoi(name); isShipped && err == nil {
				numbers = append(numbers, number)
			}
		}
	}
	return numbers
}

// writeFile writes the frames of a file or a folder.
func (c *coordinator) writeFile(to io.Writer, uri, name string) error {
	start := func(name string, offset int64) []byte {
		return append(append(binary.BigEndian.AppendUint64([]byte{filePayload}, uint64(offset)), name...), 0)
	}
	if children, isFolder, err := c.Config.Folder(uri); isFolder {
		if strings.Count(name, "/") > deepestFolder {
			return diag.Errorf("cannot ship %s: its folders are more than %d deep", uri, deepestFolder)
		}
		err = errors.Join(err, WriteFrame(to, everyTask, start(name+"/", 0)))
		for i := 0; i < len(children) && err == nil; i++ {
			err = c.writeFile(to, children[i], name+"/"+path.Base(children[i]))
		}
		return err
	}
	file, err := c.Config.Open(uri)
	if err != nil {
		return err
	}
	defer file.Close()
	for offset, count := int64(0), int64(largestPage); count == largestPage && err == nil; offset += count {
		piece := bytes.NewBuffer(start(name, offset))
		if count, err = piece.ReadFrom(io.NewSectionReader(file, offset, largestPage)); err == nil {
			err = WriteFrame(to, everyTask, piece.Bytes())
		}
	}
	return err
}

// placePiece puts the content of a payload below a folder.
func placePiece(folder string, payload []byte) error {
	const nameStart = 9
	name, content, whole := bytes.Cut(payload[min(nameStart, len(payload)):], []byte{0})
	if !whole || !filepath.IsLocal(string(name)) {
		return errDamaged()
	}
	target := filepath.Join(folder, string(name))
	if bytes.HasSuffix(name, []byte("/")) {
		return os.MkdirAll(target, 0o700)
	} else if err := os.MkdirAll(filepath.Dir(target), 0o700); err != nil {
		return err
	}
	file, err := os.OpenFile(target, os.O_WRONLY|os.O_CREATE, 0o700)
	if err != nil {
		return err
	}
	_, err = file.WriteAt(content, int64(binary.BigEndian.Uint64(payload[1:])))
	return errors.Join(err, file.Close())
}

// findShippedFiles points a task's pipe at the folder that its files were placed in.
func findShippedFiles(pipe *plan.Pipe, folder string) {
	for i := range pipe.Program.Files {
		file := &pipe.Program.Files[i]
		if name, isShipped := strings.CutPrefix(file.Path, shippedScheme); isShipped {
			if file.Path = filepath.Join(folder, name); !file.Local {
				file.Path = storage.LocalURI(file.Path)
			}
		}
	}
}
