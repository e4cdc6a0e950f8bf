package mirror

import (
	"encoding/json"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// foldersFile lists the folders that Install made, relative to the root, so that Remove leaves all others.
const foldersFile = ".kubemux-folders.json"

// Exists reports whether something is installed in a folder.
func Exists(root string) bool {
	return present(filepath.Join(root, receiptFile))
}

func present(file string) bool {
	_, err := os.Lstat(file)
	return err == nil
}

// madeFolders returns the folders that earlier installs into a root have made.
func madeFolders(root string, written receipt) []string {
	if len(written) == 0 {
		return nil
	}
	var names []string
	data, err := os.ReadFile(filepath.Join(root, foldersFile))
	if err != nil || json.Unmarshal(data, &names) != nil {
		names = likelyFolders(root, written)
	}
	for i, name := range names {
		names[i] = filepath.Join(root, name)
	}
	return names
}

// likelyFolders stands in for a list that is missing or damaged.
func likelyFolders(root string, written receipt) []string {
	names := []string{"."}
	if strings.TrimPrefix(filepath.Base(filepath.Dir(root)), ".") == "terraform.d" {
		names = append(names, "..")
	}
	for name := range written {
		for folder := filepath.Dir(name); filepath.IsLocal(name) && folder != "."; folder = filepath.Dir(folder) {
			names = append(names, folder)
		}
	}
	return names
}

// sharedFolders returns the parents that were made for a mirror beside this one. The last to go removes them.
func sharedFolders(root string) []string {
	var folders []string
	siblings, _ := os.ReadDir(filepath.Dir(root)) // The parent may not exist yet.
	for _, entry := range siblings {
		sibling := filepath.Join(filepath.Dir(root), entry.Name())
		written, _ := readReceipt(sibling) // What is no mirror has made no folders.
		for _, folder := range madeFolders(sibling, written) {
			if strings.HasPrefix(root, folder+string(filepath.Separator)) {
				folders = append(folders, folder)
			}
		}
	}
	return folders
}

// listFolders returns the content of foldersFile. It must run before the wanted files are written.
func listFolders(root string, written, wanted receipt) []byte {
	folders := append(madeFolders(root, written), sharedFolders(root)...)
	for name := range wanted {
		for folder := filepath.Dir(filepath.Join(root, name)); !present(folder) && folder != filepath.Dir(folder); folder = filepath.Dir(folder) {
			folders = append(folders, folder)
		}
	}
	names := map[string]bool{}
	for _, folder := range folders {
		name, _ := filepath.Rel(root, folder) // Each was derived from the root.
		names[filepath.ToSlash(name)] = true
	}
	data, _ := json.MarshalIndent(slices.Sorted(maps.Keys(names)), "", "  ")
	return data
}

// removeEmpty removes those of the folders that are empty, children first.
func removeEmpty(folders []string) {
	slices.Sort(folders)
	for _, folder := range slices.Backward(folders) {
		info, err := os.Lstat(folder)
		if err == nil && info.IsDir() {
			_ = os.Remove(folder) // It stays if it holds anything.
		}
	}
}
