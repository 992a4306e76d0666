package hivefn

import (
	"math"

	"github.com/sengi-project/sengi/internal/function"
	"github.com/sengi-project/sengi/internal/vector"
)

func numberFunctions() []function.Scalar {
	return []function.Scalar{internal(FloatKey, newFloatKey)}
}

func newFloatKey(call function.Call) (function.Kernel, error) {
	// Adding 0.0 turns -0.0 into 0.0, and adding -0.0 changes nothing.
	zero := math.Copysign(0, -1)
	if call.Literals[1].(bool) {
		zero = 0
	}
	if call.Args[0].Kind == vector.Float32 {
		return floatKeys[float32](zero), nil
	}
	return floatKeys[float64](zero), nil
}

func floatKeys[T function.Float](zero float64) function.Kernel {
	return func(_ function.Context, args []*vector.Vector, out *vector.Vector) error {
		keys := vector.Cells[int64](out)
		for i, value := range vector.Cells[T](args[0]) {
			bits := int64(math.Float64bits(float64(value) + zero))
			if keys[i] = bits ^ int64(uint64(bits>>63)>>1); math.IsNaN(float64(value)) {
				keys[i] = math.MaxInt64
			}
		}
		return nil
	}
}
