package main

import (
	"io"
	"net/http"
	"sync"
)

// backend holds one state for Terraform's http backend. It stands for any remote one: Terraform
// writes a local state after each resource, and a remote one only every 20 seconds.
type backend struct {
	mu    sync.Mutex
	state []byte
}

func (b *backend) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	b.mu.Lock()
	defer b.mu.Unlock()
	if r.Method == http.MethodGet {
		// Terraform takes an empty reply for no state, and reports a broken one.
		_, _ = w.Write(b.state)
		return
	}
	state, err := io.ReadAll(r.Body)
	if err != nil {
		http.Error(w, err.Error(), http.StatusBadRequest)
		return
	}
	b.state = state
}
