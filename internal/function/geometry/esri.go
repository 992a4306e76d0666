package geometry

import (
	"encoding/binary"
	"math"
	"slices"

	"github.com/peterstace/simplefeatures/geom"

	"github.com/sengi-project/sengi/internal/diag"
	"github.com/sengi-project/sengi/internal/moreslices"
)

// Located is a shape with the number of its coordinate system, or 0.
//
// Esri's framework for Hive keeps one as that number (4 bytes, big-endian), the kind's number (1 byte), and the
// record of a shapefile. There a polygon's shells go clockwise, and each is followed by its holes.
type Located struct {
	Shape
	SRID int32
}

// The types of a shapefile's records.
const (
	pointRecord      = 1
	lineRecord       = 3
	polygonRecord    = 5
	multipointRecord = 8
)

// noData is what a shapefile has in place of NaN. Any number under leastData means the same.
const noData, leastData = -math.MaxFloat64, -1e38

// AppendEsri appends the form of Esri's framework, which has none for a collection.
func (l Located) AppendEsri(dst []byte) ([]byte, error) {
	switch {
	case l.IsGeometryCollection():
		return dst, malformed("Esri's binary form cannot hold a GEOMETRYCOLLECTION")
	case l.CoordinatesType() != geom.DimXY:
		return dst, notFlat()
	}
	dst = append(binary.BigEndian.AppendUint32(dst, uint32(l.SRID)), byte(slices.Index(kinds[:], l.Type())+1))
	word := func(value int) { dst = binary.LittleEndian.AppendUint32(dst, uint32(value)) }
	numbers := func(values ...float64) {
		for _, value := range values {
			dst = binary.LittleEndian.AppendUint64(dst, math.Float64bits(value))
		}
	}
	box := BoxOf(l.Shape)
	if javaNaN := math.Float64frombits(0x7ff8 << 48); box.IsEmpty() && l.IsPoint() {
		box = Box{X1: noData, Y1: noData}
	} else if box.IsEmpty() {
		box = Box{javaNaN, javaNaN, javaNaN, javaNaN}
	}
	if l.IsPoint() {
		word(pointRecord)
		numbers(box.X1, box.Y1)
		return dst, nil
	}
	shape := l.ForceCW()
	coordinates := Coordinates(shape)
	word([...]int{multipointRecord, lineRecord, polygonRecord}[shape.Dimension()])
	numbers(box.X1, box.Y1, box.X2, box.Y2)
	paths, start := Paths(shape), 0
	if !shape.IsMultiPoint() {
		word(len(paths))
	}
	word(len(coordinates) / 2)
	for _, path := range paths {
		word(start)
		start += path.Length()
	}
	numbers(coordinates...)
	return dst, nil
}

func notFlat() error {
	return diag.New(diag.Unsupported, "a shape with Z or M coordinates in Esri's binary form").WithHint("Keep only x and y.")
}

// ParseEsri undoes AppendEsri.
func ParseEsri(data []byte) (Located, error) {
	r := binaryReader{rest: data, bigEndian: true}
	located, kind := Located{SRID: int32(r.word())}, int(r.take(1)[0])
	r.bigEndian = false
	switch record := r.word(); {
	case kind >= len(kinds):
		r.fail(notEsri())
	case record == pointRecord:
		coordinates := r.numbers(2)
		if !(coordinates[0] >= leastData) {
			coordinates = nil
		}
		located.Shape = newPoint(r.finite(coordinates, 2), geom.DimXY).AsGeometry()
	case record == multipointRecord:
		r.take(32)
		located.Shape = Points(r.finite(r.numbers(2*r.count(16)), 2))
	case record == lineRecord:
		located.Shape = gather(geom.TypeMultiLineString, moreslices.Map(r.paths(newLine), geom.LineString.AsGeometry))
	case record == polygonRecord:
		located.Shape = polygonsOf(r.paths(newRing))
	case record >= 9 && record <= 28, record>>30 != 0 && record&0xff >= 50 && record&0xff <= 53:
		r.fail(notFlat())
	default:
		r.fail(notEsri())
	}
	if len(r.rest) > 0 {
		r.fail(notEsri())
	}
	if member, isMultiple := memberKind(located.Type()); isMultiple && kind <= 3 {
		if parts := located.Dump(); len(parts) == 1 {
			located.Shape = parts[0]
		} else if len(parts) == 0 {
			located.Shape = empty(member)
		}
	}
	return located, r.err
}

func empty(kind geom.GeometryType) Shape {
	switch kind {
	case geom.TypePoint:
		return geom.Point{}.AsGeometry()
	case geom.TypeLineString:
		return geom.LineString{}.AsGeometry()
	}
	return geom.Polygon{}.AsGeometry()
}

func notEsri() error { return malformed("the bytes are not a shape in Esri's binary form") }

func (r *binaryReader) paths(build func([]float64, geom.CoordinatesType) (geom.LineString, error)) (paths []geom.LineString) {
	r.take(32)
	starts := make([]int, r.count(4))
	vertices := r.count(16)
	for i := range starts {
		starts[i] = int(r.word())
	}
	if starts = append(starts, vertices); starts[0] != 0 || !slices.IsSorted(starts) {
		r.fail(notEsri())
	}
	for i := 1; i < len(starts) && r.err == nil; i++ {
		path, err := build(r.finite(r.numbers(2*(starts[i]-starts[i-1])), 2), geom.DimXY)
		r.fail(err)
		paths = append(paths, path)
	}
	return paths
}

func polygonsOf(rings []geom.LineString) Shape {
	var polygons []Shape
	for len(rings) > 0 {
		end := 1
		for end < len(rings) && geom.NewPolygon(rings[end:end+1]).Area(geom.SignedArea) > 0 {
			end++
		}
		polygons, rings = append(polygons, geom.NewPolygon(rings[:end]).AsGeometry()), rings[end:]
	}
	return gather(geom.TypeMultiPolygon, polygons)
}
