package geometry

import (
	"encoding/hex"
	"fmt"
	"math"
	"os"
	"strconv"
	"strings"
	"testing"

	"github.com/sengi-project/sengi/internal/moreslices"
)

// recorded gives the fields of Shapely's answers of one kind.
func recorded(t *testing.T, kind string) (rows [][]string) {
	t.Helper()
	content, err := os.ReadFile("testdata/shapely.tsv")
	if err != nil {
		t.Fatal(err)
	}
	for line := range strings.SplitSeq(string(content), "\n") {
		if fields := strings.Split(line, "\t"); fields[0] == kind {
			rows = append(rows, fields[1:])
		}
	}
	if len(rows) == 0 {
		t.Fatalf("no %s is recorded", kind)
	}
	return rows
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func parsed(text string) Shape { return must(Parse([]byte(text))) }

func recordedShapes(t *testing.T) []Shape {
	t.Helper()
	return moreslices.Map(recorded(t, "shape"), func(row []string) Shape { return parsed(row[0]) })
}

func checkNumbers(t *testing.T, what, want string, got ...float64) {
	t.Helper()
	fields := strings.Fields(want)
	for i, value := range got {
		if wanted, err := strconv.ParseFloat(fields[min(i, len(fields)-1)], 64); err != nil || !(math.Abs(value-wanted) < 1e-8) {
			t.Errorf("%s is %v, want %s", what, got, want)
			return
		}
	}
}

func checkShape(t *testing.T, what, want string, got Shape) {
	t.Helper()
	if center, ok := Centroid(got).MustAsPoint().XY(); ok {
		checkNumbers(t, what, want, got.Area(), Length(got), center.X, center.Y)
	} else if want != "empty" {
		t.Errorf("%s is empty, want %s", what, want)
	}
}

func TestRelationsAgreeWithShapely(t *testing.T) {
	shapes, seen := recordedShapes(t), 0
	for i, row := range recorded(t, "shape") {
		for j, answers := range must(hex.DecodeString(row[2])) {
			for bit, relation := range []Relation{Intersects, Disjoint, Contains, Within, Equals, Touches, Crosses, Overlaps} {
				if want := answers>>bit&1 == 1; must(relation(shapes[i], shapes[j])) != want {
					t.Errorf("relation %d of %s and %s is not %v", bit, row[0], shapes[j].AsText(), want)
				}
			}
			seen |= int(answers)
		}
	}
	if seen != 0xff {
		t.Errorf("only the relations %b ever hold", seen)
	}
}

func TestSingleShapesAgreeWithShapely(t *testing.T) {
	for _, row := range recorded(t, "shape") {
		shape := parsed(row[0])
		if text := string(AppendJTSText(nil, parsed(row[1]))); text != row[0] || !IsValid(shape) {
			t.Errorf("%s reads from WKB as %s, or is not valid", row[0], text)
		}
		for i, made := range []Shape{
			shape, must(Extent([]Shape{shape})), shape.Boundary(), must(Hull([]Shape{shape})), must(Buffer(shape, 0.75)), must(Buffer(shape, -0.25)),
		} {
			checkShape(t, fmt.Sprintf("function %d of %s", i, row[0]), row[3+i], made)
		}
	}
	for _, row := range recorded(t, "invalid") {
		if IsValid(parsed(row[0])) {
			t.Errorf("%s is valid", row[0])
		}
	}
}

func TestPairsAgreeWithShapely(t *testing.T) {
	shapes := recordedShapes(t)
	for _, row := range recorded(t, "pair") {
		a, b := shapes[must(strconv.Atoi(row[0]))], shapes[must(strconv.Atoi(row[1]))]
		pair := a.AsText() + " and " + b.AsText()
		if !must(Relate(a, b, row[2])) {
			t.Errorf("the matrix of %s is not %s", pair, row[2])
		}
		distance, _ := Distance(a, b)
		checkNumbers(t, "the distance between "+pair, row[3], distance)
		for i, made := range []Shape{
			must(Intersection(a, b)), must(Difference(a, b)), must(SymmetricDifference(a, b)), must(Union([]Shape{a, b})), must(Hull([]Shape{a, b})),
		} {
			checkShape(t, fmt.Sprintf("overlay %d of %s", i, pair), row[4+i], made)
		}
	}
}

func TestEsriFormKeepsEveryShape(t *testing.T) {
	for _, shape := range recordedShapes(t) {
		back := must(ParseEsri(must(Located{shape, 4326}.AppendEsri(nil))))
		if got, want := AppendEsriText(nil, back.Shape), AppendEsriText(nil, shape); string(got) != string(want) || back.SRID != 4326 {
			t.Errorf("%s came back as %s, with the SRID %d", want, got, back.SRID)
		}
	}
}
