package bundle

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/kubemux/terraform-provider-kubemux/internal/kube/claims"
	"github.com/kubemux/terraform-provider-kubemux/internal/kube/object"
	"github.com/kubemux/terraform-provider-kubemux/internal/kube/ready"
)

// helm runs hooks one at a time, and cleans up after each phase. It follows Helm's source where its manual differs:
// https://github.com/helm/helm/blob/v4.2.0/pkg/action/hooks.go
// https://github.com/helm/helm/blob/v4.2.0/pkg/release/v1/util/manifest_sorter.go
type helm struct{}

const (
	helmWeight = "helm.sh/hook-weight"
	helmPolicy = "helm.sh/hook-delete-policy"
)

var (
	helmPhases = map[string][]phase{
		"pre-install": {preInstall}, "post-install": {postInstall},
		"pre-upgrade": {preUpgrade}, "post-upgrade": {postUpgrade},
		"pre-delete": {preDelete}, "post-delete": {postDelete},
		"pre-rollback": nil, "post-rollback": nil, "test": nil, "test-success": nil,
	}
	helmMoments = map[string]moment{"before-hook-creation": beforeRun, "hook-succeeded": afterSuccess, "hook-failed": afterFailure}
)

func (tool helm) read(d Document) (hook, bool) {
	o := d.head.Object
	if len(claims.Words(o, claims.HelmHook)) == 0 {
		return hook{}, false
	}
	h := hook{Document: d, dialect: tool, namePrefix: generatedPrefix(o)}
	for _, name := range helmList(o, claims.HelmHook) {
		phases, known := helmPhases[name]
		if !known {
			h.phases = nil
			h.misread = []string{fmt.Sprintf("%q is not one of Helm's hooks, so the document is left out", name)}
			return h, true
		}
		h.phases = append(h.phases, phases...)
	}
	h.weight, _, h.misread = wholeNumber(o, helmWeight)
	policies := helmList(o, helmPolicy)
	if policies == nil {
		h.deleteAt = []moment{beforeRun}
	}
	// A policy that Helm does not know still takes the place of the default.
	for _, name := range policies {
		if when, known := helmMoments[name]; known {
			h.deleteAt = append(h.deleteAt, when)
		}
	}
	return h, true
}

// helmList splits an annotation as Helm does, which keeps an empty item. It returns nil if the annotation is absent.
func helmList(o object.Object, annotation string) []string {
	if _, present := o.Map("metadata", "annotations")[annotation]; !present {
		return nil
	}
	items := strings.Split(strings.ToLower(o.String("metadata", "annotations", annotation)), ",")
	for i, item := range items {
		items[i] = strings.TrimSpace(item)
	}
	return items
}

// wholeNumber reads a weight or a wave. Both tools pass over one that is no number, and so it tells of that.
func wholeNumber(o object.Object, annotation string) (number int, found bool, misread []string) {
	value := o.Field("metadata", "annotations", annotation)
	if value == nil || value == "" {
		return 0, false, nil
	}
	number, err := strconv.Atoi(object.Text(value))
	if err != nil {
		return 0, false, []string{annotation + " is not a whole number, so it is ignored"}
	}
	return number, true, nil
}

func (helm) nameOf(at phase) string {
	for name, phases := range helmPhases {
		if slices.Contains(phases, at) {
			return name
		}
	}
	return ""
}

// compare goes by name first. The manual says by kind, but charts rely on what Helm does.
func (helm) compare(a, b hook) int {
	// Helm sorts a hook before its name is generated.
	name := func(h hook) string {
		if h.namePrefix != "" {
			return ""
		}
		return h.Ref().Name
	}
	return cmp.Or(cmp.Compare(name(a), name(b)), compareKinds(a, b), cmp.Compare(a.Ref().Kind, b.Ref().Kind))
}

// check is nil for all but a Job or Pod. A chart's custom resource may need an operator that comes after it.
func (helm) check(h hook) ready.Check {
	if kind := h.Ref().GroupKind(); kind != "Job.batch" && kind != "Pod" {
		return nil
	}
	return ready.Succeeded(h.Ref())
}

func (tool helm) start(at phase, hooks []hook) []step {
	var steps []step
	for _, each := range hooks {
		steps = append(steps, step{verb: startHooks, phase: at, hooks: []hook{each}})
		if tool.check(each) != nil {
			steps = append(steps, step{verb: await, phase: at, hooks: []hook{each}})
		}
	}
	return steps
}

// endPhase lets controllers see the custom resources among the hooks, and then deletes, last first.
func (tool helm) endPhase(at phase, hooks []hook) []step {
	unawaited := where(hooks, func(each hook) bool { return tool.check(each) == nil })
	spent := deletedAt(hooks, afterSuccess)
	slices.Reverse(spent)
	return []step{{verb: await, phase: at, hooks: unawaited}, {verb: deleteHooks, phase: at, hooks: spent}}
}

func (helm) endRun([]hook) []step { return nil }

// abandon cleans up only after a Job or Pod that has not succeeded: that one, and then the earlier hooks of its phase.
func (tool helm) abandon(steps []step) []hook {
	last := steps[len(steps)-1]
	failed := where(ofDialect(last.hooks, tool), func(each hook) bool { return tool.check(each) != nil })
	if last.verb != await || len(failed) == 0 {
		return nil
	}
	ofPhase := slices.DeleteFunc(slices.Clone(steps), func(each step) bool { return each.phase != last.phase })
	started := ofDialect(startedBy(ofPhase), tool)
	return append(deletedAt(failed, afterFailure), deletedAt(started[:len(started)-1], afterSuccess)...)
}
