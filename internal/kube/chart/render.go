package chart

import (
	"context"
	"errors"
	"maps"
	"slices"

	"k8s.io/apimachinery/pkg/version"

	"github.com/kubemux/terraform-provider-kubemux/internal/kube/bundle"
	"github.com/kubemux/terraform-provider-kubemux/internal/kube/chart/source"
	"github.com/kubemux/terraform-provider-kubemux/internal/kube/engine"
	"github.com/kubemux/terraform-provider-kubemux/internal/kube/notice"
	"github.com/kubemux/terraform-provider-kubemux/internal/kube/object"
)

// Release is what a template knows as .Release. The first revision is an install, and any other an upgrade.
type Release struct {
	Name, Namespace string
	Revision        int
}

// Request is all that a render depends on, beside the cluster.
type Request struct {
	Chart     *source.Chart
	Release   Release
	Values    Values
	SkipCRDs  bool
	SkipHooks bool
	Past      Past
	// Regenerate makes every generated value anew.
	Regenerate bool
	WriteOnly  WriteOnlySource
	// Ignored returns the fields of a document that keep their live values.
	Ignored func(bundle.Document) object.Patterns
}

// Past is what is known of the release from before.
type Past struct {
	// Pins is nil unless the release has been rendered here.
	Pins Pins
	// Documents may lack some, or all.
	Documents bundle.Documents
	// FromHelm says that those are Helm's.
	FromHelm  bool
	WriteOnly SaltedDigest
	// Holds reports whether state has an object, and InOrder whether the last refresh has found it as in Documents.
	Holds, InOrder func(object.Ref) bool
}

func (r *Request) reader() reader {
	return reader{release: r.Release, skipHooks: r.SkipHooks, ending: "\n"}
}

// renderer is one call of Render.
type renderer struct {
	Request
	server version.Info
	facts  *facts
	// candidates go to the next draft.
	candidates map[slot][]Generated
	// sighted has what was found in the place of each slot.
	sighted map[slot]sighted
	// spent has the certificates of the authorities that have had to be made anew.
	spent map[string]bool
	// pinned finds Past.Pins.
	pinned finder
	live   *liveObjects
}

// draft is one real render.
type draft struct {
	*output
	documents []document
	byFile    map[string][]document
	secret    exposure
	// disputed is survey.disputed.
	disputed map[slot]bool
}

// slots returns those of all its calls.
func (d *draft) slots() map[slot]bool {
	slots := map[slot]bool{}
	for _, each := range d.Calls {
		slots[each.Slot] = true
	}
	return slots
}

// maxDrafts bounds the search for generated values. One that is found can lead to the next, as a name leads to its object.
const maxDrafts = 5

// Render returns a chart's documents. It only reads from the cluster.
func Render(ctx context.Context, eng *engine.Engine, request Request) (*Rendering, error) {
	notice.Hide(ctx, request.Values.AllSecrets()...)
	if _, err := request.Values.merged(); err != nil {
		return nil, err
	}
	server, err := eng.Cluster().Version(ctx)
	if err != nil {
		return nil, err
	}
	r := newRenderer(eng, request, server)
	d, err := r.draft(ctx)
	if err == nil {
		d, err = r.withEarlierValues(ctx, d)
	}
	if err != nil {
		return nil, r.explain(ctx, err)
	}
	return r.finish(ctx, d)
}

func newRenderer(eng *engine.Engine, request Request, server version.Info) *renderer {
	r := &renderer{
		Request:    request,
		server:     server,
		candidates: map[slot][]Generated{},
		sighted:    map[slot]sighted{},
		spent:      map[string]bool{},
		live:       &liveObjects{engine: eng, reads: map[object.Ref]func() (object.Object, error){}},
	}
	r.facts = newFacts(eng, &r.Request)
	if r.Regenerate {
		r.Past.Pins = nil
	}
	r.pinned = finderOf(r.Past.Pins)
	for at, value := range r.Past.Pins {
		r.candidates[at] = []Generated{value}
	}
	return r
}

func (r *renderer) job() job {
	return job{
		Files:            r.Chart.Files,
		Release:          r.Release,
		Values:           r.Values,
		Server:           r.server,
		Candidates:       r.candidates,
		WantsDefinitions: r.facts.definitions == nil,
	}
}

