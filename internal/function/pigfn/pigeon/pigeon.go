// Package pigeon holds the functions of Pigeon, which gives Pig spatial data. A shape is a bytearray or a chararray
// of WKT, WKB or hexadecimal WKB, and a result is WKB.
package pigeon

import (
	_ "embed"
	"strings"

	"github.com/sengi-project/sengi/internal/diag"
	"github.com/sengi-project/sengi/internal/function"
	"github.com/sengi-project/sengi/internal/function/geometry"
	"github.com/sengi-project/sengi/internal/function/pigfn"
	"github.com/sengi-project/sengi/internal/javalike"
	"github.com/sengi-project/sengi/internal/moreslices"
)

const classes = "edu.umn.cs.pigeon."

// ImportFile is the script in Pigeon's jar that gives the classes their ST_ names.
const ImportFile = "pigeon_import.pig"

//go:embed join.pig
var joinMacro string

// ImportScript stands in for ImportFile.
func ImportScript() string {
	var script strings.Builder
	shorter := strings.NewReplacer(classes, "ST_", "Geometry", "Geom", "Shape", "")
	for _, b := range Chapters()[0].Builtins {
		script.WriteString("DEFINE " + shorter.Replace(b.Name()) + " " + b.Name() + ";\n")
	}
	return script.String() + joinMacro
}

type shape = geometry.Shape

// call is the arguments of one row. It keeps the first failure, after which it gives empty values.
type call struct {
	args   []any
	parsed *[2]geometry.Remembered[shape]
	err    error
}

func (c *call) fail(err error) {
	if c.err == nil {
		c.err = err
	}
}

// checked is the result of a step that may have failed.
func (c *call) checked(result shape, err error) shape {
	c.fail(err)
	return result
}

func textOf(value any) []byte {
	if text, ok := value.(string); ok {
		return []byte(text)
	}
	return value.([]byte)
}

func (c *call) shapeOf(value any) shape { return c.checked(geometry.Parse(textOf(value))) }

// shape reads the first or the second argument.
func (c *call) shape(i int) shape {
	return c.checked(c.parsed[i].Of(textOf(c.args[i]), geometry.Parse))
}

// column is the first field of each tuple in a bag.
func (c *call) column(i int) []any {
	return moreslices.Map(c.args[i].(pigfn.Bag), func(tuple any) any { return pigfn.At(tuple.(pigfn.Tuple), 0) })
}

// shapes reads a column, and leaves out its nulls.
func (c *call) shapes(i int) (shapes []shape) {
	for _, value := range c.column(i) {
		if value != nil {
			shapes = append(shapes, c.shapeOf(value))
		}
	}
	return shapes
}

func (c *call) number(i int) float64 {
	number, ok := pigfn.Double(c.args[i])
	if !ok {
		if number, ok = javalike.ParseDouble(textOf(c.args[i])); !ok {
			c.fail(diag.New(diag.BadData, "%q is not a number", textOf(c.args[i])))
		}
	}
	c.fail(geometry.CheckFinite(number))
	return number
}

// declare makes a builtin of a body, which may return a shape.
func declare(name, signature, help, example string, body func(*call) any) *pigfn.Builtin {
	return pigfn.Declare(name, signature, help, example, func(s *pigfn.Site) (function.Kernel, error) {
		c := &call{parsed: new([2]geometry.Remembered[shape])}
		return s.Boxed(func(args []any) (any, error) {
			c.args, c.err = args, nil
			result := body(c)
			if made, ok := result.(shape); ok {
				result = made.AsBinary()
			}
			return result, c.err
		}), nil
	}).With(pigfn.Fallible)
}

// compute runs one of the library's algorithms, unless an argument was bad.
func compute[T any](c *call, algorithm func() (T, error)) (result T) {
	if c.err == nil {
		defer geometry.Blame(&c.err)
		result, c.err = algorithm()
	}
	return result
}

