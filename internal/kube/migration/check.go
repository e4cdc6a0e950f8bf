package migration

import (
	"context"
	"fmt"
	"iter"
	"strings"

	"github.com/kubemux/terraform-provider-kubemux/internal/kube/cluster"
	"github.com/kubemux/terraform-provider-kubemux/internal/kube/describe"
	"github.com/kubemux/terraform-provider-kubemux/internal/kube/object"
)

// Check refuses a migration that would lose data. It only reads.
func (m *Migration) Check(ctx context.Context, client *cluster.Client) error {
	if convertsByWebhook(m.definition()) {
		return m.checkWebhook(ctx, client)
	}
	for _, name := range storedVersions(m.live) {
		if name == m.Storage {
			continue
		}
		check := m.checkObjects
		if !serves(m.live, name) {
			check = m.checkSchema
		}
		err := check(ctx, client, name)
		if err != nil {
			return err
		}
	}
	return nil
}

// checkWebhook has the webhook convert each object. Where a field goes in the new version is its business.
func (m *Migration) checkWebhook(ctx context.Context, client *cluster.Client) error {
	for _, err := range m.objects(ctx, client, m.Storage) {
		if err != nil {
			return err
		}
	}
	return nil
}

// checkObjects reads the objects in one stored version, since any other would hide the fields that it lacks.
func (m *Migration) checkObjects(ctx context.Context, client *cluster.Client, name string) error {
	for o, err := range m.objects(ctx, client, name) {
		if err != nil {
			return err
		}
		if lost := m.lostFrom(name, o); lost != "" {
			return m.refuse("%s would lose %s, which %s lacks. Move or remove that in each object that has it, and apply again", o.Ref(), lost, m.Storage)
		}
	}
	return nil
}

// checkSchema is for a version that is not served. Its objects may have any field that it defines.
func (m *Migration) checkSchema(ctx context.Context, client *cluster.Client, name string) error {
	possible, _ := fullest(schemaOf(m.live, name)).(map[string]any)
	lost := m.lostFrom(name, possible)
	if lost == "" {
		return nil
	}
	if readable := m.anyServed(); readable != "" {
		if empty, err := m.isEmpty(ctx, client, readable); empty || err != nil {
			return err
		}
	}
	return m.refuse("objects that are stored as %[1]s may have %[2]s, which %[3]s lacks. That cannot be checked while %[1]s is not served. "+
		"Serve it in one apply, and drop it in the next", name, lost, m.Storage)
}

func (m *Migration) anyServed() string {
	for _, each := range m.live.Maps("spec", "versions") {
		if each["served"] == true {
			return each.String("name")
		}
	}
	return ""
}

func (m *Migration) isEmpty(ctx context.Context, client *cluster.Client, name string) (bool, error) {
	for _, err := range m.objects(ctx, client, name) {
		return false, err
	}
	return true, nil
}

// lostFrom lists the paths that an object of one version loses, or returns "".
func (m *Migration) lostFrom(name string, o object.Object) string {
	var paths []string
	for _, path := range pruned(o, schemaOf(m.live, name), schemaOf(m.definition(), m.Storage)) {
		paths = append(paths, path.String())
	}
	return strings.Join(describe.AtMost(paths), ", ")
}

// objects streams all objects in one version. An error is the last thing it yields.
func (m *Migration) objects(ctx context.Context, client *cluster.Client, version string) iter.Seq2[object.Object, error] {
	return func(yield func(object.Object, error) bool) {
		// An object that the list misses was created meanwhile, and so is stored in the new version.
		for o, err := range client.List(ctx, m.collection(version), cluster.Query{AnySnapshot: true}) {
			if err != nil {
				err = cluster.About(m.live.Ref(), fmt.Errorf("listing its objects to migrate them: %w", err))
			}
			if !yield(o, err) {
				return
			}
		}
	}
}
