package types

import "slices"

// Common is the type of a value that may come from a or b, as in CASE, IN and
// arrays: FunctionRegistry.getCommonClass. A number and a string give a string.
func Common(a, b Type) (Type, bool) {
	if a.Kind < b.Kind {
		a, b = b, a
	}
	switch {
	case b.Kind == Void || a.Equal(b):
		return a, true
	case a.Kind == Struct:
		return commonStruct(a, b)
	case b.IsText() && (a.IsText() || a.IsTime()), a.IsText() && b.IsNumber():
		return Of(String), true
	case a.IsTime() && b.IsTime():
		return a, true
	case b.Kind < TinyInt || a.Kind > String:
		return Type{}, false
	case a.Kind == Decimal:
		b = b.AsDecimal()
		whole := max(a.whole(), b.whole())
		scale := min(max(a.Scale, b.Scale), MaxPrecision-whole)
		return DecimalOf(whole+scale, scale), true
	}
	return a, true
}

func commonStruct(a, b Type) (Type, bool) {
	common := Type{Kind: Struct, Members: slices.Clone(a.Members)}
	ok := b.Kind == Struct && len(a.Members) == len(b.Members)
	for i := 0; ok && i < len(a.Members); i++ {
		common.Members[i].Type, ok = Common(a.Members[i].Type, b.Members[i].Type)
		ok = ok && a.Members[i].Name == b.Members[i].Name
	}
	return common, ok
}

// ForComparison is the type in which two values are compared: FunctionRegistry.getCommonClassForComparison.
// Text is compared with a number as a double, and with a date or a timestamp as that.
func ForComparison(a, b Type) (Type, bool) {
	if a.Kind < b.Kind {
		a, b = b, a
	}
	switch common, ok := Common(a, b); {
	case !a.IsPrimitive():
		return a, false
	case a.IsInterval():
		return a, a.Kind == b.Kind || b.IsText() || b.Kind == Void
	case a.IsTime() && (b.IsText() || b.IsTime()):
		return a, true
	case ok && (!a.IsText() || !b.IsNumber()):
		return common, true
	default:
		return Of(Double), a.Kind != Date && a.Kind != LocalTimestamp && a.Kind != Binary && b.Kind != Binary
	}
}

// ForUnion is FunctionRegistry.getCommonClassForUnionAll. Numbers, text and times
// do not mix, and a decimal is not widened for an integer, which may overflow it.
func ForUnion(a, b Type) (Type, bool) {
	if a.Kind > b.Kind || a.Kind == b.Kind && a.Length > b.Length {
		a, b = b, a
	}
	switch {
	case a.Kind == Void || a.Equal(b) || a.Kind == b.Kind && a.IsText():
		return b, true
	case a.IsNumber() && a.Kind != b.Kind:
		return b, b.IsNumber()
	case a.Kind == Decimal || b.IsText():
		return Common(a, b)
	default:
		return b, a.IsTime() && b.IsTime()
	}
}

// Castable reports whether CAST takes one type to another.
func Castable(from, to Type) bool {
	switch {
	case from.Equal(to) || from.Kind == Void:
		return true
	case !from.IsPrimitive() || !to.IsPrimitive():
		return false
	case from.Kind == Binary || to.Kind == Binary, from.IsInterval() || to.IsInterval():
		return from.IsText() || to.IsText()
	case to.Kind == Date || to.Kind == LocalTimestamp:
		return from.IsText() || from.IsTime()
	case from.Kind == LocalTimestamp:
		return to.IsText() || to.IsTime()
	default:
		return from.Kind != Date || to.Kind != Decimal
	}
}

// AsDecimal is the narrowest decimal type that holds an integer or decimal type.
func (t Type) AsDecimal() Type {
	if t.Kind == Decimal {
		return t
	}
	return DecimalOf([...]int{Void: 1, TinyInt: 3, SmallInt: 5, Int: 10, BigInt: 19}[t.Kind], 0)
}

func (t Type) whole() int { return t.Precision - t.Scale }

// minAdjustedScale is how many places survive when a result needs over 38 digits.
const minAdjustedScale = 6

// DecimalResult is the type of a +, -, *, / or % of two decimals, as the
// subclasses of GenericUDFBaseNumeric derive it.
func DecimalResult(operator string, a, b Type) Type {
	scale := max(a.Scale, b.Scale)
	var whole int
	switch operator {
	case "*":
		whole, scale = a.whole()+b.whole()+1, a.Scale+b.Scale
	case "/":
		whole, scale = a.whole()+b.Scale, max(minAdjustedScale, a.Scale+b.Precision+1)
	case "%":
		whole = min(a.whole(), b.whole())
	default:
		whole = max(a.whole(), b.whole()) + 1
	}
	if whole+scale > MaxPrecision {
		return DecimalOf(MaxPrecision, max(MaxPrecision-whole, min(scale, minAdjustedScale)))
	}
	return DecimalOf(whole+scale, scale)
}

// Rounded is the type of round(t, places) for a decimal.
func (t Type) Rounded(places int) Type {
	whole, scale := t.whole(), min(max(places, 0), MaxPrecision)
	if places < t.Scale {
		whole++
	}
	return DecimalOf(min(whole+scale, MaxPrecision), scale)
}

// Summed is the type of sum(t) for a decimal.
func (t Type) Summed() Type { return DecimalOf(min(t.Precision+10, MaxPrecision), t.Scale) }

// Averaged is the type of avg(t) for a decimal.
func (t Type) Averaged() Type {
	scale := min(t.Scale+4, MaxPrecision-t.whole())
	return DecimalOf(t.whole()+scale, scale)
}
