package cluster_test

import (
	"net/http"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"

	"github.com/kubemux/terraform-provider-kubemux/internal/dev/kubetest"
	"github.com/kubemux/terraform-provider-kubemux/internal/dev/testcluster"
	"github.com/kubemux/terraform-provider-kubemux/internal/kube/cluster"
)

// readAll reads what fill made, one after the other.
func readAll(s *kubetest.Scope, client *cluster.Client, count int) {
	s.T.Helper()
	for i := range count {
		kubetest.Must(client.Read(s.T.Context(), configMap(s.Namespace, nameOf(i))))(s.T)
	}
}

func TestManyReadsShareOneList(t *testing.T) {
	s := kubetest.New(t)
	client := connect(s, s.Cluster.Address)
	fill(s, 40)
	var readers sync.WaitGroup
	for i := range 40 {
		readers.Go(func() {
			live, err := client.Read(t.Context(), configMap(s.Namespace, nameOf(i)))
			if err != nil || live.Ref() != s.Ref("v1 ConfigMap "+nameOf(i)) {
				t.Errorf("read %d gave %v, %v", i, live, err)
			}
		})
	}
	readers.Wait()
	// Three reads by name, a small first page, and the rest.
	wantRequests(s, 5)
}

func TestAnObjectThatTheListLacksIsReadByName(t *testing.T) {
	s := kubetest.New(t)
	client := connect(s, s.Cluster.Address)
	fill(s, 6)
	readAll(s, client, 6)
	wantRequests(s, 4)
	s.Put(`{apiVersion: v1, kind: ConfigMap, metadata: {name: late, namespace: "@ns"}}`)
	kubetest.Must(client.Read(t.Context(), configMap(s.Namespace, "late")))(t)
	if _, err := client.Read(t.Context(), configMap(s.Namespace, "absent")); !cluster.IsNotFound(err) {
		t.Fatalf("got %v", err)
	}
	wantRequests(s, 2)
}

func TestListsThatSaveNoRequestAreGivenUp(t *testing.T) {
	s := kubetest.New(t)
	client := connect(s, s.Cluster.Address)
	const namespaces, names = 30, 3
	for n := range namespaces {
		for i := range names {
			_, err := client.Read(t.Context(), configMap(s.Namespace+"-"+nameOf(n), nameOf(i)))
			if !cluster.IsNotFound(err) {
				t.Fatalf("got %v", err)
			}
		}
	}
	lists := 0
	for _, request := range s.Requests() {
		if request.Verb == "list" {
			lists++
		}
	}
	if lists != 12 {
		t.Errorf("made %d lists", lists)
	}
}

func TestAReadNeverPredatesOurOwnPatch(t *testing.T) {
	s := kubetest.New(t)
	client := connect(s, s.Cluster.Address)
	fill(s, 4)
	readAll(s, client, 4)
	target := configMap(s.Namespace, nameOf(0))
	patch := []byte(`{"data":{"k":"new"}}`)

	kubetest.Must(client.Patch(t.Context(), target, types.MergePatchType, patch, cluster.Write{DryRun: true}))(t)
	s.Requests()
	readAll(s, client, 4)
	// A dry run leaves the list in use.
	wantRequests(s, 0)

	kubetest.Must(client.Patch(t.Context(), target, types.MergePatchType, patch, write))(t)
	if live := kubetest.Must(client.Read(t.Context(), target))(t); live.String("data", "k") != "new" {
		t.Fatalf("read %v", live)
	}
}

func TestAReadNeverPredatesOurOwnDelete(t *testing.T) {
	s := kubetest.New(t)
	client := connect(s, s.Cluster.Address)
	fill(s, 4)
	readAll(s, client, 4)
	target := configMap(s.Namespace, nameOf(0))
	kubetest.Must(client.Delete(t.Context(), target, metav1.DeleteOptions{}))(t)
	if live, err := client.Read(t.Context(), target); !cluster.IsNotFound(err) {
		t.Fatalf("read %v, %v", live, err)
	}
}

func TestAFailedListIsTriedOnceAndFailsNoRead(t *testing.T) {
	s := kubetest.New(t)
	fill(s, 8)
	for _, code := range []int{http.StatusForbidden, http.StatusServiceUnavailable} {
		proxy := s.NewProxy()
		proxy.Inject(func(r *http.Request) testcluster.Fault {
			if r.URL.Query().Has("limit") {
				return testcluster.Refuse(code, "")
			}
			return nil
		})
		readAll(s, connect(s, proxy.Address), 8)
		if lists := proxy.Injected.Load(); lists != 1 {
			t.Errorf("%d lists after a %d", lists, code)
		}
	}
}

// listOrGet answers a list with the given page, and a read by name with an object.
func listOrGet(page string) answer {
	return func(r *http.Request) (*http.Response, error) {
		if r.URL.Query().Has("limit") {
			return reply(http.StatusOK, page)(r)
		}
		return success(r)
	}
}

func TestALargeCollectionIsNotListedForAFewReads(t *testing.T) {
	client, server := scripted(t, listOrGet(`{"metadata":{"continue":"next","remainingItemCount":10000},"items":[{"metadata":{"name":"other"}}]}`))
	for range 10 {
		kubetest.Must(client.Read(t.Context(), somewhere))(t)
	}
	if server.requests != 11 {
		t.Fatalf("%d requests, not 10 reads and a first page", server.requests)
	}
}

func TestAnOldListIsNotServed(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		client, server := scripted(t, listOrGet(`{"items":[{"metadata":{"name":"a"}}]}`))
		for range 10 {
			kubetest.Must(client.Read(t.Context(), somewhere))(t)
		}
		time.Sleep(2 * time.Minute)
		kubetest.Must(client.Read(t.Context(), somewhere))(t)
		if server.requests != 5 {
			t.Fatalf("%d requests, not three reads, a list and one more read", server.requests)
		}
	})
}
