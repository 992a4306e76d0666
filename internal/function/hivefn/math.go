package hivefn

import (
	"cmp"
	"math"
	"math/big"
	"math/bits"

	"github.com/sengi-project/sengi/internal/diag"
	"github.com/sengi-project/sengi/internal/function"
	"github.com/sengi-project/sengi/internal/javalike"
	"github.com/sengi-project/sengi/internal/vector"
)

// The kernels of the builtins that do not have one type. Each is named for its builtin.
const (
	Abs         = "hive.abs"
	Sign        = "hive.sign"
	WidthBucket = "hive.width_bucket"
	// AsinOrNull and AcosOrNull give null in the place of NaN, past 1.
	AsinOrNull = "hive.asin_or_null"
	AcosOrNull = "hive.acos_or_null"
)

func mathFunctions() []function.Scalar {
	positive, withinOne := func(x float64) bool { return !(x <= 0) }, func(x float64) bool { return !(math.Abs(x) > 1) }
	return []function.Scalar{
		internal(Abs, newAbs), internal(Sign, newSign), fallible(WidthBucket, newWidthBucket),
		internal("hive.sqrt", definedWhere(func(x float64) bool { return !(x < 0) }, math.Sqrt)),
		internal("hive.ln", definedWhere(positive, javalike.Log)),
		internal("hive.log10", definedWhere(positive, javalike.Log10)),
		internal("hive.log2", definedWhere(positive, func(x float64) float64 { return javalike.Log(x) / math.Ln2 })),
		internal("hive.log", newLogToBase),
		internal("hive.power", function.Always(function.Map2(func(x, y float64) (float64, bool) { return javalike.Pow(x, y), true }))),
		internal("hive.exp", total(javalike.Exp)), internal("hive.cbrt", total(javalike.Cbrt)),
		internal("hive.sin", total(javalike.Sin)), internal("hive.cos", total(javalike.Cos)), internal("hive.tan", total(javalike.Tan)),
		internal("hive.asin", total(javalike.Asin)), internal("hive.acos", total(javalike.Acos)), internal("hive.atan", total(javalike.Atan)),
		internal(AsinOrNull, definedWhere(withinOne, javalike.Asin)), internal(AcosOrNull, definedWhere(withinOne, javalike.Acos)),
		internal("hive.degrees", total(javalike.ToDegrees)), internal("hive.radians", total(javalike.ToRadians)),
		internal("hive.factorial", function.Always(function.Map1(factorial))),
		internal("hive.shiftleft", shifting(shiftLeft[int32], shiftLeft[int64])),
		internal("hive.shiftright", shifting(shiftRight[int32], shiftRight[int64])),
		internal("hive.shiftrightunsigned", shifting(shiftRight[uint32], shiftRight[uint64])),
		seeingNulls(volatile(internal("hive.rand", newRand))),
	}
}

func definedWhere(defined func(float64) bool, body func(float64) float64) maker {
	return function.Always(function.Map1(func(x float64) (float64, bool) { return body(x), defined(x) }))
}

func newAbs(call function.Call) (function.Kernel, error) {
	switch call.Result.Kind {
	case vector.Int32:
		return total(func(x int32) int32 { return max(x, -x) })(call)
	case vector.Int64:
		return total(func(x int64) int64 { return max(x, -x) })(call)
	case vector.Decimal:
		return total(vector.Int128.Abs)(call)
	default:
		return total(math.Abs)(call)
	}
}

// newSign gives -1 for NaN, as UDFSign does.
func newSign(call function.Call) (function.Kernel, error) {
	if call.Args[0].Kind == vector.Decimal {
		return total(func(x vector.Int128) int32 { return int32(x.High>>63) | int32(min(x.Low|uint64(x.High), 1)) })(call)
	}
	return total(func(x float64) float64 { return float64(cmp.Compare(x, 0)) })(call)
}

func newLogToBase(function.Call) (function.Kernel, error) {
	lastBase, divisor := 1.0, 0.0
	return function.Map2(func(base, x float64) (float64, bool) {
		if base != lastBase {
			lastBase, divisor = base, javalike.Log(base)
		}
		return javalike.Log(x) / divisor, !(base <= 1 || x <= 0)
	}), nil
}

