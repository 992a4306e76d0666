package fsshell

import (
	"cmp"
	"crypto/md5"
	"encoding/binary"
	"errors"
	"fmt"
	"hash/crc32"
	"io"
	"io/fs"
	"slices"
	"strings"
	"time"

	"github.com/sengi-project/sengi/internal/diag"
	"github.com/sengi-project/sengi/internal/stoppable"
	"github.com/sengi-project/sengi/internal/storage"
	"github.com/sengi-project/sengi/internal/storage/hdfs"
)

const (
	defaultBlockSize = 128 << 20
	localBlockSize   = 32 << 20
	// bytesPerChecksum is the default of dfs.bytes-per-checksum.
	bytesPerChecksum = 512
	// excerptBytes is how much -head and -tail show.
	excerptBytes = 1024
)

// hasBlocks reports whether a URI is on HDFS, or in the sandbox that stands in for it.
func hasBlocks(uri string) bool { return !storage.IsLocal(uri) && !storage.IsS3(uri) }

func blockSize(i item, attributes storage.Attributes) int64 {
	switch {
	case storage.IsS3(i.URI) && !i.IsDir:
		// S3A's default is the same.
		return localBlockSize
	case storage.IsLocal(i.URI):
		return localBlockSize
	case i.IsDir:
		return 0
	}
	return cmp.Or(attributes.BlockSize, defaultBlockSize)
}

// accessTime is the time that -touch set, since reading records none.
func accessTime(i item, attributes storage.Attributes) time.Time {
	if attributes.Accessed != 0 || i.IsDir && !storage.IsLocal(i.URI) {
		return time.UnixMilli(attributes.Accessed)
	}
	return i.ModTime
}

// name is "" for a root, as in Hadoop's Path.
func (i item) name() string { return strings.TrimPrefix(i.Name(), "/") }

func stat(c *call, args []string) error {
	format := "%y"
	if strings.Contains(args[0], "%") {
		if format, args = args[0], args[1:]; len(args) == 0 {
			return c.misuse("Not enough arguments: expected 1 but got 0")
		}
	}
	return c.forTrees(args, c.flags["R"], func(i item) error {
		a, err := c.Storage.Attributes(i.URI)
		if err != nil {
			return err
		}
		kind, octal, accessed := "regular file", uint32(a.Mode.Perm()), accessTime(i, a)
		if i.IsDir {
			kind = "directory"
		}
		if a.Mode&fs.ModeSticky != 0 {
			octal |= 0o1000
		}
		fields := map[byte]any{
			'a': fmt.Sprintf("%o", octal), 'A': permissions(a.Mode), 'b': i.Size, 'F': kind, 'g': a.Group, 'n': i.name(), 'o': blockSize(i, a),
			'r': a.Replication, 'u': a.Owner, 'x': accessed.UTC().Format(time.DateTime), 'X': accessed.UnixMilli(),
			'y': i.ModTime.UTC().Format(time.DateTime), 'Y': i.ModTime.UnixMilli(),
		}
		var line []byte
		for at := 0; at < len(format); at++ {
			if format[at] != '%' {
				line = append(line, format[at])
			} else if at++; at < len(format) {
				line = fmt.Append(line, cmp.Or(fields[format[at]], any(format[at:at+1])))
			}
		}
		fmt.Fprintf(c.out, "%s\n", line)
		return nil
	})
}

// forLiteral runs action on a path that is no glob.
func (c *call) forLiteral(name string, action func(item) error) error {
	file, err := c.literal(c.Storage, name)
	if err != nil {
		return err
	}
	return c.readable(action)(file)
}

func head(c *call, args []string) error {
	return c.forLiteral(args[0], func(file item) error {
		return c.read(file, func(content io.Reader) error {
			_, err := io.Copy(c.out, io.LimitReader(content, excerptBytes))
			return err
		})
	})
}

func tail(c *call, args []string) error {
	pause, err := time.ParseDuration(cmp.Or(c.values["s"], "5000") + "ms")
	if err != nil {
		return c.misuse("For input string: %q", c.values["s"])
	}
	return c.forLiteral(args[0], func(file item) error {
		if file.IsDir {
			return pathError(file.shown, isDirectory)
		}
		for offset := max(file.Size-excerptBytes, 0); ; {
			open, err := c.Storage.Open(file.URI)
			if err != nil {
				return err
			}
			_, err = io.Copy(c.out, io.NewSectionReader(open, offset, max(open.Size()-offset, 0)))
			if offset = open.Size(); errors.Join(open.Close(), err) != nil || !c.flags["f"] {
				return err
			}
			c.out.Flush()
			if !stoppable.Sleep(c.ctx, pause) {
				return nil
			}
		}
	})
}

