package syntax

import (
	"testing"

	"github.com/sengi-project/sengi/internal/diag"
)

func FuzzParameterFile(f *testing.F) {
	f.Add("# notes\nA = 'x y' # more\nB=$A/1\nC=`date`\nD=\"${B}\\$\"\n")
	f.Fuzz(func(t *testing.T, text string) {
		parameters, err := ParseParameterFile(diag.NewSource("p", text))
		if err != nil {
			if diag.From(err).Position.Line == 0 {
				t.Errorf("an error with no place: %v", err)
			}
			return
		}
		defined := NewParameters(func(string) (string, error) { return "output", nil })
		if defined.Define(parameters...) == nil && len(defined.values) > len(parameters) {
			t.Errorf("%d lines gave %d values", len(parameters), len(defined.values))
		}
	})
}

func FuzzSchema(f *testing.F) {
	f.Add("a:int, b:{t:(c:chararray, d:map[(e, f:bag{})])}, g::h")
	f.Fuzz(func(t *testing.T, text string) {
		if fields, err := ParseSchema(new(Script), diag.NewSource("s", text)); err == nil && len(fields) > len(text) {
			t.Errorf("%q has %d fields", text, len(fields))
		}
	})
}
