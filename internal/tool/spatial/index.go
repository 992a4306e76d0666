package spatial

import (
	"cmp"
	"fmt"
	"io"
	"math"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/sengi-project/sengi/internal/diag"
	"github.com/sengi-project/sengi/internal/function/geometry"
	"github.com/sengi-project/sengi/internal/storage"
)

const mostPartitions = 10000

func (j *job) index() error {
	j.require("sindex")
	index := strings.ToLower(j.text("sindex", ""))
	if j.problem == nil && !slices.Contains([]string{"grid", "str", "str+", "rtree", "r+tree", "quadtree"}, index) {
		return diag.New(diag.Unsupported, "sindex:%s", index).WithHint("%s", j.usage)
	}
	var given box
	if j.has("mbr") {
		given = j.box("mbr", j.text("mbr", ""))
	}
	d, err := j.open(j.paths[0])
	if err != nil {
		return err
	}
	isLocal := j.isLocal(d)
	out, err := j.target(d)
	if err != nil {
		return err
	}
	cells, err := j.blocksFor(d.size, out)
	if err != nil {
		return err
	}
	s, err := j.selectAll(d)
	if err != nil {
		return err
	}
	all, bounds, err := j.load(s, func(*box) bool { return true })
	if err != nil {
		return err
	}
	if j.has("mbr") {
		bounds = given
	}
	if records, bytes := all.size(); hasTrees(index) {
		// Half of the room for a tree is left for partitions that turn out larger than planned.
		cells = max(cells, float64(treeFootprint(records, bytes))/float64(j.treeRoom()/2))
	}
	tiles, err := j.tile(index, all, bounds, cells)
	if err != nil {
		return err
	}
	sampled := j.millis()
	err = out.folder(func(commit *storage.Commit) error {
		partitions, err := j.writePartitions(commit, d.layout, all, tiles, index, "part-%05d")
		if err == nil && !isLocal {
			err = commit.MarkSuccess()
		}
		if err != nil {
			return err
		}
		return writeMaster(commit, index, partitions, true)
	})
	if err != nil {
		return err
	}
	return j.report("Total time for sampling in millis: %d\nTotal indexing time in millis %d\n", sampled, j.millis())
}

// blockSize is that of the file system that holds a target.
func (j *job) blockSize(out *target) (int64, error) {
	name, usual := "dfs.blocksize", "128m"
	if storage.IsLocal(out.uri) {
		name, usual = "fs.local.block.size", "32m"
	} else if storage.IsS3(out.uri) {
		name, usual = "fs.s3a.block.size", "32m"
	}
	size, ok := parseSize(j.Property(name, usual))
	if !ok || size == 0 {
		return 0, diag.Errorf("%s must be a size, such as %s", name, usual)
	}
	return size, nil
}

// blocksFor is how many blocks the original expects some data to fill, once it is indexed.
func (j *job) blocksFor(size int64, out *target) (float64, error) {
	const property = "spatialHadoop.storage.IndexingOverhead"
	overhead, err := strconv.ParseFloat(j.Property(property, "0.2"), 32)
	if err != nil || !(overhead >= 0) {
		return 0, diag.Errorf("%s must be a number from 0 up", property)
	}
	block, err := j.blockSize(out)
	if err != nil {
		return 0, err
	}
	blocks := float64(size) * (1 + overhead) / float64(block)
	return blocks, checkPartitions(blocks)
}

func checkPartitions(count float64) error {
	if count > mostPartitions {
		return diag.Errorf("this needs more than %d partitions", mostPartitions).
			WithHint("Raise the block size with -D dfs.blocksize=1g, or fs.local.block.size for local files, or fs.s3a.block.size for S3. R-trees also need SENGI_MEMORY.")
	}
	return nil
}

func (j *job) tile(index string, all pile, bounds box, cells float64) (*tiling, error) {
	const samplesPerCell, leastSample, mostSample = 1000, 20000, 200000
	if err := checkPartitions(cells); err != nil {
		return nil, err
	} else if cells <= 1 && index != "quadtree" || index == "grid" {
		return evenGrid(bounds, cells), nil
	}
	sample, err := j.sample(all, min(max(int(cells*samplesPerCell), leastSample), mostSample))
	if index == "quadtree" {
		return quadtree(bounds, sample, max(cells, 1)), err
	}
	return sortTileRecursive(bounds, sample, int(math.Ceil(cells))), err
}

// writePartitions consumes a pile, and writes a file for each cell that gets any of it. Pattern makes a name of an id.
func (j *job) writePartitions(commit *storage.Commit, l layout, all pile, tiles *tiling, index, pattern string) (partitions []partition, _ error) {
	piles, err := j.deal(all, tiles, replicates(index))
	if err != nil {
		return nil, err
	}
	j.bar.Begin(len(piles))
	for i, own := range piles {
		if j.bar.Step(); len(own) == 0 {
			continue
		}
		records, _ := own.size()
		p, write := partition{id: tiles.cells[i].id, records: int64(records), box: geometry.Nowhere()}, j.writeLines
		if p.name = fmt.Sprintf(pattern, p.id); hasTrees(index) {
			p.name, write = p.name+treeSuffix, j.writeTree
		}
		if err := create(commit, p.name, func(to io.Writer) error { return write(to, l, own, &p) }); err != nil {
			return nil, err
		}
		if own.release(); replicates(index) {
			p.box = p.box.Intersection(tiles.cells[i].box)
		}
		partitions = append(partitions, p)
	}
	slices.SortFunc(partitions, func(a, b partition) int { return cmp.Compare(a.id, b.id) })
	return partitions, nil
}

// writeLines prints a pile, and adds its box and bytes to a partition.
func (j *job) writeLines(to io.Writer, l layout, own pile, p *partition) error {
	var mutex sync.Mutex
	batches := own.batches(chunkBytes)
	return j.each(len(batches), to, func(t *task) error {
		bounds := geometry.Nowhere()
		for _, page := range batches[t.number] {
			data, err := j.pagers[t.worker].Bytes(page.Page)
			if err != nil {
				return err
			}
			for at := 0; at < len(data); {
				at = t.printStored(l, data, at, &bounds)
			}
		}
		mutex.Lock()
		defer mutex.Unlock()
		p.box, p.bytes = p.box.Union(bounds), p.bytes+int64(len(t.out))
		return nil
	})
}

// printStored adds the record at an offset to the task's output and to some bounds, and gives the next one's offset.
func (t *task) printStored(l layout, data []byte, at int, bounds *box) int {
	b, line, next := stored(data, at)
	r := l.restored(b, line)
	if t.out, b = append(l.appendRecord(t.out, &r), '\n'), padded(b); !bounds.Covers(b) {
		*bounds = bounds.Union(b)
	}
	return next
}
