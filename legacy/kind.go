package legacy

import (
	"cmp"
	"context"
	"reflect"
	"slices"
	"sync"
	"time"

	"github.com/hashicorp/go-cty/cty"
	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"

	"github.com/kubemux/terraform-provider-kubemux/internal/kube/builtin"
	"github.com/kubemux/terraform-provider-kubemux/internal/kube/engine"
	"github.com/kubemux/terraform-provider-kubemux/internal/kube/fields"
	"github.com/kubemux/terraform-provider-kubemux/internal/kube/object"
	"github.com/kubemux/terraform-provider-kubemux/internal/kube/ready"
	"github.com/kubemux/terraform-provider-kubemux/internal/settings"
	"github.com/kubemux/terraform-provider-kubemux/legacy/internal/mapper"
)

// FullDescriptionsVariable names the environment variable that has every attribute described.
const FullDescriptionsVariable = mapper.FullDescriptions

// prefix starts the name of every type. Declarations leave it out.
const prefix = "kubernetes_"

// kind declares a resource type that manages one whole object.
type kind struct {
	// alias is a deprecated name for the same type.
	name, alias string
	// successor is the type to use instead of this one.
	successor string
	about     string

	apiVersion, kind string
	// beta is the version that the type talks to, if not apiVersion. Clusters may no longer serve it.
	beta string
	// versions, if set, picks the versions to try by the values.
	versions func(mapper.Values) []string
	// api is the struct that the fields are laid over, if not that of apiVersion.
	api    reflect.Type
	fields func() mapper.Fields

	// version is that of the state's schema.
	version  int
	identity bool
	timeouts timeouts
	// plan holds further rules for a plan.
	plan schema.CustomizeDiffFunc
	// plansOnlyChanges says that those rules only concern an update.
	plansOnlyChanges bool
	// changing returns what an update makes the server change, besides resource_version and generation.
	changing func(prior, planned cty.Value) []cty.Path
	// replaceable is the attribute of which an edit replaces the object, where the server confirms that it must.
	replaceable string

	// tidy takes out of a copy of the live object what is not read.
	tidy func(shared *settings.Shared, live object.Object, prior mapper.Values)
	// send and receive amend what the mapper gives.
	send    func(*change)
	receive func(live object.Object, values mapper.Values)

	// adopts says that Kubernetes makes the object, and a create takes it over.
	adopts bool
	// ready returns what a create waits for, or nil. created is a further step after that.
	ready   func(mapper.Values) ready.Check
	created func(context.Context, *engine.Engine, object.Object, mapper.Values) error
	// waitsOnUpdate, if set, says which updates wait as a create does.
	waitsOnUpdate func(old, values mapper.Values) bool
	// waitsGone and foreground steer a delete.
	waitsGone, foreground bool
}

// timeouts holds the defaults of the operations that a timeouts block may set.
type timeouts struct{ create, read, update, remove time.Duration }

func (t timeouts) schema() *schema.ResourceTimeout {
	if t == (timeouts{}) {
		return nil
	}
	offered := func(limit time.Duration) *time.Duration {
		if limit == 0 {
			return nil
		}
		return &limit
	}
	return &schema.ResourceTimeout{Create: offered(t.create), Read: offered(t.read), Update: offered(t.update), Delete: offered(t.remove)}
}

// change is a create or an update on its way to the cluster.
type change struct {
	// old is nil for a create.
	old, values       mapper.Values
	config            cty.Value
	previous, desired object.Object
	// replacesData says that a Secret's data is replaced, not merged. Only the keys of patches and controllers stay.
	replacesData bool
	// inheriting names the containers that take run_as_non_root from their pod.
	inheriting []string
}

func (c *change) edit(live object.Object) (object.Object, error) {
	merged := fields.Carry(c.previous, c.desired, live)
	fields.DropAccountTwin(merged)
	resetJobLabels(c, merged)
	if !c.desired.Ref().IsSecret() {
		return merged, nil
	}
	if data, replaces := c.keepsOthersData(live); replaces {
		merged["data"] = data
	}
	return merged, nil
}

func everyUpdate(_, _ mapper.Values) bool { return true }

func always(check ready.Check) func(mapper.Values) ready.Check {
	return func(mapper.Values) ready.Check { return check }
}

func waitIf(argument string, check ready.Check) func(mapper.Values) ready.Check {
	return func(values mapper.Values) ready.Check {
		if values[argument] == true {
			return check
		}
		return nil
	}
}

func (k kind) compiled() builtin.Kind {
	compiled, _ := builtin.Lookup(k.apiVersion, k.kind)
	return compiled
}

func (k kind) bind(fields mapper.Fields) mapper.Mapping {
	return mapper.Bind(fields, cmp.Or(k.api, k.compiled().Type))
}

// kinds returns every kind under each of its type names. An alias has its twin as successor.
var kinds = sync.OnceValue(func() map[string]kind {
	all := map[string]kind{}
	for _, k := range slices.Concat(workloadKinds(), configKinds(), accessKinds(), networkKinds(), storageKinds(), schedulingKinds(), extensionKinds()) {
		all[prefix+k.name] = k
		if k.alias != "" {
			all[prefix+k.alias] = k.underAlias()
		}
	}
	return all
})

func (k kind) underAlias() kind {
	k.about = olderName(k.name)
	k.successor = k.name
	k.name = k.alias
	return k
}

func olderName(twin string) string {
	return "An older name of `" + prefix + twin + "`, with the same schema and behaviour."
}

// KindOf returns the API version and kind that a typed resource manages.
func KindOf(resourceType string) (apiVersion, kind string, ok bool) {
	if resourceType == policyType {
		return admission, policyKind, true
	}
	k, ok := kinds()[resourceType]
	return k.apiVersion, k.kind, ok
}
