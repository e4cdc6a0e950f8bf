package source

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"

	"helm.sh/helm/v4/pkg/ignore"
)

// readChartFolder returns all of a chart that is on disk, and its digest.
// With dependencyUpdate, that includes the folders that its file:// dependencies name.
func readChartFolder(folder string, dependencyUpdate bool, room *budget) ([]File, string, error) {
	files, err := readFolder(folder, room)
	if err != nil {
		return nil, "", err
	}
	if dependencyUpdate {
		files, err = withLocalDependencies(folder, files, room)
	}
	return files, digestOfFiles(files), err
}

// readFolder returns the files that Helm's loader would read, in its order.
// That loader also parses values and unpacks subcharts, which is too slow for every plan.
func readFolder(folder string, room *budget) ([]File, error) {
	if _, err := os.Stat(filepath.Join(folder, "Chart.yaml")); err != nil {
		return nil, fmt.Errorf("%w. Name the folder that holds the chart's Chart.yaml", err)
	}
	rules, err := ignoreRules(folder)
	if err != nil {
		return nil, err
	}
	w := &walk{root: folder, rules: rules, room: room}
	err = w.visitFolder("", nil)
	return w.files, err
}

func ignoreRules(folder string) (*ignore.Rules, error) {
	text, err := readFile(filepath.Join(folder, ignore.HelmIgnore), maxMetadata)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, err
	}
	rules, err := ignore.Parse(bytes.NewReader(text))
	if err != nil {
		return nil, fmt.Errorf("its .helmignore is not valid: %w. Correct that file", err)
	}
	rules.AddDefaults()
	return rules, nil
}

// walk collects the files beneath a folder. It follows symbolic links, wherever they lead.
type walk struct {
	root  string
	rules *ignore.Rules
	room  *budget
	files []File
}

func (w *walk) visitFolder(name string, ancestors []fs.FileInfo) error {
	entries, err := os.ReadDir(filepath.Join(w.root, name))
	if err != nil {
		return unreadable(err)
	}
	for _, entry := range entries {
		if err := w.visit(path.Join(name, entry.Name()), ancestors); err != nil {
			return err
		}
	}
	return nil
}

func (w *walk) visit(name string, ancestors []fs.FileInfo) error {
	location := filepath.Join(w.root, name)
	info, err := os.Stat(location)
	if err != nil {
		return unreadable(err)
	}
	if w.rules.Ignore(name, info) {
		return nil
	}
	if err := w.room.takeEntry(); err != nil {
		return err
	}
	if !info.IsDir() {
		return w.visitFile(name, info.Size())
	}
	if slices.ContainsFunc(ancestors, func(ancestor fs.FileInfo) bool { return os.SameFile(ancestor, info) }) {
		return fmt.Errorf("%s is within a loop of symbolic links. Remove the link, or add it to .helmignore", location)
	}
	return w.visitFolder(name, append(ancestors, info))
}

func (w *walk) visitFile(name string, size int64) error {
	if err := w.room.takeBytes(size); err != nil {
		return err
	}
	data, err := readFile(filepath.Join(w.root, name), maxBytes)
	w.files = append(w.files, File{Name: name, Data: withoutBOM(data)})
	return err
}

// readFile refuses a pipe or a device, which may never end.
func readFile(location string, limit int64) ([]byte, error) {
	info, err := os.Stat(location)
	switch {
	case err != nil:
		return nil, unreadable(err)
	case !info.Mode().IsRegular():
		return nil, fmt.Errorf("%s is not a regular file. Remove it, or add it to .helmignore", location)
	case info.Size() > limit:
		return nil, oversized(location, limit)
	}
	file, err := os.Open(location)
	if err != nil {
		return nil, unreadable(err)
	}
	defer func() { _ = file.Close() }()
	data := make([]byte, info.Size())
	if _, err := io.ReadFull(file, data); err != nil {
		return nil, unreadable(fmt.Errorf("read %s: %w", location, err))
	}
	return data, nil
}

func unreadable(err error) error {
	return fmt.Errorf("%w. Check that it exists and can be read", err)
}
