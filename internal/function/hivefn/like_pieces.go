package hivefn

import "bytes"

// anyCharacter stands for _ in likePieces. No printable text holds it.
const anyCharacter = 0

// likePieces is what stands between the % signs of a pattern. It matches printable ASCII, in which _ is one byte and no line ends.
type likePieces [][]byte

func isPrintable(text []byte) bool {
	var outside byte
	for _, c := range text {
		outside |= c | (c - ' ')
	}
	return outside < 0x80
}

func startsLike(text, piece []byte) bool {
	if len(text) < len(piece) {
		return false
	}
	for i, c := range piece {
		if c != text[i] && c != anyCharacter {
			return false
		}
	}
	return true
}

// match puts each piece at the first place that fits, which leaves the most room for the others.
func (p likePieces) match(text []byte) bool {
	first, last := p[0], p[len(p)-1]
	if len(p) == 1 {
		return len(text) == len(first) && startsLike(text, first)
	}
	if len(text) < len(first)+len(last) || !startsLike(text, first) || !startsLike(text[len(text)-len(last):], last) {
		return false
	}
	text = text[len(first) : len(text)-len(last)]
	for _, piece := range p[1 : len(p)-1] {
		for !startsLike(text, piece) {
			if len(text) <= len(piece) {
				return false
			}
			if text = text[1:]; piece[0] != anyCharacter {
				at := bytes.IndexByte(text, piece[0])
				if at < 0 {
					return false
				}
				text = text[at:]
			}
		}
		text = text[len(piece):]
	}
	return true
}
