package hive

import "github.com/sengi-project/sengi/internal/lang/hive/syntax"

func hashBuiltins() []*Builtin {
	return []*Builtin{
		declare("hash", "any...? -> int", "The hash by which Hive 2 puts rows in buckets.", "hash('a', 1) => 3008",
			func(_ *binder, _ *syntax.Call, args []value) value { return hashOf(args) }),
	}
}
