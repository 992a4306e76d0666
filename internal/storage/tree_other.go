//go:build !linux

package storage

import "os"

func confinedTree(root *os.Root) tree { return rootTree{root} }