const (
	square  = "'POLYGON ((0 0, 2 0, 2 2, 0 2, 0 0))'"
	shifted = "'POLYGON ((1 1, 3 1, 3 3, 1 3, 1 1))'"
	corner  = "'LINESTRING (1 2, 4 2, 4 6)'"
	corners = "{('POINT (0 0)'), ('POINT (2 0)'), ('POINT (0 2)')}"
)

// Chapters returns the builtins.
func Chapters() []pigfn.Chapter {
	var all []*pigfn.Builtin
	for _, family := range []func() []*pigfn.Builtin{conversions, measures, relations, derivations, constructors, joinHelpers} {
		all = append(all, family()...)
	}
	return []pigfn.Chapter{{Title: "Pigeon", Builtins: pigfn.InPackage(classes, all...)}}
}

func conversions() []*pigfn.Builtin {
	binary := func(c *call) any { return c.shape(0).ForceCCW() }
	esri := func(c *call) any {
		const wgs84 = 4326
		data, err := geometry.Located{Shape: c.shape(0), SRID: wgs84}.AppendEsri(nil)
		c.fail(err)
		return data
	}
	return []*pigfn.Builtin{
		declare("AsText", "any -> chararray", "A shape as WKT.", "AsText('point(1.50 2)') => POINT (1.5 2)",
			func(c *call) any { return string(geometry.AppendEsriText(nil, c.shape(0))) }),
		declare("AsHex", "any -> chararray", "A shape as WKB, in hexadecimal.", "AsHex('POINT (0 2)') => 010100000000000000000000000000000000000040",
			func(c *call) any { return string(geometry.AppendEsriHex(nil, c.shape(0))) }),
		declare("GeometryFromText", "any -> bytearray", "A shape as WKB.", "SIZE(GeometryFromText('POINT (1 2)')) => 21", binary),
		declare("GeometryFromWKB", "any -> bytearray", "The same.", "AsText(GeometryFromWKB(AsHex('POINT (1 2)'))) => POINT (1 2)", binary),
		declare("ESRIShapeFromText", "any -> bytearray", "A shape as Hive's `st_` functions take it.", "SIZE(ESRIShapeFromText('POINT (1 2)')) => 25", esri),
		declare("ESRIShapeFromWKB", "any -> bytearray", "The same.", "SIZE(ESRIShapeFromWKB(AsHex('POINT (1 2)'))) => 25", esri),
	}
}

func measures() []*pigfn.Builtin {
	edge := func(name, help, answer string, pick func(geometry.Box) float64) *pigfn.Builtin {
		return declare(name, "any -> double", help, name+"("+corner+") => "+answer, func(c *call) any { return pick(c.box(c.shape(0))) })
	}
	return []*pigfn.Builtin{
		declare("Area", "any -> double", "The area.", "Area("+square+") => 4.0", func(c *call) any { return c.shape(0).Area() }),
		declare("NumPoints", "any -> int", "Counts vertices. A ring's last is its first.", "NumPoints("+square+") => 4", func(c *call) any { return int32(geometry.Corners(c.shape(0))) }),
		declare("IsEmpty", "any -> boolean", "Whether a shape has no points.", "IsEmpty('POLYGON EMPTY') => true", func(c *call) any { return c.shape(0).IsEmpty() }),
		declare("IsValid", "any -> boolean", "Whether a shape follows the OGC's rules.", "IsValid('POLYGON ((0 0, 2 2, 2 0, 0 2, 0 0))') => false",
			func(c *call) any { return geometry.IsValid(c.shape(0)) }),
		edge("XMin", "The least x.", "1.0", func(b geometry.Box) float64 { return b.X1 }),
		edge("XMax", "The greatest x.", "4.0", func(b geometry.Box) float64 { return b.X2 }),
		edge("YMin", "The least y.", "2.0", func(b geometry.Box) float64 { return b.Y1 }),
		edge("YMax", "The greatest y.", "6.0", func(b geometry.Box) float64 { return b.Y2 }),
	}
}

// box is that of a shape which must not be empty.
func (c *call) box(s shape) geometry.Box {
	if s.IsEmpty() {
		c.fail(diag.New(diag.BadData, "this function cannot take an empty shape").WithHint("Filter those out with ST_IsEmpty."))
	}
	return geometry.BoxOf(s)
}

