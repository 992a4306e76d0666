package hivefn

import (
	"slices"

	"github.com/sengi-project/sengi/internal/diag"
	"github.com/sengi-project/sengi/internal/function"
	"github.com/sengi-project/sengi/internal/vector"
)

// Enforce takes a boolean that is never null and a message. It gives true, or else fails the job with the message.
const Enforce = "hive.enforce"

func enforce() function.Scalar {
	scalar := internal(Enforce, func(function.Call) (function.Kernel, error) {
		return func(ctx function.Context, args []*vector.Vector, out *vector.Vector) error {
			if row := slices.Index(vector.Cells[bool](args[0])[:out.Len()], false); row >= 0 {
				return diag.New(diag.BadData, "%s", args[1].Bytes(row)).WithHint("Nothing was written.")
			}
			return same(ctx, args, out)
		}, nil
	})
	scalar.Volatile = true
	return scalar
}
