package cluster

import (
	"context"
)

// Count is the size of a collection.
type Count struct {
	Objects int64
	// More says that there are others, and that the server did not say how many.
	More bool
}

// Count asks for the metadata of one object, and reads from the reply how many remain. It does not retry.
func (c *Client) Count(ctx context.Context, t Target) (Count, error) {
	reply, err := c.glance(ctx, t)
	if err != nil {
		return Count{}, err
	}
	listed := int64(len(reply.Items))
	if remaining := reply.Metadata.RemainingItemCount; remaining != nil {
		return Count{Objects: listed + *remaining}, nil
	}
	return Count{Objects: listed, More: reply.Metadata.Continue != ""}, nil
}

// glance makes one attempt at the smallest list of a collection.
func (c *Client) glance(ctx context.Context, t Target) (page, error) {
	r := pageRequest(t, Query{Limit: 1, MetadataOnly: true}, "")
	r.once = true
	return c.page(ctx, r)
}
