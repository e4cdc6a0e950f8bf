package claims

import (
	"slices"
	"strings"
)

// Progress says how far a bundle's install or destroy has come. It is kept on an object, since Terraform
// stores nothing of a run that is killed, or of a destroy that fails. A bundle that is installed has none.
type Progress string

// The steps that are noted. Each is written as id:step.
const (
	// Installing lasts until the install hooks have all succeeded.
	Installing Progress = "installing"
	// Uninstalling follows the hooks that come before a destroy, and Uninstalled those that come after it.
	Uninstalling Progress = "uninstalling"
	Uninstalled  Progress = "uninstalled"
)

// ProgressOf returns what a bundle has noted, or "".
func (c Claims) ProgressOf(holder string) Progress {
	for _, entry := range c.Progress {
		if step, found := strings.CutPrefix(entry, holder+":"); found {
			return Progress(step)
		}
	}
	return ""
}

// WithProgress returns the marks with another note of a bundle, or without one.
func (c Claims) WithProgress(holder string, step Progress) Claims {
	c.Progress = slices.DeleteFunc(slices.Clone(c.Progress), func(entry string) bool { return strings.HasPrefix(entry, holder+":") })
	if step != "" {
		c.Progress = with(c.Progress, holder+":"+string(step))
	}
	return c
}
