package yarn

import (
	"encoding/binary"
	"errors"
	"io"

	"github.com/sengi-project/sengi/internal/diag"
	"github.com/sengi-project/sengi/internal/format"
	"github.com/sengi-project/sengi/internal/format/container"
	"github.com/sengi-project/sengi/internal/format/sequence"
	"github.com/sengi-project/sengi/internal/storage"
	"github.com/sengi-project/sengi/internal/vector"
)

// A record's value is a whole frame, or nothing. Its key is a partitionKey, or the number of the task that sends it to the coordinator.
const coordinatorKeyBytes = 4

// partitionKey is a BytesWritable whose hashCode is the partition, so that HashPartitioner sends it to the reducer with that number.
// The hash starts at 1, and each byte is added to 31 times what came before. So -31 clears it, and the rest are digits in base 31.
func partitionKey(partition int) []byte {
	key := []byte{256 - 31, 0, 0, 0, 0, 0}
	for i := len(key) - 1; i > 0; i-- {
		key[i], partition = byte(partition%31), partition/31
	}
	return key
}

// writeRecord writes Streaming's rawbytes: a key and a value, each after its length.
func writeRecord(to io.Writer, key, value []byte) error {
	head := append(binary.BigEndian.AppendUint32(nil, uint32(len(key))), key...)
	if _, err := to.Write(binary.BigEndian.AppendUint32(head, uint32(len(value)))); err != nil {
		return err
	}
	_, err := to.Write(value)
	return err
}

// maxKeyBytes is far above any key that Hadoop is given, or makes for a line of text.
const maxKeyBytes = 64

// copyValues copies the values of the rawbytes records that have a key.
func copyValues(to io.Writer, from io.Reader, wanted []byte) error {
	damaged := diag.Errorf("the input from Hadoop Streaming is not whole rawbytes records")
	var head [4 + maxKeyBytes + 4]byte
	for {
		if _, err := io.ReadFull(from, head[:4]); errors.Is(err, io.EOF) {
			return nil
		} else if err != nil {
			return damaged
		}
		size := binary.BigEndian.Uint32(head[:])
		if size > maxKeyBytes {
			return damaged
		}
		if _, err := io.ReadFull(from, head[4:4+size+4]); err != nil {
			return damaged
		}
		sink := io.Discard
		if string(head[4:4+size]) == string(wanted) {
			sink = to
		}
		if _, err := io.CopyN(sink, from, int64(binary.BigEndian.Uint32(head[4+size:]))); errors.Is(err, io.EOF) {
			return damaged
		} else if err != nil {
			return err
		}
	}
}

// readBytes is how much of a task's output is fetched at a time.
const readBytes = 256 << 10

// readMail passes on the values for the coordinator, with which a task's SequenceFile starts.
func readMail(files *storage.Namespace, uri string, take func(frame []byte) error) error {
	opened, err := files.Open(uri)
	if err != nil {
		return err
	}
	defer opened.Close()
	file := container.File{Input: format.Input{URI: uri, Size: opened.Size()}, ReaderAt: opened}
	table, err := new(sequence.Format).Open(file)
	if err != nil {
		return err
	}
	pieces, err := table.Pieces(0, file.Size, container.Query{Columns: []container.Column{{Index: sequence.Key}, {Index: sequence.Value}}, ChunkBytes: readBytes})
	past := errors.New("the shuffle has begun")
	for i := 0; i < len(pieces) && err == nil; i++ {
		err = pieces[i](file, func(batch *vector.Batch) error {
			for row := range batch.Rows {
				if len(batch.Columns[sequence.Key].Bytes(row)) != coordinatorKeyBytes {
					return past
				} else if err := take(batch.Columns[sequence.Value].Bytes(row)); err != nil {
					return err
				}
			}
			return nil
		})
	}
	if errors.Is(err, past) {
		return nil
	}
	return err
}
