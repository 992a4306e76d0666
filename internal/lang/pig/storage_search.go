package pig

import (
	"slices"
	"strings"

	"github.com/sengi-project/sengi/internal/connector/search"
	"github.com/sengi-project/sengi/internal/connector/search/index"
	"github.com/sengi-project/sengi/internal/diag"
	"github.com/sengi-project/sengi/internal/moreslices"
)

// storeSearch is SearchStorage, sengi's own, which makes a document of each row.
func storeSearch(s *storing) {
	word := s.arguments(0, "")[0]
	given := s.options(word, "text =", "keyword =", "number =", "stored =", "overwrite")
	row := reparsed(s.schema())
	// A query could name a::b only with escapes.
	short := moreslices.Map(row, func(v value) string { return v.name[strings.LastIndexByte(v.name, ':')+1:] })
	for i, name := range short {
		if row[i].name = name; slices.Index(short, name) < i {
			s.fail(s.class, diag.Errorf("two fields are called %s", name).WithHint("Rename one with AS, in a FOREACH."))
		}
	}
	sink := search.Sink{Build: search.Build{Path: s.path.Text}, Schema: fileLayout(row, numbered("val_"))}
	overwrite, overwrites := given["overwrite"]
	sink.Replace = overwrites && overwrite != "false"
	for kind := range index.Stored + 1 {
		names, has := given[kind.String()]
		if !has {
			continue
		} else if strings.Count(" "+word.Text, " -"+kind.String()) > 1 {
			s.fail(word, diag.Errorf("-%s is given twice", kind).WithHint("List its fields with commas between them."))
		}
		for name := range strings.SplitSeq(names, ",") {
			if outer, _, _ := strings.Cut(name, "."); !slices.Contains(short, outer) {
				s.fail(word, suggest(diag.Errorf("-%s names the field %q, which these rows do not have", kind, name), name, "fields", short))
			}
			s.must(sink.SetKind(name, kind))
		}
	}
	table, err := sink.Table()
	s.must(err)
	s.write.Fields, s.write.Table = exprsOf(row), table
}
