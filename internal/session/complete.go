package session

import (
	"strings"

	"github.com/sengi-project/sengi/internal/storage"
)

// CompletePath lists the paths that start with some text, as far as the next slash.
func CompletePath(files *storage.Namespace, path string) (choices []string) {
	folder := path[:strings.LastIndexByte(path, '/')+1]
	// A folder that cannot be listed has nothing to offer.
	entries, _ := files.List(folder + ".")
	for _, entry := range entries {
		choice := folder + entry.Name()
		if entry.IsDir {
			choice += "/"
		}
		if strings.HasPrefix(choice, path) && (path != folder || entry.Name()[0] != '.') {
			choices = append(choices, choice)
		}
	}
	return choices
}
