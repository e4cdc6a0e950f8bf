package engine_test

import (
	"context"
	"crypto/ed25519"
	"crypto/rand"
	"crypto/x509"
	"crypto/x509/pkix"
	"encoding/base64"
	"encoding/pem"
	"net/http"
	"testing"

	"github.com/kubemux/terraform-provider-kubemux/internal/dev/kubetest"
	"github.com/kubemux/terraform-provider-kubemux/internal/kube/cluster"
	"github.com/kubemux/terraform-provider-kubemux/internal/kube/notice"
	"github.com/kubemux/terraform-provider-kubemux/internal/kube/object"
)

const signingRequest = "certificates.k8s.io/v1 CertificateSigningRequest @ns"

func TestTokenNeedsItsAccountAndIsHidden(t *testing.T) {
	f := setUp(t)
	ctx, board := notice.Open(t.Context())
	spec := f.Object("{audiences: [vault]}")
	_, err := f.engine.Token(ctx, f.Namespace, "a", spec)
	wantError(t, err, cluster.ErrMissing)

	f.Create("someone", f.body("v1 ServiceAccount", ""))
	issued := kubetest.Must(f.engine.Token(ctx, f.Namespace, "a", spec))(t)
	if got := object.Text(issued.Field("spec", "audiences")); got != `["vault"]` {
		t.Errorf("the audiences are %s", got)
	}
	if board.Scrub(issued.String("status", "token")) != notice.Hidden {
		t.Error("the token is missing, or a message would show it")
	}
}

func (f *fixture) signingRequest() object.Object {
	f.T.Helper()
	_, key, err := ed25519.GenerateKey(rand.Reader)
	f.Check(err)
	der := kubetest.Must(x509.CreateCertificateRequest(rand.Reader, &x509.CertificateRequest{Subject: pkix.Name{CommonName: "someone"}}, key))(f.T)
	request := base64.StdEncoding.EncodeToString(pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE REQUEST", Bytes: der}))
	return f.Object(`{apiVersion: certificates.k8s.io/v1, kind: CertificateSigningRequest, metadata: {name: "@ns"},
  spec: {signerName: kubernetes.io/kube-apiserver-client, usages: [client auth], request: "` + request + `"}}`)
}

func TestSignReturnsTheCertificateAndDeletesTheRequest(t *testing.T) {
	f := setUp(t)
	signed := kubetest.Must(f.engine.Sign(t.Context(), f.signingRequest(), true))(t)
	if signed.String("status", "certificate") == "" {
		t.Errorf("got %v", signed)
	}
	f.Gone(signingRequest)
}

func TestSignApprovesOnlyIfAskedAndCleansUpAfterAnInterrupt(t *testing.T) {
	f := setUp(t)
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	f.onNth(3, http.MethodGet, func(http.ResponseWriter, *http.Request, http.Handler) { cancel() })
	_, err := f.engine.Sign(ctx, f.signingRequest(), false)
	wantMessage(t, err, "nobody has approved it")
	f.Await(signingRequest, func(live object.Object) bool { return live == nil })
}
