package source

import (
	"context"
	"sync"
)

// Downloads holds what one run has downloaded, so that its resources ask once and all see the same.
// Its zero value is ready for use, by clients that have the same logins.
type Downloads struct {
	mu    sync.Mutex
	byKey map[string]*sharedDownload
}

type sharedDownload struct {
	done chan struct{}
	data []byte
	err  error
	// abandoned says that its caller's context ended, which is no reason for the others to fail.
	abandoned bool
}

// once calls download unless another call with that key has succeeded, or is under way. A failure is not kept.
func (d *Downloads) once(ctx context.Context, key string, download func() ([]byte, error)) ([]byte, error) {
	for {
		shared, isFirst := d.join(key)
		if isFirst {
			shared.data, shared.err = download()
			if shared.err != nil {
				shared.abandoned = ctx.Err() != nil
				d.forget(key)
			}
			close(shared.done)
			return shared.data, shared.err
		}
		select {
		case <-ctx.Done():
			return nil, interrupted(ctx)
		case <-shared.done:
		}
		if !shared.abandoned {
			return shared.data, shared.err
		}
	}
}

func (d *Downloads) join(key string) (shared *sharedDownload, isFirst bool) {
	d.mu.Lock()
	defer d.mu.Unlock()
	if shared, ok := d.byKey[key]; ok {
		return shared, false
	}
	if d.byKey == nil {
		d.byKey = map[string]*sharedDownload{}
	}
	d.byKey[key] = &sharedDownload{done: make(chan struct{})}
	return d.byKey[key], true
}

func (d *Downloads) forget(key string) {
	d.mu.Lock()
	defer d.mu.Unlock()
	delete(d.byKey, key)
}
