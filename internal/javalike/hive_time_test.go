package javalike

import (
	"math/rand/v2"
	"testing"
	"time"

	"github.com/sengi-project/sengi/internal/vector"
)

// Go's time package is the judge: its calendar is proleptic too.
func TestTimesPrintAndParseAsGoDoes(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	rome, err := time.LoadLocation("Europe/Rome")
	if err != nil {
		t.Fatal(err)
	}
	for range 5000 {
		at := time.Date(1+random.IntN(9998), 1, 1+random.IntN(366), 0, 0, random.IntN(SecondsPerDay), random.IntN(3)*random.IntN(5e8), time.UTC)
		instant, want := vector.Instant{Seconds: at.Unix(), Nanos: int64(at.Nanosecond())}, at.Format("2006-01-02 15:04:05.999999999")
		if got := string(AppendSQLTimestamp(nil, instant)); got != want {
			t.Fatalf("printed %s, want %s", got, want)
		}
		for _, text := range []string{want, " " + want, at.Format("2006-1-2 15:4:5.000000000"), at.Format("2006-01-02T15:04:05.000000000")} {
			if got, ok := ParseHiveTimestamp([]byte(text)); !ok || got != instant {
				t.Fatalf("%q gave %v, want %v", text, got, instant)
			}
		}
		if _, offset := at.In(rome).Zone(); LoadZoneID("Europe/Rome").Offset(at.Unix()) != int32(offset) {
			t.Fatalf("Rome's offset at %s is not %d", at, offset)
		}
	}
}

func FuzzHiveTimes(f *testing.F) {
	for _, seed := range []string{"2024-02-29 10:11:12.5", "2024-13-40", "-4-1-1 x", "2024-02-29T10:11", "2024-02-29 10:11:12 GMT+8:00", "-1 2:3:4.5", "+1-11", "29/02/2024 1011"} {
		f.Add([]byte(seed))
	}
	var patterns []*DatePattern
	for _, source := range []string{"yyyy-MM-dd", "yyyy-MM-dd HH:mm:ss", "dd/MM/yyyy HHmm", "yyyyMMdd"} {
		pattern, _ := CompileSimpleDateFormat(source)
		patterns = append(patterns, pattern)
	}
	utc := FixedZone("UTC", 0)
	f.Fuzz(func(t *testing.T, text []byte) {
		// A leading space keeps text from the fast paths.
		spaced := append([]byte(" "), text...)
		for _, parse := range []func([]byte) (vector.Instant, bool){ParseHiveTimestamp, ParseSQLTimestamp, CastToTimestamp} {
			fast, fastOK := parse(text)
			if slow, slowOK := parse(spaced); fastOK != slowOK || fastOK && fast != slow {
				t.Fatalf("%q gave %v %v, and after a space %v %v", text, fast, fastOK, slow, slowOK)
			}
		}
		fast, fastOK := CastToHiveDate(text)
		if slow, slowOK := CastToHiveDate(spaced); fastOK != slowOK || fastOK && fast != slow {
			t.Fatalf("the date %q gave %v %v, and after a space %v %v", text, fast, fastOK, slow, slowOK)
		}
		for _, pattern := range patterns {
			fast, fastOK := pattern.Parse(text)
			if slow, slowOK := pattern.scan(text); fastOK != slowOK || fastOK && fast != slow {
				t.Fatalf("%q as %s gave %v %v, want %v %v", text, pattern.fixed.form, fast, fastOK, slow, slowOK)
			}
			plain := *pattern
			plain.fixed = nil
			if got, want := pattern.Append(nil, fast.Wall, utc), plain.Append(nil, fast.Wall, utc); string(got) != string(want) {
				t.Fatalf("printed %s, want %s", got, want)
			}
		}
		if length, ok := ParseDayTime(text); ok && length.Seconds/SecondsPerDay == int64(int32(length.Seconds/SecondsPerDay)) {
			if again, _ := ParseDayTime(AppendDayTime(nil, length)); again != length {
				t.Fatalf("%q gave %v, and once printed %v", text, length, again)
			}
		}
		if months, ok := ParseYearMonth(text); ok {
			if again, _ := ParseYearMonth(AppendYearMonth(nil, months)); again != months {
				t.Fatalf("%q gave %v, and once printed %v", text, months, again)
			}
		}
	})
}
