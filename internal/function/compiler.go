package function

// Compiler keeps what has been made of the values of a text argument, such as a pattern. A join
// may give a kernel the same few in turn, so it keeps more than the latest.
type Compiler[T any] struct {
	Compile func(string) (T, error)
	latest  *compiled[T]
	known   map[string]*compiled[T]
}

type compiled[T any] struct {
	source string
	value  T
	err    error
}

// A Compiler keeps the first maxKnown values of at most maxKnownBytes.
const maxKnown, maxKnownBytes = 1024, 256

// Of gives what Compile does.
func (c *Compiler[T]) Of(source []byte) (T, error) {
	if c.latest == nil || c.latest.source != string(source) {
		c.latest = c.find(source)
	}
	return c.latest.value, c.latest.err
}

func (c *Compiler[T]) find(source []byte) *compiled[T] {
	if found := c.known[string(source)]; found != nil {
		return found
	}
	made := &compiled[T]{source: string(source)}
	if made.value, made.err = c.Compile(made.source); c.known == nil {
		c.known = map[string]*compiled[T]{}
	}
	if len(c.known) < maxKnown && len(source) <= maxKnownBytes {
		c.known[made.source] = made
	}
	return made
}

// NewCompiler compiles a literal at once, so that a bad one stops the job before it starts.
func NewCompiler[T any](literal any, compile func(string) (T, error)) (c *Compiler[T], err error) {
	c = &Compiler[T]{Compile: compile}
	if source, ok := literal.(string); ok {
		_, err = c.Of([]byte(source))
	}
	return c, err
}
