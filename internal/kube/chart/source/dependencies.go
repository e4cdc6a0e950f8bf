package source

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"
)

// lackingDependencies checks the subcharts against the limits, and returns the dependencies that are not among them.
// Like Helm, it goes by names alone, and does not ask what the subcharts lack.
func lackingDependencies(files []File, metadata *chartMetadata, room *budget) ([]*chartDependency, error) {
	present := map[string]bool{}
	for _, subchart := range subchartsOf(files) {
		found, err := subchart.metadata(room)
		if err != nil {
			return nil, fmt.Errorf("charts/%s: %w", subchart.name, err)
		}
		present[found.Name] = true
	}
	isPresent := func(dependency *chartDependency) bool { return present[dependency.Name] }
	return slices.DeleteFunc(slices.Clone(metadata.Dependencies), isPresent), nil
}

func lackingError(lacking []*chartDependency) error {
	var names []string
	for _, dependency := range lacking {
		names = append(names, dependency.Name)
	}
	return fmt.Errorf("it depends on %s, which its charts/ folder lacks. Run helm dependency build, or set dependency_update = true", someOf(names))
}

func isLocal(dependency *chartDependency) bool {
	return strings.HasPrefix(dependency.Repository, "file://")
}

// withLocalDependencies adds to a folder's files the file:// dependencies that they lack.
func withLocalDependencies(folder string, files []File, room *budget) ([]File, error) {
	metadata, err := metadataOf(files)
	if err != nil || !slices.ContainsFunc(metadata.Dependencies, isLocal) {
		return files, err
	}
	// Open charges for the subcharts later, so this look at them has a budget of its own.
	lacking, err := lackingDependencies(files, metadata, newBudget())
	if err != nil {
		return nil, err
	}
	added := map[string]bool{}
	for _, dependency := range lacking {
		if !isLocal(dependency) {
			continue
		}
		own, found, err := readLocalDependency(folder, dependency, room)
		if err != nil {
			return nil, dependencyError(dependency, err)
		}
		// One chart may be named several times, under aliases.
		place := placeOf(found)
		if added[place] {
			continue
		}
		added[place] = true
		for _, file := range own {
			files = append(files, File{Name: place + "/" + file.Name, Data: file.Data})
		}
	}
	return files, nil
}

func readLocalDependency(parent string, dependency *chartDependency, room *budget) ([]File, *chartMetadata, error) {
	folder := filepath.FromSlash(strings.TrimPrefix(dependency.Repository, "file://"))
	if !filepath.IsAbs(folder) {
		folder = filepath.Join(parent, folder)
	}
	files, err := readFolder(folder, room)
	if err != nil {
		return nil, nil, err
	}
	found, err := metadataOf(files)
	if err != nil {
		return nil, nil, err
	}
	if found.Name != dependency.Name || excludes(dependency.Version, found.Version) {
		return nil, nil, mismatch(dependency, found)
	}
	return files, found, nil
}

// addRemoteDependencies downloads dependencies into a chart's files.
func (c Client) addRemoteDependencies(ctx context.Context, chart *Chart, lacking []*chartDependency, known Known, room *budget) error {
	lock, err := lockOf(chart.Files)
	if err != nil {
		return err
	}
	added := map[string]bool{}
	chart.Known.Dependencies = map[string]Known{}
	for _, dependency := range lacking {
		entry := dependency.Name + " " + dependency.Version + " " + displayed(dependency.Repository)
		choice := known.Dependencies[entry]
		if locked := lockedVersion(lock, dependency); locked != "" && locked != choice.Version {
			choice = Known{Version: locked}
		}
		archive, found, err := c.fetchDependency(ctx, dependency, choice, room)
		if err != nil {
			return dependencyError(dependency, err)
		}
		chart.Known.Dependencies[entry] = Known{Version: found.Version, Digest: digestOf(archive)}
		chart.Digest = digestOf([]byte(chart.Digest + digestOf(archive)))
		if place := placeOf(found); !added[place] {
			added[place] = true
			chart.Files = append(chart.Files, File{Name: place + ".tgz", Data: archive})
		}
	}
	return nil
}

func (c Client) fetchDependency(ctx context.Context, dependency *chartDependency, choice Known, room *budget) ([]byte, *chartMetadata, error) {
	if dependency.Repository == "" {
		return nil, nil, errors.New("it is not in charts/, and has no repository. Put it there, or name its repository in Chart.yaml")
	}
	// A chart from elsewhere must not read this machine's files.
	if isLocal(dependency) {
		return nil, nil, errors.New("only a chart in a folder can have a file:// dependency. Run helm dependency build before helm package")
	}
	spec := Spec{Chart: dependency.Name, Repository: withoutAliasMark(dependency.Repository), Version: dependency.Version}
	archive, err := c.fetch(ctx, spec, choice)
	if err != nil {
		return nil, nil, err
	}
	found, err := (&subchart{archive: archive}).metadata(room)
	if err != nil {
		return nil, nil, err
	}
	if found.Name != dependency.Name {
		return nil, nil, mismatch(dependency, found)
	}
	return archive, found, nil
}

// withoutAliasMark turns "@name" and "alias:name" into the name of one of Helm's repositories.
func withoutAliasMark(repository string) string {
	return strings.TrimPrefix(strings.TrimPrefix(repository, "@"), "alias:")
}

// lockedVersion returns the version that the lock has for a dependency, or "" if none fits it any more.
func lockedVersion(lock *chartLock, dependency *chartDependency) string {
	var fitting []string
	for _, locked := range lock.Dependencies {
		if locked == nil || locked.Name != dependency.Name {
			continue
		}
		// The lock has the URL of a repository that Chart.yaml calls by its name.
		if !isURL(dependency.Repository) || strings.TrimSuffix(locked.Repository, "/") == strings.TrimSuffix(dependency.Repository, "/") {
			fitting = append(fitting, locked.Version)
		}
	}
	// Under aliases a chart is locked several times, each at the newest version that its own constraint allows.
	version, _ := wanted{version: dependency.Version}.pick(fitting)
	return version
}

// placeOf returns the name that Helm gives a fetched dependency, without its extension.
func placeOf(dependency *chartMetadata) string {
	return "charts/" + dependency.Name + "-" + dependency.Version
}

func mismatch(dependency *chartDependency, found *chartMetadata) error {
	return fmt.Errorf("the chart there is %s %s, not %s %s. Correct the dependency in Chart.yaml", found.Name, found.Version, dependency.Name, dependency.Version)
}

func dependencyError(dependency *chartDependency, err error) error {
	if dependency.Repository == "" {
		return fmt.Errorf("dependency %q: %w", dependency.Name, err)
	}
	return fmt.Errorf("dependency %q from %s: %w", dependency.Name, displayed(dependency.Repository), err)
}
