package bundle

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/kubemux/terraform-provider-kubemux/internal/kube/builtin"
	"github.com/kubemux/terraform-provider-kubemux/internal/kube/notice"
	"github.com/kubemux/terraform-provider-kubemux/internal/kube/object"
	"github.com/kubemux/terraform-provider-kubemux/internal/kube/track"
	"github.com/kubemux/terraform-provider-kubemux/internal/kube/visit"
)

// lookTimeout bounds the search for existing objects. It only informs the plan, which must not wait out an outage for it.
const lookTimeout = 5 * time.Second

// warnOfAdoptions names the new documents whose objects exist, with the differences. This cannot be in
// the plan's own lines: they must read the same when Terraform plans again at apply, and by then
// another resource may have made such an object.
func warnOfAdoptions(ctx context.Context, cluster track.Cluster, all Documents, next Spec, adds []object.Ref) {
	eng, err := cluster.Engine()
	if err != nil || len(adds) == 0 {
		return
	}
	look, cancel := context.WithTimeout(ctx, lookTimeout)
	defer cancel()
	collections := map[string][]object.Ref{}
	for _, ref := range adds {
		name := ref.APIVersion + "/" + ref.Kind + "/" + ref.Namespace
		collections[name] = append(collections[name], ref)
	}
	// What cannot be read is not reported, and the apply adopts it all the same.
	found, _ := inParallel(slices.Sorted(maps.Keys(collections)), func(name string) ([]string, error) {
		var entries []string
		for ref, live := range eng.Existing(look, collections[name]) {
			visit.Saw(ctx, "", live)
			entries = append(entries, describeAdoption(all[builtin.Key(ref)], live, next))
		}
		return entries, nil
	})
	entries := slices.Concat(found...)
	if len(entries) == 0 {
		return
	}
	slices.Sort(entries)
	// Terraform folds warnings that share a summary, and wraps the lines that are not indented.
	first, _, _ := strings.Cut(strings.TrimPrefix(entries[0], "  adopt "), "\n")
	summary := "A bundle adopts " + first
	if len(entries) > 1 {
		summary += fmt.Sprintf(" and %d more", len(entries)-1)
	}
	notice.Warn(ctx, summary, "These objects exist already, so they are not created. They get the configured values "+
		"(live -> configured). No field is removed, but for one that a failed first apply of this bundle has set:\n\n"+strings.Join(entries, "\n"))
}

func describeAdoption(d Document, live object.Object, next Spec) string {
	body, desired := next.body(d.Ref(), d.digest, false), d.Decode()
	lines := body.Describe(track.Adoption(desired, live, body.Ignore), live, desired)
	return strings.Join(append([]string{"  adopt " + live.Ref().String()}, lines...), "\n      ")
}

// TakeOver makes members of the objects that another tool has applied from some documents. A refresh must follow.
func (r *Record) TakeOver(applied Spec) error {
	last, err := applied.release()
	if err != nil {
		return err
	}
	for key, d := range last.objects {
		r.members[key] = &member{record: &track.Record{}, ref: d.Ref(), digest: d.digest, large: len(d.data) >= object.Threshold}
	}
	return nil
}

// AcceptRelease takes the hooks of some documents to have run, so that applying those documents runs none.
func (r *Record) AcceptRelease(next Spec) {
	wanted, _ := next.release() // The plan reports what keeps them from being read.
	r.released = wanted.digest
}
