package geometry

import (
	"cmp"
	"slices"

	"github.com/peterstace/simplefeatures/geom"

	"github.com/sengi-project/sengi/internal/moreslices"
)

// Overlay makes a shape of two.
type Overlay func(a, b Shape) (Shape, error)

// Intersection is what both shapes hold.
func Intersection(a, b Shape) (Shape, error) {
	return arranged(geom.Intersection(a.Force2D(), b.Force2D()))
}

// Difference is what only a holds.
func Difference(a, b Shape) (Shape, error) {
	return arranged(geom.Difference(a.Force2D(), b.Force2D()))
}

// SymmetricDifference is what only one of the shapes holds.
func SymmetricDifference(a, b Shape) (Shape, error) {
	return arranged(geom.SymmetricDifference(a.Force2D(), b.Force2D()))
}

// Union is what any of the shapes holds.
func Union(shapes []Shape) (Shape, error) {
	return arranged(geom.UnionMany(moreslices.Map(shapes, Shape.Force2D)))
}

// Hull is the least convex shape around them all.
func Hull(shapes []Shape) (Shape, error) { return arranged(convexHull(Collection(shapes)), nil) }

// Extent is the least rectangle around them all.
func Extent(shapes []Shape) (Shape, error) {
	box := Nowhere()
	for _, shape := range shapes {
		box = box.Union(BoxOf(shape))
	}
	return arranged(box.Outline(), nil)
}

// Buffer is what lies within a distance of a shape. As in Esri's library, a circle has 96 sides, and 0 changes nothing.
func Buffer(shape Shape, distance float64) (Shape, error) {
	if err := CheckFinite(distance); err != nil || distance == 0 {
		return shape, err
	}
	return arranged(geom.Buffer(shape.Force2D(), distance, geom.BufferQuadSegments(24)))
}

// Largest leaves out the parts of a collection that have fewer dimensions than others.
func Largest(shape Shape) Shape {
	if !shape.IsGeometryCollection() || shape.IsEmpty() {
		return shape
	}
	return ofParts(slices.DeleteFunc(shape.Dump(), func(part Shape) bool { return part.Dimension() < shape.Dimension() }))
}

// ofParts gives the plainest kind of shape that holds some points, lines or polygons.
func ofParts(parts []Shape) Shape {
	if len(parts) == 1 {
		return parts[0]
	} else if slices.ContainsFunc(parts, func(part Shape) bool { return part.Type() != parts[0].Type() }) {
		return Collection(parts)
	}
	return gather(kinds[3+parts[0].Dimension()], parts)
}

// arranged puts a result as Esri's sweep from the bottom mostly leaves it: a ring starts at its lowest vertex, and parts and holes go by their starts.
func arranged(shape Shape, err error) (Shape, error) {
	switch {
	case err != nil:
		return Shape{}, err
	case shape.IsEmpty() && shape.Dimension() == 0:
		return geom.Point{}.AsGeometry(), nil
	case shape.IsEmpty() && shape.Dimension() == 1:
		return geom.MultiLineString{}.AsGeometry(), nil
	case shape.IsEmpty():
		return geom.MultiPolygon{}.AsGeometry(), nil
	}
	type placed struct {
		start geom.XY
		part  Shape
	}
	var parts []placed
	for _, part := range slices.DeleteFunc(shape.Dump(), Shape.IsEmpty) {
		if polygon, ok := part.AsPolygon(); ok {
			rings := moreslices.Map(polygon.DumpRings(), fromLowest)
			slices.SortStableFunc(rings[1:], func(a, b geom.LineString) int { return lower(a.Coordinates().GetXY(0), b.Coordinates().GetXY(0)) })
			part = geom.NewPolygon(rings).AsGeometry()
		}
		parts = append(parts, placed{part.DumpCoordinates().GetXY(0), part})
	}
	slices.SortStableFunc(parts, func(a, b placed) int { return cmp.Or(a.part.Dimension()-b.part.Dimension(), lower(a.start, b.start)) })
	return ofParts(moreslices.Map(parts, func(p placed) Shape { return p.part })), nil
}

func lower(a, b geom.XY) int { return cmp.Or(cmp.Compare(a.Y, b.Y), cmp.Compare(a.X, b.X)) }

func fromLowest(ring geom.LineString) geom.LineString {
	vertices, lowest := ring.Coordinates(), 0
	for i := range vertices.Length() {
		if lower(vertices.GetXY(i), vertices.GetXY(lowest)) < 0 {
			lowest = i
		}
	}
	coordinates := Coordinates(ring.AsGeometry())
	return geom.NewLineStringXY(slices.Concat(coordinates[2*lowest:len(coordinates)-2], coordinates[:2*lowest+2])...)
}

// Distance is the least between points of the two shapes. It reports false if either is empty.
func Distance(a, b Shape) (float64, bool) { return geom.Distance(withDots(a), withDots(b)) }

// IsValid follows the OGC's rules, such as that no ring crosses itself.
func IsValid(shape Shape) bool { return shape.Validate() == nil }
