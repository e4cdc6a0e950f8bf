package cluster

import (
	"context"
	"sync"
	"time"
)

// feeds holds one feed for each collection that has a subscriber.
type feeds struct {
	// mu also guards each feed and each subscription.
	mu   sync.Mutex
	open map[Target]*feed
	// denied holds the collections that the user may not watch.
	denied map[Target]bool
}

// Subscription tells when an object is worth reading again. It is only a hint: it never says
// what the object is, so a lost event can delay a reader but not mislead it.
type Subscription struct {
	feed  *feed
	name  string
	trust trust
	// wake holds a token once there is news, or the watch has failed.
	wake chan struct{}
	// news is the resourceVersion of the last event. It is empty if any reading may be out of date.
	news string
}

// Subscribe makes no request. It covers the changes that follow the caller's next read.
// Seen is a resourceVersion that the object has had, or empty. The caller must call Close.
func (c *Client) Subscribe(t Target, seen string) *Subscription {
	c.feeds.mu.Lock()
	defer c.feeds.mu.Unlock()
	collection := Target{Resource: t.Resource, Namespace: t.Namespace}
	f := c.feeds.open[collection]
	if f == nil {
		f = &feed{client: c, collection: collection, version: seen, subscribers: map[string][]*Subscription{}}
		c.feeds.open[collection] = f
	}
	s := &Subscription{
		feed:  f,
		name:  t.Name,
		trust: newTrust(),
		wake:  make(chan struct{}, 1),
	}
	f.subscribers[t.Name] = append(f.subscribers[t.Name], s)
	return s
}

// Await returns once the object may no longer be at the resourceVersion that was last read, and
// after some seconds in any case. Without a working watch it returns at once, so the caller must
// pause between its reads. Its only error is that of the context.
func (s *Subscription) Await(ctx context.Context, read string) error {
	watched := s.feed.start(ctx)
	if !watched {
		return nil
	}
	timer := time.NewTimer(s.trust.next(ctx))
	defer timer.Stop()
	for {
		select {
		case <-s.wake:
			if s.differsFrom(read) {
				return nil
			}
		case <-timer.C:
			return nil
		case <-ctx.Done():
			return context.Cause(ctx)
		}
	}
}

func (s *Subscription) differsFrom(read string) bool {
	s.feed.client.feeds.mu.Lock()
	defer s.feed.client.feeds.mu.Unlock()
	return s.news == "" || s.news != read || s.feed.down
}

// tell is called with the lock held.
func (s *Subscription) tell(news string) {
	s.news = news
	select {
	case s.wake <- struct{}{}:
	default:
	}
}

// Close ends the subscription. The watch ends with its last one.
func (s *Subscription) Close() { s.feed.remove(s) }
