package migration

import (
	"context"
	"crypto/sha256"
	"encoding/base64"
	"fmt"
	"sync/atomic"
	"time"

	"golang.org/x/sync/errgroup"
	"k8s.io/apimachinery/pkg/types"

	"github.com/kubemux/terraform-provider-kubemux/internal/kube/cluster"
	"github.com/kubemux/terraform-provider-kubemux/internal/kube/engine"
	"github.com/kubemux/terraform-provider-kubemux/internal/kube/fields"
	"github.com/kubemux/terraform-provider-kubemux/internal/kube/notice"
	"github.com/kubemux/terraform-provider-kubemux/internal/kube/object"
)

// No reply says in which version an object is stored, and each API server learns of a new storage version in its own time.
// Even discovery may run ahead of the same server's writes: https://github.com/kubernetes/kubernetes/issues/130235
// So Run waits for discovery, then for the other servers, and then writes all objects until none changes any more.
// An empty patch keeps the resourceVersion only if etcd already holds the very bytes that the server would write.

// SpreadTime is how long Kubernetes itself gives all API servers to see a CRD, in updateCustomResourceDefinition:
// https://github.com/kubernetes/kubernetes/blob/01d2b61fc8f13255ab84a040025ed0ef98e90f25/staging/src/k8s.io/apiextensions-apiserver/pkg/apiserver/customresource_handler.go
const SpreadTime = 5 * time.Second

const (
	maxPasses = 5
	// parallelism leaves room in the client for the rest of the run.
	parallelism = 16
)

// Run stores every object in the storage version, and then trims the CRD's status. It first pauses for spreadTime.
func (m *Migration) Run(ctx context.Context, eng *engine.Engine, spreadTime time.Duration) error {
	started, err := eng.Get(ctx, m.live.Ref())
	if err != nil {
		return err
	}
	if storageVersion(started) != m.Storage {
		return m.refuse("its storage version has not become %s. Check that ignore_fields does not name spec.versions, and apply again", m.Storage)
	}
	err = m.awaitStorage(ctx, eng.Cluster(), spreadTime)
	if err != nil {
		return cluster.About(m.live.Ref(), fmt.Errorf("waiting for the storage version %s: %w", m.Storage, err))
	}
	for pass := range maxPasses {
		stored, err := m.storeAll(ctx, eng)
		if err != nil {
			return err
		}
		notice.Log(ctx, "INFO", "%s: pass %d over its objects has ended", m.live.Ref(), pass+1)
		if pass > 0 && stored == 0 {
			return m.trim(ctx, eng, started)
		}
	}
	return m.refuse("after %d passes, objects were still being stored anew, so the API servers seem to disagree on its storage version. "+
		"Apply again once all of them are healthy", maxPasses)
}

// awaitStorage waits even if this run has not changed the CRD: another may just have.
func (m *Migration) awaitStorage(ctx context.Context, client *cluster.Client, spreadTime time.Duration) error {
	resource := m.collection(m.Storage).Resource
	// https://github.com/kubernetes/apiserver/blob/v0.34.3/pkg/endpoints/discovery/storageversionhash.go
	sum := sha256.Sum256([]byte(resource.APIVersion + "/" + resource.Kind))
	wanted := base64.StdEncoding.EncodeToString(sum[:8])
	pause := cluster.PollPause()
	for {
		found, served, err := client.StorageVersionHash(ctx, resource)
		if err != nil {
			return err
		}
		// The hash is optional, so a server may leave it out.
		if served && (found == wanted || found == "") {
			return (&cluster.Backoff{Next: spreadTime, Max: spreadTime}).Wait(ctx)
		}
		err = pause.Wait(ctx)
		if err != nil {
			return err
		}
	}
}

// storeAll makes one pass, and counts the objects that it has found stored in another form.
func (m *Migration) storeAll(ctx context.Context, eng *engine.Engine) (int64, error) {
	group, running := errgroup.WithContext(ctx)
	group.SetLimit(parallelism)
	var stored atomic.Int64
	for o, err := range m.objects(running, eng.Cluster(), m.Storage) {
		if err != nil {
			group.Go(func() error { return err })
			break
		}
		group.Go(func() error {
			changed, err := m.store(running, eng, o)
			if changed {
				stored.Add(1)
			}
			return err
		})
	}
	err := group.Wait()
	return stored.Load(), err
}

// trim leaves only the storage version in the status, unless the CRD has changed since the first pass began.
func (m *Migration) trim(ctx context.Context, eng *engine.Engine, started object.Object) error {
	return eng.WhilePending(ctx, started.Ref(), func(target cluster.Target) error {
		return eng.Rewrite(ctx, target, eng.Existent, func(live object.Object) error {
			if live.UID() != started.UID() || live.Int("metadata", "generation") != started.Int("metadata", "generation") {
				return m.refuse("it was changed during the migration. Apply again")
			}
			patch := object.Object{}
			patch.Set(live.ResourceVersion(), "metadata", "resourceVersion")
			patch.Set([]any{m.Storage}, "status", "storedVersions")
			write := cluster.Write{Manager: fields.ClientSideManager, Subresource: "status"}
			_, err := eng.Cluster().Patch(ctx, target, types.MergePatchType, object.JSON(patch), write)
			return err
		})
	})
}
