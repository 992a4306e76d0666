package jdbc

import (
	"errors"
	"testing"
)

func TestOnlyReads(t *testing.T) {
	for sql, want := range map[string]bool{
		"select * from t": true, " (SELECT 1) UNION (SELECT 2);": true, "-- drop\nSELECT 'delete', `update`, \"into\", [drop], last_update /* insert */ FROM t": true,
		"WITH a AS (SELECT 1) SELECT * FROM a": true, "SHOW CREATE TABLE t": true, "SELECT TRUNCATE(x, 1), INSERT (s, 1, 2, 'a') FROM t": true, "select(1)": true,
		"delete from t": false, "CALL p()": false, "SELECT 1; REPLACE t VALUES (1)": false, "SELECT * INTO copy FROM t": false, "SELECT 1 DROP TABLE t": false,
		"WITH gone AS (DELETE FROM t RETURNING *) SELECT * FROM gone": false, "EXPLAIN ANALYZE UPDATE t SET a = 1": false, "SELECT s.nextval FROM dual": false,
		"/*!40000 DROP TABLE t */": false, "SET GLOBAL x = 1": false, "SELECT 'it''s'; TRUNCATE t": false, "SHOW TABLES; DROP TABLE t": false, "{call p}": false,
	} {
		if got := OnlyReads(sql); got != want {
			t.Errorf("%q: got %v", sql, got)
		}
	}
}

func TestAGuardIsAskedAboutEachProductsPlace(t *testing.T) {
	for url, want := range map[string]string{
		"jdbc:mysql://db/shop": "db:3306", "jdbc:postgresql://db:6432/shop?password=x": "db:6432", "jdbc:sqlserver://db:1433;password=x": "db:1433",
		"jdbc:oracle:thin:ann/x@//db/shop": "db:1521", "jdbc:oracle:thin:@(DESCRIPTION=(ADDRESS=(HOST = db)(PORT=1522)))": "db", "jdbc:sqlite:/data/shop.db": "/data/shop.db",
	} {
		refusal, got := errors.New("refused"), ""
		database, err := Open(Login{URL: url, Guard: func(_ string, places ...string) error { got = places[0]; return refusal }})
		if err != nil || got != want || !errors.Is(database.MayWrite(), refusal) {
			t.Errorf("%s: asked about %q, want %q (%v)", url, got, want, err)
		}
	}
}
