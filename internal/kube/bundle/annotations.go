package bundle

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/kubemux/terraform-provider-kubemux/internal/kube/claims"
	"github.com/kubemux/terraform-provider-kubemux/internal/kube/object"
)

// phase is a moment at which hooks run.
type phase string

const (
	preInstall  phase = "pre-install"
	postInstall phase = "post-install"
	preUpgrade  phase = "pre-upgrade"
	postUpgrade phase = "post-upgrade"
	preDelete   phase = "pre-delete"
	postDelete  phase = "post-delete"
	// withWave is together with the objects of the hook's wave.
	withWave  phase = "sync"
	onFailure phase = "on failure"
)

// cleanup is a moment at which a hook's object is deleted.
type cleanup int

const (
	beforeRun cleanup = iota
	afterSuccess
	afterFailure
)

// dialect is how one tool annotates its hooks.
type dialect struct {
	name                 string
	hook, weight, policy string
	// phases gives no phase for a hook that never runs here, such as a test.
	phases   map[string][]phase
	cleanups map[string]cleanup
}

// https://helm.sh/docs/topics/charts_hooks/
var helm = dialect{
	name: "helm", hook: "helm.sh/hook", weight: "helm.sh/hook-weight", policy: "helm.sh/hook-delete-policy",
	phases: map[string][]phase{
		"pre-install": {preInstall}, "post-install": {postInstall},
		"pre-upgrade": {preUpgrade}, "post-upgrade": {postUpgrade},
		"pre-delete": {preDelete}, "post-delete": {postDelete},
		"pre-rollback": nil, "post-rollback": nil, "crd-install": nil,
		"test": nil, "test-success": nil, "test-failure": nil,
	},
	cleanups: map[string]cleanup{"before-hook-creation": beforeRun, "hook-succeeded": afterSuccess, "hook-failed": afterFailure},
}

// https://argo-cd.readthedocs.io/en/stable/user-guide/sync-waves/
var argo = dialect{
	name: "argocd", hook: "argocd.argoproj.io/hook", weight: "argocd.argoproj.io/sync-wave", policy: "argocd.argoproj.io/hook-delete-policy",
	phases: map[string][]phase{
		"presync": {preInstall, preUpgrade}, "sync": {withWave}, "postsync": {postInstall, postUpgrade},
		"syncfail": {onFailure}, "predelete": {preDelete}, "postdelete": {postDelete}, "skip": nil,
	},
	cleanups: map[string]cleanup{"beforehookcreation": beforeRun, "hooksucceeded": afterSuccess, "hookfailed": afterFailure},
}

// hook is a document that is run, not kept: the bundle does not claim its object or watch it for drift.
type hook struct {
	Document
	tool     string
	phases   []phase
	weight   int
	cleanups []cleanup
}

// read returns a document as a hook, or nil if the tool does not call it one.
func (d dialect) read(document Document) (*hook, error) {
	o := document.head.Object
	names := claims.Words(o, d.hook)
	if len(names) == 0 {
		return nil, nil
	}
	weight, err := number(o, d.weight)
	if err != nil {
		return nil, err
	}
	h := &hook{Document: document, tool: d.name, weight: weight}
	for _, name := range names {
		phases, known := d.phases[name]
		if !known {
			return nil, &AnnotationError{Ref: o.Ref(), Name: d.hook, Problem: fmt.Sprintf("%q is not one of its hooks", name)}
		}
		h.phases = append(h.phases, phases...)
	}
	// Both tools pass over a policy that they do not know.
	for _, name := range claims.Words(o, d.policy) {
		if moment, known := d.cleanups[name]; known {
			h.cleanups = append(h.cleanups, moment)
		}
	}
	if len(h.cleanups) == 0 {
		h.cleanups = []cleanup{beforeRun}
	}
	return h, nil
}

// runs reports whether a hook does its work once, when it is created.
func (h hook) runs() bool { return h.Ref().GroupKind() == "Job.batch" || h.Ref().GroupKind() == "Pod" }

// deletedAt is false for the kinds that would take other objects or data with them, whatever the policy.
func (h hook) deletedAt(moment cleanup) bool {
	return slices.Contains(h.cleanups, moment) && !slices.Contains(HoldsOthers, h.Ref().Kind)
}

func number(o object.Object, annotation string) (int, error) {
	value := o.Field("metadata", "annotations", annotation)
	if value == nil {
		return 0, nil
	}
	text, isText := value.(string)
	parsed, err := strconv.Atoi(strings.TrimSpace(text))
	if !isText || err != nil {
		return 0, &AnnotationError{Ref: o.Ref(), Name: annotation, Problem: "it is not a whole number in quotes"}
	}
	return parsed, nil
}

// nameGeneratedHook gives a name to an Argo CD hook that has only a prefix, so that each run can replace the last.
func nameGeneratedHook(o object.Object) {
	prefix := o.String("metadata", "generateName")
	if prefix != "" && o.Ref().Name == "" && len(claims.Words(o, argo.hook)) > 0 {
		o.Set(prefix+"hook", "metadata", "name")
	}
}

// AnnotationError reports an annotation that the bundle is to honour, and cannot read.
type AnnotationError struct {
	Ref     object.Ref
	Name    string
	Problem string
}

func (e *AnnotationError) Error() string {
	return fmt.Sprintf("%s: cannot read the annotation %s: %s. Correct it in the document, or with the patch of a rule", e.Ref, e.Name, e.Problem)
}
