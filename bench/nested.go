package main

import (
	"bufio"
	"fmt"
	"math/rand/v2"
	"strings"
	"time"

	"github.com/sengi-project/sengi/bench/synthetic"
)

// nestedSet reads tweets, which take 1 GB at scale 1.
const nestedSet = "nested"

func nestedTables(scale float64) []table {
	return []table{{"tweets", max(int(2.6e6*scale), 1), writeTweet}}
}

// writeTweet writes JSON that varies as a feed's does: in its arrays' lengths, its nulls, a field that may be absent, escapes and accents.
func writeTweet(w *bufio.Writer, r *rand.Rand, i int) {
	common := func() string { return synthetic.Word(r.Uint64N(1+r.Uint64N(50_000)), 2, 9) }
	words := make([]string, 5+r.IntN(14))
	for i := range words {
		words[i] = common()
	}
	if chance := r.IntN(20); chance < 3 {
		words[0] = [...]string{`\"` + words[0] + `\"`, "café", `\u00e9t\u00e9`}[chance]
	}
	moment := time.Unix(1_330_000_000+int64(i), 0).UTC()
	fmt.Fprintf(w, `{"id":%d,"created_at":"%s","text":"%s","lang":"%s","retweet_count":%d,`, 170e15+r.Int64N(1e15), moment.Format(time.RFC3339),
		strings.Join(words, " "), [...]string{"en", "en", "en", "es", "ja", "fr"}[r.IntN(6)], r.IntN(1+r.IntN(500)))
	if r.IntN(5) == 0 {
		fmt.Fprintf(w, `"in_reply_to_user_id":%d,`, r.IntN(1e6))
	}
	user := r.Uint64N(1e6)
	fmt.Fprintf(w, `"author":{"id":%d,"screen_name":"%s","followers_count":%d,"verified":%t,"place":{"country":"%s","city":"%s"}},"geo":`,
		user, synthetic.Word(user, 5, 14), user*7919%(1+user%5000), user%20 == 0, synthetic.Word(user%200, 4, 12), synthetic.Word(user%5000, 4, 13))
	if r.IntN(10) == 0 {
		fmt.Fprintf(w, `{"lat":%.5f,"lon":%.5f}`, 180*r.Float64()-90, 360*r.Float64()-180)
	} else {
		fmt.Fprint(w, "null")
	}
	tags := make([]string, r.IntN(3))
	for i := range tags {
		start := r.IntN(100)
		tags[i] = fmt.Sprintf(`{"text":"%s","indices":[%d,%d]}`, common(), start, start+2+r.IntN(9))
	}
	fmt.Fprintf(w, `,"entities":{"hashtags":[%s],"urls":[]}}`+"\n", strings.Join(tags, ","))
}

func (h *harness) jaql(script string) contender {
	return contender{name: "Jaql", own: true, command: []string{h.sengi, "jaql", "-o", "del", "-e", h.fill(script)}}
}