// writeChunkSums writes the CRC of each bytesPerChecksum of content, and returns how many bytes it read.
func writeChunkSums(to io.Writer, content io.Reader, table *crc32.Table) (read int64, err error) {
	buffer, sums := make([]byte, 256*bytesPerChecksum), []byte(nil)
	for {
		n, err := io.ReadFull(content, buffer)
		sums, read = sums[:0], read+int64(n)
		for chunk := range slices.Chunk(buffer[:n], bytesPerChecksum) {
			sums = binary.BigEndian.AppendUint32(sums, crc32.Checksum(chunk, table))
		}
		if _, failed := to.Write(sums); failed != nil || errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF) {
			return read, failed
		} else if err != nil {
			return read, err
		}
	}
}

// hdfsChecksum is MD5MD5CRC32FileChecksum: a digest of each block's digest of its chunks' CRCs.
func hdfsChecksum(content io.Reader, block int64) (string, error) {
	var digests []byte
	for read := block; read == block; {
		digest := md5.New()
		var err error
		if read, err = writeChunkSums(digest, io.LimitReader(content, block), crc32.MakeTable(crc32.Castagnoli)); err != nil {
			return "", err
		} else if read > 0 {
			digests = digest.Sum(digests)
		}
	}
	return hdfs.FileChecksum(digests, "CRC32C", bytesPerChecksum, block/bytesPerChecksum), nil
}

func checksum(c *call, args []string) error {
	if c.otherChecksum != "" {
		return diag.New(diag.Unsupported, "%s", c.otherChecksum)
	}
	return c.forArguments(args, c.readable(func(file item) error {
		return c.read(file, func(content io.Reader) error {
			attributes, err := c.Storage.Attributes(file.URI)
			sum := "NONE"
			if cluster, path, ok := c.clusterOf(file.URI); ok && err == nil {
				sum, err = cluster.Checksum(path)
			} else if err == nil && hasBlocks(file.URI) {
				sum, err = hdfsChecksum(content, blockSize(file, attributes))
			}
			if err != nil {
				return err
			}
			if c.flags["v"] {
				sum += fmt.Sprint("\tBlockSize=", blockSize(file, attributes))
			}
			fmt.Fprintf(c.out, "%s\t%s\n", file.shown, sum)
			return nil
		})
	}))
}

// find has only "and" for an operator, so its expression is a list of steps that ends at the first to fail.
func find(c *call, args []string) error {
	for len(args) > 0 && (args[0] == "-L" || args[0] == "-H") {
		args = args[1:]
	}
	paths := slices.IndexFunc(append(slices.Clip(args), "-"), func(arg string) bool { return strings.HasPrefix(arg, "-") })
	printer := func(end string) func(item) bool {
		return func(i item) bool { fmt.Fprint(c.out, i.shown, end); return true }
	}
	var steps []func(item) bool
	prints := false
	for words := args[paths:]; len(words) > 0; words = words[1:] {
		switch word := words[0]; word {
		case "-a", "-and", "(", ")":
		case "-print":
			steps, prints = append(steps, printer("\n")), true
		case "-print0":
			steps, prints = append(steps, printer("\x00")), true
		case "-name", "-iname":
			if words = words[1:]; len(words) == 0 {
				return c.misuse("%s needs a pattern", word)
			}
			fold := strings.Clone
			if word == "-iname" {
				fold = strings.ToLower
			}
			matches, err := storage.NameMatcher(fold(words[0]))
			if err != nil {
				return err
			}
			steps = append(steps, func(i item) bool { return matches(fold(i.name())) })
		default:
			return diag.Errorf("Unexpected argument: %s", word).WithHint("Hadoop's find has only -name, -iname, -print, -print0 and -a.")
		}
	}
	if !prints {
		steps = append(steps, printer("\n"))
	}
	return c.forTrees(orElse(args[:paths], "."), true, func(i item) error {
		for _, step := range steps {
			if !step(i) {
				break
			}
		}
		return nil
	})
}
