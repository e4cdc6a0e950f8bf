package binding

import (
	"encoding/json"
	"testing"
	"time"

	"github.com/kubemux/terraform-provider-kubemux/internal/kube/cluster"
	"github.com/kubemux/terraform-provider-kubemux/internal/kube/object"
	"github.com/kubemux/terraform-provider-kubemux/internal/kube/visit"
)

func TestThePlaceFollowsTheEvidence(t *testing.T) {
	planned := time.Date(2026, 1, 1, 12, 0, 0, 0, time.UTC)
	staging := cluster.Identity{UID: "staging", Address: "address-1"}
	production := cluster.Identity{UID: "production", Address: "address-2"}
	namesake := func(name string, age time.Duration) visit.Findings {
		return visit.Findings{Changed: true, Namesakes: []visit.Namesake{{Ref: object.Ref{Name: name}, Created: planned.Add(-age)}}}
	}
	old, young := namesake("x", time.Hour), namesake("x", -time.Minute)
	bound := record{Identity: staging}
	skipped := record{Identity: staging, Skipped: planned}
	const refused = visit.Place(-1)
	for name, c := range map[string]struct {
		evidence
		want visit.Place
	}{
		"restored in the same cluster":   {evidence{stored: bound, current: staging, found: old}, visit.Same},
		"the same under a new address":   {evidence{stored: bound, current: cluster.Identity{UID: "staging", Address: "address-3"}, found: old}, visit.Same},
		"rebuilt behind the old address": {evidence{stored: bound, current: cluster.Identity{UID: "new", Address: "address-1"}, found: old}, refused},
		"known only by its address":      {evidence{stored: bound, current: cluster.Identity{Address: "address-1"}, found: old}, visit.Same},
		"proved by an object":            {evidence{stored: bound, current: production, found: visit.Findings{Recognized: true}}, visit.Same},
		"missing in another":             {evidence{stored: bound, current: production, found: visit.Findings{Changed: true}}, visit.Empty},
		"a namesake in another":          {evidence{stored: bound, current: production, found: old}, refused},
		"accepted":                       {evidence{stored: bound, current: production, found: old, accepted: "production"}, visit.Occupied},
		"a third is accepted":            {evidence{stored: bound, current: production, found: old, accepted: "staging"}, refused},
		"made by this run":               {evidence{stored: bound, current: production, found: namesake("ours", 0)}, visit.Occupied},
		"made since an unknown plan":     {evidence{stored: skipped, current: production, found: young}, visit.Occupied},
		"older than an unknown plan":     {evidence{stored: skipped, current: production, found: old}, refused},
		"young, and the plan knew":       {evidence{stored: bound, current: production, found: young}, refused},
		"none recorded":                  {evidence{current: production, found: old}, visit.Same},
	} {
		c.createdHere = func(ref object.Ref) bool { return ref.Name == "ours" }
		got, err := decide(c.evidence)
		if err != nil {
			got = refused
		}
		if got != c.want {
			t.Errorf("%s: the place is %d, not %d", name, got, c.want)
		}
	}
}

func TestTheRecordLeavesOtherPrivateStateAsItIs(t *testing.T) {
	stored := record{Identity: cluster.Identity{UID: "u", Address: "address-1", Server: "a.test"}, Patched: "p"}
	for _, private := range []string{"", `{"a":{"b":1},"schema_version":"1"}`} {
		got, rest := cut(stored.into([]byte(private)))
		if got != stored || string(rest) != private {
			t.Errorf("%q comes back as %+v beside %q", private, got, rest)
		}
	}
	var frameworkView map[string][]byte
	if err := json.Unmarshal(stored.into([]byte("null")), &frameworkView); err != nil {
		t.Errorf("the plugin framework could not read the record: %v", err)
	}
}
