package hipi

import (
	"bufio"
	"cmp"
	"context"
	"fmt"
	"math/bits"
	"slices"
	"strconv"
	"strings"

	"github.com/sengi-project/sengi/internal/diag"
	"github.com/sengi-project/sengi/internal/format/images"
	"github.com/sengi-project/sengi/internal/format/picture"
	"github.com/sengi-project/sengi/internal/progress"
	"github.com/sengi-project/sengi/internal/stoppable"
)

const (
	defaultDistance = 6
	// maxDistance is where unrelated images, whose hashes differ in about 32 bits, have long begun to match.
	maxDistance = 20
)

type hashed struct {
	item   images.Item
	source string
	hash   uint64
}

// duplicates prints a line for each image that has a like one: its group, its distance from that group's first, its path, position and source.
func (inv *invocation) duplicates() error {
	distance, err := strconv.Atoi(cmp.Or(inv.given["distance"], strconv.Itoa(defaultDistance)))
	if err != nil || distance < 0 || distance > maxDistance {
		return diag.Errorf("--distance must be a number from 0 to %d, and is %s", maxDistance, inv.given["distance"])
	}
	c, err := inv.collect(inv.args...)
	if err != nil {
		return err
	}
	var all []hashed
	var hashes []uint64
	err = each(c, func(image *images.Image) (h hashed, ok bool) {
		h = hashed{item: image.Item, source: image.Source()}
		ok = image.Decode(func(pixels *picture.Pixels) { h.hash = pixels.Measure(false, true).Hash })
		return h, ok
	}, func(_ images.Item, h hashed, _ progress.Bar) error {
		all, hashes = append(all, h), append(hashes, h.hash)
		return nil
	})
	if c.warn(leftOut); err != nil {
		return err
	}
	groups, err := groupAlike(inv.Context, hashes, distance, inv.Settings.Threads)
	if err != nil {
		return err
	}
	out, inOneField := bufio.NewWriter(inv.Host.Stdout), strings.NewReplacer("\t", `\t`, "\n", `\n`, "\r", `\r`)
	for number, group := range groups {
		for _, member := range group {
			h, position := all[member], ""
			if h.item.InBundle() {
				position = strconv.Itoa(h.item.Position)
			}
			fmt.Fprintf(out, "%d\t%d\t%s\t%s\t%s\n", number+1, bits.OnesCount64(h.hash^hashes[group[0]]), inOneField.Replace(h.item.Path()), position, inOneField.Replace(h.source))
		}
	}
	return out.Flush()
}

// forest holds disjoint sets, each under its least member.
type forest []int

func newForest(size int) forest {
	f := make(forest, size)
	for i := range f {
		f[i] = i
	}
	return f
}

func (f forest) root(i int) int {
	for ; f[i] != i; i = f[i] {
		f[i] = f[f[i]]
	}
	return i
}

func (f forest) join(a, b int) {
	a, b = f.root(a), f.root(b)
	f[max(a, b)] = min(a, b)
}

// groupAlike returns, in order, the groups of two or more that steps of at most distance bits connect.
// Two hashes that near are equal in one of any distance+1 bands of their bits, so only those that share a band are compared.
func groupAlike(ctx context.Context, hashes []uint64, distance, threads int) (groups [][]int, err error) {
	forests := make([]forest, distance+1)
	err = stoppable.Each(ctx, len(forests), threads, func(ctx context.Context, band int) error {
		// Neighbouring bits go together too often, so each band takes bits from all over.
		var mask uint64
		for bit := band; bit < 64; bit += len(forests) {
			mask |= 1 << bit
		}
		forests[band] = joinInBand(ctx, hashes, mask, distance)
		return ctx.Err()
	})
	if err != nil {
		return nil, err
	}
	all, members := newForest(len(hashes)), make([][]int, len(hashes))
	for _, f := range forests {
		for i, parent := range f {
			all.join(i, parent)
		}
	}
	for i := range all {
		members[all.root(i)] = append(members[all.root(i)], i)
	}
	return slices.DeleteFunc(members, func(group []int) bool { return len(group) < 2 }), nil
}

func joinInBand(ctx context.Context, hashes []uint64, mask uint64, distance int) forest {
	f, order := newForest(len(hashes)), newForest(len(hashes))
	slices.SortFunc(order, func(a, b int) int {
		return cmp.Or(cmp.Compare(hashes[a]&mask, hashes[b]&mask), cmp.Compare(hashes[a], hashes[b]))
	})
	// seen has the distinct hashes so far that share the current one's band, and owners an image with each.
	var seen []uint64
	var owners []int
	for _, i := range order {
		hash := hashes[i]
		if last := len(seen) - 1; last >= 0 && seen[last] == hash {
			f.join(owners[last], i)
			continue
		} else if last >= 0 && (seen[last]^hash)&mask != 0 {
			seen, owners = seen[:0], owners[:0]
		} else if ctx.Err() != nil {
			break
		}
		for at, other := range seen {
			if bits.OnesCount64(hash^other) <= distance {
				f.join(owners[at], i)
			}
		}
		seen, owners = append(seen, hash), append(owners, i)
	}
	return f
}
