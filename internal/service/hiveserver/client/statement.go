package client

import (
	"bytes"
	"cmp"
	"context"
	"strconv"
	"strings"
	"time"

	"github.com/sengi-project/sengi/internal/diag"
	"github.com/sengi-project/sengi/internal/javalike"
	"github.com/sengi-project/sengi/internal/lang/hive"
	"github.com/sengi-project/sengi/internal/lang/hive/types"
	"github.com/sengi-project/sengi/internal/service/hiveserver/wire"
	"github.com/sengi-project/sengi/internal/session/hivesession"
)

const (
	fetchRows = 10_000
	// leastPoll spares a server that answers at once when it is asked for a statement's state.
	leastPoll = 50 * time.Millisecond
)

// failureOf gives a *hive.Failure, with the server's words.
func failureOf(status wire.Status) error {
	first, rest, _ := strings.Cut(cmp.Or(wire.Value(status.Message), "the server gave no reason"), "\n")
	message := diag.Errorf("%s (state=%s,code=%d)", strings.TrimPrefix(first, "error: "), wire.Value(status.SQLState), wire.Value(status.ErrorCode))
	return &hive.Failure{Code: hive.Code(cmp.Or(wire.Value(status.ErrorCode), 1)), Message: message.WithHint("%s", rest)}
}

func check(status wire.Status, err error) error {
	if err == nil && status.Code >= wire.Failure {
		return failureOf(status)
	}
	return err
}

// Execute runs a statement, and cancels it if ctx ends. Log, if set, takes each line of the statement's log.
func (c *Connection) Execute(ctx context.Context, statement string, to hivesession.Receiver, log func(line string)) error {
	if c.guard != nil {
		if err := c.guard(statement); err != nil {
			return err
		}
	}
	return c.perform(ctx, "ExecuteStatement", wire.ExecuteRequest{Session: c.session, Statement: statement, Async: true}, to, log)
}

// Inquire asks for the tables, or the columns of the tables, that match a name.
func (c *Connection) Inquire(ctx context.Context, q hivesession.Inquiry, to hivesession.Receiver) error {
	method := map[hivesession.Subject]string{hivesession.Tables: "GetTables", hivesession.Columns: "GetColumns"}[q.Subject]
	return c.perform(ctx, method, wire.ListRequest{Session: c.session, Name: &q.Name}, to, nil)
}

func (c *Connection) perform(ctx context.Context, method string, request any, to hivesession.Receiver, log func(string)) error {
	if err := ctx.Err(); err != nil {
		return err
	}
	started, err := Call[wire.Response](ctx, c, method, request)
	if err = check(started.Status, err); err != nil {
		return err
	} else if started.Operation == nil {
		return diag.Errorf("the server gave no handle for the statement")
	}
	handle := *started.Operation
	err = c.await(ctx, &handle, log)
	if err == nil && handle.HasResultSet {
		err = c.deliver(ctx, handle, to)
		c.relayLog(ctx, handle, log)
	}
	if ctx.Err() != nil {
		// Closing it must follow either way.
		_, _ = Call[wire.Response](ctx, c, "CancelOperation", wire.OperationRequest{Operation: handle})
	}
	_, closing := Call[wire.Response](ctx, c, "CloseOperation", wire.OperationRequest{Operation: handle})
	return cmp.Or(err, closing)
}

func (c *Connection) await(ctx context.Context, handle *wire.OperationHandle, log func(string)) error {
	for ctx.Err() == nil {
		asked := time.Now()
		now, err := Call[wire.StateResponse](ctx, c, "GetOperationStatus", wire.OperationRequest{Operation: *handle})
		if err = check(now.Status, err); err != nil {
			return err
		}
		switch c.relayLog(ctx, *handle, log); now.State {
		case wire.Finished:
			handle.HasResultSet = *cmp.Or(now.HasResultSet, &handle.HasResultSet)
			return nil
		case wire.Failed, wire.Cancelled, wire.TimedOut, wire.Closed, wire.Unknown:
			return failureOf(wire.Status{SQLState: now.SQLState, ErrorCode: now.ErrorCode, Message: now.Message})
		default:
			time.Sleep(leastPoll - time.Since(asked))
		}
	}
	return ctx.Err()
}

// relayLog passes over a failure, since a server may keep no logs.
func (c *Connection) relayLog(ctx context.Context, handle wire.OperationHandle, log func(string)) {
	if log == nil {
		return
	}
	fetched, _ := Call[wire.FetchResponse[wire.RowSet]](ctx, c, "FetchResults", wire.FetchRequest{Operation: handle, MaxRows: fetchRows, Type: wire.FetchLog})
	for _, column := range fetched.Rows.Columns {
		for _, line := range wire.Value(column.Strings).Values {
			log(line)
		}
	}
}

