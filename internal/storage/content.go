package storage

import "io"

// Copier is a File that can write itself out faster than it can be read into a caller's buffer.
type Copier interface {
	CopyTo(w io.Writer) (written int64, err error)
}

// Content reads a file from its start. io.Copy of it uses a Copier's own way.
func Content(file File) io.Reader {
	section := io.NewSectionReader(file, 0, file.Size())
	if copier, ok := file.(Copier); ok {
		return copiedContent{section, copier}
	}
	return section
}

type copiedContent struct {
	*io.SectionReader
	copier Copier
}

func (c copiedContent) WriteTo(w io.Writer) (int64, error) {
	if at, _ := c.Seek(0, io.SeekCurrent); at > 0 {
		return io.Copy(w, c.SectionReader)
	}
	written, err := c.copier.CopyTo(w)
	_, _ = c.Seek(written, io.SeekStart)
	return written, err
}