func relations() []*pigfn.Builtin {
	relation := func(name, help, arguments string, test geometry.Relation) *pigfn.Builtin {
		return declare(name, "any, any -> boolean", help, name+"("+arguments+") => true", func(c *call) any {
			a, b := c.shape(0), c.shape(1)
			return compute(c, func() (bool, error) { return test(a, b) })
		})
	}
	return []*pigfn.Builtin{
		relation("Intersects", "Whether two shapes share a point.", square+", 'POINT (2 2)'", geometry.Intersects),
		relation("Contains", "Whether the second is in the first, and not only on its boundary.", square+", 'POINT (1 1)'", geometry.Contains),
		relation("Within", "The same, the other way round.", "'POINT (1 1)', "+square, geometry.Within),
		relation("Touches", "Whether they meet only on a boundary.", square+", "+corner, geometry.Touches),
		relation("Crosses", "Whether one passes through the other.", corner+", "+shifted, geometry.Crosses),
		relation("Overlaps", "Whether shapes of one dimension share a part, but not the whole of either.", square+", "+shifted, geometry.Overlaps),
	}
}

func derivations() []*pigfn.Builtin {
	// Pigeon makes these with Esri's library, which turns shells anticlockwise.
	made := func(c *call, algorithm func() (shape, error)) any { return compute(c, algorithm).ForceCCW() }
	ofTwo := func(overlay geometry.Overlay) func(*call) any {
		return func(c *call) any {
			a, b := c.shape(0), c.shape(1)
			return made(c, func() (shape, error) { return overlay(a, b) })
		}
	}
	ofMany := func(merge func([]shape) (shape, error)) func(*call) any {
		return func(c *call) any {
			var shapes []shape
			if _, isBag := c.args[0].(pigfn.Bag); !isBag {
				shapes = append(shapes, c.shape(0))
			} else if shapes = c.shapes(0); len(shapes) == 0 {
				return nil
			}
			return made(c, func() (shape, error) { return merge(shapes) })
		}
	}
	return []*pigfn.Builtin{
		declare("Envelope", "any -> bytearray", "The least rectangle around a shape, or a line or a point if that has no area.",
			"AsText(Envelope("+corner+")) => POLYGON ((1 2, 4 2, 4 6, 1 6, 1 2))", func(c *call) any { return geometry.BoxOf(c.shape(0)).Envelope() }),
		declare("Boundary", "any -> bytearray", "A polygon's rings, or a line's ends.", "AsText(Boundary("+corner+")) => MULTIPOINT ((1 2), (4 6))",
			func(c *call) any { return c.shape(0).Boundary() }),
		declare("Buffer", "any, any -> bytearray", "What lies within a distance of a shape.", "NumPoints(Buffer('POINT (0 0)', 1)) => 96", func(c *call) any {
			s, distance := c.shape(0), c.number(1)
			return made(c, func() (shape, error) { return geometry.Buffer(s, distance) })
		}),
		declare("Intersection", "any, any -> bytearray", "What both shapes hold.", "Area(Intersection("+square+", "+shifted+")) => 1.0", ofTwo(geometry.Intersection)),
		declare("Difference", "any, any -> bytearray", "What only the first holds.", "Area(Difference("+square+", "+shifted+")) => 3.0", ofTwo(geometry.Difference)),
		declare("Union", "bag -> bytearray", "What any shape in a bag holds.", "Area("+classes+"Union({("+square+"), ("+shifted+")})) => 7.0", ofMany(geometry.Union)),
		declare("ConvexHull", "any -> bytearray", "The least convex shape around a shape, or around a bag of them.", "Area(ConvexHull("+corner+")) => 6.0", ofMany(geometry.Hull)),
		declare("Extent", "bag -> bytearray", "The least rectangle around a bag of shapes.", "AsText(Extent("+corners+")) => POLYGON ((0 0, 2 0, 2 2, 0 2, 0 0))", ofMany(geometry.Extent)),
	}
}
