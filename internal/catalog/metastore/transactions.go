package metastore

import (
	"context"
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/sengi-project/sengi/internal/format/acid"
)

// Commits says which writes to a transactional table are committed now. It takes no lock.
func (c *Client) Commits(ctx context.Context, database, table string) (*acid.Commits, error) {
	transactions, err := c.transactions(ctx)
	if err != nil {
		return nil, err
	}
	type request struct {
		Tables       []string `thrift:"1"`
		Transactions string   `thrift:"2"`
	}
	type writes struct {
		Last    int64   `thrift:"2"`
		Invalid []int64 `thrift:"3"`
		// Aborted has a bit for each of those.
		Aborted []byte `thrift:"5"`
	}
	const method = "get_valid_write_ids"
	found, err := require[one[[]writes]](ctx, c, method, one[request]{request{[]string{database + "." + table}, validTxnList(transactions)}})
	switch {
	case errors.Is(err, errNoMethod):
		return &acid.Commits{Transactions: transactions}, nil
	case err != nil:
		return nil, err
	case len(found.Value) != 1:
		return nil, failed(method, "its reply is not for one table")
	}
	given := found.Value[0]
	ids := &acid.IDs{Last: given.Last}
	for i, id := range given.Invalid {
		add(ids, id, i/8 < len(given.Aborted) && given.Aborted[i/8]>>(i%8)&1 != 0)
	}
	sortIDs(ids)
	return &acid.Commits{Transactions: transactions, Writes: ids}, nil
}

func (c *Client) transactions(ctx context.Context) (acid.IDs, error) {
	const aborted = 2
	found, err := require[struct {
		Last       int64 `thrift:"1"`
		Unfinished []struct {
			ID    int64 `thrift:"1"`
			State int32 `thrift:"2"`
		} `thrift:"2"`
	}](ctx, c, "get_open_txns_info", struct{}{})
	ids := acid.IDs{Last: found.Last}
	for _, transaction := range found.Unfinished {
		add(&ids, transaction.ID, transaction.State == aborted)
	}
	sortIDs(&ids)
	return ids, err
}

func add(ids *acid.IDs, id int64, aborted bool) {
	if aborted {
		ids.Aborted = append(ids.Aborted, id)
	} else {
		ids.Open = append(ids.Open, id)
	}
}

func sortIDs(ids *acid.IDs) {
	slices.Sort(ids.Open)
	slices.Sort(ids.Aborted)
}

// validTxnList is ValidReadTxnList.writeToString.
func validTxnList(ids acid.IDs) string {
	list := func(numbers []int64) string {
		return strings.ReplaceAll(strings.Trim(fmt.Sprint(numbers), "[]"), " ", ",")
	}
	oldestOpen := int64(math.MaxInt64)
	if len(ids.Open) > 0 {
		oldestOpen = ids.Open[0]
	}
	return fmt.Sprintf("%d:%d:%s:%s", ids.Last, oldestOpen, list(ids.Open), list(ids.Aborted))
}
