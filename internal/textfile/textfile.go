// Package textfile turns the bytes of a file that a person saved into text, whichever editor and system wrote it.
package textfile

import (
	"bufio"
	"bytes"
	"io"
	"strings"
	"unicode/utf8"

	"github.com/sengi-project/sengi/internal/diag"
)

const utf8Mark = "\ufeff"

// ByteOrderMark returns the size of the mark that a file starts with, if any. It refuses UTF-16.
func ByteOrderMark(start []byte) (int, error) {
	switch {
	case bytes.HasPrefix(start, []byte(utf8Mark)):
		return len(utf8Mark), nil
	case bytes.HasPrefix(start, []byte("\xff\xfe")), bytes.HasPrefix(start, []byte("\xfe\xff")):
		return 0, diag.New(diag.BadData, "the file is UTF-16, and Hadoop's text is UTF-8").
			WithHint("Save it as UTF-8, or convert it: iconv -f UTF-16 -t UTF-8 FILE > NEW")
	}
	return 0, nil
}

// Read is Decode for a stream, which may hold so many MiB. The limit stops a data file given by mistake from filling memory.
func Read(name string, from io.Reader, mebibytes int) (string, error) {
	content, err := io.ReadAll(io.LimitReader(from, int64(mebibytes)<<20+1))
	if err != nil {
		return "", err
	}
	if len(content) > mebibytes<<20 {
		return "", diag.Errorf("such a file may hold at most %d MiB", mebibytes).At(diag.Position{File: name})
	}
	return Decode(name, content)
}

// Decode gives the text of a script, a list or a file of settings, with no byte-order mark and with LF line ends.
// A lone CR ends a line only in a file that has no LF. UTF-16 is refused, and other bytes that are not UTF-8 stay.
func Decode(name string, content []byte) (string, error) {
	mark, err := ByteOrderMark(content)
	if err != nil || len(content) >= 2 && (content[0] == 0) != (content[1] == 0) {
		return "", diag.Errorf("the file is saved as UTF-16").At(diag.Position{File: name}).
			WithHint("Save it as UTF-8, or convert it: iconv -f UTF-16 -t UTF-8 FILE > NEW")
	}
	text := string(content[mark:])
	if !strings.Contains(text, "\n") {
		return strings.ReplaceAll(text, "\r", "\n"), nil
	}
	return strings.ReplaceAll(text, "\r\n", "\n"), nil
}

// Lines returns those of a list that are not empty.
func Lines(text string) []string {
	return strings.FieldsFunc(text, func(c rune) bool { return c == '\n' || c == '\r' })
}

// NotUTF8 returns a warning about the first such line of a script, whose letters would not equal the data's.
// It returns nil if there is none, or if the script declares its encoding, as Python and XML can.
func NotUTF8(script *diag.Source) error {
	if utf8.ValidString(script.Text) {
		return nil
	}
	number := script.LinesBefore
	for line := range strings.Lines(script.Text) {
		if number++; number <= 2 && (strings.Contains(line, "coding:") || strings.Contains(line, "coding=")) {
			return nil
		} else if !utf8.ValidString(line) {
			break
		}
	}
	return diag.New(diag.Warning, "this line is not UTF-8, so its accented letters will be misread").At(diag.Position{File: script.Name, Line: number}).
		WithHint("Save the file as UTF-8, or convert it: iconv -f LATIN1 -t UTF-8 FILE > NEW")
}

// SplitLines returns a function for one bufio.Scanner, which ends lines as Hadoop does, at LF, CR or CRLF.
// It looks at each byte of a long line once, in however many reads that arrives.
func SplitLines() bufio.SplitFunc {
	searched := 0
	return func(data []byte, atEnd bool) (int, []byte, error) {
		// A window bounds the search for an LF in a file that has only CRs.
		const window = 1024
		for searched < len(data) {
			part := data[searched:min(searched+window, len(data))]
			end := bytes.IndexByte(part, '\n')
			if end >= 0 {
				part = part[:end]
			}
			if at := bytes.IndexByte(part, '\r'); at >= 0 {
				end = at
			}
			if end < 0 {
				searched += len(part)
				continue
			}
			end += searched
			if searched = end; data[end] == '\r' && end+1 == len(data) && !atEnd {
				return 0, nil, nil
			}
			if searched = 0; bytes.HasPrefix(data[end:], []byte("\r\n")) {
				return end + 2, data[:end], nil
			}
			return end + 1, data[:end], nil
		}
		if !atEnd || len(data) == 0 {
			return 0, nil, nil
		}
		searched = 0
		return len(data), data, nil
	}
}
