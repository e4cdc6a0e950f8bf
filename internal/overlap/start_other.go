//go:build !linux && !darwin && !windows

package overlap

import "errors"

// startOf is not known on this system, so there is no journal.
func startOf(int) (string, error) { return "", errors.ErrUnsupported }
