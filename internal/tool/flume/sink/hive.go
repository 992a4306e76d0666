package sink

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/sengi-project/sengi/internal/diag"
	"github.com/sengi-project/sengi/internal/session/hivesession"
	"github.com/sengi-project/sengi/internal/storage"
	"github.com/sengi-project/sengi/internal/tool/flume/component"
)

const (
	// hiveLinger gathers events, since each batch adds a file to the table.
	hiveLinger = 3 * time.Second
	// staged is the temporary table that holds a batch.
	staged = "sengi_flume_batch"
)

// hive adds each batch to a table with one INSERT, from files of text that it writes for it.
type hive struct {
	*component.Config
	table      string
	partition  []*component.Template
	autoCreate bool
	demand     component.Demand
	// delimited is nil for JSON.
	delimited *delimited

	session *hivesession.Session
	// failure and rows are what the last statement gave.
	failure error
	rows    [][]string
}

type column struct{ name, typeName string }

func quoteName(name string) string { return "`" + strings.ReplaceAll(name, "`", "``") + "`" }

func newHive(c *component.Config) component.Sink {
	c.Tuning("hive.metastore hive.txnsPerBatchAsk heartBeatInterval maxOpenConnections callTimeout idleTimeout hive.proxyUser")
	h := &hive{
		Config: c, table: quoteName(c.Required("hive.database")) + "." + quoteName(c.Required("hive.table")), autoCreate: c.Bool("autoCreatePartitions", true),
		demand: component.Demand{Size: c.Int("batchSize", 15_000, 1), Linger: hiveLinger},
	}
	c.Tuning("round roundUnit roundValue timeZone useLocalTimeStamp")
	if values, ok := c.Lookup("hive.partition"); ok {
		for value := range strings.SplitSeq(values, ",") {
			h.partition = append(h.partition, c.Template("hive.partition", value, c, "minute"))
		}
	}
	if c.Required("serializer"); c.Choice("serializer", "DELIMITED "+classes+"hive.HiveDelimitedTextSerializer", "JSON "+classes+"hive.HiveJsonSerializer") == "DELIMITED" {
		h.delimited = newDelimited(c.Sub("serializer"))
	}
	return h
}

func (h *hive) Demand() component.Demand { return h.demand }

func (h *hive) Open(ctx context.Context, _ component.Channel) error {
	h.Storage.FlushCommits()
	h.session = hivesession.New(hivesession.Config{
		Settings: h.Settings, Storage: h.Storage, Stdout: h.Process.Stderr, Stderr: h.Process.Stderr, Results: h, Host: h.Process, Silent: true,
		Report: func(err error, code int) int {
			h.failure = diag.From(err).At(diag.Position{})
			return code
		},
	})
	_, _, err := h.describe(ctx)
	if err = cmp.Or(err, h.session.Configure("hive.variable.substitute", "false")); err != nil {
		return errors.Join(err, h.session.Close())
	}
	return nil
}

func (h *hive) Close() error { return h.session.Close() }

// Columns is hivesession.Receiver's.
func (h *hive) Columns([]hivesession.Column) error { return nil }

// Row is hivesession.Receiver's.
func (h *hive) Row(fields [][]byte) error {
	row := make([]string, len(fields))
	for i, field := range fields {
		row[i] = strings.TrimSpace(string(field))
	}
	h.rows = append(h.rows, row)
	return nil
}

func (h *hive) run(ctx context.Context, format string, args ...any) error {
	h.failure, h.rows = nil, nil
	if code := h.session.Run(ctx, diag.NewSource(h.Log.Name, fmt.Sprintf(format, args...))); code != 0 {
		return cmp.Or(h.failure, ctx.Err(), fmt.Errorf("a statement on %s ended with code %d", h.table, code))
	}
	return nil
}

// describe reads the table afresh, since it may be altered while the agent runs.
func (h *hive) describe(ctx context.Context) (columns []column, keys []string, err error) {
	if err := h.run(ctx, "DESCRIBE %s", h.table); err != nil {
		return nil, nil, diag.Errorf("%s cannot write to %s: %w", h.Log.Name, h.table, err).WithHint("Create the table first. The sink uses sengi's own catalog.")
	}
	// The keys follow the columns, and come again below a heading.
	inKeys := false
	for _, row := range h.rows {
		if inKeys = inKeys || row[0] == ""; !inKeys {
			columns = append(columns, column{row[0], row[1]})
		} else if row[0] != "" && row[0][0] != '#' {
			keys = append(keys, row[0])
		}
	}
	if columns = columns[:len(columns)-len(keys)]; len(keys) != len(h.partition) {
		return nil, nil, diag.Errorf("%s has %d partition keys, but %s gives %d values", h.table, len(keys), h.Key("hive.partition"), len(h.partition))
	}
	if h.delimited != nil {
		err = h.delimited.bind(columns)
	}
	return columns, keys, err
}

