package hive

import (
	"github.com/sengi-project/sengi/internal/function"
	"github.com/sengi-project/sengi/internal/lang/hive/syntax"
)

func conditionBuiltins() []*Builtin {
	return []*Builtin{
		declare("if", "boolean, any, any -> any", "The second argument if the first is true, and otherwise the third.", "if(1 < 2, 'y', 'n') => y",
			func(b *binder, node *syntax.Call, args []value) value {
				b.unify(node, "the results of if", args[1:])
				return choice(b.boolean(node.Args[0], args[0]), args[1], args[2])
			}),
		declare("coalesce", "any... -> any", "The first argument that is not null.", "coalesce(NULL, 2, 3) => 2", (*binder).firstNotNull),
		declare("nvl", "any, any -> any", "The first argument, or the second if that is null.", "nvl(NULL, 2) => 2", (*binder).firstNotNull),
		declare("isnull", "any -> boolean", "Whether the value is null.", "isnull(NULL) => true",
			func(_ *binder, _ *syntax.Call, args []value) value { return test(function.IsNull, args[0]) }),
		declare("isnotnull", "any -> boolean", "Whether the value is not null.", "isnotnull(NULL) => false",
			func(_ *binder, _ *syntax.Call, args []value) value { return isNotNull(args[0]) }),
	}
}
