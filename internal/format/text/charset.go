package text

import (
	"slices"

	"golang.org/x/text/encoding"
	"golang.org/x/text/transform"

	"github.com/sengi-project/sengi/internal/diag"
	"github.com/sengi-project/sengi/internal/javalike"
)

// findCharset returns nil for UTF-8. Records are cut before they are decoded, which rules out UTF-16 and EBCDIC.
func findCharset(name string) (encoding.Encoding, error) {
	if charset, ok := javalike.Charset(name); ok {
		return charset, nil
	}
	return nil, diag.New(diag.Unsupported, "the character set %s", name).
		WithHint("Convert the files: iconv -f %s -t UTF-8 FILE > NEW", name)
}

func appendConverted(t transform.Transformer, dst, text []byte) ([]byte, error) {
	// No conversion makes one byte more than four.
	dst, _, err := transform.Append(t, slices.Grow(dst, 4*len(text)+4), text)
	return dst, err
}
