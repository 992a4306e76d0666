package storage

import (
	"errors"
	"io/fs"
	"os"
	"path"
)

// receipt is a small named text that changes together with the data of a transaction.
type receipt struct{ Name, Text string }

const receiptsDir = "receipts"

// WithReceipt returns a view in which CommitAll also sets a receipt, so that after any failure or kill either both
// have happened or neither. The name is a plain file name. The view needs no Close of its own.
func (n *Namespace) WithReceipt(name, text string) *Namespace {
	view := *n
	view.receipt = &receipt{name, text}
	return &view
}

// Receipt reads one. Call it after Lock, which finishes what a killed holder began.
func (s *stores) Receipt(name string) (text string, found bool, err error) {
	content, err := os.ReadFile(s.settings.Home.System(receiptsDir, path.Base(name)))
	if errors.Is(err, fs.ErrNotExist) {
		return "", false, nil
	}
	return string(content), err == nil, err
}

// SetReceipt changes one apart from any transaction.
func (s *stores) SetReceipt(name, text string) error {
	return s.putRecord(receiptsDir, name, []byte(text))
}
