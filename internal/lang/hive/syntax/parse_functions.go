package syntax

import "strings"

// DescribeFunction is DESCRIBE FUNCTION [EXTENDED] name, where the name may be an operator.
type DescribeFunction struct {
	Name     string
	Extended bool
}

// ShowFunctions has a Pattern of * and | after LIKE, a regular expression without it, or nil.
type ShowFunctions struct {
	Pattern *Text
	Like    bool
}

func (*DescribeFunction) statement() {}
func (*ShowFunctions) statement()    {}

func (p *parser) describeFunction() Statement {
	node := &DescribeFunction{Extended: p.ahead(1).kind != endToken && p.accept("extended")}
	if node.Name = strings.ToLower(p.take().text); p.accept(".") {
		node.Name += "." + p.name("a function name").Text
	}
	return node
}