func (c *Connection) deliver(ctx context.Context, handle wire.OperationHandle, to hivesession.Receiver) error {
	described, err := Call[wire.SchemaResponse](ctx, c, "GetResultSetMetadata", wire.OperationRequest{Operation: handle})
	columns := wire.Value(described.Schema).Described()
	if err = check(described.Status, err); err != nil || len(columns) == 0 {
		return err
	}
	for err = to.Columns(columns); err == nil && ctx.Err() == nil; {
		fetched, failure := Call[wire.FetchResponse[wire.RowSet]](ctx, c, "FetchResults", wire.FetchRequest{Operation: handle, MaxRows: fetchRows})
		if err = check(fetched.Status, failure); err != nil {
			return err
		}
		var rows int
		// Hive always says that it has no more, so only an empty set is the end.
		if rows, err = deliverRows(fetched.Rows, columns, to); rows == 0 {
			return err
		}
	}
	return cmp.Or(err, ctx.Err())
}

// printer appends a row's value as Hive's shell prints it, or gives nil for null.
type printer func(to []byte, row int) []byte

func printerFor[T any](column *wire.Values[T], format func([]byte, T) []byte) (printer, int) {
	return func(to []byte, row int) []byte {
		if row/8 < len(column.Nulls) && column.Nulls[row/8]>>(row%8)&1 == 1 {
			return nil
		}
		return format(to, column.Values[row])
	}, len(column.Values)
}

func appendInteger[T int8 | int16 | int32 | int64](to []byte, value T) []byte {
	return strconv.AppendInt(to, int64(value), 10)
}

func printerOf(c wire.Column, kind types.Kind) (_ printer, rows int) {
	switch {
	case c.Booleans != nil:
		return printerFor(c.Booleans, strconv.AppendBool)
	case c.Bytes != nil:
		return printerFor(c.Bytes, appendInteger)
	case c.Shorts != nil:
		return printerFor(c.Shorts, appendInteger)
	case c.Ints != nil:
		return printerFor(c.Ints, appendInteger)
	case c.Longs != nil:
		return printerFor(c.Longs, appendInteger)
	case c.Doubles != nil && kind == types.Float:
		return printerFor(c.Doubles, func(to []byte, value float64) []byte { return javalike.AppendFloat(to, float32(value)) })
	case c.Doubles != nil:
		return printerFor(c.Doubles, javalike.AppendDouble)
	}
	return printerFor(cmp.Or(c.Strings, c.Binaries, new(wire.Values[string])), func(to []byte, text string) []byte {
		if to = append(to, text...); kind == types.Timestamp {
			return bytes.TrimSuffix(to, []byte(".0"))
		}
		return to
	})
}

func deliverRows(set wire.RowSet, columns []hivesession.Column, to hivesession.Receiver) (rows int, err error) {
	uneven := diag.Errorf("the server's rows do not match their description")
	if len(set.Columns) == 0 {
		return 0, nil
	} else if len(set.Columns) != len(columns) {
		return 0, uneven
	}
	printers, fields, buffers := make([]printer, len(columns)), make([][]byte, len(columns)), make([][]byte, len(columns))
	for i, column := range set.Columns {
		before := rows
		if printers[i], rows = printerOf(column, columns[i].Type.Kind); i > 0 && rows != before {
			return 0, uneven
		}
		buffers[i] = []byte{}
	}
	for row := 0; row < rows && err == nil; row++ {
		for i, printed := range printers {
			if fields[i] = printed(buffers[i][:0], row); fields[i] != nil {
				buffers[i] = fields[i]
			}
		}
		err = to.Row(fields)
	}
	return rows, err
}

// Lines is a Receiver that keeps each row as Hive's shell prints it. It is for small results.
type Lines []string

// Columns is for hivesession.Receiver.
func (*Lines) Columns([]hivesession.Column) error { return nil }

// Row is for hivesession.Receiver.
func (l *Lines) Row(fields [][]byte) error {
	*l = append(*l, string(AppendLine(nil, fields)))
	return nil
}

// AppendLine adds a row as Hive's shell prints it, without the line's end.
func AppendLine(to []byte, fields [][]byte) []byte {
	for i, field := range fields {
		if i > 0 {
			to = append(to, '\t')
		}
		if to = append(to, field...); field == nil {
			to = append(to, "NULL"...)
		}
	}
	return to
}
