package cluster

import (
	"cmp"
	"context"
	"errors"
	"iter"
	"maps"
	"net/http"
	"slices"
	"time"

	"k8s.io/apimachinery/pkg/fields"
	"k8s.io/apimachinery/pkg/watch"

	"github.com/kubemux/terraform-provider-kubemux/internal/kube/notice"
	"github.com/kubemux/terraform-provider-kubemux/internal/kube/object"
)

// Matches holds the objects that are followed, as they were at one moment.
type Matches map[object.Ref]object.Object

// Sorted returns the objects by namespace and name.
func (m Matches) Sorted() []object.Object {
	refs := slices.SortedFunc(maps.Keys(m), func(a, b object.Ref) int {
		return cmp.Or(cmp.Compare(a.Namespace, b.Namespace), cmp.Compare(a.Name, b.Name))
	})
	sorted := make([]object.Object, len(refs))
	for i, ref := range refs {
		sorted[i] = m[ref]
	}
	return sorted
}

// Follow yields the objects of a collection that have the labels, and the target's name if it has one:
// at once, and again after each change. Each yield is a definite answer, and the next one may reuse its map.
//
// It lists and then watches, and lists anew after any fault of the watch, or some seconds of silence. It polls where it may not watch,
// and for a name needs only the right to get. It ends with the error of a read, or of the context.
func (c *Client) Follow(ctx context.Context, t Target, labels string) iter.Seq2[Matches, error] {
	return func(yield func(Matches, error) bool) {
		f := follower{client: c, target: t, query: Query{Labels: labels}, trust: newTrust()}
		if t.Name != "" {
			f.query.Fields = fields.OneTermEqualSelector("metadata.name", t.Name).String()
		}
		pause := Backoff{Next: 100 * time.Millisecond, Max: 4 * time.Second}
		for {
			if err := f.read(ctx); err != nil {
				yield(nil, err)
				return
			}
			if !yield(f.matches, nil) {
				return
			}
			wanted := true
			fault := f.watch(ctx, func() bool {
				wanted = yield(f.matches, nil)
				return wanted
			})
			if !wanted {
				return
			}
			if errors.Is(fault, errQuiet) {
				continue
			}
			if fault != nil && ctx.Err() == nil {
				notice.Log(ctx, "INFO", "the watch of %s failed, so it is read anew: %s", t.collection(), fault)
			}
			f.polls = f.polls || deniesVerb(fault)
			if err := pause.WaitAtLeast(ctx, RetryAfter(fault)); err != nil {
				yield(nil, err)
				return
			}
		}
	}
}

// follower is the state of one Follow.
type follower struct {
	client *Client
	target Target
	query  Query

	matches Matches
	// version is where a watch goes on from. It is empty if the last read gave none.
	version string
	// polls says that watching was refused, and gets that listing was.
	polls, gets bool
	trust       trust
}

// deniesVerb reports whether the user may not make a sort of request, or the API does not have it.
func deniesVerb(err error) bool {
	return IsForbidden(err) || StatusOf(err).Code == http.StatusMethodNotAllowed
}

func (f *follower) read(ctx context.Context) error {
	// No object can have a name or namespace that would lead to another path.
	named := f.target
	named.Name = cmp.Or(named.Name, "any")
	if _, err := named.request(http.MethodGet); err != nil {
		return err
	}
	if f.gets {
		return f.get(ctx)
	}
	err := f.list(ctx, pageSize)
	if StatusOf(err).Code == http.StatusGone {
		// A list without a limit has no token that could expire again.
		err = f.list(ctx, 0)
	}
	if deniesVerb(err) && f.target.Name != "" && f.query.Labels == "" {
		f.gets = true
		return f.get(ctx)
	}
	return err
}

func (f *follower) get(ctx context.Context) error {
	live, err := f.client.Get(ctx, f.target)
	if err != nil && !IsNotFound(err) {
		return err
	}
	f.matches = Matches{}
	f.version = ""
	if live != nil {
		f.matches[live.Ref()] = live
	}
	return nil
}

// list keeps nothing of a list that it could not finish.
func (f *follower) list(ctx context.Context, limit int64) error {
	query := f.query
	query.Limit = limit
	found := Matches{}
	token := ""
	for {
		reply, err := f.client.page(ctx, pageRequest(f.target, query, token))
		if err != nil {
			return err
		}
		for _, data := range reply.Items {
			item, err := f.target.item(data)
			if err != nil {
				return err
			}
			if f.wants(item) {
				found[item.Ref()] = item
			}
		}
		token = reply.Metadata.Continue
		if token == "" {
			f.matches = found
			f.version = reply.Metadata.ResourceVersion
			return nil
		}
	}
}

// wants checks the name, since an aggregated API may ignore the field selector.
func (f *follower) wants(item object.Object) bool {
	return item != nil && (f.target.Name == "" || item.Ref().Name == f.target.Name)
}

var errQuiet = errors.New("the watch is quiet")

// watch keeps the matches up to date, and tells of each change while that is wanted.
// It ends when they must be read anew, with the fault that is to blame, if there is one.
func (f *follower) watch(ctx context.Context, tell func() bool) error {
	if f.polls || f.version == "" {
		return nil
	}
	watching, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)
	silence := time.AfterFunc(f.trust.next(ctx), func() { cancel(errQuiet) })
	defer silence.Stop()
	for change, err := range f.client.changes(watching, f.target, f.query, f.version) {
		if err != nil {
			return cmp.Or(context.Cause(watching), err)
		}
		silence.Reset(f.trust.next(ctx))
		if f.record(change) && !tell() {
			break
		}
	}
	return nil
}

// record reports whether an event concerned the matches. An object that loses its labels comes as deleted.
func (f *follower) record(change event) bool {
	if change.kind == watch.Bookmark || !f.wants(change.object) {
		return false
	}
	if change.kind == watch.Deleted {
		delete(f.matches, change.object.Ref())
	} else {
		f.matches[change.object.Ref()] = change.object
	}
	return true
}
