package hiveserver

import (
	"context"
	"math"
	"time"

	"github.com/sengi-project/sengi/internal/diag"
	"github.com/sengi-project/sengi/internal/service/hiveserver/wire"
	"github.com/sengi-project/sengi/internal/session/hivesession"
)

const (
	maxSessions = 1024
	// quickWait is how long an asynchronous statement's call waits, so that most need no second. pollWait is how long a call for the state does.
	// It is short because a JDBC driver cannot send a cancel meanwhile.
	quickWait = 100 * time.Millisecond
	pollWait  = 250 * time.Millisecond
)

// call is one request. Its context ends if the client goes.
type call struct {
	*server
	ctx context.Context
	// from has no login yet on a connection without SASL, until OpenSession gives one.
	from *caller
	// opened is told of each new session.
	opened func(*session)
}

// method is one of TCLIService's.
type method struct {
	arguments func() any
	answer    func(c *call, arguments any) any
}

func answering[Request, Response any](answer func(*call, *Request) Response) method {
	return method{
		func() any { return new(wire.Arguments[Request]) },
		func(c *call, arguments any) any {
			return wire.Result[Response]{Response: answer(c, &arguments.(*wire.Arguments[Request]).Request)}
		},
	}
}

// The numbers of TOperationType. The calls for keys use that of functions, as in Hive.
const (
	statementType = iota
	typesType
	catalogsType
	schemasType
	tablesType
	tableTypesType
	columnsType
	functionsType
)

func methods() map[string]method {
	listing := func(kind int32, subject hivesession.Subject) method {
		return answering(func(c *call, r *wire.ListRequest) wire.Response {
			return c.inquire(r.Session, kind, hivesession.Inquiry{Subject: subject, Database: wire.Value(r.Schema), Name: wire.Value(r.Name), Column: wire.Value(r.Column)})
		})
	}
	noTokens := answering(func(*call, *wire.SessionRequest) wire.Response {
		return wire.Response{Status: statusOf(diag.New(diag.Unsupported, "delegation tokens, which need Kerberos"))}
	})
	return map[string]method{
		"OpenSession": answering((*call).openSession), "CloseSession": answering((*call).closeSession), "GetInfo": answering((*call).info),
		"ExecuteStatement": answering((*call).execute), "GetOperationStatus": answering((*call).state), "GetResultSetMetadata": answering((*call).schema),
		"FetchResults": answering((*call).fetch), "CancelOperation": answering((*call).cancel), "CloseOperation": answering((*call).closeOperation),
		"GetTypeInfo": listing(typesType, hivesession.Types), "GetCatalogs": listing(catalogsType, hivesession.Catalogs),
		"GetSchemas": listing(schemasType, hivesession.Databases), "GetTableTypes": listing(tableTypesType, hivesession.TableTypes),
		"GetColumns": listing(columnsType, hivesession.Columns), "GetFunctions": listing(functionsType, hivesession.Functions),
		"GetPrimaryKeys": listing(functionsType, hivesession.PrimaryKeys),
		"GetTables": answering(func(c *call, r *wire.TablesRequest) wire.Response {
			return c.inquire(r.Session, tablesType, hivesession.Inquiry{Subject: hivesession.Tables, Database: wire.Value(r.Schema), Name: wire.Value(r.Name), TableTypes: r.Types})
		}),
		"GetCrossReference": answering(func(c *call, r *wire.ReferenceRequest) wire.Response {
			return c.inquire(r.Session, functionsType, hivesession.Inquiry{
				Subject: hivesession.ForeignKeys, Database: r.Schema, Name: r.Table, ParentDatabase: r.ParentSchema, ParentName: r.ParentTable,
			})
		}),
		"GetQueryId": answering(func(c *call, r *wire.OperationRequest) (response wire.QueryIDResponse) {
			if o, err := c.operation(r.Operation); err == nil {
				response.ID = o.queryID()
			}
			return response
		}),
		"SetClientInfo": answering(func(c *call, r *wire.SessionRequest) wire.Response {
			_, err := c.session(r.Session)
			return wire.Response{Status: statusOf(err)}
		}),
		"GetDelegationToken": noTokens, "CancelDelegationToken": noTokens, "RenewDelegationToken": noTokens,
	}
}

