package jdbc

import (
	"bufio"
	"bytes"
	"io"
	"strconv"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/sengi-project/sengi/internal/javalike"
	"github.com/sengi-project/sengi/internal/secret"
	"github.com/sengi-project/sengi/internal/vector"
)

// A value is what Java's valueOf and toString give. An empty one means that the text is refused.
func TestParse(t *testing.T) {
	for class, cases := range map[Class][][2]string{
		Integer:    {{"+007", "7"}, {"-0", "0"}, {"-2147483648", "-2147483648"}, {"2147483648"}, {" 1"}, {"1.0"}, {"-"}},
		Long:       {{"18446744073709551615", "18446744073709551615"}, {"18446744073709551616"}},
		Double:     {{"1", "1.0"}, {"1.500", "1.5"}, {"0.0001", "1.0E-4"}, {"10000000", "1.0E7"}, {"-0", "-0.0"}, {"1e+10", "1.0E10"}, {"NaN", "NaN"}, {"x"}},
		BigDecimal: {{"1.50", "1.50"}, {"1E+3", "1000"}, {".5", "0.5"}, {"1e999999999"}, {"NaN"}},
		Boolean:    {{"YES", "true"}, {"0", "false"}, {"5"}},
		Date:       {{"2020-1-2", "2020-01-02"}, {"2020/01/02"}},
		Time:       {{"1:2:3", "01:02:03"}, {"25:00:00"}},
		Timestamp:  {{"2020-01-02 03:04:05", "2020-01-02 03:04:05.0"}, {"2020-01-02 03:04:05.120", "2020-01-02 03:04:05.12"}, {"2020-01-02 03:04:0:"}},
	} {
		for _, c := range cases {
			if got, ok := class.Parse(nil, []byte(c[0])); ok != (c[1] != "") || ok && string(got) != c[1] {
				t.Errorf("%s of %q is %q, %v; want %q", class, c[0], got, ok, c[1])
			}
		}
	}
}

func TestShortDoublesPrintAsInJava(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		text := rapid.StringMatching(`-?[0-9]{1,9}(\.0{0,4}[0-9]{1,9})?`).Draw(t, "text")
		value, _ := strconv.ParseFloat(text, 64)
		if got, _ := Double.Parse(nil, []byte(text)); !bytes.Equal(got, javalike.AppendDouble(nil, value)) {
			t.Fatalf("%s gave %s", text, got)
		}
	})
}

func TestLiteralsHoldOnlyValues(t *testing.T) {
	d := &Database{Product: MySQL, quotes: "``"}
	for class := range Blob + 1 {
		if literal, err := d.Literal(class, "1' OR '1"); err == nil {
			t.Errorf("%s gave %s", class, literal)
		}
	}
	if got := d.QuoteTable("a`b"); got != "`a``b`" {
		t.Error(got)
	}
}

func TestURLsAreRestated(t *testing.T) {
	login := Login{User: "u", Password: "p@"}
	for given, want := range map[string]string{
		`//db\one:1444;databaseName=shop;encrypt=true`: "sqlserver://u:p%40@db:1444/one?database=shop&encrypt=true",
		"//db/shop": "sqlserver://u:p%40@db?database=shop",
	} {
		if got, err := sqlServerURL(login, given, properties{}); got != want {
			t.Errorf("%s gave %s, %v", given, got, err)
		}
	}
	for given, want := range map[string]string{"thin:@//db:1522/shop": "@db:1522/shop", "thin:@db:1521:XE": "@db:1521/?SID=XE"} {
		if got, err := oracleURL(login, given, properties{}); !strings.HasSuffix(got, want) {
			t.Errorf("%s gave %s, %v", given, got, err)
		}
	}
}

func TestPasswordsAreNeverShown(t *testing.T) {
	for _, url := range []string{"jdbc:mysql://a,b/c?password=secret&x=1", "jdbc:db2://h;Password={a;secret}", "jdbc:oracle:oci:u/secret@h", "mysql://h?password=secret"} {
		if _, err := Open(Login{URL: url}); err == nil || strings.Contains(err.Error()+secret.Hide(url), "secret") {
			t.Errorf("%s gave %v and %s", url, err, secret.Hide(url))
		}
	}
}

func TestMergeStatement(t *testing.T) {
	d := &Database{Product: SQLServer, quotes: "[]", marker: "@p"}
	want := "MERGE INTO [t] t USING (SELECT @p1 AS [v], @p2 AS [k]) s ON (t.[k] = s.[k]) WHEN MATCHED THEN UPDATE SET t.[v] = s.[v] " +
		"WHEN NOT MATCHED THEN INSERT ([v], [k]) VALUES (s.[v], s.[k]);"
	if got := d.statement(Target{Table: "t", Mode: Upsert, Keys: []int{0}}, []Column{{Name: "v"}, {Name: "k"}}, 1); got != want {
		t.Error(got)
	}
}

func TestLongMySQLPacketsAreJoined(t *testing.T) {
	long := append([]byte{0xff, 0xff, 0xff, 0}, make([]byte, mysqlLongestPacket)...)
	c := &bufferedConn{input: bufio.NewReader(bytes.NewReader(append(long, "\x00\x00\x00\x01\x02\x00\x00\x02ab"...)))}
	for _, want := range []int{mysqlLongestPacket, 2} {
		if packet, err := c.nextPacket(); len(packet) != want {
			t.Errorf("%d bytes, %v; want %d", len(packet), err, want)
		}
	}
}

func FuzzValues(f *testing.F) {
	for _, seed := range []string{"\x011\xfb\xfc\x01\x00a", "2020-01-02 03:04:05.6+02", "-1.5e3", "jdbc:mysql://h/d?a=b"} {
		f.Add([]byte(seed))
	}
	f.Fuzz(func(t *testing.T, text []byte) {
		r := &reader{conn: &Conn{Database: &Database{Product: MySQL}}, choose: func([]Column) error { return nil }, visit: func(*vector.Batch) error { return nil }}
		for class := range Blob + 1 {
			if once, ok := class.Parse(nil, text); ok && !class.IsTemporal() {
				if twice, ok := class.Parse(nil, once); !ok || !bytes.Equal(once, twice) {
					t.Errorf("%s of %q is %q, and then %q", class, text, once, twice)
				}
			}
			r.convert(nil, &Column{Class: class}, text)
		}
		decodeNumeric(nil, text)
		if r.start(make([]Column, 3)) == nil && addMySQLRow(text, r) == nil && len(text) < 3 {
			t.Errorf("%q was taken for three values", text)
		}
		if database, err := Open(Login{URL: string(text)}); err == nil && database.Product == "" {
			t.Errorf("%q has no product", text)
		}
	})
}

func TestLostConnectionIsNamed(t *testing.T) {
	conn := &Conn{Database: &Database{Product: MySQL}}
	if err := conn.failure(t.Context(), io.EOF); !strings.Contains(err.Error(), "MySQL closed the connection") {
		t.Error(err)
	}
}

func TestOffsetsAreCut(t *testing.T) {
	for suffix, want := range map[string]int64{"-04": -14400, "+05:30": 19800, "-04:56:02": -17762, "": 0, "+1": 0, "+01' OR '": 0, "-04 BC": 0} {
		if _, got, found := cutOffset([]byte("2020-01-02 03:04:05.6" + suffix)); got != want || found != (want != 0) {
			t.Errorf("%q gave %d, %v", suffix, got, found)
		}
	}
}
