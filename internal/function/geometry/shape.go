// Package geometry reads, prints and compares planar shapes. It holds the bodies of the ST_ functions of Pig and Hive,
// and what shadoop shares with them. The algorithms are those of the simplefeatures library.
package geometry

import (
	"slices"

	"github.com/peterstace/simplefeatures/geom"

	"github.com/sengi-project/sengi/internal/diag"
	"github.com/sengi-project/sengi/internal/moreslices"
)

// Shape is any of the seven kinds of geometry. One from this package has finite coordinates and closed rings, but need not be valid.
type Shape = geom.Geometry

// MaxNesting is how deep collections may lie in one another.
const MaxNesting = 64

func malformed(format string, args ...any) error { return diag.New(diag.BadData, format, args...) }

// Point makes a point.
func Point(x, y float64) Shape { return geom.NewPointXY(x, y).AsGeometry() }

// Points makes a multipoint. Like Line and Polygon, it takes x and y in turn.
func Points(coordinates []float64) Shape { return geom.NewMultiPointXY(coordinates...).AsGeometry() }

// Line joins points.
func Line(coordinates []float64) (Shape, error) {
	line, err := newLine(coordinates, geom.DimXY)
	return line.AsGeometry(), err
}

// Polygon joins points into a ring, which it closes if need be.
func Polygon(coordinates []float64) (Shape, error) {
	if len(coordinates) == 0 {
		return geom.Polygon{}.AsGeometry(), nil
	}
	ring, err := newRing(coordinates, geom.DimXY)
	if err != nil {
		return Shape{}, err
	}
	return geom.NewPolygon([]geom.LineString{ring}).AsGeometry(), nil
}

// Collection holds shapes of any kinds.
func Collection(shapes []Shape) Shape { return geom.NewGeometryCollection(shapes).AsGeometry() }

func newLine(coordinates []float64, axes geom.CoordinatesType) (geom.LineString, error) {
	if len(coordinates) == axes.Dimension() {
		return geom.LineString{}, malformed("a line needs two points")
	}
	return geom.NewLineString(geom.NewSequence(slices.Clip(coordinates), axes)), nil
}

func newRing(coordinates []float64, axes geom.CoordinatesType) (geom.LineString, error) {
	width := axes.Dimension()
	if last := len(coordinates) - width; last >= 0 && !slices.Equal(coordinates[:2], coordinates[last:last+2]) {
		coordinates = append(slices.Clip(coordinates), coordinates[:width]...)
	}
	if len(coordinates) < 4*width {
		return geom.LineString{}, malformed("a polygon's ring needs three corners")
	}
	return newLine(coordinates, axes)
}

func newPoint(coordinates []float64, axes geom.CoordinatesType) geom.Point {
	if len(coordinates) == 0 {
		return geom.NewEmptyPoint(axes)
	}
	return geom.NewPoint(geom.NewSequence(coordinates, axes).Get(0))
}

// gather makes a multipoint, a multilinestring, a multipolygon or a collection of members that suit it.
func gather(kind geom.GeometryType, members []Shape) Shape {
	switch kind {
	case geom.TypeMultiPoint:
		return geom.NewMultiPoint(moreslices.Map(members, Shape.MustAsPoint)).AsGeometry()
	case geom.TypeMultiLineString:
		return geom.NewMultiLineString(moreslices.Map(members, Shape.MustAsLineString)).AsGeometry()
	case geom.TypeMultiPolygon:
		return geom.NewMultiPolygon(moreslices.Map(members, Shape.MustAsPolygon)).AsGeometry()
	}
	return Collection(members)
}

// memberKind is what one of the three multiple kinds holds.
func memberKind(kind geom.GeometryType) (member geom.GeometryType, isMultiple bool) {
	switch kind {
	case geom.TypeMultiPoint:
		return geom.TypePoint, true
	case geom.TypeMultiLineString:
		return geom.TypeLineString, true
	case geom.TypeMultiPolygon:
		return geom.TypePolygon, true
	}
	return kind, false
}

// kinds is in the order of the numbers that WKB and Esri give them, from 1.
var kinds = [...]geom.GeometryType{
	geom.TypePoint, geom.TypeLineString, geom.TypePolygon, geom.TypeMultiPoint, geom.TypeMultiLineString, geom.TypeMultiPolygon, geom.TypeGeometryCollection,
}

// Paths lists a shape's lines and rings. A polygon's shell comes before its holes.
func Paths(shape Shape) (paths []geom.Sequence) {
	for _, part := range shape.Dump() {
		if line, ok := part.AsLineString(); ok && !line.IsEmpty() {
			paths = append(paths, line.Coordinates())
		} else if polygon, ok := part.AsPolygon(); ok {
			paths = append(paths, polygon.Coordinates()...)
		}
	}
	return paths
}

// Coordinates lists the x and y of every vertex.
func Coordinates(shape Shape) []float64 {
	vertices := shape.DumpCoordinates()
	coordinates := make([]float64, 0, 2*vertices.Length())
	for i := range vertices.Length() {
		coordinates = append(coordinates, vertices.GetXY(i).X, vertices.GetXY(i).Y)
	}
	return coordinates
}

// Corners counts a shape's vertices, but not those that only close a polygon's rings.
func Corners(shape Shape) int {
	count := shape.DumpCoordinates().Length()
	for _, part := range shape.Dump() {
		if polygon, ok := part.AsPolygon(); ok {
			count -= polygon.NumRings()
		}
	}
	return count
}

// Length adds up lines and the rings of polygons.
func Length(shape Shape) (length float64) {
	for _, path := range Paths(shape) {
		length += geom.NewLineString(path).Length()
	}
	return length
}

// Centroid is the centre of mass. That of a polygon with no area, or a line with no length, is its hull's.
func Centroid(shape Shape) Shape {
	if shape.Dimension() == 2 && shape.Area() == 0 || shape.Dimension() == 1 && shape.Length() == 0 {
		shape = convexHull(shape)
	}
	return shape.Centroid().AsGeometry()
}

// Multiple turns a point, a line or a polygon into the kind that holds several.
func Multiple(shape Shape) Shape {
	if i := slices.Index(kinds[:], shape.Type()); i < 3 {
		return gather(kinds[i+3], slices.DeleteFunc([]Shape{shape}, Shape.IsEmpty))
	}
	return shape
}

// Remembered parses a function's argument again only when its bytes change, so a constant is parsed once.
type Remembered[T any] struct {
	data  []byte
	value T
	known bool
}

// Of gives what parse gives.
func (r *Remembered[T]) Of(data []byte, parse func([]byte) (T, error)) (_ T, err error) {
	if !r.known || string(r.data) != string(data) {
		r.value, err = parse(data)
		r.data, r.known = append(r.data[:0], data...), err == nil
	}
	return r.value, err
}
