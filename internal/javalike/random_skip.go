package javalike

// Int is nextInt.
func (r *Random) Int() int32 { return int32(r.next(32)) }

// Skip passes over so many Ints, in as many steps as the count has bits.
func (r *Random) Skip(count int64) {
	for multiplier, addend := int64(randomMultiplier), int64(11); count > 0; count >>= 1 {
		if count&1 != 0 {
			r.state = (r.state*multiplier + addend) & (1<<randomBits - 1)
		}
		multiplier, addend = multiplier*multiplier, addend*(multiplier+1)
	}
}
