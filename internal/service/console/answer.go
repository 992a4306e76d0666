package console

import (
	"encoding/json"
	"errors"
	"io"
	"io/fs"
	"mime"
	"net/http"
	"strconv"
	"unicode/utf16"

	"github.com/sengi-project/sengi/internal/diag"
)

// answer serves a request. What it returns is sent as JSON, unless that is an attachment.
type answer func(*http.Request) (any, error)

type object = map[string]any

// attachment is a download. Its size is 0 if that is not known.
type attachment struct {
	name  string
	size  int64
	write func(io.Writer) error
}

// refusal is an error with a status of its own.
type refusal struct {
	status int
	error
}

func (r refusal) Unwrap() error { return r.error }

func notFound(problem *diag.Error) error { return refusal{http.StatusNotFound, problem} }

func (handle answer) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	result, err := handle.call(r)
	if file, ok := result.(attachment); ok && err == nil {
		file.send(w)
		return
	}
	w.Header().Set("Content-Type", "application/json")
	if err != nil {
		w.WriteHeader(statusOf(err))
		result = problemOf(err)
	}
	// It fails only if the browser has gone.
	_ = json.NewEncoder(w).Encode(result)
}

func (handle answer) call(r *http.Request) (_ any, err error) {
	defer diag.Recover(&err)
	return handle(r)
}

func (a attachment) send(w http.ResponseWriter) {
	w.Header().Set("Content-Type", "application/octet-stream")
	w.Header().Set("Content-Disposition", mime.FormatMediaType("attachment", map[string]string{"filename": a.name}))
	if a.size > 0 {
		w.Header().Set("Content-Length", strconv.FormatInt(a.size, 10))
	}
	if a.write(w) != nil {
		// A broken connection keeps the browser from taking half a file for the whole.
		panic(http.ErrAbortHandler)
	}
}

func statusOf(err error) int {
	switch refused, ok := errors.AsType[refusal](err); {
	case ok:
		return refused.status
	case errors.Is(err, fs.ErrNotExist):
		return http.StatusNotFound
	case errors.Is(err, fs.ErrExist):
		return http.StatusConflict
	case diag.From(err).Kind == diag.Bug:
		return http.StatusInternalServerError
	}
	return http.StatusBadRequest
}

// problem is a diag.Error for the page. Start and End count UTF-16 units in the line, as JavaScript does.
type problem struct {
	Kind    string `json:"kind"`
	Message string `json:"message"`
	Hint    string `json:"hint"`
	File    string `json:"file"`
	Line    int    `json:"line"`
	Start   int    `json:"start"`
	End     int    `json:"end"`
}

// problemOf gives nil for nil.
func problemOf(err error) *problem {
	if err == nil {
		return nil
	}
	message := diag.From(err)
	at := message.Position
	units := func(bytes int) int { return len(utf16.Encode([]rune(at.Text[:bytes]))) }
	return &problem{message.Kind.String(), message.Message, message.NextSteps(), at.File, at.Line, units(at.Start), units(at.End)}
}

// maxBodyBytes bounds a script too.
const maxBodyBytes = 2 << 20

// body reads a request's JSON.
func body[T any](r *http.Request) (value T, err error) {
	err = json.NewDecoder(http.MaxBytesReader(nil, r.Body, maxBodyBytes)).Decode(&value)
	if _, tooLong := errors.AsType[*http.MaxBytesError](err); tooLong {
		err = diag.Errorf("the console takes scripts of up to %d MB", maxBodyBytes>>20).WithHint("Run a longer one from the command line.")
	}
	return value, err
}

// number reads a parameter that is from 0 to most. One that is missing or is no number counts as 0.
func number(r *http.Request, name string, most int) int {
	value, _ := strconv.Atoi(r.URL.Query().Get(name))
	return min(max(value, 0), most)
}

// pageLength is how many files, tables or jobs one answer lists.
const pageLength = 200

// pageOf returns the items from the request's "from" on.
func pageOf[T any](r *http.Request, items []T) []T {
	items = items[number(r, "from", len(items)):]
	return items[:min(len(items), pageLength)]
}
