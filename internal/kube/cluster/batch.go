package cluster

import (
	"context"
	"encoding/json"
	"maps"
	"sync"
	"time"

	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/kubemux/terraform-provider-kubemux/internal/kube/object"
)

// A list is worth its cost only if more reads follow, which is not known in advance. So each
// read earns its collection an allowance, and a list goes on only while that covers it.
const (
	// A kind is listed from its fourth read, and a collection from its second.
	kindReadsBeforeList       = 4
	collectionReadsBeforeList = 2
	// firstPage is small: it mostly serves to learn how many objects there are.
	firstPage      = 32
	objectsPerRead = 24
	bytesPerRead   = 96 << 10
	// A kind is no longer listed once this many more of its lists were in vain than were of use.
	wasteAllowed = 12
	// maxListAge bounds how old a listed object may be when it is served.
	maxListAge = time.Minute
)

type batches struct {
	mu    sync.Mutex
	kinds map[string]*kindReads
}

type kindReads struct {
	reads       int
	waste       int
	collections map[Target]*batch
	// written holds, by namespace, the names of the objects that we changed in any version.
	written map[string]sets.Set[string]
}

// batch is the listing of one collection.
type batch struct {
	reads int
	// loading is closed when the page in flight has been stored.
	loading   chan struct{}
	items     map[string]json.RawMessage
	started   time.Time
	bytes     int
	token     string
	remaining int64
	ended     bool
	// whole says that the list has every object of the collection.
	whole bool
	used  bool
}

func (b *batches) kind(t Target) *kindReads {
	if b.kinds == nil {
		b.kinds = map[string]*kindReads{}
	}
	name := t.Ref().GroupKind()
	if b.kinds[name] == nil {
		b.kinds[name] = &kindReads{collections: map[Target]*batch{}, written: map[string]sets.Set[string]{}}
	}
	return b.kinds[name]
}

func (b *batches) invalidate(t Target) {
	b.mu.Lock()
	defer b.mu.Unlock()
	written := b.kind(t).written
	if written[t.Namespace] == nil {
		written[t.Namespace] = sets.New[string]()
	}
	written[t.Namespace].Insert(t.Name)
}

// question is what a caller wants to learn from a list.
type question int

const (
	whatItHolds question = iota
	whetherItIsFree
)

// wroteSince reports whether our own writes keep a list from answering.
func (k *kindReads) wroteSince(t Target, asked question) bool {
	written := k.written[t.Namespace]
	if asked == whetherItIsFree {
		return written.Has(t.Name)
	}
	// A write may lead to changes in its neighbours, so reads there go to the server for the rest of the run.
	return written.Len() > 0
}

// answers reports whether the list spares the caller a request.
func (b *batch) answers(t Target, asked question) bool {
	isListed := b.items[t.Name] != nil
	if asked == whetherItIsFree {
		return b.whole && !isListed
	}
	return isListed
}

// Read is Get for a refresh: when many reads of one collection arrive, one list serves them.
// An object that the list lacks is asked for by name, so only a 404 ever means gone.
func (c *Client) Read(ctx context.Context, t Target) (object.Object, error) {
	data, answered := c.listed(ctx, t, whatItHolds)
	if answered {
		return t.item(data)
	}
	return c.Get(ctx, t)
}

// WasFree reports whether a whole list of the last minute lacks a name. When many creates in one collection ask,
// one list answers them. The name may have been taken since, so a write that relies on this must fail on any existing object.
func (c *Client) WasFree(ctx context.Context, t Target) bool {
	_, answered := c.listed(ctx, t, whetherItIsFree)
	return answered
}

// listed reports whether a list of the collection answers a question, and returns the object that it has.
// Readers share one page in flight, and the lock is released while they wait for it. A write
// may come meanwhile, so each turn of the loop checks for one again.
func (c *Client) listed(ctx context.Context, t Target, asked question) (item json.RawMessage, answered bool) {
	// CRDs are too large to list.
	if t.Ref().IsCRD() {
		return nil, false
	}
	c.batches.mu.Lock()
	defer c.batches.mu.Unlock()
	kind := c.batches.kind(t)
	collection := Target{Resource: t.Resource, Namespace: t.Namespace}
	b := kind.collections[collection]
	if b == nil || b.expired() {
		b = &batch{}
		kind.collections[collection] = b
	}
	kind.reads++
	b.reads++
	loadedHere := false
	for !kind.wroteSince(t, asked) {
		loading := b.loading
		switch {
		case b.answers(t, asked):
			if !loadedHere && !b.used {
				// The list was counted as waste when it began. Undo that, and count it as of use.
				b.used = true
				kind.waste -= 2
			}
			return b.items[t.Name], true
		case b.items[t.Name] != nil:
			// The name is taken, and no further page can change that.
			return nil, false
		case loading != nil:
			c.batches.mu.Unlock()
			<-loading
			c.batches.mu.Lock()
		case b.worthAPage(kind):
			loadedHere = true
			c.loadPage(ctx, collection, kind, b)
		default:
			return nil, false
		}
	}
	return nil, false
}

func (b *batch) expired() bool {
	return b.items != nil && b.loading == nil && time.Since(b.started) > maxListAge
}

func (b *batch) worthAPage(kind *kindReads) bool {
	switch {
	case b.ended:
		return false
	case b.items == nil:
		return kind.reads >= kindReadsBeforeList && b.reads >= collectionReadsBeforeList && kind.waste < wasteAllowed
	}
	expectedBytes := int64(b.bytes) + b.remaining*int64(b.bytes/max(len(b.items), 1))
	return b.remaining <= int64(b.reads*objectsPerRead) && expectedBytes <= int64(b.reads*bytesPerRead)
}

// loadPage adds the next page to a batch. A failure only ends the batch, since each object can
// still be read by name. It is called, and returns, with the lock held.
func (c *Client) loadPage(ctx context.Context, collection Target, kind *kindReads, b *batch) {
	query := Query{Limit: pageSize}
	if b.items == nil {
		query.Limit = firstPage
		b.items = map[string]json.RawMessage{}
		b.started = time.Now()
		kind.waste++
	}
	r := pageRequest(collection, query, b.token)
	r.once = true
	r.limit = int64(b.reads * bytesPerRead)
	b.loading = make(chan struct{})
	c.batches.mu.Unlock()

	reply, err := c.page(ctx, r)
	items := byName(reply.Items)

	c.batches.mu.Lock()
	close(b.loading)
	b.loading = nil
	maps.Copy(b.items, items)
	b.bytes += reply.size
	b.token = reply.Metadata.Continue
	b.whole = err == nil && b.token == ""
	b.ended = err != nil || b.token == "" || reply.Metadata.RemainingItemCount == nil
	if !b.ended {
		b.remaining = *reply.Metadata.RemainingItemCount
	}
	if IsForbidden(err) {
		kind.waste += wasteAllowed
	}
}

func byName(items []json.RawMessage) map[string]json.RawMessage {
	named := make(map[string]json.RawMessage, len(items))
	for _, data := range items {
		var item struct {
			Metadata struct {
				Name string `json:"name"`
			} `json:"metadata"`
		}
		err := json.Unmarshal(data, &item)
		if err != nil || item.Metadata.Name == "" {
			continue
		}
		named[item.Metadata.Name] = data
	}
	return named
}
