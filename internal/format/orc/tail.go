package orc

import (
	"bytes"
	"cmp"
	"fmt"
	"strconv"
	"strings"

	"github.com/sengi-project/sengi/internal/diag"
	"github.com/sengi-project/sengi/internal/format/codec"
	"github.com/sengi-project/sengi/internal/format/container"
)

const (
	magic             = "ORC"
	defaultBlockBytes = 256 << 10
	// maxBlockBytes is the longest chunk that a chunk's header can describe.
	maxBlockBytes = 1<<23 - 1
	// previewVersion is UNSTABLE-PRE-2.0, which stores short decimals as integers.
	previewVersion = "1.9999"
	// CalendarKind in the footer.
	calendarHybrid, calendarProleptic = 1, 2
	// writerJava is the footer's number for Apache's Java library, and for files that name no writer.
	writerJava = 0
)

// compressions lists CompressionKind in order.
var compressions = [...]struct {
	name      string
	algorithm codec.Algorithm
}{{"NONE", codec.None}, {"ZLIB", codec.RawDeflate}, {"SNAPPY", codec.Snappy}, {"LZO", codec.LZO}, {"LZ4", codec.LZ4}, {"ZSTD", codec.Zstd}}

// tail is what a file's postscript and footer say.
type tail struct {
	compression
	compressionName string
	// version is that of the format. Writer and writerVersion tell which mistakes the statistics may have.
	version               string
	writer, writerVersion uint64
	software              string
	statesCalendar        bool
	proleptic             bool

	root    *column
	columns int
	rows    int64
	stripes []stripe
	// stride is the rows in a row group, or 0 with no row index.
	stride int64
	// statistics has a message for each column, and metadata is where those of stripes are.
	statistics []message
	metadata   extent
}

// stripe is a StripeInformation. Its streams lie between start and its footer.
type stripe struct {
	start          int64
	footer         extent
	firstRow, rows int64
}

func readTail(file container.File) *tail {
	in := &input{File: file}
	last := in.read(nil, max(file.Size-256, 0), min(file.Size, 256))
	if len(last) == 0 || int(last[len(last)-1])+1+len(magic) > int(file.Size) {
		fail(file.Size, "the file does not end with an ORC postscript")
	}
	length := int(last[len(last)-1])
	postscript := message{bytes: last[len(last)-1-length : len(last)-1], offset: file.Size - 1 - int64(length)}
	t := new(tail)
	if !bytes.HasSuffix(postscript.bytes, []byte(magic)) {
		// The first writers put the magic only at the start.
		if string(in.read(nil, 0, int64(len(magic)))) != magic {
			fail(0, "the file does not start as ORC does")
		}
		if length == 0 || postscript.bytes[0] != 1<<3|wireVarint {
			fail(postscript.offset, "the file does not end with an ORC postscript")
		}
	}
	footer := t.parsePostscript(postscript)
	in.compression = t.compression
	t.parseFooter(in.message(footer))
	return t
}

// parsePostscript returns where the footer is.
func (t *tail) parsePostscript(postscript message) extent {
	var footerBytes, metadataBytes, blockBytes int64
	var compressionKind uint64
	for number, field := range postscript.fields() {
		switch number {
		case 1:
			footerBytes = field.size()
		case 2:
			compressionKind = field.number
		case 3:
			blockBytes = field.size()
		case 5:
			metadataBytes = field.size()
		case 6:
			t.writerVersion = field.number
		}
	}
	footer := extent{postscript.offset - footerBytes, postscript.offset}
	t.metadata = extent{footer.start - metadataBytes, footer.start}
	if t.metadata.start < 0 || blockBytes > 16*maxBlockBytes {
		fail(postscript.offset, "the postscript gives sizes that the file cannot have")
	}
	if t.version = "0.11"; len(postscript.repeated(4)) > 0 {
		t.version = strings.ReplaceAll(strings.Trim(fmt.Sprint(postscript.numbers(4)), "[]"), " ", ".")
	}
	if t.version != "0.11" && t.version != "0.12" && t.version != previewVersion {
		panic(diag.New(diag.Unsupported, "version %s of the ORC format", t.version).WithHint("Write the file again as version 0.12."))
	}
	if compressionKind >= uint64(len(compressions)) {
		panic(diag.New(diag.Unsupported, "the ORC compression with number %d, such as Brotli", compressionKind))
	}
	t.compressionName = compressions[compressionKind].name
	t.compression = compression{compressions[compressionKind].algorithm, int(cmp.Or(blockBytes, defaultBlockBytes))}
	return footer
}

