package source

import (
	"errors"
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/Masterminds/semver/v3"
	"sigs.k8s.io/yaml"
)

// chartMetadata is what is needed of a Chart.yaml. Helm's own type would link every API group into all that import the settings.
type chartMetadata struct {
	Name         string             `json:"name"`
	Version      string             `json:"version"`
	AppVersion   string             `json:"appVersion"`
	Dependencies []*chartDependency `json:"dependencies"`
}

type chartDependency struct {
	Name       string `json:"name"`
	Version    string `json:"version"`
	Repository string `json:"repository"`
}

type chartLock struct {
	Dependencies []*chartDependency `json:"dependencies"`
}

// check covers only what this package relies on. Helm's loader checks the rest.
func (m *chartMetadata) check() error {
	if m.Name == "" || strings.ContainsAny(m.Name, `/\`) {
		return fmt.Errorf("%q is no name for a chart", m.Name)
	}
	if _, err := semver.NewVersion(m.Version); err != nil {
		return fmt.Errorf("%q is no version such as 1.2.3", m.Version)
	}
	if slices.Contains(m.Dependencies, nil) {
		return errors.New("one of its dependencies is empty")
	}
	return nil
}

// metadataOf reads Chart.yaml, and the requirements.yaml in which older charts name their dependencies.
func metadataOf(files []File) (*chartMetadata, error) {
	metadata := new(chartMetadata)
	found, err := decodeFile(files, "Chart.yaml", metadata)
	if err != nil {
		return nil, err
	}
	if !found {
		return nil, errors.New("it has no Chart.yaml. Check that it is a Helm chart, and that its .helmignore does not match that file")
	}
	if _, err := decodeFile(files, "requirements.yaml", metadata); err != nil {
		return nil, err
	}
	if err := metadata.check(); err != nil {
		return nil, fmt.Errorf("its Chart.yaml is not valid: %w. Correct that file", err)
	}
	return metadata, nil
}

// lockOf reads the versions that helm dependency update has chosen. They are none if the chart has no such file.
func lockOf(files []File) (*chartLock, error) {
	lock := new(chartLock)
	for _, name := range []string{"Chart.lock", "requirements.lock"} {
		if _, err := decodeFile(files, name, lock); err != nil {
			return nil, err
		}
	}
	return lock, nil
}

func decodeFile[T any](files []File, name string, into *T) (found bool, err error) {
	// An archive may repeat a name, and the last counts.
	var text []byte
	for _, file := range files {
		if file.Name == name {
			text, found = file.Data, true
		}
	}
	if len(text) > maxMetadata {
		return true, oversized("its "+name, maxMetadata)
	}
	if err := yaml.Unmarshal(text, into); err != nil {
		return true, fmt.Errorf("its %s is not valid: %w. Correct that file", name, err)
	}
	return found, nil
}

// subchart is a folder or an archive in a chart's charts/.
type subchart struct {
	name    string
	archive []byte
	files   []File
}

// subchartsOf groups the files in charts/ as Helm's loader does.
func subchartsOf(files []File) []*subchart {
	var all []*subchart
	folders := map[string]*subchart{}
	for _, file := range files {
		within, ok := strings.CutPrefix(file.Name, "charts/")
		if !ok || strings.IndexAny(within, "_.") == 0 {
			continue
		}
		name, rest, inFolder := strings.Cut(within, "/")
		if !inFolder {
			if path.Ext(name) == ".tgz" {
				all = append(all, &subchart{name: name, archive: file.Data})
			}
			continue
		}
		if folders[name] == nil {
			folders[name] = &subchart{name: name}
			all = append(all, folders[name])
		}
		folders[name].files = append(folders[name].files, File{Name: rest, Data: file.Data})
	}
	return all
}

// inspect charges the budget for all that a subchart unpacks to, at any depth, and returns its own files.
func (s *subchart) inspect(room *budget, depth int) ([]File, error) {
	if depth > maxDepth {
		return nil, fmt.Errorf("its subcharts lie more than %d deep. Check that the chart does not contain itself", maxDepth)
	}
	files := s.files
	if files == nil {
		var err error
		if files, err = unpack(s.archive, room); err != nil {
			return nil, err
		}
	}
	for _, nested := range subchartsOf(files) {
		if _, err := nested.inspect(room, depth+1); err != nil {
			return nil, err
		}
	}
	return files, nil
}

// metadata checks a subchart against the limits, and returns what its Chart.yaml says.
func (s *subchart) metadata(room *budget) (*chartMetadata, error) {
	files, err := s.inspect(room, 1)
	if err != nil {
		return nil, err
	}
	return metadataOf(files)
}
