package json

import "github.com/sengi-project/sengi/internal/format"

// This file reads the records that have no fault through a PathFinder, for HCatalog and Pig. Any other goes to scanRecord.

// slotted is the kind of a struct whose tokens are one value for each slot, and then End.
const slotted = End + 1

// slotFinder is a struct or a value that the finder looks for.
type slotFinder struct {
	pathNode
	*column
	// inner has one for each slot of a struct whose fields are found too.
	inner []*slotFinder
}

// newSlotFinder opens a struct if it is needed, or for Pig, which checks the shape of all.
func (p *parser) newSlotFinder(c *column, needed bool) *slotFinder {
	pig := p.options.Dialect == format.PigJSON
	f := &slotFinder{pathNode: pathNode{slot: len(p.found), counts: pig}, column: c}
	if p.found = append(p.found, Token{}); len(c.slots) == 0 || !needed && !pig {
		return f
	}
	for slot, field := range c.slots {
		f.inner = append(f.inner, p.newSlotFinder(field, c != p.root || p.needed[slot]))
	}
	f.choose = func(text []byte, key Token, position int) (member *pathNode, ok bool) {
		if !pig {
			position = c.slotOf(p.keyText(text, key), &p.options)
		}
		if position < 0 || position >= len(f.inner) {
			return nil, position == noSlot
		}
		return &f.inner[position].pathNode, true
	}
	return f
}

// findRecord is a faster scanRecord, which gives no reason if it fails.
func (p *parser) findRecord(data []byte, at int, row []int32) bool {
	clear(p.found)
	if _, ok := p.finder.Find(at, len(data), p.found); !ok || p.found[0].Kind != Object {
		return false
	}
	pig := p.options.Dialect == format.PigJSON
	for slot, f := range p.wanted.inner {
		token := &p.found[f.pathNode.slot]
		ok := f.accepts>>token.Kind&1 != 0
		switch {
		case !ok:
		case p.needed[slot]:
			row[slot], ok = int32(len(p.Tokens)), p.appendFound(f, data)
		case pig && (token.To == 0 || !f.surelyTakes(*token)):
			ok = p.suitsPig(f, data)
		}
		if !ok {
			clear(row)
			return false
		}
	}
	return true
}

// suitsPig is appendFound for a value that nothing reads.
func (p *parser) suitsPig(f *slotFinder, data []byte) bool {
	if p.found[f.pathNode.slot].Kind != Object || f.inner == nil {
		index := len(p.Tokens)
		ok := p.appendFound(f, data)
		p.Tokens = p.Tokens[:index]
		return ok
	}
	for _, field := range f.inner {
		if token := &p.found[field.pathNode.slot]; (token.To == 0 || token.Kind >= Object || !field.surelyTakes(*token)) && !p.suitsPig(field, data) {
			return false
		}
	}
	return true
}

// appendFound appends the tokens of a value. For Pig, it fails unless that is just what JsonLoader expects.
func (p *parser) appendFound(f *slotFinder, data []byte) bool {
	token, index, pig := &p.found[f.pathNode.slot], int32(len(p.Tokens)), p.options.Dialect == format.PigJSON
	switch {
	case token.Kind < Object:
		p.Tokens = append(p.Tokens, *token)
		return !pig || token.To != 0 && f.surelyTakes(*token)
	case token.Kind == Object && f.inner != nil:
		p.open(slotted)
		for _, field := range f.inner {
			if !p.appendFound(field, data) {
				return false
			}
		}
		p.close(index, int(token.To))
		return true
	}
	_, ok := p.Scan(data, int(token.From))
	return ok && (!pig || p.hasPigsShape(f.column, *token, index))
}