func (r *renderer) draft(ctx context.Context) (*draft, error) {
	result, err := r.job().inWorker(ctx, r.facts)
	if refusal, isRefusal := errors.AsType[*RenderError](err); isRefusal && r.candidates[refusal.keyless] != nil {
		// A certificate has to be signed, so its authority is made anew.
		r.spent[r.candidates[refusal.keyless][0].Text] = true
		r.candidates[refusal.keyless] = nil
		return r.draft(ctx)
	}
	if err != nil {
		return nil, err
	}
	d := &draft{output: result, byFile: map[string][]document{}}
	for _, each := range d.Files {
		d.byFile[each.Name], err = r.reader().read(each, false)
		if err != nil {
			return nil, err
		}
		d.documents = append(d.documents, d.byFile[each.Name]...)
	}
	d.secret, err = r.probe(ctx, d, alteration{settings: []Secrecy{Sensitive, WriteOnly}, lookups: true, calls: d.slots()})
	return d, err
}

// withEarlierValues returns a draft that has the generated and write-only values which the release has now.
func (r *renderer) withEarlierValues(ctx context.Context, d *draft) (*draft, error) {
	isOutdated, err := r.recoverWriteOnly(ctx, d)
	for drafts := 1; err == nil && drafts < maxDrafts; drafts++ {
		isNews := false
		if !r.Regenerate {
			isNews, err = r.recover(ctx, d)
		}
		if err != nil || !isNews && !isOutdated {
			break
		}
		isOutdated = false
		d, err = r.draft(ctx)
	}
	if err != nil || r.Regenerate {
		return d, err
	}
	if err := r.refuseShifts(ctx, d); err != nil {
		return nil, err
	}
	return d, r.protect(ctx, d)
}

func (r *renderer) finish(ctx context.Context, d *draft) (*Rendering, error) {
	definitions, err := r.facts.definitions()
	if err != nil {
		return nil, err
	}
	documents, err := withoutRepeats(slices.Concat(d.documents, definitions))
	if err != nil {
		return nil, err
	}
	result := &Rendering{
		Release:      r.Release,
		Source:       r.Chart.Known,
		Notes:        d.Notes,
		Pins:         r.Past.Pins.after(d.Calls),
		Secret:       d.secret.paths,
		Hidden:       r.Values.AllSecrets(),
		LookedUp:     r.facts.ownLookups(d.documents),
		documents:    r.reader().withAnObject(documents),
		isFolder:     r.Chart.IsFolder,
		withheld:     map[string]bool{},
		Confidential: map[string]bool{},
	}
	notice.Hide(ctx, result.Hidden...)
	result.Labels, err = r.secretLabels(ctx, d)
	if err != nil {
		return nil, err
	}
	notice.Hide(ctx, result.Labels...)
	err = r.withhold(ctx, d, result)
	if err != nil {
		return nil, err
	}
	result.Unsettled, err = r.unsettled(ctx, d)
	return result, err
}

// unsettled names what a draft depends on, and what may be otherwise when Terraform plans again within the apply.
func (r *renderer) unsettled(ctx context.Context, d *draft) ([]string, error) {
	var names []string
	for _, each := range d.documents {
		_, wasRendered := r.Past.Documents[each.key()]
		if !wasRendered && d.secret.paths[each.key()].Cover(object.Keys("metadata", "name")) {
			names = append(names, "the generated name of a "+each.Ref().Kind)
		}
	}
	names = append(names, r.facts.unsettled(d.documents)...)
	if len(names) > 0 || len(r.facts.lacked) == 0 {
		return names, nil
	}
	lacked := slices.Sorted(maps.Keys(r.facts.lacked))
	next := r.job()
	next.Candidates = d.candidates()
	other, err := next.inWorker(ctx, hopeful{r.facts})
	if ctx.Err() != nil {
		return nil, err
	}
	if err != nil || !slices.Equal(other.Files, d.Files) {
		return lacked, nil //nolint:nilerr // A failure is another outcome too.
	}
	return nil, nil
}
