package cluster

import (
	"context"
	"errors"

	"k8s.io/apimachinery/pkg/fields"
	"k8s.io/apimachinery/pkg/watch"

	"github.com/kubemux/terraform-provider-kubemux/internal/kube/object"
)

var errNoHistory = errors.New("the server's history does not hold the deletion")

// LastState returns a deleted object as it was when it went. It replays the changes since an
// earlier reading, which needs the right to watch, and which the server keeps only for minutes.
func (c *Client) LastState(ctx context.Context, t Target, seen object.Object) (object.Object, error) {
	r := c.watchRequest(t, Query{Fields: fields.OneTermEqualSelector("metadata.name", t.Name).String()}, seen.ResourceVersion())
	// The past comes at once.
	r.query.Set("timeoutSeconds", "1")
	for change, err := range c.watch(ctx, t, r) {
		if err != nil || change.kind == watch.Deleted && change.object.UID() == seen.UID() {
			return change.object, err
		}
	}
	return nil, errNoHistory
}
