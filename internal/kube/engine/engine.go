// Package engine applies, refreshes, waits for and deletes objects. Every resource of the
// provider goes through it. It knows nothing of Terraform.
package engine

import (
	"context"
	"errors"
	"net/http"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/kubemux/terraform-provider-kubemux/internal/kube/cluster"
	"github.com/kubemux/terraform-provider-kubemux/internal/kube/notice"
	"github.com/kubemux/terraform-provider-kubemux/internal/kube/object"
)

// ClientSideManager is the field manager of every write that is not a server-side apply.
// The kubectl and hashicorp/kubernetes providers write under this name, so keeping it leaves
// ownership as it is.
const ClientSideManager = "HashiCorp"

// Engine works on one cluster for one run. It is safe for concurrent use.
type Engine struct {
	cluster *cluster.Client
	ledger  *Ledger
	// refreshed holds the UIDs of the objects that this run has refreshed.
	refreshed sync.Map
	// unmet holds the time at which a write last failed for each need.
	unmet sync.Map
	// absent holds the time at which a list lacked each cluster.Target.
	absent sync.Map
	// refusals holds a refusal for the UID of each object whose last pinned request was outdated.
	refusals sync.Map
}

// New returns an engine on a client, with a ledger of its own.
func New(client *cluster.Client) *Engine { return WithLedger(client, &Ledger{}) }

// WithLedger returns an engine that shares a ledger with the run's others on the same cluster.
func WithLedger(client *cluster.Client, ledger *Ledger) *Engine {
	return &Engine{cluster: client, ledger: ledger}
}

// Ledger returns what the run's resources know of each other.
func (e *Engine) Ledger() *Ledger { return e.ledger }

// Cluster returns the client, for reads that need nothing of the engine.
func (e *Engine) Cluster() *cluster.Client { return e.cluster }

// Locate resolves a reference's kind and scope.
func (e *Engine) Locate(ctx context.Context, ref object.Ref) (cluster.Target, error) {
	resource, err := e.cluster.Resolve(ctx, ref.APIVersion, ref.Kind)
	return resource.At(ref), about(ref, err)
}

// Await is Locate, but waits up to the retry timeout if the kind is not served yet.
func (e *Engine) Await(ctx context.Context, ref object.Ref) (target cluster.Target, err error) {
	err = e.whilePending(ctx, ref, func(found cluster.Target) error {
		target = found
		return nil
	})
	return target, err
}

// whilePending runs a step, and repeats it up to the retry timeout while it lacks something
// that the same Terraform run may still create, such as its CRD, namespace or ServiceAccount.
func (e *Engine) whilePending(ctx context.Context, ref object.Ref, step func(cluster.Target) error) error {
	attempt := func() error {
		resource, err := e.cluster.Resolve(ctx, ref.APIVersion, ref.Kind)
		if err != nil {
			return err
		}
		ref = ref.Scoped(resource.Namespaced)
		return step(resource.At(ref))
	}
	started := time.Now()
	pause := pollPause()
	var lastLack error
	for attempts := 1; ; attempts++ {
		err := attempt()
		if lastLack != nil && errors.Is(err, context.DeadlineExceeded) {
			// The time ran out in the middle of an attempt. What was lacking is still the cause.
			return e.pendingError(ctx, ref, lastLack, time.Since(started))
		}
		if !isPending(err) && !e.awaitsQuota(ref, err) {
			return about(ref, err)
		}
		lastLack = err
		if cluster.IsUnserved(err) {
			e.cluster.Forget()
		}
		notice.Log(ctx, "INFO", "%s: waiting: %s", ref, err)
		lacking := needOf(ctx, ref, err)
		if time.Since(started) >= e.cluster.RetryTimeout() || attempts == 1 && e.waitedInVain(lacking) {
			e.unmet.Store(lacking, time.Now())
			return e.pendingError(ctx, ref, err, max(time.Since(started), e.cluster.RetryTimeout()))
		}
		if stopped := pause.Wait(ctx); stopped != nil {
			return e.pendingError(ctx, ref, err, time.Since(started))
		}
	}
}

func (e *Engine) pendingError(ctx context.Context, ref object.Ref, cause error, waited time.Duration) error {
	if mayFitQuotaLater(cause) {
		// Nothing is missing.
		return about(ref, cause)
	}
	cause = e.explainMissingKind(ctx, ref, cause)
	return about(ref, &PendingError{Cause: cause, Waited: waited})
}

// lacksKind reports whether discovery, or the request itself, found the kind not served.
func lacksKind(err error) bool {
	return cluster.IsKindMissing(err) || cluster.IsUnserved(err)
}

// explainMissingKind adds the kinds that may have been meant. It returns any other error as it is.
func (e *Engine) explainMissingKind(ctx context.Context, ref object.Ref, err error) error {
	if !lacksKind(err) {
		return err
	}
	ctx, cancel := CleanupContext(ctx)
	defer cancel()
	return &cluster.KindError{APIVersion: ref.APIVersion, Kind: ref.Kind, Nearest: e.cluster.Nearest(ctx, ref)}
}

// pendingMessages are the refusals that end once a controller has caught up. Their status
// codes are those of lasting refusals, so they are told by their text.
var pendingMessages = []string{
	// https://github.com/kubernetes/kubernetes/blob/master/plugin/pkg/admission/serviceaccount/admission.go
	"error looking up service account",
	// https://github.com/kubernetes/kubernetes/blob/04791b4906602ffda5ccf9bc4c84d3329f1d7080/staging/src/k8s.io/apiserver/pkg/admission/plugin/namespace/lifecycle/admission.go
	"because it is being terminated",
	// https://github.com/kubernetes/kubernetes/blob/0a764c5d5022e6463b583ba233c077b5f2267b0c/staging/src/k8s.io/apiserver/pkg/admission/plugin/resourcequota/controller.go
	"status unknown for quota",
	// https://github.com/kubernetes/kubernetes/blob/01d2b61fc8f13255ab84a040025ed0ef98e90f25/staging/src/k8s.io/apiextensions-apiserver/pkg/apiserver/customresource_handler.go
	"custom resource definition is terminating",
}

func isPending(err error) bool {
	status := cluster.StatusOf(err)
	switch {
	case lacksKind(err), cluster.IsNamespaceMissing(err):
		return true
	case status.Code == http.StatusForbidden, status.Code == http.StatusMethodNotAllowed:
		return containsAny(status.Message, pendingMessages)
	}
	return false
}

func containsAny(text string, parts []string) bool {
	return slices.ContainsFunc(parts, func(part string) bool { return strings.Contains(text, part) })
}

func pollPause() cluster.Backoff {
	return cluster.Backoff{Next: 25 * time.Millisecond, Max: 2 * time.Second}
}

// CleanupContext returns a short-lived context for the requests that follow a time-out or an
// interrupt: those that find what was created, or why it is not ready.
func CleanupContext(ctx context.Context) (context.Context, context.CancelFunc) {
	limit := 5 * time.Second
	if errors.Is(ctx.Err(), context.Canceled) {
		limit = time.Second
	}
	return context.WithTimeout(context.WithoutCancel(ctx), limit)
}
