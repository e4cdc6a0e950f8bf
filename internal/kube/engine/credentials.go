package engine

import (
	"context"
	"errors"

	"k8s.io/apimachinery/pkg/types"

	"github.com/kubemux/terraform-provider-kubemux/internal/kube/cluster"
	"github.com/kubemux/terraform-provider-kubemux/internal/kube/fields"
	"github.com/kubemux/terraform-provider-kubemux/internal/kube/notice"
	"github.com/kubemux/terraform-provider-kubemux/internal/kube/object"
	"github.com/kubemux/terraform-provider-kubemux/internal/kube/ready"
	"github.com/kubemux/terraform-provider-kubemux/internal/kube/wait"
)

// Token asks for a token of a ServiceAccount, and returns the answered TokenRequest.
func (e *Engine) Token(ctx context.Context, namespace, account string, spec object.Object) (object.Object, error) {
	target, err := e.Locate(ctx, object.Ref{APIVersion: "v1", Kind: "ServiceAccount", Namespace: namespace, Name: account})
	if err != nil {
		return nil, err
	}
	request := object.Object{"apiVersion": "authentication.k8s.io/v1", "kind": "TokenRequest", "spec": spec}
	issued, err := e.cluster.Create(ctx, target, request, cluster.Write{Manager: fields.ClientSideManager, Subresource: "token"})
	if cluster.IsNotFound(err) {
		err = cluster.ErrMissing
	}
	notice.Hide(ctx, issued.String("status", "token"))
	return issued, cluster.About(target.Ref(), err)
}

// Sign creates a CertificateSigningRequest, returns it once it has its certificate, and deletes it in any case.
func (e *Engine) Sign(ctx context.Context, request object.Object, approve bool) (signed object.Object, err error) {
	live, err := e.Create(ctx, request)
	if err != nil {
		return nil, err
	}
	defer func() {
		ctx, cancel := cluster.CleanupContext(ctx)
		defer cancel()
		err = errors.Join(err, e.Delete(ctx, live.Ref(), DeleteOptions{UID: live.UID(), EvenIfApplied: true}))
	}()
	if approve {
		if err := e.approve(ctx, live.Ref()); err != nil {
			return nil, err
		}
	}
	return wait.On(e).For(ctx, live, ready.Signed)
}

func (e *Engine) approve(ctx context.Context, ref object.Ref) error {
	patch := []byte(`{"status":{"conditions":[{"type":"Approved","status":"True","reason":"TerraformAutoApprove"}]}}`)
	_, err := e.Call(ctx, ref, func(ctx context.Context, target cluster.Target) (object.Object, error) {
		return e.cluster.Patch(ctx, target, types.MergePatchType, patch, cluster.Write{Manager: fields.ClientSideManager, Subresource: "approval"})
	})
	return err
}