func (t *tail) parseFooter(footer message) {
	types := schemaParser{offset: footer.offset}
	statedRows, calendar := int64(-1), uint64(0)
	for number, field := range footer.fields() {
		switch number {
		case 3:
			t.addStripe(field)
		case 4:
			types.types = append(types.types, field)
		case 6:
			statedRows = field.size()
		case 7:
			t.statistics = append(t.statistics, field)
		case 8:
			t.stride = field.size()
		case 9:
			t.writer = field.number
		case 10:
			panic(diag.New(diag.Unsupported, "an ORC file with encrypted columns").WithHint("Write a copy without encryption, on a cluster that has the keys."))
		case 11:
			calendar = field.number
		case 12:
			t.software = string(field.bytes)
		}
	}
	if statedRows >= 0 && statedRows != t.rows {
		fail(footer.offset, "the footer counts %d rows, and its stripes %d", statedRows, t.rows)
	}
	// Only Java's writer counts days in the Julian calendar without saying so.
	t.statesCalendar = calendar == calendarProleptic || calendar == calendarHybrid
	t.proleptic = calendar == calendarProleptic || calendar != calendarHybrid && t.writer != writerJava
	t.root = types.parse(0)
	t.columns = types.next
}

func (t *tail) addStripe(stated message) {
	var sizes [6]int64
	for number, field := range stated.fields() {
		if number >= 0 && number < len(sizes) {
			sizes[number] = field.size()
		}
	}
	start, footer := sizes[1], sizes[1]+sizes[2]+sizes[3]
	s := stripe{start, extent{footer, footer + sizes[4]}, t.rows, sizes[5]}
	if s.footer.end > stated.offset || len(t.stripes) > 0 && start < t.stripes[len(t.stripes)-1].footer.end {
		fail(stated.offset, "stripe %d overlaps another part of the file", len(t.stripes))
	}
	t.stripes, t.rows = append(t.stripes, s), t.rows+s.rows
}

// HasStripeStatistics is false for the files of Hive before 0.13.
func (t *tail) HasStripeStatistics() bool { return t.metadata.end > t.metadata.start }

// Facts describe the file.
func (t *tail) Facts() []container.Fact {
	writer := "number " + strconv.FormatUint(t.writer, 10)
	if names := [...]string{"ORC Java", "ORC C++", "Presto", "Scritchley Go", "Trino", "cuDF"}; t.writer < uint64(len(names)) {
		writer = names[t.writer]
	}
	if strings.HasPrefix(t.software, softwareName) {
		writer = ""
	}
	calendar := "hybrid Julian and Gregorian"
	if t.proleptic {
		calendar = "proleptic Gregorian"
	}
	return []container.Fact{
		{Name: "rows", Value: strconv.FormatInt(t.rows, 10)},
		{Name: "stripes", Value: strconv.Itoa(len(t.stripes))},
		{Name: "compression", Value: t.compressionName},
		{Name: "version", Value: t.version},
		{Name: "writer", Value: strings.TrimSpace(writer + " " + t.software)},
		{Name: "calendar", Value: calendar},
	}
}

// layout is what a stripe's footer says.
type layout struct {
	columns []columnLayout
	// zone names the writer's time zone, if the file is new enough.
	zone   string
	offset int64
}

type columnLayout struct {
	// streams that the stripe lacks are empty.
	streams [streamKinds]extent
	// hasPresent is set if the column has a PRESENT stream, even an empty one.
	hasPresent           bool
	dictionary, version2 bool
	dictionarySize       int64
}

// ColumnEncoding.Kind has these two bits.
const encodingDictionary, encodingVersion2 = 1, 2

func (t *tail) readLayout(in *input, s stripe) *layout {
	l := &layout{columns: make([]columnLayout, t.columns), offset: s.footer.start}
	next, encodings := s.start, 0
	for number, field := range in.message(s.footer).fields() {
		switch number {
		case 1:
			streamKind, _ := field.field(1)
			id, _ := field.field(2)
			length, _ := field.field(3)
			e := extent{next, next + length.size()}
			if next = e.end; next > s.footer.start || id.number >= uint64(t.columns) {
				fail(l.offset, "a stripe's footer lists a stream that the stripe cannot hold")
			}
			if c := &l.columns[id.number]; streamKind.number < streamKinds {
				c.streams[streamKind.number], c.hasPresent = e, c.hasPresent || streamKind.number == streamPresent
			}
		case 2:
			encoding, _ := field.field(1)
			size, _ := field.field(2)
			if encodings == t.columns || encoding.number > encodingDictionary|encodingVersion2 {
				fail(l.offset, "a stripe's footer gives an encoding that fits no column")
			}
			c := &l.columns[encodings]
			c.dictionary, c.version2, c.dictionarySize = encoding.number&encodingDictionary != 0, encoding.number&encodingVersion2 != 0, size.size()
			encodings++
		case 3:
			l.zone = string(field.bytes)
		}
	}
	if encodings != t.columns || next != s.footer.start {
		fail(l.offset, "a stripe's footer does not describe all of the stripe")
	}
	return l
}
