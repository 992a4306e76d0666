package syntax

// KeyRole says which clause an OrderKey comes from.
type KeyRole uint8

// CLUSTER BY gives each of its keys twice: to distribute by, and to sort by.
const (
	OrderBy KeyRole = iota
	SortBy
	DistributeBy
)

// ordering reads ORDER BY, CLUSTER BY, DISTRIBUTE BY and SORT BY, as far as they come.
func (p *parser) ordering() (keys []OrderKey) {
	start := p.peek().Span
	ordered := p.keysAfter("order by", OrderBy)
	clustered := p.keysAfter("cluster by", DistributeBy)
	distributed := p.keysAfter("distribute by", DistributeBy)
	sorted := p.keysAfter("sort by", SortBy)
	switch {
	case ordered != nil && len(clustered)+len(distributed)+len(sorted) > 0:
		p.failWithHint(p.since(start), "ORDER BY sorts all rows in one reducer. To sort each reducer's rows, write SORT BY.",
			"ORDER BY cannot go with CLUSTER BY, DISTRIBUTE BY or SORT BY")
	case clustered != nil && len(distributed)+len(sorted) > 0:
		p.failWithHint(p.since(start), "CLUSTER BY x stands for DISTRIBUTE BY x SORT BY x.", "CLUSTER BY cannot go with DISTRIBUTE BY or SORT BY")
	}
	for _, key := range clustered {
		sorted = append(sorted, OrderKey{Expr: key.Expr, Role: SortBy})
	}
	return append(append(append(ordered, clustered...), distributed...), sorted...)
}

func (p *parser) keysAfter(clause string, role KeyRole) []OrderKey {
	if !p.startsPhrase(clause) {
		return nil
	}
	p.expect(clause)
	key := func() OrderKey {
		if role == DistributeBy {
			return OrderKey{Expr: p.expression(), Role: role}
		}
		key := p.orderKey()
		key.Role = role
		return key
	}
	if p.seesKeysInParentheses() {
		return parenthesized(p, key)
	}
	return list(p, key)
}

// seesKeysInParentheses tells (a, b DESC) from an expression that starts with a parenthesis.
func (p *parser) seesKeysInParentheses() bool {
	for n, open := 0, 0; p.sees("(") && !p.sees("( select") && (n == 0 || open > 0) && p.ahead(n).kind != endToken; n++ {
		switch next := p.ahead(n); {
		case next.kind != symbolToken && next.kind != wordToken:
		case next.text == "(":
			open++
		case next.text == ")":
			open--
		case open == 1 && (next.text == "," || next.text == "asc" || next.text == "desc" || next.text == "nulls" && n > 1):
			return true
		}
	}
	return false
}
