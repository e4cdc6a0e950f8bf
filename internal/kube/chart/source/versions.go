package source

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/Masterminds/semver/v3"
)

// wanted says which version of a chart to take.
type wanted struct {
	// version is exact, a constraint, or "" for the newest.
	version string
	// devel counts only without a version, as in Helm.
	devel bool
	// known, if it has a version, names the only one that will do.
	known Known
}

// pick chooses among the versions that exist: the one that is written the same, else the newest that is allowed.
func (w wanted) pick(versions []string) (string, error) {
	if w.known.Version != "" {
		return w.pickKnown(versions)
	}
	if w.version != "" && slices.Contains(versions, w.version) {
		return w.version, nil
	}
	constraint, err := w.constraint()
	if err != nil {
		return "", err
	}
	sorted := newestFirst(versions)
	for _, version := range sorted {
		if constraint.Check(version) {
			return version.Original(), nil
		}
	}
	switch {
	case len(sorted) == 0:
		return "", errors.New("it has no versions. Check the chart's name")
	case w.version == "":
		return "", fmt.Errorf("it has only the pre-releases %s. Set version to one of them, or devel = true", someVersions(sorted))
	}
	return "", fmt.Errorf("no version matches %q. Choose one that exists: %s", w.version, someVersions(sorted))
}

func (w wanted) pickKnown(versions []string) (string, error) {
	// An index or a tag need not agree with Chart.yaml on the "v".
	bare := strings.TrimPrefix(w.known.Version, "v")
	for _, spelling := range []string{w.known.Version, bare, "v" + bare} {
		if slices.Contains(versions, spelling) {
			return spelling, nil
		}
	}
	return "", fmt.Errorf("version %s, which it has used so far, is no longer there. Set version to one that exists: %s", w.known.Version, someVersions(newestFirst(versions)))
}

func (w wanted) constraint() (*semver.Constraints, error) {
	text := w.version
	switch {
	case text == "" && w.devel:
		text = ">0.0.0-0"
	case text == "":
		text = "*"
	}
	constraint, err := semver.NewConstraint(text)
	if err != nil {
		return nil, fmt.Errorf(`%q is neither a version nor a constraint. Write one such as "1.2.3" or "~1.2", or none for the newest`, text)
	}
	return constraint, nil
}

// excludes reports whether a version is certainly not one that a constraint asks for.
func excludes(constraint, version string) bool {
	allowed, err := semver.NewConstraint(constraint)
	if constraint == "" || constraint == version || err != nil {
		return false
	}
	allowed.IncludePrerelease = true
	parsed, err := semver.NewVersion(version)
	return err == nil && !allowed.Check(parsed)
}

// newestFirst leaves out what is no version.
func newestFirst(versions []string) []*semver.Version {
	var parsed []*semver.Version
	for _, text := range versions {
		if version, err := semver.NewVersion(text); err == nil {
			parsed = append(parsed, version)
		}
	}
	slices.SortStableFunc(parsed, func(a, b *semver.Version) int { return b.Compare(a) })
	return parsed
}

func someVersions(versions []*semver.Version) string {
	if len(versions) == 0 {
		return "there are none"
	}
	texts := make([]string, len(versions))
	for i, version := range versions {
		texts[i] = version.Original()
	}
	return someOf(texts)
}
