package hive

func numberBuiltins() []*Builtin {
	return []*Builtin{
		declare("round", "number, int? -> number", "The number rounded to a constant count of places, halves away from zero.", "round(2.45, 1) => 2.5", (*binder).round),
	}
}
