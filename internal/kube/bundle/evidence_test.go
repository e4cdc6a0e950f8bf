package bundle

import (
	"strings"
	"testing"

	"github.com/kubemux/terraform-provider-kubemux/internal/kube/claims"
	"github.com/kubemux/terraform-provider-kubemux/internal/kube/object"
)

func TestWitnessesAreWhatAnUninstallDeletes(t *testing.T) {
	const keep = " helm.sh/resource-policy: keep"
	for want, documents := range map[string][]string{
		"Secret/shop/a": {"Secret a", "Secret kept" + keep, "ClusterRole role", "Namespace shop", "PersistentVolumeClaim data", "Secret hook"},
		"ClusterRole.rbac.authorization.k8s.io//role": {"Secret kept" + keep, "ClusterRole role", "Namespace shop"},
		"Namespace//shop Secret/shop/kept":            {"Secret kept" + keep, "Namespace shop"},
	} {
		sorted := releaseFrom(t, "helm", append(documents, "Secret hook hook=pre-install")...)
		if got := strings.Join(sorted.witnesses(sorted.objects.refs(), func(string) bool { return false }), " "); got != want {
			t.Errorf("the witnesses are %q, and not %q", got, want)
		}
	}
}

// marked returns a live object with some pairs of annotation and value.
func marked(pairs ...string) object.Object {
	live := object.Object{"kind": "Secret"}
	for i := 0; i < len(pairs); i += 2 {
		live.Set(pairs[i+1], "metadata", "annotations", pairs[i])
	}
	return live
}

func TestWhatShowsThatAReleaseIsThere(t *testing.T) {
	helms, ours, others := marked(claims.HelmRelease, "shop"), marked(object.HeldBy, "us"), marked(object.HeldBy, "old")
	adopted := marked(claims.HelmRelease, "shop", object.HeldBy, claims.Unfinished, object.AdoptedBy, claims.Unfinished)
	installing := marked(object.HeldBy, "old", object.Progress, "old:installing")
	type objects = []object.Object
	for name, c := range map[string]struct {
		witnesses, rest objects
		unfinished      bool
		want            finding
	}{
		"nothing":                              {objects{nil, nil}, nil, false, finding{install, false}},
		"somebody's namesakes":                 {objects{marked(), marked()}, nil, false, finding{install, false}},
		"one object of Helm's":                 {objects{nil, nil, helms}, nil, false, finding{upgrade, false}},
		"one that Helm has kept":               {objects{marked(claims.HelmRelease, "shop", claims.ResourcePolicy, "keep")}, nil, false, finding{install, false}},
		"one of our own, as after a restore":   {objects{nil, nil, ours}, nil, false, finding{upgrade, false}},
		"one that our failed first apply made": {objects{ours}, nil, true, finding{install, false}},
		"one shared with another bundle":       {objects{nil, others}, nil, false, finding{install, false}},
		"most, of a bundle that state lost":    {objects{nil, others, others}, nil, false, finding{upgrade, true}},
		"all, of an install that was killed":   {objects{others, others}, objects{installing}, false, finding{install, false}},
		"Helm's, beside another's install":     {objects{helms}, objects{installing}, false, finding{upgrade, false}},
		"Helm's, after a failed adoption":      {objects{adopted, nil, nil}, nil, false, finding{upgrade, true}},
		"what a failed first apply has made":   {objects{marked(object.HeldBy, claims.Unfinished)}, nil, false, finding{install, false}},
	} {
		if got := weigh(c.witnesses, append(c.rest, c.witnesses...), "us", c.unfinished); got != c.want {
			t.Errorf("%s: %+v", name, got)
		}
	}
}

func TestWhichDeleteHooksAreLeftToRun(t *testing.T) {
	sorted := releaseFrom(t, "helm", "Secret x", "Job before hook=pre-delete", "Job after hook=post-delete")
	held, shared := remnant{ref: configMap("a"), held: true}, remnant{ref: configMap("b"), held: true, shared: true}
	namespace := remnant{ref: object.Ref{APIVersion: "v1", Kind: "Namespace", Name: "shop"}, held: true, shared: true}
	noted := func(progress claims.Progress) remnant {
		return remnant{ref: configMap("c"), held: true, progress: progress}
	}
	for name, c := range map[string]struct {
		left []remnant
		want string
	}{
		"a whole release":                  {[]remnant{held, shared, namespace}, "before after"},
		"nothing":                          {nil, "after"},
		"only what has been let go of":     {[]remnant{{ref: configMap("kept")}}, "after"},
		"a destroy under way":              {[]remnant{shared, shared, noted(claims.Uninstalling)}, "after"},
		"one whose hooks have all run":     {[]remnant{noted(claims.Uninstalled)}, ""},
		"an install since":                 {[]remnant{noted(claims.Uninstalled), noted(claims.Installing)}, "before after"},
		"a release that another holds too": {[]remnant{held, shared, shared}, ""},
	} {
		pending := sorted.uninstall(c.left)
		if got := strings.Join(namesOf(append(pending.before, pending.after...)), " "); got != c.want {
			t.Errorf("%s: %q", name, got)
		}
	}
}
