package cluster

import (
	"context"
	"errors"
	"net/http"
	"slices"
	"time"

	"k8s.io/apimachinery/pkg/watch"

	"github.com/kubemux/terraform-provider-kubemux/internal/kube/notice"
)

var errNoVersion = errors.New("the list has no resourceVersion to watch from")

// feed is one watch of a collection's metadata, which serves all subscriptions to its objects.
type feed struct {
	client     *Client
	collection Target
	// version is where the watch goes on from. It starts as one that was read before anyone
	// subscribed, so no change after a subscriber's read is skipped. Only run changes it.
	version string

	subscribers map[string][]*Subscription
	// stop is nil until the watch has been started.
	stop context.CancelFunc
	// down says that the watch has failed, and has not been made anew.
	down bool
}

// start begins the watch if nobody has, and reports whether it can be relied on.
func (f *feed) start(ctx context.Context) bool {
	f.client.feeds.mu.Lock()
	defer f.client.feeds.mu.Unlock()
	if f.client.feeds.denied[f.collection] {
		return false
	}
	if f.stop == nil {
		// The watch may outlive the subscriber that starts it.
		ctx, f.stop = context.WithCancel(context.WithoutCancel(ctx))
		go f.run(ctx)
	}
	return !f.down
}

func (f *feed) remove(s *Subscription) {
	f.client.feeds.mu.Lock()
	defer f.client.feeds.mu.Unlock()
	f.subscribers[s.name] = slices.DeleteFunc(f.subscribers[s.name], func(other *Subscription) bool { return other == s })
	if len(f.subscribers[s.name]) == 0 {
		delete(f.subscribers, s.name)
	}
	if len(f.subscribers) > 0 {
		return
	}
	delete(f.client.feeds.open, f.collection)
	if f.stop != nil {
		f.stop()
	}
}

// run makes one watch after another, until it is stopped or refused.
func (f *feed) run(ctx context.Context) {
	pause := Backoff{Next: 100 * time.Millisecond, Max: 30 * time.Second}
	for {
		fault := f.follow(ctx)
		if ctx.Err() != nil {
			return
		}
		notice.Log(ctx, "INFO", "the watch of %s failed, so its waits poll: %s", f.collection.collection(), fault)
		f.fail(fault)
		if deniesVerb(fault) {
			return
		}
		if err := pause.WaitAtLeast(ctx, RetryAfter(fault)); err != nil {
			return
		}
	}
}

// follow passes changes on until the watch fails.
func (f *feed) follow(ctx context.Context) error {
	if f.version == "" {
		if err := f.skipToPresent(ctx); err != nil {
			return err
		}
	}
	f.resume()
	for change, err := range f.client.changes(ctx, f.collection, Query{MetadataOnly: true}, f.version) {
		if err != nil {
			return err
		}
		f.pass(change)
	}
	return nil
}

// skipToPresent learns the collection's version from a list of one. A watch without
// a version would begin with every object, and a namespace may hold thousands.
func (f *feed) skipToPresent(ctx context.Context) error {
	reply, err := f.client.glance(ctx, f.collection)
	if err != nil {
		return err
	}
	f.version = reply.Metadata.ResourceVersion
	if f.version == "" {
		return errNoVersion
	}
	f.client.feeds.mu.Lock()
	defer f.client.feeds.mu.Unlock()
	f.wakeAll()
	return nil
}

func (f *feed) pass(change event) {
	f.version = change.object.ResourceVersion()
	if change.kind == watch.Bookmark {
		return
	}
	news := f.version
	if change.kind == watch.Deleted {
		news = ""
	}
	f.client.feeds.mu.Lock()
	defer f.client.feeds.mu.Unlock()
	for _, s := range f.subscribers[change.object.Ref().Name] {
		s.tell(news)
	}
}

func (f *feed) resume() {
	f.client.feeds.mu.Lock()
	defer f.client.feeds.mu.Unlock()
	f.down = false
}

// fail sends the subscribers back to polling.
func (f *feed) fail(fault error) {
	if StatusOf(fault).Code == http.StatusGone {
		// The server's history no longer reaches back to the version.
		f.version = ""
	}
	f.client.feeds.mu.Lock()
	defer f.client.feeds.mu.Unlock()
	f.down = true
	if deniesVerb(fault) {
		f.client.feeds.denied[f.collection] = true
	}
	f.wakeAll()
}

// wakeAll is called with the lock held.
func (f *feed) wakeAll() {
	for _, ofOneName := range f.subscribers {
		for _, s := range ofOneName {
			s.tell("")
		}
	}
}
