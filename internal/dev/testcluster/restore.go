package testcluster

import (
	"context"
	"encoding/json"
	"fmt"
	"path"
	"strconv"
	"strings"

	"github.com/kubemux/terraform-provider-kubemux/internal/kube/object"
)

// Restore writes an object straight to etcd, as a backup would. It keeps its UID and its
// managedFields, which no request to the API server can do, and gets a later resourceVersion.
// It takes CRDs, and built-in kinds whose plural adds an s.
func (c *Cluster) Restore(ctx context.Context, saved object.Object) error {
	ref := saved.Ref()
	collection := strings.ToLower(ref.Kind) + "s"
	if ref.IsCRD() {
		collection = path.Join(ref.Group(), collection)
	}
	key := path.Join("/registry", collection, ref.Namespace, ref.Name)
	err := c.passRevision(ctx, saved.ResourceVersion())
	if err != nil {
		return fmt.Errorf("cannot restore %s: %w", ref, err)
	}
	_, err = c.putInEtcd(ctx, key, saved)
	if err != nil {
		return fmt.Errorf("cannot restore %s: %w", ref, err)
	}
	return Eventually(ctx, func(ctx context.Context) (bool, error) {
		live, err := c.Client.Get(ctx, ref)
		return live.UID() == saved.UID(), err
	})
}

// passRevision writes until etcd is past a resourceVersion. On a young cluster, an edit of a restored
// object could otherwise get the very version that a state knows, and pass for no change.
func (c *Cluster) passRevision(ctx context.Context, version string) error {
	wanted, err := strconv.ParseInt(version, 10, 64)
	for revision := int64(0); err == nil && revision <= wanted; {
		revision, err = c.putInEtcd(ctx, "/filler", nil)
	}
	return err
}

// putInEtcd returns the revision. The API server reads JSON as well as protobuf from its store.
func (c *Cluster) putInEtcd(ctx context.Context, key string, value object.Object) (int64, error) {
	encoded, err := json.Marshal(value)
	if err != nil {
		return 0, err
	}
	var reply struct {
		Header struct {
			Revision int64 `json:"revision,string"`
		} `json:"header"`
	}
	err = c.askEtcd(ctx, "put", map[string][]byte{"key": []byte(key), "value": encoded}, &reply)
	return reply.Header.Revision, err
}
