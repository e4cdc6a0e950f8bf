package kubectl

import (
	"context"

	"github.com/kubemux/terraform-provider-kubemux/internal/lifecycle"
	"github.com/kubemux/terraform-provider-kubemux/internal/packing"
	"github.com/kubemux/terraform-provider-kubemux/internal/tfvalue"
)

func manifestShortcut(l lifecycle.Lifecycle) *packing.Shortcut {
	return &packing.Shortcut{
		Results: []string{
			"id", "api_version", "kind", "name", "namespace", "uid", "live_uid", "drift", "last_change",
			"yaml_body_parsed", "yaml_incluster", "live_manifest_incluster",
		},
		Unchanged: func(ctx context.Context, state tfvalue.Attributes) (context.Context, bool) {
			var m manifestModel
			m.APIVersion, m.Kind = lifecycle.StoredString(state, "api_version"), lifecycle.StoredString(state, "kind")
			m.Namespace, m.Name = lifecycle.StoredString(state, "namespace"), lifecycle.StoredString(state, "name")
			m.YAMLBody, m.IgnoreFields = lifecycle.StoredString(state, "yaml_body"), lifecycle.StoredStrings(state, "ignore_fields")
			record := lifecycle.Load(packing.From(ctx))
			return l.Unchanged(ctx, record, m.body(ctx, record))
		},
		Settled: func(ctx context.Context, state tfvalue.Attributes) bool {
			return lifecycle.StoredString(state, "uid").Equal(lifecycle.StoredString(state, "live_uid")) && lifecycle.Settled(ctx)
		},
	}
}
