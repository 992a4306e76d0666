package cluster

import (
	"bytes"
	"encoding/json"
	"runtime/debug"

	"github.com/sengi-project/sengi/internal/diag"
	"github.com/sengi-project/sengi/internal/engine"
	"github.com/sengi-project/sengi/internal/format"
	"github.com/sengi-project/sengi/internal/vector"
)

// This file has what the coordinator and the tasks say to each other.

// The first byte of a payload says what follows.
const (
	specPayload    = 'S'
	secretsPayload = 'K'
	pagePayload    = 'P'
	filePayload    = 'F'
	reportPayload  = 'R'
)

// build tells apart versions of sengi, whose plans and payloads may differ.
func build() string {
	name := "1"
	if info, ok := debug.ReadBuildInfo(); ok {
		name += " " + info.Main.Version
		for _, setting := range info.Settings {
			if setting.Key == "vcs.revision" {
				name += " " + setting.Value
			}
		}
	}
	return name
}

// spec is what all the tasks of a stage are told.
type spec struct {
	Build string
	// Plan has a sink for each of Sinks, in order. Its scans of files have no splits, and its exchanges may have no count: a share gives those.
	Plan  json.RawMessage
	Sinks []sinkSpec
	// Inputs has each set of pages that the plan reads, by its number.
	Inputs map[int]input

	OneWorker, ForceSpill, Portable bool
	BatchRows, ChunkBytes           int
	Seed                            uint64
	Kit                             []byte
}

// input says how many rows each partition has, or with Broadcast how many there are.
type input struct {
	Rows      []int64
	Broadcast bool
}

// sinkSpec has either a Route, or Parts in its shares. Task i does share i, if there is one.
type sinkSpec struct {
	Route  *route
	Shares []sinkShare
}

// share is one task's rows of a flow.
//
// Two kinds of task meet here. A cluster's task is a process. A plan's task is what fixes the names of parts and the lifetimes of programs:
// this package calls that a portion. A task's engine numbers its portions from 0.
type share struct {
	// Splits are read by the scan of files.
	Splits []format.Split `json:",omitempty"`
	// Shuffled pages belong to Count portions from Base on.
	Base, Count int `json:",omitempty"`
	// Reducers is the count of the exchange.
	Reducers int `json:",omitempty"`
	// The rows that come out belong to so many portions from First on. Neighbours may have one in common.
	First, portions int
}

type sinkShare struct {
	share
	// Sender orders the shares of a route. Rank counts the earlier ones that end in the portion where this one starts.
	Sender, Rank int
	// Partition is for a fixed route.
	Partition int
	Parts     []partSpec `json:",omitempty"`
}

// way is how a route picks a row's partition.
type way uint8

const (
	// unshuffled rows go only to the coordinator.
	unshuffled way = iota
	// fixed rows go to their share's partition, and keep their portions.
	fixed
	// byHash takes equal keys to one partition.
	byHash
	// byRange takes keys to the partition after the last of Bounds that they reach.
	byRange
	// byReducer treats the last column as plan.Exchange does its Hash, and deals Reducers to partitions in runs of
	// RunLength. In the shuffle, that column then numbers the reducer within its run.
	byReducer
)

// route says where a sink's rows go. The sink's fields are the columns to send, and then any keys.
type route struct {
	// Shuffled and Copied are the numbers of two sets of pages. The copy goes to the coordinator whole and in order, if it is small.
	Shuffled, Copied int
	// CopyBytes is the size of one share's largest copy: 0 for none, or anySize.
	CopyBytes int64

	Way                 way
	Columns, Partitions int
	Orders              []vector.KeyOrder `json:",omitempty"`
	Bounds              [][]byte          `json:",omitempty"`
	Reducers, RunLength int               `json:",omitempty"`

	// Numbers adds two columns: an Int64 that rises through all rows of all shares, and the Int32 number of the row's portion.
	Numbers bool `json:",omitempty"`
	// Samples reports some of the encoded keys, and ListsKeys all the different ones of each portion, which must be text.
	Samples, ListsKeys bool `json:",omitempty"`
}

const anySize = -1

// report ends a task's output.
type report struct {
	Task int
	// Sinks has nil for one in which the task has no share.
	Sinks    []*sinkReport
	Dirt     engine.DirtCounts
	Warnings []*diag.Error
	// Verdicts has, by their order in the plan, the scans of files that met records, each with its warning or nil.
	Verdicts map[int]*diag.Error
	Kit      []byte
}

type sinkReport struct {
	// Shuffled counts the rows of each partition.
	Shuffled    []int64
	Rows, Bytes int64
	Copied      bool
	Portions    int
	// Each of Samples stands for Stride rows.
	Samples [][]byte
	Stride  int64
	Keys    []folderKeys
	Parts   []partReport
}

// folderKeys are the keys of one folder that a portion has rows for. A null is nil.
type folderKeys struct {
	Portion int
	Keys    [][]byte
}

// LosesText reports whether some JSON was made of a string that is not UTF-8, and so would be read back as another.
func LosesText(marshalled []byte) bool { return bytes.Contains(marshalled, []byte(`\ufffd`)) }

func marshalPayload(kind byte, message any) ([]byte, error) {
	text, err := json.Marshal(message)
	return append([]byte{kind}, text...), err
}
