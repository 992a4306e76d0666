// Package wire describes the messages of Hive's TCLIService once, for the server and the client.
package wire

// Arguments and Result wrap the one request and the one response of every call.
type (
	Arguments[T any] struct {
		Request T `thrift:"1"`
	}
	Result[T any] struct {
		Response T `thrift:"0"`
	}
)

// Versions of the protocol, which count from 0.
const (
	// FirstColumnar is V6. Earlier ones take results row by row.
	FirstColumnar = 5
	// OfHive2 is V10, and OfHive3 is V11.
	OfHive2, OfHive3 = 9, 10
)

// The codes of a Status.
const (
	Success = 0
	Failure = 3
)

// Status says how a call went.
type Status struct {
	Code      int32   `thrift:"1"`
	SQLState  *string `thrift:"3"`
	ErrorCode *int32  `thrift:"4"`
	Message   *string `thrift:"5"`
}

// State is that of an operation.
type State int32

// The states that an operation can have.
const (
	Running   State = 1
	Finished  State = 2
	Cancelled State = 3
	Closed    State = 4
	Failed    State = 5
	Unknown   State = 6
	Pending   State = 7
	TimedOut  State = 8
)

// The ways to fetch, and what is fetched.
const (
	FetchNext, FetchFirst = 0, 4
	FetchRows, FetchLog   = 0, 1
)

// Handles name what a server holds for a client.
type (
	Identifier struct {
		GUID   string `thrift:"1"`
		Secret string `thrift:"2"`
	}
	SessionHandle struct {
		ID Identifier `thrift:"1"`
	}
	OperationHandle struct {
		ID           Identifier `thrift:"1"`
		Type         int32      `thrift:"2"`
		HasResultSet bool       `thrift:"3"`
	}
)

// The requests.
type (
	OpenRequest struct {
		Version       int32             `thrift:"1"`
		User          *string           `thrift:"2"`
		Password      *string           `thrift:"3"`
		Configuration map[string]string `thrift:"4"`
	}
	// SessionRequest is that of any call that needs only a session, and OperationRequest only an operation.
	SessionRequest struct {
		Session SessionHandle `thrift:"1"`
	}
	OperationRequest struct {
		Operation OperationHandle `thrift:"1"`
	}
	InfoRequest struct {
		Session SessionHandle `thrift:"1"`
		Type    int32         `thrift:"2"`
	}
	ExecuteRequest struct {
		Session   SessionHandle     `thrift:"1"`
		Statement string            `thrift:"2"`
		Overlay   map[string]string `thrift:"3"`
		Async     bool              `thrift:"4"`
		// Timeout is in seconds, or 0.
		Timeout int64 `thrift:"5"`
	}
	// ListRequest serves most of the calls for metadata. Name is a table's or a function's.
	ListRequest struct {
		Session SessionHandle `thrift:"1"`
		Schema  *string       `thrift:"3"`
		Name    *string       `thrift:"4"`
		Column  *string       `thrift:"5"`
	}
	TablesRequest struct {
		Session SessionHandle `thrift:"1"`
		Schema  *string       `thrift:"3"`
		Name    *string       `thrift:"4"`
		Types   []string      `thrift:"5"`
	}
	ReferenceRequest struct {
		Session      SessionHandle `thrift:"1"`
		ParentSchema string        `thrift:"3"`
		ParentTable  string        `thrift:"4"`
		Schema       string        `thrift:"6"`
		Table        string        `thrift:"7"`
	}
	FetchRequest struct {
		Operation   OperationHandle `thrift:"1"`
		Orientation int32           `thrift:"2"`
		MaxRows     int64           `thrift:"3"`
		Type        int16           `thrift:"4"`
	}
)

// The responses.
type (
	// Response is that of any call that gives only a status, or an operation too.
	Response struct {
		Status    Status           `thrift:"1"`
		Operation *OperationHandle `thrift:"2"`
	}
	OpenResponse struct {
		Status        Status            `thrift:"1"`
		Version       int32             `thrift:"2"`
		Session       *SessionHandle    `thrift:"3"`
		Configuration map[string]string `thrift:"4"`
	}
	InfoResponse struct {
		Status Status `thrift:"1"`
		Value  struct {
			Text   *string `thrift:"1"`
			Length *int64  `thrift:"6"`
		} `thrift:"2"`
	}
	StateResponse struct {
		Status       Status  `thrift:"1"`
		State        State   `thrift:"2"`
		SQLState     *string `thrift:"3"`
		ErrorCode    *int32  `thrift:"4"`
		Message      *string `thrift:"5"`
		Started      *int64  `thrift:"7"`
		Completed    *int64  `thrift:"8"`
		HasResultSet *bool   `thrift:"9"`
	}
	SchemaResponse struct {
		Status Status  `thrift:"1"`
		Schema *Schema `thrift:"2"`
	}
	// FetchResponse has a RowSet, or one that is already encoded.
	FetchResponse[T any] struct {
		Status  Status `thrift:"1"`
		HasMore bool   `thrift:"2"`
		Rows    T      `thrift:"3"`
	}
	QueryIDResponse struct {
		ID string `thrift:"1"`
	}
)

// What GetInfo can be asked.
const (
	InfoServerName       = 13
	InfoProduct          = 17
	InfoVersion          = 18
	InfoColumnNameLength = 30
	InfoSchemaNameLength = 32
	InfoTableNameLength  = 35
	InfoKeywords         = 10006
)

// RowSet holds rows as columns.
type RowSet struct {
	Columns []Column `thrift:"3"`
}

// Column has one of its fields set.
type Column struct {
	Booleans *Values[bool]    `thrift:"1"`
	Bytes    *Values[int8]    `thrift:"2"`
	Shorts   *Values[int16]   `thrift:"3"`
	Ints     *Values[int32]   `thrift:"4"`
	Longs    *Values[int64]   `thrift:"5"`
	Doubles  *Values[float64] `thrift:"6"`
	Strings  *Values[string]  `thrift:"7"`
	Binaries *Values[string]  `thrift:"8"`
}

// Values has a bit in Nulls, from the lowest, for each that is null. Those at the end may be missing.
type Values[T any] struct {
	Values []T    `thrift:"1,required"`
	Nulls  []byte `thrift:"2,required"`
}

// WorkingDirectory is the key with which sengi's own clients tell OpenSession where relative local paths start.
const WorkingDirectory = "sengi:directory"

// Value is what an optional field holds, or else its zero.
func Value[T any](optional *T) (value T) {
	if optional != nil {
		value = *optional
	}
	return value
}

// Progress starts the lines of an operation's log that are not warnings.
const Progress = "INFO  : "
