package testcluster

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"net/http"
	"path"

	"github.com/kubemux/terraform-provider-kubemux/internal/kube/object"
)

// StoredVersions counts the custom resources of a kind by the version in which etcd holds them. No API server tells that.
func (c *Cluster) StoredVersions(ctx context.Context, group, plural string) (map[string]int, error) {
	prefix := path.Join("/registry", group, plural)
	var reply struct {
		Entries []struct {
			Value []byte `json:"value"`
		} `json:"kvs"`
	}
	// The digit 0 comes right after the slash.
	err := c.askEtcd(ctx, "range", map[string][]byte{"key": []byte(prefix + "/"), "range_end": []byte(prefix + "0")}, &reply)
	if err != nil {
		return nil, err
	}
	counts := map[string]int{}
	for _, entry := range reply.Entries {
		stored, err := object.FromJSON(entry.Value)
		if err != nil {
			return nil, err
		}
		counts[stored.Ref().Version()]++
	}
	return counts, nil
}

// askEtcd uses etcd's JSON gateway.
func (c *Cluster) askEtcd(ctx context.Context, verb string, question map[string][]byte, reply any) error {
	body, err := json.Marshal(question)
	if err != nil {
		return err
	}
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, "http://"+c.etcdAddress+"/v3/kv/"+verb, bytes.NewReader(body))
	if err != nil {
		return err
	}
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		return err
	}
	defer func() { _ = response.Body.Close() }()
	if response.StatusCode != http.StatusOK {
		return fmt.Errorf("etcd answered %s", response.Status)
	}
	return json.NewDecoder(response.Body).Decode(reply)
}
