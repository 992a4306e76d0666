package pigeon

import (
	"slices"
	"strconv"

	"github.com/sengi-project/sengi/internal/diag"
	"github.com/sengi-project/sengi/internal/function/geometry"
	"github.com/sengi-project/sengi/internal/function/pigfn"
	"github.com/sengi-project/sengi/internal/moreslices"
)

func constructors() []*pigfn.Builtin {
	return []*pigfn.Builtin{
		declare("MakePoint", "any, any -> bytearray", "A point, from x and y.", "AsText(MakePoint(1, 2.5)) => POINT (1 2.5)",
			func(c *call) any { return geometry.Point(c.number(0), c.number(1)) }),
		declare("MakeBox", "any, any, any, any -> bytearray", "A rectangle, from x1, y1, x2 and y2.", "Area(MakeBox(0, 0, 2, 3)) => 6.0", func(c *call) any {
			return geometry.Box{X1: c.number(0), Y1: c.number(1), X2: c.number(2), Y2: c.number(3)}.Polygon()
		}),
		declare("MakeLine", "bag -> bytearray", "A line through a bag's points.", "AsText(MakeLine("+corners+")) => LINESTRING (0 0, 2 0, 0 2)",
			func(c *call) any { return c.checked(geometry.Line(c.vertices(0))) }),
		declare("MakePolygon", "bag -> bytearray", "A polygon with a bag's points as its corners.", "Area(MakePolygon({('POINT (0 0)'), ('POINT (0 2)'), ('POINT (2 0)')})) => 2.0",
			func(c *call) any { return c.checked(geometry.Polygon(c.vertices(0))).ForceCCW() }),
		declare("MakeLinePolygon", "bag, bag -> bytearray", "From ids and their points: a polygon if the last id is the first, or else a line.",
			"AsText(MakeLinePolygon({(7), (8), (9)}, "+corners+")) => LINESTRING (0 0, 2 0, 0 2)", lineOrPolygon),
		declare("MakeSegments", "bag, bag -> segments:{(position:int, id1:long, x1:double, y1:double, id2:long, x2:double, y2:double)}",
			"From ids and their points: each step from one to the next.", "MakeSegments({(7), (8), (9)}, "+corners+") => {(0,7,0.0,0.0,8,2.0,0.0),(1,8,2.0,0.0,9,0.0,2.0)}", steps),
		declare("Connect", "bag, bag, bag -> bytearray", "From the ids of first points, those of last points, and lines: the longer lines and the polygons that they form.",
			"AsText(Connect({(1L), (3L)}, {(2L), (2L)}, {('LINESTRING (0 0, 1 0)'), ('LINESTRING (1 1, 1 0)')})) => LINESTRING (0 0, 1 0, 1 1)", connect),
		declare("Break", "any -> segments:{(position:int, x1:double, y1:double, x2:double, y2:double)}", "The segments of a shape's lines and rings.",
			"Break("+corner+") => {(0,1.0,2.0,4.0,2.0),(1,4.0,2.0,4.0,6.0)}", segments),
	}
}

// vertices gives the x and y of the first vertex of each shape in a bag.
func (c *call) vertices(i int) (coordinates []float64) {
	for _, value := range c.column(i) {
		s := c.shapeOf(value)
		if c.box(s); c.err != nil {
			return nil
		}
		coordinates = append(coordinates, geometry.Coordinates(s)[:2]...)
	}
	return coordinates
}

// ids reads a bag that must have a whole number for each of so many shapes.
func (c *call) ids(i, count int) []int64 {
	ids := moreslices.Map(c.column(i), func(value any) int64 {
		switch id := value.(type) {
		case int32:
			return int64(id)
		case int64:
			return id
		}
		id, err := strconv.ParseInt(string(textOf(value)), 10, 64)
		if err != nil {
			c.fail(diag.New(diag.BadData, "the id %q is not a whole number", textOf(value)))
		}
		return id
	})
	if len(ids) != count {
		c.fail(diag.New(diag.BadData, "there are %d ids for %d shapes", len(ids), count))
	}
	return ids
}

