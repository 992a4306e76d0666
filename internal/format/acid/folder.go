// Package acid knows the folders of Hive's transactional tables, and which of them hold committed rows.
package acid

import (
	"cmp"
	"slices"
	"strconv"
	"strings"
)

// NoStatement marks a folder that a compaction or a stream wrote, and sorts before every statement.
const NoStatement = -1

// Folder is what the name of a base, delta or delete_delta folder says.
type Folder struct {
	Base, Deletes bool
	// First and Last bound its write ids. Visibility, unless 0, is the transaction of the compaction that wrote it.
	First, Last, Statement, Visibility int64
}

// HasPrefix reports whether Hive takes a folder of this name for a transaction's.
func HasPrefix(name string) bool {
	return slices.ContainsFunc([]string{"base_", "delta_", "delete_delta_"}, func(prefix string) bool { return strings.HasPrefix(name, prefix) })
}

// ParseFolder reads base_N[_vN] or [delete_]delta_N_N[_N][_vN].
func ParseFolder(name string) (folder Folder, ok bool) {
	if !HasPrefix(name) {
		return folder, false
	}
	name, folder.Deletes = strings.CutPrefix(name, "delete_")
	name, visibility, _ := strings.Cut(name, "_v")
	parts := strings.Split(name, "_")
	numbers := []int64{}
	for _, part := range append(parts[1:], cmp.Or(visibility, "0")) {
		number, err := strconv.ParseInt(part, 10, 64)
		if err != nil {
			return folder, false
		}
		numbers = append(numbers, number)
	}
	folder.Base, folder.Statement, folder.Visibility = parts[0] == "base", NoStatement, numbers[len(numbers)-1]
	switch {
	case folder.Base && len(parts) == 2:
		folder.Last = numbers[0]
	case !folder.Base && len(parts) == 3:
		folder.First, folder.Last = numbers[0], numbers[1]
	case !folder.Base && len(parts) == 4:
		folder.First, folder.Last, folder.Statement = numbers[0], numbers[1], numbers[2]
	default:
		return folder, false
	}
	return folder, true
}
