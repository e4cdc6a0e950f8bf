package engine

import (
	"net/http"
	"time"

	"github.com/kubemux/terraform-provider-kubemux/internal/kube/cluster"
)

// maxAbsenceAge bounds how long a list's word that a name is free is acted on.
const maxAbsenceAge = 5 * time.Minute

// noteAbsent remembers that a whole list of its collection lacked an object.
func (e *Engine) noteAbsent(target cluster.Target) { e.absent.Store(target, time.Now()) }

// wasAbsent reports whether a bundle's object may be created without a read, since a list has just found its name free.
// Such a write carries a claim, so it has a precondition that fails on any existing object.
func (e *Engine) wasAbsent(target cluster.Target, options ApplyOptions) bool {
	noted, _ := e.absent.LoadAndDelete(target)
	listed, found := noted.(time.Time)
	isClaimedCreate := options.Claim != nil && options.ServerSide && options.Past.UID == ""
	return found && isClaimedCreate && time.Since(listed) <= maxAbsenceAge
}

// mayBeTaken allows for a server that objects to an update of what has taken the name before it checks the precondition.
func mayBeTaken(err error) bool {
	return cluster.StatusOf(err).Code == http.StatusConflict || cluster.IsInvalid(err)
}
