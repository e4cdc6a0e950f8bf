package source

import (
	"cmp"
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"strconv"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"oras.land/oras-go/v2/registry/remote/auth"
	"oras.land/oras-go/v2/registry/remote/errcode"

	"github.com/kubemux/terraform-provider-kubemux/internal/kube/cluster"
	"github.com/kubemux/terraform-provider-kubemux/internal/kube/notice"
)

// sender sends a request with the logins that are due to it.
type sender interface {
	Do(*http.Request) (*http.Response, error)
}

type request struct {
	url    *url.URL
	header http.Header
	limit  int64
}

// archiveRequest asks for the bytes as they are. Some servers call a .tgz a tar that is gzipped for transport,
// and Go would unzip it, which changes its digest.
func archiveRequest(address *url.URL) request {
	return request{url: address, header: http.Header{"Accept-Encoding": {"identity"}}, limit: maxBytes}
}

type reply struct {
	data   []byte
	header http.Header
}

// statusError is any answer but 200. It has nothing of the body, which may echo a login.
type statusError struct {
	url        *url.URL
	code       int
	retryAfter time.Duration
}

func (e *statusError) Error() string {
	return fmt.Sprintf("%s answered %d %s", displayedURL(e.url), e.code, http.StatusText(e.code))
}

func hasStatus(err error, code int) bool {
	status, ok := errors.AsType[*statusError](err)
	return ok && status.code == code
}

func isDenied(err error) bool {
	return hasStatus(err, http.StatusUnauthorized) || hasStatus(err, http.StatusForbidden)
}

// get makes a request, and repeats it while its fault is transient. The retrying transport
// of oras-go would not do, since it does not see a body that breaks off.
// The caller adds the next step to a 401, a 403 and a 404.
func (c Client) get(ctx context.Context, via sender, r request) (reply, error) {
	timeout := cmp.Or(c.RetryTimeout, cluster.DefaultRetryTimeout)
	pause := cluster.Backoff{Next: 100 * time.Millisecond, Max: 4 * time.Second}
	var firstFailure time.Time
	for attempt := 1; ; attempt++ {
		answer, err := getOnce(ctx, via, r, timeout)
		switch {
		case err == nil:
			return answer, nil
		case ctx.Err() != nil:
			return reply{}, interrupted(ctx)
		case !isTransient(err):
			return reply{}, withAdvice(err)
		case attempt == 1:
			firstFailure = time.Now()
		}
		var retryAfter time.Duration
		if status, ok := errors.AsType[*statusError](err); ok {
			retryAfter = status.retryAfter
		}
		if time.Since(firstFailure)+retryAfter >= timeout {
			return reply{}, fmt.Errorf("%w, at attempt %d. Check the address and any proxy, or try again later", err, attempt)
		}
		notice.Log(ctx, "INFO", "GET %s failed, and will be tried again: %s", displayedURL(r.url), withoutURLSecrets(err.Error()))
		if pause.WaitAtLeast(ctx, retryAfter) != nil {
			return reply{}, interrupted(ctx)
		}
	}
}

// getOnce limits the time without progress, not the time in all, so that a large chart gets through a slow link.
func getOnce(ctx context.Context, via sender, r request, idle time.Duration) (reply, error) {
	attempt, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)
	stall := time.AfterFunc(idle, func() { cancel(fmt.Errorf("it sent nothing for %s", idle)) })
	defer stall.Stop()

	outgoing, err := http.NewRequestWithContext(attempt, http.MethodGet, r.url.String(), nil)
	if err != nil {
		return reply{}, errInvalidURL
	}
	if r.header != nil {
		outgoing.Header = r.header.Clone()
	}
	outgoing.Header.Set("User-Agent", "kubemux")
	response, err := via.Do(outgoing)
	if err != nil {
		return reply{}, sendError(attempt, r.url, err)
	}
	defer func() { _ = response.Body.Close() }()
	notice.Log(ctx, "DEBUG", "GET %s: %d", displayedURL(r.url), response.StatusCode)
	if response.StatusCode != http.StatusOK {
		seconds, _ := strconv.ParseUint(response.Header.Get("Retry-After"), 10, 31)
		return reply{}, &statusError{url: response.Request.URL, code: response.StatusCode, retryAfter: time.Duration(seconds) * time.Second}
	}
	if response.ContentLength > r.limit {
		return reply{}, oversized(displayedURL(r.url), r.limit)
	}
	body := cluster.ProgressReader{Reader: response.Body, Progress: func() { stall.Reset(idle) }}
	data, err := io.ReadAll(io.LimitReader(body, r.limit+1))
	if err != nil {
		return reply{}, &cluster.TransportError{Server: r.url.Host, Cause: cmp.Or(context.Cause(attempt), err)}
	}
	if int64(len(data)) > r.limit {
		return reply{}, oversized(displayedURL(r.url), r.limit)
	}
	return reply{data: data, header: response.Header}, nil
}

// sendError sorts the failures of a request, and of the request for a registry's token before it.
func sendError(attempt context.Context, address *url.URL, err error) error {
	if refusal, ok := errors.AsType[*errcode.ErrorResponse](err); ok {
		return &statusError{url: address, code: refusal.StatusCode}
	}
	if errors.Is(err, auth.ErrBasicCredentialNotFound) {
		return &statusError{url: address, code: http.StatusUnauthorized}
	}
	if refusal, ok := errors.AsType[redirectError](err); ok {
		return refusal
	}
	failure, ok := errors.AsType[*url.Error](err)
	if !ok {
		return fmt.Errorf("cannot log in to %s: %w. Check its registry block", address.Host, err)
	}
	// After a redirect, it is another server that has failed.
	if failed, err := url.Parse(failure.URL); err == nil {
		address = failed
	}
	return &cluster.TransportError{Server: address.Host, Cause: cmp.Or(context.Cause(attempt), failure.Err)}
}

// isTransient judges a fault as one of the cluster would be judged.
func isTransient(err error) bool {
	if status, ok := errors.AsType[*statusError](err); ok {
		err = &cluster.StatusError{Status: metav1.Status{Code: int32(status.code)}}
	}
	return cluster.IsTransient(err) && !speaksNoTLS(err)
}

func speaksNoTLS(err error) bool {
	_, garbled := errors.AsType[tls.RecordHeaderError](err)
	return garbled || errors.Is(err, http.ErrSchemeMismatch)
}

// withAdvice adds the next step to a lasting fault that has none.
func withAdvice(err error) error {
	_, untrusted := errors.AsType[*tls.CertificateVerificationError](err)
	_, unanswered := errors.AsType[*cluster.TransportError](err)
	_, refused := errors.AsType[*statusError](err)
	switch {
	case untrusted:
		return fmt.Errorf("%w. Add its authority to the system's, or for an HTTP repository use helm repo add --ca-file", err)
	case speaksNoTLS(err):
		return fmt.Errorf("%w. Write http:// for a repository without TLS; a registry needs TLS unless it is on loopback", err)
	case isDenied(err), hasStatus(err, http.StatusNotFound):
		return err
	case unanswered, refused:
		return fmt.Errorf("%w. Check the address, and what the server asks of its clients", err)
	}
	return err
}

func interrupted(ctx context.Context) error {
	return fmt.Errorf("the download was stopped: %w. Run Terraform again", context.Cause(ctx))
}
