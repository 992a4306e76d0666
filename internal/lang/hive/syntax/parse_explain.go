package syntax

// Explain shows a statement's plan, in place of running it.
type Explain struct {
	Statement Statement
	// Analyze runs the plan and keeps none of its rows. Dependency lists its inputs. Formatted asks for JSON.
	Analyze, Dependency, Formatted bool
}

func (*Explain) statement() {}

// explain passes over the options that pick among the details of Hive's own plans.
func (p *parser) explain() Statement {
	node := new(Explain)
	for {
		switch {
		case p.sees("explain"):
			p.unexpected("a statement other than EXPLAIN")
		case !p.sees("analyze table") && p.accept("analyze"):
			node.Analyze = true
		case p.accept("dependency"):
			node.Dependency = true
		case p.accept("formatted"):
			node.Formatted = true
		case p.accept("vectorization"):
			p.accept("only")
			_ = p.accept("summary") || p.accept("operator") || p.accept("expression") || p.accept("detail")
		case p.accept("extended"), p.accept("logical"), p.accept("authorization"), p.accept("reoptimization"), p.accept("rewrite"), p.accept("ast"):
		default:
			node.Statement = p.statement()
			return node
		}
	}
}
