package javalike

import (
	"bytes"
	"math"

	"github.com/sengi-project/sengi/internal/simd"
)

// begin comes before the searches of a text, and reports whether they may find anything.
func (m *stepMatcher) begin(text []byte) bool {
	if len(m.needed) > 0 && simd.Index(text, m.needed) < 0 {
		return false
	}
	m.isOneLine = m.hasDot && bytes.IndexByte(text, '\n') < 0 && bytes.IndexByte(text, '\r') < 0
	return true
}

// search sets groups for the first match from a start on, which with whole must be all of text.
func (m *stepMatcher) search(text []byte, start int, groups []int, whole bool) (found, decided bool) {
	for i := range groups {
		groups[i] = -1
	}
	isAnchored := whole || m.opening.kind == startStep
	for m.retreats = 0; start <= len(text) && m.retreats < maxRetreats; start++ {
		if !isAnchored {
			start = m.nextStart(text, start)
		}
		m.trail = m.trail[:0]
		if groups[1] = m.matchAt(text, 0, start, groups, whole); groups[1] >= 0 {
			groups[0] = start
			return true, true
		}
		if isAnchored {
			break
		}
		// A later start in an opening run of any length has only ends that have just failed.
		if m.opening.most == math.MaxInt32 {
			start = max(start, m.runEnd(m.opening, text, start)-1)
		}
	}
	return false, m.retreats < maxRetreats
}

// nextStart returns the first place from start on at which a match may begin, or else the end.
func (m *stepMatcher) nextStart(text []byte, start int) int {
	if len(m.prefix) > 0 {
		if found := simd.Index(text[start:], m.prefix); found >= 0 {
			return start + found
		}
		return len(text)
	}
	for starts := &m.starts; start < len(text) && !starts[text[start]]; {
		start++
	}
	return start
}

// runEnd returns where a run of s.set that starts at text[at] ends.
func (m *stepMatcher) runEnd(s *step, text []byte, at int) int {
	text = text[:at+min(s.most, len(text)-at)]
	switch {
	case s.stop >= 0:
		if found := bytes.IndexByte(text[at:], byte(s.stop)); found >= 0 {
			return at + found
		}
	case s.stop == manyStops, s.stop == lineStops && !m.isOneLine:
		for set := s.set; at < len(text) && set[text[at]]; {
			at++
		}
		return at
	}
	return len(text)
}

// matchAt returns the end of a match of the steps from an index on that starts at text[at], or -1. It adds to the trail.
func (m *stepMatcher) matchAt(text []byte, index, at int, groups []int, whole bool) int {
	for steps, floor := m.steps, len(m.trail); ; index++ {
		ok := true
		switch s := &steps[index]; s.kind {
		case literalStep:
			end := at + len(s.literal)
			ok = end <= len(text) && text[at] == s.literal[0] && (len(s.literal) == 1 || string(text[at:end]) == s.literal)
			at = end
		case runStep:
			bound := at + s.least
			// Most runs are short, and end here with no call.
			if set, limit := s.set, at+min(len(text)-at, s.most); s.stop == manyStops {
				for at < limit && set[text[at]] {
					at++
				}
			} else {
				at = m.runEnd(s, text, at)
			}
			if ok = at >= bound; s.overlaps && at > bound {
				m.trail = append(m.trail, choice{int32(index), int32(at), int32(bound)})
			}
		case lazyRunStep:
			// The least is taken by going back into the run at once.
			m.trail, ok = append(m.trail, choice{int32(index), int32(at + s.least - 1), int32(m.runEnd(s, text, at))}), false
		case markStep:
			if s.optional {
				m.trail = append(m.trail, choice{step: int32(index), at: int32(groups[s.first])})
			}
			groups[s.first] = at
		case branchStep:
			if at < len(text) && !s.follow[text[at]] {
				index = s.second - 1
			} else {
				m.trail, index = append(m.trail, choice{step: int32(index), at: int32(at)}), s.first-1
			}
		case jumpStep:
			index = s.first - 1
		case startStep:
			ok = at == 0
		case endStep:
			ok = at == len(text)
		case boundaryStep:
			ok = (at > 0 && m.words[text[at-1]]) != (at < len(text) && m.words[text[at]]) != s.negated
		case aheadStep:
			choices := len(m.trail)
			ok = m.matchAt(text, index+1, at, groups, false) >= 0 != s.negated && m.retreats < maxRetreats
			m.trail, index = m.trail[:choices], s.first-1
		case matchStep:
			if ok = !whole || at == len(text); ok {
				return at
			}
		}
		if !ok {
			if index, at, ok = m.retreat(text, groups, floor); !ok {
				return -1
			}
			if m.retreats++; m.retreats >= maxRetreats {
				return -1
			}
		}
	}
}

// retreat takes the latest choice that is left above the floor of the trail, and returns the step before the one to go on with.
func (m *stepMatcher) retreat(text []byte, groups []int, floor int) (index, at int, ok bool) {
	for ; len(m.trail) > floor; m.trail = m.trail[:len(m.trail)-1] {
		c := &m.trail[len(m.trail)-1]
		switch s := &m.steps[c.step]; s.kind {
		case markStep:
			groups[s.first] = int(c.at)
		case branchStep:
			m.trail = m.trail[:len(m.trail)-1]
			return s.second - 1, int(c.at), true
		case runStep:
			for c.at--; c.at >= c.bound; c.at-- {
				if s.follow[text[c.at]] {
					return int(c.step), int(c.at), true
				}
			}
		default:
			for c.at++; c.at <= c.bound; c.at++ {
				if int(c.at) == len(text) || s.follow[text[c.at]] {
					return int(c.step), int(c.at), true
				}
			}
		}
	}
	return 0, 0, false
}
