package examples

import (
	"database/sql"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"testing"
	"time"

	_ "modernc.org/sqlite"
)

type shopSales struct{ buyers, items, cents int }

// shopAnswer works out the example's table from its files, by day and category.
func shopAnswer(c copied) map[string]shopSales {
	products := map[string][]string{}
	for _, line := range c.lines("products.csv") {
		fields := strings.Split(line, ",")
		products[fields[0]] = fields
	}
	answer, seen := map[string]shopSales{}, map[string]bool{}
	for _, line := range c.lines("logs/*.log") {
		var product, items int
		words := strings.Fields(line)
		if _, err := fmt.Sscanf(words[6], "/buy?product=%d&count=%d", &product, &items); err != nil || words[8] != "200" || products[strconv.Itoa(product)] == nil {
			continue
		}
		at, timeErr := time.Parse("[02/Jan/2006:15:04:05", words[3])
		price, priceErr := strconv.Atoi(products[strconv.Itoa(product)][3])
		if timeErr != nil || priceErr != nil {
			c.Fatal(timeErr, priceErr)
		}
		key := at.Format(time.DateOnly) + " " + products[strconv.Itoa(product)][2]
		sales := answer[key]
		if !seen[key+words[0]] {
			sales.buyers++
		}
		answer[key], seen[key+words[0]] = shopSales{sales.buyers, sales.items + items, sales.cents + items*price}, true
	}
	return answer
}

func TestShop(t *testing.T) {
	c := copyOut(t, "shop")
	file := filepath.Join(t.TempDir(), "shop.db")
	if err := os.WriteFile(file, nil, 0o600); err != nil {
		t.Fatal(err)
	}
	c.job("jdbc:sqlite:" + file)
	db, err := sql.Open("sqlite", file)
	if err != nil {
		t.Fatal(err)
	}
	defer db.Close()
	rows, err := db.Query("SELECT sold_on || ' ' || category, sum(buyers), sum(items), sum(cents) FROM sengi_sales GROUP BY 1")
	if err != nil {
		t.Fatal(err)
	}
	defer rows.Close()
	got := map[string]shopSales{}
	for rows.Next() {
		var key string
		var sales shopSales
		if err := rows.Scan(&key, &sales.buyers, &sales.items, &sales.cents); err != nil {
			t.Fatal(err)
		}
		got[key] = sales
	}
	if want := shopAnswer(c); rows.Err() != nil || len(want) == 0 || !maps.Equal(got, want) {
		t.Errorf("the table holds\n%v, not\n%v: %v", got, want, rows.Err())
	}
}
