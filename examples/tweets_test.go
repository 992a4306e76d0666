package examples

import (
	"strings"
	"testing"
)

func TestTweets(t *testing.T) {
	// Each answer was worked out from the eight tweets. White space does not count.
	const answers = `
"filter: what heron wrote" ["Low tide at six, and the mud is full of breakfast", "Stood still for an hour. Worth it"]
"filter: the tweets with more than five retweets" [2, 5, 6]
"transform: retweets and likes, added up" [15, 49, 4, 8, 22, 70, 1, 12]
"group: how many tweets there are" [8]
"group by: the retweets of each user" [{"name": "castor", "retweets": 10}, {"name": "heron", "retweets": 6},
	{"name": "nutria", "retweets": 1}, {"name": "otter", "retweets": 21}, {"name": "vole", "retweets": 0}]
"join: tweets by those whom we follow" [{"id": 2, "since": 2019}, {"id": 5, "since": 2021}, {"id": 6, "since": 2019}, {"id": 8, "since": 2021}]
"expand: all coordinates, as one flat array" [51.4, 0.7, 40.4, -3.7, 39.9, -4.0, 46.8, -71.2]
"sort: the most liked first" [6, 2, 5, 1, 8, 4, 3, 7]
"top: the two most retweeted" ["Lost the stone", "Found a better stone today"]
"All together: tweets in English, by user" {"location": "sengi_tweets/english", "type": "del"}
"castor",1,3
"heron",2,6
"otter",2,21
"vole",1,0`
	squeezed := func(text string) string { return strings.Join(strings.Fields(text), "") }
	c := copyOut(t, "tweets")
	for range 2 {
		c.same(squeezed(c.job()), squeezed(answers))
	}
}
