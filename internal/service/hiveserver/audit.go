package hiveserver

import (
	"bytes"
	"cmp"
	"encoding/hex"
	"encoding/json"
	"os"
	"time"

	"github.com/sengi-project/sengi/internal/diag"
)

const auditFormat = 1

// event is a line of the audit log. It has no place for a message or a value, either of which could hold a password.
type event struct {
	Format    int       `json:"format"`
	Time      time.Time `json:"time"`
	Event     string    `json:"event"`
	User      string    `json:"user,omitempty"`
	Client    string    `json:"client"`
	Session   string    `json:"session,omitempty"`
	Query     string    `json:"query,omitempty"`
	Statement string    `json:"statement,omitempty"`
	Outcome   string    `json:"outcome,omitempty"`
	SQLState  string    `json:"sql_state,omitempty"`
	Rows      int64     `json:"rows,omitempty"`
}

// event completes one. The operation may be nil.
func (s *session) event(name string, o *operation, e event) event {
	e.Event, e.User, e.Client, e.Session = name, cmp.Or(s.owner.name, "(owner)"), s.owner.address, hex.EncodeToString([]byte(s.id.GUID))
	if o != nil {
		e.Query = o.queryID()
	}
	return e
}

// audit is nil if no log is kept.
type audit struct{ file *os.File }

func openAudit(path string) (*audit, error) {
	if path == "" {
		return nil, nil
	}
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_APPEND, 0o600)
	if err != nil {
		return nil, diag.Errorf("cannot open the audit log: %w", err)
	}
	return &audit{file}, nil
}

// write adds a line in one piece.
func (a *audit) write(e event) error {
	if a == nil {
		return nil
	}
	e.Format, e.Time = auditFormat, time.Now().UTC()
	var line bytes.Buffer
	encoder := json.NewEncoder(&line)
	encoder.SetEscapeHTML(false)
	err := encoder.Encode(e)
	if err == nil {
		_, err = a.file.Write(line.Bytes())
	}
	if err != nil {
		return diag.Errorf("cannot write the audit log: %w", err)
	}
	return nil
}

func (a *audit) close() error {
	if a == nil {
		return nil
	}
	return a.file.Close()
}
