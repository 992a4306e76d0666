package wire

import (
	"slices"

	"github.com/sengi-project/sengi/internal/lang/hive/types"
	"github.com/sengi-project/sengi/internal/session/hivesession"
)

// Schema describes a result.
type Schema struct {
	Columns []columnDescription `thrift:"1,required"`
}

type (
	columnDescription struct {
		Name string `thrift:"1"`
		Type struct {
			Entries []typeEntry `thrift:"1"`
		} `thrift:"2"`
		Position int32 `thrift:"3"`
	}
	// typeEntry calls every type primitive, as HiveServer2 does: a nested value is sent as JSON.
	typeEntry struct {
		Primitive struct {
			ID         int32       `thrift:"1"`
			Qualifiers *qualifiers `thrift:"2"`
		} `thrift:"1"`
	}
	qualifiers struct {
		ByName map[string]qualifier `thrift:"1"`
	}
	qualifier struct {
		Number int32 `thrift:"1"`
	}
)

// kindsByID is in the order of TTypeId. String stands in for USER_DEFINED_TYPE.
var kindsByID = [...]types.Kind{
	types.Boolean, types.TinyInt, types.SmallInt, types.Int, types.BigInt, types.Float, types.Double, types.String, types.Timestamp, types.Binary,
	types.Array, types.Map, types.Struct, types.Union, types.String, types.Decimal, types.Void, types.Date, types.Varchar, types.Char,
	types.YearMonth, types.DayTime, types.LocalTimestamp,
}

// Describe is the server's side.
func Describe(columns []hivesession.Column) *Schema {
	schema := new(Schema)
	for i, column := range columns {
		var entry typeEntry
		entry.Primitive.ID = int32(slices.Index(kindsByID[:], column.Type.Kind))
		switch t := column.Type; t.Kind {
		case types.Decimal:
			entry.Primitive.Qualifiers = &qualifiers{map[string]qualifier{"precision": {int32(t.Precision)}, "scale": {int32(t.Scale)}}}
		case types.Char, types.Varchar:
			entry.Primitive.Qualifiers = &qualifiers{map[string]qualifier{"characterMaximumLength": {int32(t.Length)}}}
		default:
		}
		described := columnDescription{Name: column.Name, Position: int32(i + 1)}
		described.Type.Entries = []typeEntry{entry}
		schema.Columns = append(schema.Columns, described)
	}
	return schema
}

// Described is the client's side. Types have only their kinds, and a nested one is a string.
func (s Schema) Described() (columns []hivesession.Column) {
	for _, column := range s.Columns {
		t := types.Of(types.String)
		if entries := column.Type.Entries; len(entries) > 0 {
			if id := int(entries[0].Primitive.ID); id >= 0 && id < len(kindsByID) && types.Of(kindsByID[id]).IsPrimitive() {
				t.Kind = kindsByID[id]
			}
		}
		columns = append(columns, hivesession.Column{Name: column.Name, Type: t})
	}
	return columns
}
