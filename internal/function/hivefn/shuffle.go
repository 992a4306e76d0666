package hivefn

import (
	"github.com/sengi-project/sengi/internal/function"
	"github.com/sengi-project/sengi/internal/javalike"
)

// RandomReducer gives the hash that ReduceSinkOperator makes up for a row, by the row's number, when nothing says how to distribute it.
const RandomReducer = "hive.random_reducer"

func randomReducer() function.Scalar {
	return internal(RandomReducer, func(function.Call) (function.Kernel, error) {
		const seed = 12345
		random, next := javalike.NewRandom(seed), int64(0)
		return function.Map1(func(row int64) (int32, bool) {
			if row != next {
				*random = *javalike.NewRandom(seed)
				random.Skip(row)
			}
			next = row + 1
			return random.Int(), true
		}), nil
	})
}
