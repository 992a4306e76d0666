package hive

import (
	"github.com/sengi-project/sengi/internal/function"
	"github.com/sengi-project/sengi/internal/lang/hive/types"
)

// nullsLast gives a struct a form that sorts a null field after any other, as GenericUDAFMin compares them.
// Each field becomes two: whether it is null, and the field. withoutNullMarks undoes it.
func nullsLast(v value) value {
	if v.typ.Kind != types.Struct {
		return v
	}
	var fields []value
	for i := range v.typ.Members {
		fields = append(fields, test(function.IsNull, field(v, i)), nullsLast(field(v, i)))
	}
	return structUnlessNull(v, makeStruct(fields, func(int) string { return "" }))
}

func withoutNullMarks(v value, t types.Type) value {
	if t.Kind != types.Struct {
		return v
	}
	fields := make([]value, len(t.Members))
	for i, member := range t.Members {
		fields[i] = withoutNullMarks(field(v, 2*i+1), member.Type)
	}
	return structUnlessNull(v, call(function.MakeStruct, t, fields...))
}

// structUnlessNull is null where the struct is from which another was made.
func structUnlessNull(source, made value) value {
	return choice(test(function.IsNull, source), literalOf(made.typ, nil), made)
}
