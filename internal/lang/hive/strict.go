package hive

import (
	"slices"

	"github.com/sengi-project/sengi/internal/diag"
	"github.com/sengi-project/sengi/internal/expr"
	"github.com/sengi-project/sengi/internal/lang/hive/release"
	"github.com/sengi-project/sengi/internal/lang/hive/syntax"
	"github.com/sengi-project/sengi/internal/lang/hive/types"
	"github.com/sengi-project/sengi/internal/plan"
)

// This file has the checks of HiveConf.StrictChecks. Each is off until a script switches it on.

// strictMode is the property that overrides all the single checks.
const strictMode = "hive.mapred.mode"

// NoPartitionFilter is the code of a scan that strict mode forbids.
const NoPartitionFilter Code = 10056

// forbidding returns the property that switches one of the checks on, or "".
func (b *binder) forbidding(checks ...string) string {
	switch b.Settings.Property(strictMode) {
	case "strict":
		return strictMode
	case "":
		for _, check := range checks {
			if key := "hive.strict.checks." + check; b.flag(key) {
				return key
			}
		}
	}
	return ""
}

func forbidden(property, what, remedy string) error {
	return diag.Errorf("%s forbids %s", property, what).WithHint("%s, or SET %s=nonstrict.", remedy, strictMode)
}

func (b *binder) checkOrderHasLimit(query *syntax.Query) {
	if len(query.OrderBy) == 0 || query.OrderBy[0].Role != syntax.OrderBy || query.Limit != nil {
		return
	}
	if property := b.forbidding("orderby.no.limit", "large.query"); property != "" {
		b.check(RejectedAtCompiling, query.OrderBy[0].Expr, forbidden(property, "ORDER BY without LIMIT", "Add a LIMIT"))
	}
}

// checkComparable returns the operands, unless they are a bigint and something that would make a double of it.
func (b *binder) checkComparable(node *syntax.Operator, args []value) []value {
	if len(args) != 2 || !slices.Contains([]string{"=", "<>", "<", "<=", ">", ">=", "<=>"}, node.Symbol) {
		return args
	}
	for i, arg := range args {
		// TypeCheckProcFactory first gives a constant the type of the column beside it.
		other := args[1-i]
		if arg.typ.Kind != types.BigInt || other.typ.Kind != types.String && (other.typ.Kind != types.Double || b.has(release.StrictDoubles)) {
			continue
		}
		if fitted, _ := b.fitConstant(other, arg); fitted.typ.Kind != types.BigInt {
			if property := b.forbidding("type.safety"); property != "" {
				b.check(WrongArgumentType, node, forbidden(property, "comparing a bigint with a "+other.typ.String(), "CAST one to the type of the other"))
			}
		}
	}
	return args
}

func (b *binder) checkNoCrossProduct(p *plan.Plan) {
	property := b.forbidding("cartesian.product")
	if property == "" {
		return
	}
	plan.Walk(plan.Prepare(p, plan.Options{Functions: b.Functions}), func(node plan.Node) {
		if join, ok := node.(*plan.Join); ok && !join.Kind.NeedsOnePartner() && len(join.Keys) == 0 {
			b.check(RejectedAtCompiling, b.whole(), forbidden(property, "a join without an equality between its sides", "Add one"))
		}
	})
}

// checkKeysFiltered wants one of the conditions over a scan to read a partition key.
func (b *binder) checkKeysFiltered(use *partitionedScan, scan *plan.Scan, conditions []*expr.Expr) {
	property := b.forbidding("no.partition.filter", "large.query")
	if property == "" || use.name.Table == standInName {
		return
	}
	for _, condition := range conditions {
		if columns := expr.Columns(condition); slices.ContainsFunc(scan.Fields, func(read plan.ScanField) bool { return read.Constant && slices.Contains(columns, read.Column.ID) }) {
			return
		}
	}
	b.check(NoPartitionFilter, use.name, forbidden(property, "reading a partitioned table without a condition on its keys", "Add one"))
}