// owns reports whether a session is the caller's, whose account must be as it was at the login.
func (c *call) owns(s *session) bool {
	return c.from.isKnown && s.owner.login == c.from.login && c.accounts.stillHolds(c.from.login)
}

func (c *call) session(handle wire.SessionHandle) (*session, error) {
	found, _ := c.sessions.Load(handle.ID)
	s, ok := found.(*session)
	if !ok || !c.owns(s) {
		return nil, errNoSession()
	}
	s.used.Store(time.Now().UnixMilli())
	return s, nil
}

func (c *call) operation(handle wire.OperationHandle) (*operation, error) {
	found, _ := c.operations.Load(handle.ID)
	o, ok := found.(*operation)
	if !ok || !c.owns(o.session) {
		return nil, errNoOperation()
	}
	now := time.Now().UnixMilli()
	o.used.Store(now)
	o.session.used.Store(now)
	return o, nil
}

func (c *call) openSession(r *wire.OpenRequest) wire.OpenResponse {
	failed := func(err error) wire.OpenResponse {
		return wire.OpenResponse{Status: statusOf(err), Version: max(0, min(r.Version, c.protocol()))}
	}
	if !c.from.isKnown {
		if err := c.logIn(c.from, wire.Value(r.User), wire.Value(r.Password)); err != nil {
			return failed(err)
		}
	} else if !c.accounts.stillHolds(c.from.login) {
		return failed(errDenied)
	}
	if c.sessionCount.Add(1) > maxSessions {
		c.sessionCount.Add(-1)
		return failed(diag.Errorf("the server has %d sessions open", maxSessions).WithHint("Close some, and try again."))
	}
	s := c.newSession(*c.from, r)
	err := c.audit.write(s.event("open", nil, event{}))
	if err == nil {
		err = s.configure(c.ctx, r.Configuration)
	}
	if err != nil {
		s.close("failed")
		return failed(err)
	}
	c.sessions.Store(s.id, s)
	c.opened(s)
	return wire.OpenResponse{
		Version: s.version, Session: &wire.SessionHandle{ID: s.id},
		Configuration: map[string]string{"hive.server2.thrift.resultset.default.fetch.size": "1000"},
	}
}

func (c *call) closeSession(r *wire.SessionRequest) wire.Response {
	s, err := c.session(r.Session)
	if err == nil {
		s.close("closed")
	}
	return wire.Response{Status: statusOf(err)}
}

func (c *call) info(r *wire.InfoRequest) (response wire.InfoResponse) {
	_, err := c.session(r.Session)
	texts := map[int32]string{wire.InfoServerName: "Hive", wire.InfoProduct: "Apache Hive", wire.InfoVersion: c.Version, wire.InfoKeywords: ""}
	switch text, known := texts[r.Type]; {
	case err != nil:
	case known:
		response.Value.Text = &text
	case r.Type == wire.InfoColumnNameLength || r.Type == wire.InfoSchemaNameLength || r.Type == wire.InfoTableNameLength:
		response.Value.Length = new(int64(128))
	default:
		err = diag.Errorf("GetInfo has no value for %d", r.Type)
	}
	if response.Status = statusOf(err); err != nil {
		// A client cannot read a union with nothing in it.
		response.Value.Text = new("")
	}
	return response
}

func (c *call) execute(r *wire.ExecuteRequest) wire.Response {
	s, err := c.session(r.Session)
	if err != nil {
		return wire.Response{Status: statusOf(err)}
	}
	what := "(not one statement)"
	command, _ := onlyCommand(r.Statement)
	if command != nil && c.audit != nil {
		what = command.Redacted()
	}
	o, err := s.start(what, time.Duration(min(r.Timeout, math.MaxInt32))*time.Second, func(ctx context.Context) error {
		return s.hive.Overlaid(r.Overlay, func() error { return s.run(ctx, r.Statement) })
	})
	if err != nil {
		return wire.Response{Status: statusOf(err)}
	}
	if !r.Async {
		return c.finished(o, statementType)
	}
	o.awaitReady(c.ctx, quickWait)
	switch state, err := o.state(); {
	case state == wire.Finished || isRejection(err):
		return c.finished(o, statementType)
	default:
		return wire.Response{Operation: &wire.OperationHandle{ID: o.id, HasResultSet: command != nil && hivesession.MayHaveResult(command)}}
	}
}

