package cluster

import (
	"context"
	"encoding/json"
	"iter"
	"net/http"
	"net/url"
	"strconv"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/kubemux/terraform-provider-kubemux/internal/kube/object"
)

const pageSize = 250

// Query selects objects from a collection.
type Query struct {
	Labels string
	Fields string
	// Limit, if set, ends the list after one page of at most this many objects.
	Limit int64
	// MetadataOnly asks for no more than that, where the server can.
	MetadataOnly bool
	// AnySnapshot lets a list whose snapshot the server has dropped go on, page by page, in a newer one.
	// It then has each object that was there throughout, and may lack one that was created meanwhile.
	AnySnapshot bool
}

const acceptMetadataList = "application/json;as=PartialObjectMetadataList;g=meta.k8s.io;v=v1,application/json"

type page struct {
	Kind     string            `json:"kind"`
	Metadata metav1.ListMeta   `json:"metadata"`
	Items    []json.RawMessage `json:"items"`
	size     int
}

func pageRequest(t Target, q Query, token string) request {
	query := url.Values{"limit": {strconv.FormatInt(q.Limit, 10)}}
	for name, value := range map[string]string{"labelSelector": q.Labels, "fieldSelector": q.Fields, "continue": token} {
		if value != "" {
			query.Set(name, value)
		}
	}
	r := request{method: http.MethodGet, path: t.collection(), query: query}
	if q.MetadataOnly {
		r.accept = acceptMetadataList
	}
	return r
}

func (c *Client) page(ctx context.Context, r request) (page, error) {
	data, err := c.do(ctx, r)
	if err != nil {
		return page{}, err
	}
	reply := page{size: len(data)}
	if err := json.Unmarshal(data, &reply); err != nil {
		return page{}, c.notKubernetes(r.path)
	}
	// Any other JSON would read as an empty list. A CRD may call its list what it likes.
	if reply.Items == nil && !strings.HasSuffix(reply.Kind, "List") {
		return page{}, c.notKubernetes(r.path)
	}
	return reply, nil
}

// item decodes an entry of a list, where built-in kinds leave out what they are.
func (r Resource) item(data []byte) (object.Object, error) {
	item, err := object.FromJSON(data)
	if err != nil || item == nil {
		return nil, err
	}
	item["apiVersion"] = r.APIVersion
	item["kind"] = r.Kind
	return item, nil
}

// List streams a collection page by page. An error is the last thing it yields.
// If the server has dropped the list's snapshot, it starts again, and leaves out what it has yielded.
func (c *Client) List(ctx context.Context, t Target, q Query) iter.Seq2[object.Object, error] {
	return func(yield func(object.Object, error) bool) {
		onePage := q.Limit > 0
		if !onePage {
			q.Limit = pageSize
		}
		token := ""
		restarted := false
		yielded := map[object.Ref]bool{}
		for {
			reply, err := c.page(ctx, pageRequest(t, q, token))
			if next := StatusOf(err).Continue; q.AnySnapshot && next != "" && next != token {
				token = next
				continue
			}
			if token != "" && !restarted && StatusOf(err).Code == http.StatusGone {
				// A list without a limit has no token that could expire again. client-go's pager does the same.
				restarted = true
				token = ""
				q.Limit = 0
				continue
			}
			if err != nil {
				yield(nil, err)
				return
			}
			for _, data := range reply.Items {
				item, err := t.item(data)
				if err != nil {
					yield(nil, err)
					return
				}
				if restarted && yielded[item.Ref()] {
					continue
				}
				yielded[item.Ref()] = true
				if !yield(item, nil) {
					return
				}
			}
			token = reply.Metadata.Continue
			if token == "" || onePage {
				return
			}
		}
	}
}
