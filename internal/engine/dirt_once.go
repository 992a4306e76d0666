package engine

import (
	"sync"

	"github.com/sengi-project/sengi/internal/vector"
)

// This file has a dirty cell count once, though a scan with several consumers is converted for each.

// dirtyBlock names a block of text, and one problem in it. A file that is listed twice has other chunks the second time.
type dirtyBlock struct {
	problem, file string
	chunk         int
	offset        int64
}

// cellSet has a bit for each byte of a block, which is set where a cell that has been counted starts.
type cellSet []uint64

// maxRememberedBlocks bounds what a job keeps for its later passes, at some 32 KB each.
const maxRememberedBlocks = 128

// countedBlocks lasts for a job. It is safe for concurrent use.
type countedBlocks struct {
	mutex sync.Mutex
	cells map[dirtyBlock]cellSet
}

func (c *countedBlocks) find(block dirtyBlock, size int) cellSet {
	c.mutex.Lock()
	defer c.mutex.Unlock()
	if cells := c.cells[block]; len(cells) > size/64 {
		return cells
	}
	cells := make(cellSet, size/64+1)
	if c.cells == nil {
		c.cells = map[dirtyBlock]cellSet{}
	}
	if len(c.cells) < maxRememberedBlocks {
		c.cells[block] = cells
	}
	return cells
}

// countedCells is of the block that one goroutine is feeding to all the pipelines of a pass.
type countedCells struct {
	earlier  *countedBlocks
	chunk    int
	problems []countedProblem
}

type countedProblem struct {
	problem string
	cells   cellSet
}

func (c *countedCells) beginBlock(chunk int) { c.chunk, c.problems = chunk, c.problems[:0] }

// mark reports whether the cell at an offset in the file is new.
func (c *countedCells) mark(problem string, origin *vector.Origin, offset int64) bool {
	var cells cellSet
	for _, known := range c.problems {
		if known.problem == problem {
			cells = known.cells
		}
	}
	if cells == nil {
		cells = c.earlier.find(dirtyBlock{problem, origin.File, c.chunk, origin.Offset}, len(origin.Data))
		c.problems = append(c.problems, countedProblem{problem, cells})
	}
	at := offset - origin.Offset
	if at/64 >= int64(len(cells)) {
		// A parser may keep a field that it has rewritten past the block's end.
		return true
	}
	isNew := cells[at/64]&(1<<(at%64)) == 0
	cells[at/64] |= 1 << (at % 64)
	return isNew
}