// finished waits for an operation. Its client gets no handle for one that has failed, and so cannot close it.
func (c *call) finished(o *operation, kind int32) wire.Response {
	err := await(c.ctx, o.result.ready)
	now := o.result.progress()
	if err == nil {
		err = now.failure
	}
	if err != nil {
		o.session.closeOperation(o)
		return wire.Response{Status: statusOf(err)}
	}
	return wire.Response{Operation: &wire.OperationHandle{ID: o.id, Type: kind, HasResultSet: now.columns != nil}}
}

func (c *call) inquire(handle wire.SessionHandle, kind int32, inquiry hivesession.Inquiry) wire.Response {
	var o *operation
	s, err := c.session(handle)
	if err == nil {
		o, err = s.start("(list the "+string(inquiry.Subject)+")", 0, func(ctx context.Context) error { return s.hive.Inquire(ctx, inquiry) })
	}
	if err != nil {
		return wire.Response{Status: statusOf(err)}
	}
	return c.finished(o, kind)
}

func (c *call) state(r *wire.OperationRequest) wire.StateResponse {
	o, err := c.operation(r.Operation)
	if err != nil {
		return wire.StateResponse{Status: statusOf(err), State: wire.Unknown}
	}
	o.awaitReady(c.ctx, pollWait)
	state, err := o.state()
	status := statusOf(err)
	response := wire.StateResponse{
		State: state, SQLState: status.SQLState, ErrorCode: status.ErrorCode, Message: status.Message, Started: new(o.started.Load()), Completed: new(o.completed.Load()),
	}
	if state == wire.Finished {
		response.HasResultSet = new(o.result.progress().columns != nil)
	}
	return response
}

func (c *call) schema(r *wire.OperationRequest) wire.SchemaResponse {
	o, err := c.operation(r.Operation)
	if err == nil {
		err = await(c.ctx, o.result.ready)
	}
	if err != nil {
		return wire.SchemaResponse{Status: statusOf(err)}
	}
	now := o.result.progress()
	return wire.SchemaResponse{Status: statusOf(now.failure), Schema: wire.Describe(now.columns)}
}

func (c *call) fetch(r *wire.FetchRequest) (response wire.FetchResponse[any]) {
	var rows block
	var offset int64
	o, err := c.operation(r.Operation)
	switch rewind := r.Orientation == wire.FetchFirst; {
	case err != nil:
	case r.Orientation != wire.FetchNext && !rewind:
		err = diag.New(diag.Unsupported, "fetching rows other than the next or the first")
	case r.MaxRows <= 0:
		// No rows would look like the end of the result.
		err = diag.Errorf("a fetch must ask for at least one row")
	case r.Type == wire.FetchLog:
		rows = o.log.fetch(r.MaxRows, rewind)
	default:
		rows, offset, response.HasMore, err = o.result.fetch(c.ctx, r.MaxRows, rewind)
	}
	if response.Status = statusOf(err); err == nil {
		response.Rows = rows.rowSet(offset, o.session.version)
	}
	return response
}

func (c *call) cancel(r *wire.OperationRequest) wire.Response {
	o, err := c.operation(r.Operation)
	if err == nil {
		o.cancel(errCancelled)
	}
	return wire.Response{Status: statusOf(err)}
}

func (c *call) closeOperation(r *wire.OperationRequest) wire.Response {
	o, err := c.operation(r.Operation)
	if err == nil {
		o.session.closeOperation(o)
	}
	return wire.Response{Status: statusOf(err)}
}
