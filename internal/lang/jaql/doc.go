// Package jaql binds Jaql's statements to expressions and plans.
//
// A statement may read what it has just written, and compute the names of its files. So it is bound in stages: where
// binding needs a value, such as a descriptor, the expression so far is run on a batch of one row, and where it meets a
// write, the plan so far is run as a job. What is bound for the rows of an operator can do neither. If it needs to, the
// operator's function is left to a call node, which binds it for each row in turn.
//
//	interpreter.go, statement.go, module.go   statements, global variables and modules
//	binder.go, value.go                       what a node binds to, and how that becomes an expression or a constant
//	expression.go, record.go, path.go         expressions
//	call.go, dynamic.go                       calls of known functions, which are inlined, and the call node
//	forms.go, forms_io.go, composite.go       the builtins that binding itself takes part in
//	table.go, dataflow.go                     results as tables, and the steps of a trace
//	rehearsal.go                              binding with no jobs and no effects
//	stream.go, pipe.go, group.go, join.go     operators, each over a plan's rows and over arrays
package jaql
