package settings

import (
	"errors"
	"os"
	"strings"

	"github.com/kubemux/terraform-provider-kubemux/internal/overlap"
)

// overrides let one run past a safety check. They are variables and not arguments, so that none is left in a configuration.
type overrides struct {
	allowedDeletes  overlap.Allowed
	acceptedCluster string
}

const forgetVariable = "KUBEMUX_FORGET_UNREACHABLE"

func readOverrides() (overrides, error) {
	allowed, allowErr := overlap.ParseAllowed(os.Getenv("KUBEMUX_ALLOW_DELETE"))
	_, forgetErr := flag(nil, forgetVariable, false)
	return overrides{
		allowedDeletes:  allowed,
		acceptedCluster: strings.TrimSpace(os.Getenv("KUBEMUX_ACCEPT_CLUSTER")),
	}, errors.Join(allowErr, forgetErr)
}

// AcceptedCluster returns the ID of a cluster that a state from another one may take over, or "".
func (s *Shared) AcceptedCluster() string { return s.current().overrides.acceptedCluster }

// ForgetsUnreachable reports whether the resources of a cluster that does not answer are dropped from state.
// It needs no provider block.
func ForgetsUnreachable() bool {
	forgets, _ := flag(nil, forgetVariable, false) // Configure reports a wrong value.
	return forgets
}
