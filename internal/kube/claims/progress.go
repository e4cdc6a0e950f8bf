package claims

import "cmp"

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
	return Progress(cmp.Or(notesOf(c.Progress, holder)...))
}

// WithProgress returns the marks with another note of a bundle, or without one.
func (c Claims) WithProgress(holder string, step Progress) Claims {
	c.Progress = withoutNotes(c.Progress, holder)
	if step != "" {
		c.Progress = with(c.Progress, holder+":"+string(step))
	}
	return c
}
