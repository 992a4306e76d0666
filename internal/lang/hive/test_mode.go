package hive

import (
	"slices"
	"strconv"
	"strings"

	"github.com/sengi-project/sengi/internal/lang/hive/serde"
	"github.com/sengi-project/sengi/internal/lang/hive/syntax"
)

// The properties with which Hive tries a script out: it samples the tables that it reads, and writes to others than those named.
const (
	TestMode      = "hive.test.mode"
	TestPrefix    = TestMode + ".prefix"
	TestFrequency = TestMode + ".samplefreq"
	testExempt    = TestMode + ".nosamplelist"

	// testSeed is the one in SemanticAnalyzer.genTablePlan.
	testSeed = "460476415"
)

// sampledForTest gives a table the sample of TestMode, unless it has one or is exempt.
func (b *binder) sampledForTest(node *syntax.TableRef, table *serde.Table) *syntax.TableRef {
	exempt := strings.Split(strings.ToLower(b.Settings.Property(testExempt)), ",")
	if !b.flag(TestMode) || node.Sample != nil || node.Name.Table == standInName || slices.Contains(exempt, table.Name) {
		return node
	}
	sampled, at := *node, node.Name.Span
	if table.Buckets != nil {
		sampled.Sample = &syntax.Sample{Span: at, Bucket: 1, OutOf: int64(table.Buckets.Count)}
		return &sampled
	}
	frequency, err := strconv.ParseInt(b.Settings.Property(TestFrequency), 10, 32)
	if err != nil || frequency < 1 {
		b.fail(RejectedAtCompiling, at, "%s must be a number above 0", TestFrequency)
	}
	seed := &syntax.Literal{Span: at, Kind: syntax.NumberLiteral, Text: testSeed}
	random := &syntax.Call{Span: at, Name: syntax.Name{Span: at, Text: "rand"}, Args: []syntax.Expr{seed}}
	sampled.Sample = &syntax.Sample{Span: at, Bucket: 1, OutOf: frequency, On: []syntax.Expr{random}}
	return &sampled
}
