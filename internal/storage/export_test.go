package storage

import "os"

// FolderAs serves a local folder under a remote's name.
func FolderAs(site Site, dir string) (Renamer, error) {
	root, err := os.OpenRoot(dir)
	records := sandboxRecords{dir: site.Settings.Home.System("cluster"), tree: rootTree{root}}
	return &disk{root: site.Root, tree: records.tree, records: records, run: site.run}, err
}
