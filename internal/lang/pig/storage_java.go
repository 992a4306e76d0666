package pig

import (
	"slices"
	"strings"

	"github.com/sengi-project/sengi/internal/format/binstorage"
	"github.com/sengi-project/sengi/internal/function/javafn"
	"github.com/sengi-project/sengi/internal/lang/pig/syntax"
	"github.com/sengi-project/sengi/internal/moreslices"
	"github.com/sengi-project/sengi/internal/vector"
)

// A LoadFunc or a StoreFunc in Java reads and writes its own files. Its rows cross in temporary ones of BinStorage.

func (u using) javaSite(role javafn.Role) (site *javafn.Site, dir string) {
	dir, err := u.files.WithDir(u.dir).Resolve(".")
	u.must(err)
	return u.binder.javaSite(u.class, role, u.class.Text, moreslices.Map(u.args, func(word syntax.Word) string { return word.Text })), dir
}

func loadInJava(l *loading) []value {
	var as any
	if l.as != nil {
		as = moreslices.Map(l.as, fieldForJava)
	}
	// The loader may take its schema from files that an earlier batch writes.
	l.settle(l.path, needBatches)
	site, dir := l.javaSite(javafn.PigLoad)
	answer := l.describeJava(site, l.written.Text, dir, as)
	l.provide(l.class, answer.At(1), answer.At(2))
	l.loader, l.scan.Format.BinStorage = site, new(binstorage.Format)
	row := l.columns(vector.StructOf(vector.Field{Type: binstorage.OpenTuple()}), scalar)[0].members()
	if fields := moreslices.Map(answer.At(0).List(), fieldFromJava); len(fields) > 0 {
		return l.declareAll(l.class, row, fields)
	}
	return row
}

func storeInJava(s *storing) {
	site, dir := s.javaSite(javafn.PigStore)
	answer := s.describeJava(site, s.written.Text, dir, javaFields(s.storedNames(s.input.row)), s.input.reduced)
	s.provide(s.class, answer.At(1), answer.At(2))
	s.output.Java, s.args = site, nil
	storeBinStorage(s)
}

// mapReduce stores a relation, has `hadoop jar` run, and loads what that wrote.
func (b *binder) mapReduce(node *syntax.MapReduce) *relation {
	b.store(node.Store)
	args := []string{node.Jar.Text}
	// Like NativeMapReduceOper, this keeps together what is in single quotes.
	for i, part := range strings.Split(node.Arguments.Text, "'") {
		if i%2 == 1 {
			args = append(args, part)
		} else {
			args = slices.AppendSeq(args, strings.FieldsSeq(part))
		}
	}
	b.steps = append(b.steps, &FileCommand{"mapreduce", args, b.dir, b.script.Position(node)})
	// Pig takes what it stored for a temporary file.
	b.steps = append(b.steps, &FileCommand{"rmf", []string{b.path(node.Store.Path).Text}, b.dir, b.script.Position(node)})
	return b.load(node.Load)
}