func (h *hive) Write(ctx context.Context, batch *component.Batch) error {
	columns, keys, err := h.describe(ctx)
	if err != nil {
		return err
	}
	events := batch.Events
	if h.delimited == nil {
		if events, err = h.readable(ctx, columns, events); err != nil || len(events) == 0 {
			return err
		}
	}
	specs, texts, err := h.sort(events, keys)
	if err != nil {
		return err
	}
	var inserts strings.Builder
	for i, spec := range specs {
		if !h.autoCreate && spec != "" {
			if err := h.run(ctx, "DESCRIBE %s %s", h.table, spec); err != nil {
				return err
			}
		}
		fmt.Fprintf(&inserts, " INSERT INTO TABLE %s %s SELECT * WHERE INPUT__FILE__NAME LIKE '%%/%d'", h.table, spec, i)
	}
	return h.withRows(ctx, columns, texts, "FROM "+staged+inserts.String())
}

// readable leaves out the events that are not JSON for these columns, as Flume does. It finds them by halves.
func (h *hive) readable(ctx context.Context, columns []column, events []component.Event) ([]component.Event, error) {
	var text []byte
	for _, event := range events {
		var err error
		if text, err = h.appendRow(text, event.Body); err != nil {
			return nil, err
		}
	}
	err := h.withRows(ctx, columns, [][]byte{text}, "SELECT count(struct(*)) FROM "+staged)
	if err == nil || diag.From(err).Kind != diag.BadData {
		return events, err
	}
	if len(events) == 1 {
		h.Counters.Add("EventWriteFail", 1)
		h.Log.Warn("Parse failed, so this event is left out: %s: %q", diag.From(err).Message, events[0].Body)
		return nil, nil
	}
	first, err := h.readable(ctx, columns, events[:len(events)/2])
	if err != nil {
		return nil, err
	}
	second, err := h.readable(ctx, columns, events[len(events)/2:])
	return slices.Concat(first, second), err
}

// sort returns the PARTITION clause and the rows of each partition.
func (h *hive) sort(events []component.Event, keys []string) (specs []string, texts [][]byte, err error) {
	places, now, at := map[string]int{}, time.Now(), 0
	for i, event := range events {
		if i == 0 || !event.Headers.Same(events[i-1].Headers) {
			spec, err := h.spec(event.Headers, keys, now)
			if err != nil {
				return nil, nil, err
			}
			var known bool
			if at, known = places[spec]; !known {
				at, places[spec] = len(specs), len(specs)
				specs, texts = append(specs, spec), append(texts, nil)
			}
		}
		if texts[at], err = h.appendRow(texts[at], event.Body); err != nil {
			return nil, nil, err
		}
	}
	return specs, texts, nil
}

func (h *hive) spec(headers component.Headers, keys []string, now time.Time) (string, error) {
	if len(keys) == 0 {
		return "", nil
	}
	pairs := make([]string, len(keys))
	for i, template := range h.partition {
		value, err := template.Append(nil, headers, now)
		if err != nil {
			return "", err
		}
		pairs[i] = quoteName(keys[i]) + "=" + quoteText(cmp.Or(string(value), "__HIVE_DEFAULT_PARTITION__"))
	}
	return "PARTITION (" + strings.Join(pairs, ", ") + ")", nil
}

// quoteText spells in octal whatever could end a literal or a statement.
func quoteText(text string) string {
	quoted := []byte{'\''}
	for _, next := range []byte(text) {
		if next < ' ' || strings.IndexByte(`'"\;$`+"`", next) >= 0 {
			quoted = fmt.Appendf(quoted, `\%03o`, next)
		} else {
			quoted = append(quoted, next)
		}
	}
	return string(quoted) + "'"
}

func (h *hive) appendRow(dst, body []byte) ([]byte, error) {
	if h.delimited != nil {
		return h.delimited.appendRow(dst, body)
	}
	for _, next := range body {
		if next == '\n' || next == '\r' {
			next = ' '
		}
		dst = append(dst, next)
	}
	return append(dst, '\n'), nil
}

// withRows runs a statement while the table staged has some files, which are named by their places.
func (h *hive) withRows(ctx context.Context, columns []column, texts [][]byte, statement string) (err error) {
	scratch, err := h.Storage.ScratchDir()
	if err != nil {
		return err
	}
	folder, err := os.MkdirTemp(scratch, "flume")
	if err != nil {
		return err
	}
	defer os.RemoveAll(folder)
	for i, text := range texts {
		if err := os.WriteFile(filepath.Join(folder, strconv.Itoa(i)), text, 0o600); err != nil {
			return err
		}
	}
	definitions, serde := make([]string, len(columns)), `'org.apache.hive.hcatalog.data.JsonSerDe'`
	for i, c := range columns {
		definitions[i] = quoteName(c.name) + " " + c.typeName
	}
	if h.delimited != nil {
		serde = `'org.apache.hadoop.hive.serde2.lazy.LazySimpleSerDe' WITH SERDEPROPERTIES ('escape.delim'='\\', 'serialization.escape.crlf'='true')`
	}
	if err := h.run(ctx, "CREATE TEMPORARY EXTERNAL TABLE %s (%s) ROW FORMAT SERDE %s LOCATION %s",
		staged, strings.Join(definitions, ", "), serde, quoteText(storage.LocalURI(folder))); err != nil {
		return err
	}
	err = h.run(ctx, "%s", statement)
	h.Log.Error(h.run(context.WithoutCancel(ctx), "DROP TABLE %s", staged))
	return err
}