func lineOrPolygon(c *call) any {
	coordinates := c.vertices(1)
	ids := c.ids(0, len(coordinates)/2)
	if c.err != nil {
		return nil
	}
	closed := len(ids) > 1 && ids[0] == ids[len(ids)-1]
	if closed {
		coordinates = coordinates[:len(coordinates)-2]
	}
	switch {
	case len(coordinates) == 2:
		return geometry.Point(coordinates[0], coordinates[1])
	case closed && len(ids) > 3:
		return c.checked(geometry.Polygon(append(coordinates, coordinates[:2]...)))
	}
	return c.checked(geometry.Line(coordinates))
}

func steps(c *call) any {
	at := c.vertices(1)
	ids, bag := c.ids(0, len(at)/2), pigfn.Bag{}
	for i := 0; i+1 < len(ids) && c.err == nil; i++ {
		bag = append(bag, pigfn.Tuple{int32(i), ids[i], at[2*i], at[2*i+1], ids[i+1], at[2*i+2], at[2*i+3]})
	}
	return bag
}

func segments(c *call) any {
	bag := pigfn.Bag{}
	for _, path := range geometry.Paths(c.shape(0)) {
		for i := 1; i < path.Length(); i++ {
			from, to := path.GetXY(i-1), path.GetXY(i)
			bag = append(bag, pigfn.Tuple{int32(len(bag)), from.X, from.Y, to.X, to.Y})
		}
	}
	return bag
}

// way is a line with the ids of its ends.
type way struct {
	first, last int64
	line        shape
}

func (w way) reversed() way { return way{w.last, w.first, w.line.Reverse()} }

func connect(c *call) any {
	values := c.column(2)
	firsts, lasts := c.ids(0, len(values)), c.ids(1, len(values))
	var ways []way
	var made []shape
	for i := 0; i < len(values) && c.err == nil; i++ {
		switch s := c.shapeOf(values[i]); {
		case s.IsEmpty():
		case s.IsPolygon():
			made = append(made, s)
		case s.IsLineString():
			ways = append(ways, way{firsts[i], lasts[i], s})
		default:
			c.fail(diag.New(diag.BadData, "a %s cannot be connected", geometry.Tag(s)))
		}
	}
	for len(ways) > 0 {
		var chain []way
		chain, ways = longestChain(ways)
		made = append(made, c.checked(joined(chain)))
	}
	if len(made) == 0 {
		c.fail(diag.New(diag.BadData, "there are no shapes to connect"))
	} else if len(made) == 1 {
		return made[0].ForceCCW()
	}
	return geometry.Collection(made).ForceCCW()
}

// longestChain grows the first way at both ends for as long as another fits.
func longestChain(ways []way) (chain, rest []way) {
	chain, rest = []way{ways[0]}, ways[1:]
	for before := 0; before < len(chain); {
		before = len(chain)
		rest = slices.DeleteFunc(rest, func(w way) bool {
			switch first, last := chain[0].first, chain[len(chain)-1].last; {
			case w.last == first:
				chain = slices.Insert(chain, 0, w)
			case w.first == first:
				chain = slices.Insert(chain, 0, w.reversed())
			case w.first == last:
				chain = append(chain, w)
			case w.last == last:
				chain = append(chain, w.reversed())
			default:
				return false
			}
			return true
		})
	}
	return chain, rest
}

func joined(chain []way) (shape, error) {
	var coordinates []float64
	for _, w := range chain {
		coordinates = append(coordinates[:max(0, len(coordinates)-2)], geometry.Coordinates(w.line)...)
	}
	if chain[0].first == chain[len(chain)-1].last {
		return geometry.Polygon(append(coordinates[:len(coordinates)-2], coordinates[:2]...))
	}
	return geometry.Line(coordinates)
}