func factorial(n int32) (int64, bool) {
	const largest = 20
	product := int64(1)
	for factor := range int64(min(n, largest)) {
		product *= factor + 1
	}
	return product, n >= 0 && n <= largest
}

type shiftable interface {
	int32 | int64 | uint32 | uint64
}

func shiftLeft[T shiftable](x T, by int32) T  { return x << by }
func shiftRight[T shiftable](x T, by int32) T { return x >> by }

// shifting uses only the low bits of the distance, as Java does.
func shifting[Narrow, Wide shiftable](narrow func(Narrow, int32) Narrow, wide func(Wide, int32) Wide) maker {
	return func(call function.Call) (function.Kernel, error) {
		if call.Result.Kind == vector.Int32 {
			return function.Map2(func(x Narrow, by int32) (Narrow, bool) { return narrow(x, by&31), true }), nil
		}
		return function.Map2(func(x Wide, by int32) (Wide, bool) { return wide(x, by&63), true }), nil
	}
}

// newRand takes its seed from the first row, as UDFRand does in each task.
func newRand(function.Call) (function.Kernel, error) {
	var seeded *javalike.Random
	return func(ctx function.Context, args []*vector.Vector, out *vector.Vector) error {
		if seeded == nil && out.Len() > 0 {
			seed := function.Entropy(ctx)
			if len(args) > 0 {
				seed, _ = args[0].Value(0).(int64)
			}
			seeded = javalike.NewRandom(seed)
		}
		for row, results := 0, vector.Cells[float64](out); row < len(results); row++ {
			results[row] = seeded.Double()
		}
		return nil
	}, nil
}

// newWidthBucket computes in the arguments' own type, so that it overflows where GenericUDFWidthBucket does.
func newWidthBucket(call function.Call) (function.Kernel, error) {
	if call.Args[0].Kind == vector.Decimal {
		return widthBuckets(vector.Int128.Less, decimalShare), nil
	}
	return function.ByNumber(call.Args[0], nil, nil, numberBuckets[int32](), numberBuckets[int64](), numberBuckets[float32](), numberBuckets[float64]())
}

func numberBuckets[T function.Number]() function.Kernel {
	return widthBuckets(func(a, b T) bool { return a < b }, func(x, from, to T, count int32) int32 {
		if to < from {
			x, from, to = -x, -from, -to
		}
		return javalike.Saturate[int32](math.Floor(float64(T(count)*(x-from)/(to-from) + 1)))
	})
}

func decimalShare(x, from, to vector.Int128, count int32) int32 {
	part, whole := x.Subtract(from).Abs(), to.Subtract(from).Abs()
	if whole.High == 0 {
		high, low := bits.Mul64(part.Low, uint64(count))
		share, _ := bits.Div64(high, low, whole.Low)
		return int32(share) + 1
	}
	var buffer [16]byte
	exact := func(x vector.Int128) *big.Int { return javalike.BigFromBytes(javalike.Int128ToBytes(&buffer, x)) }
	share := new(big.Int).Sub(exact(x), exact(from))
	return int32(share.Quo(share.Mul(share, big.NewInt(int64(count))), new(big.Int).Sub(exact(to), exact(from))).Int64()) + 1
}

// widthBuckets asks share for the bucket of a value that lies between the bounds.
func widthBuckets[T comparable](less func(a, b T) bool, share func(x, from, to T, count int32) int32) function.Kernel {
	return eachRow(func(args []*vector.Vector, row int, out *vector.Vector) error {
		x, from, to, count := vector.Cells[T](args[0])[row], vector.Cells[T](args[1])[row], vector.Cells[T](args[2])[row], vector.Cells[int32](args[3])[row]
		switch bucket, rising := &vector.Cells[int32](out)[row], less(from, to); {
		case count <= 0 || from == to:
			return diag.Errorf("width_bucket needs bounds that differ, and at least one bucket")
		case rising && less(x, from) || !rising && less(from, x):
		case x == to || rising && less(to, x) || !rising && less(x, to):
			*bucket = count + 1
		default:
			*bucket = share(x, from, to, count)
		}
		return nil
	})
}
