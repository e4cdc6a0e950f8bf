package legacy

import (
	"maps"
	"slices"
	"time"

	"sigs.k8s.io/structured-merge-diff/v6/fieldpath"

	"github.com/hashicorp/go-cty/cty"

	"github.com/kubemux/terraform-provider-kubemux/internal/kube/fields"
	"github.com/kubemux/terraform-provider-kubemux/internal/kube/object"
	"github.com/kubemux/terraform-provider-kubemux/internal/kube/ready"
	"github.com/kubemux/terraform-provider-kubemux/internal/settings"
	. "github.com/kubemux/terraform-provider-kubemux/legacy/internal/mapper"
)

// A Secret is the one kind whose attributes do not map one to one: four of them make up its data.
func secretKind() kind {
	return kind{
		name: "secret_v1", alias: "secret", apiVersion: "v1", kind: "Secret", identity: true, timeouts: timeouts{create: time.Minute},
		fields: secret, send: sendSecret, receive: receiveSecret,
		plan: replaceIfImmutable("data", "binary_data", "immutable", "data_wo_revision", "binary_data_wo_revision"), plansOnlyChanges: true,
		ready: func(values Values) ready.Check {
			if values["wait_for_service_account_token"] != true || values["type"] != "kubernetes.io/service-account-token" {
				return nil
			}
			return ready.Field(object.Keys("data", "token"), func(string) bool { return true })
		},
	}
}

func secretMap(name, about string, options ...Option) Field {
	return Attr(name, append(options, Local, Of[map[string]string](), About(about))...)
}

func secret() Fields {
	revision := func(of string) Field {
		return Attr(of+"_revision", Local, Of[int](), Needs(of), atLeast(1), About("Change this number to send `"+of+"` again."))
	}
	return Fields{
		metadata(namespacedMeta()), Attr("immutable", OmitsZero), Attr("type", Replaces, Default("Opaque")),
		secretMap("data", "The values, in plain text. Unless you set it, it reads every key that `binary_data` does not name.", Computed, Sensitive),
		secretMap("binary_data", "Values in base64.", Sensitive, Base64),
		secretMap("data_wo", "Values in plain text, kept out of state. Needs Terraform 1.11.", WriteOnly, ConflictsWith("data")),
		secretMap("binary_data_wo", "Values in base64, kept out of state. Needs Terraform 1.11.", WriteOnly, ConflictsWith("binary_data")),
		revision("data_wo"), revision("binary_data_wo"),
		steer("wait_for_service_account_token", true, "For a service account token, wait after a create until the token is there."),
	}
}

func usesWriteOnly(values Values) bool {
	plain, _ := values["data_wo_revision"].(int)
	binary, _ := values["binary_data_wo_revision"].(int)
	return plain+binary > 0
}

// secretData returns the data that state knows of.
func secretData(values Values) map[string]any {
	data := map[string]any{}
	plain, _ := values["data"].(map[string]any)
	for key, value := range plain {
		data[key] = Encoded(object.Text(value))
	}
	binary, _ := values["binary_data"].(map[string]any)
	maps.Copy(data, binary)
	return data
}

// sendSecret merges the four attributes into data. Write-only values are sent only on a create
// or with a new revision, since nothing else can tell that they changed.
func sendSecret(c *change) {
	if usesWriteOnly(c.values) && c.config.GetAttr("data").IsNull() {
		// data is computed, and may still hold the values from before the write-only ones.
		c.values["data"] = map[string]any{}
	}
	c.previous["data"] = secretData(c.old)
	c.desired["data"] = secretData(c.values)
	sameRevision := func(name string) bool { return c.old[name] == c.values[name] }
	if c.old != nil && sameRevision("data_wo_revision") && sameRevision("binary_data_wo_revision") {
		return
	}
	for key, plain := range writeOnlyMap(c.config, "data_wo") {
		c.desired.Set(Encoded(plain), "data", key)
	}
	for key, encoded := range writeOnlyMap(c.config, "binary_data_wo") {
		c.desired.Set(encoded, "data", key)
	}
	// State does not know which keys the last write-only value had.
	c.replacesData = c.values["type"] != "kubernetes.io/service-account-token"
}

// writeOnlyMap returns the strings of a write-only attribute, which SDKv2 offers only in the raw config.
func writeOnlyMap(config cty.Value, name string) map[string]string {
	given := config.GetAttr(name)
	if !given.IsWhollyKnown() || given.IsNull() {
		return nil
	}
	found := map[string]string{}
	for key, value := range given.AsValueMap() {
		if value.Type() == cty.String && !value.IsNull() {
			found[key] = value.AsString()
		}
	}
	return found
}

// ownersOfData returns who owns each key of a Secret.
func ownersOfData(live object.Object, managers fields.Managers) func(key string) fields.Owners {
	data := fields.LayoutFor(live, managers).Key("data")
	return func(key string) fields.Owners { return data.Key(key).Owners }
}

// isPatched reports whether an owner has applied nothing but data, as kubernetes_secret_v1_data does.
func isPatched(owners fields.Owners) bool {
	return len(owners.Where(func(entry *fields.Entry) bool {
		others := entry.Fields.RecursiveDifference(fieldpath.NewSet(fieldpath.MakePathOrDie("data")))
		return entry.Applied && others.Empty()
	})) > 0
}

// keepsOthersData is for an update that replaces a Secret's data. No plan has shown the keys of patches and programs, so they stay.
// So do they when a Secret that we made, and only programs have filled, gets a key of its own:
// state has their keys, since an unset data reads them, but they have not left any configuration.
func (c *change) keepsOthersData(live object.Object) (map[string]any, bool) {
	managers := fields.Managers{Own: []string{fields.ClientSideManager}}
	owners := ownersOfData(live, managers)
	data := map[string]any{}
	for key, value := range live.Map("data") {
		if isPatched(owners(key)) || owners(key).Strongest().Class >= fields.Unknown {
			data[key] = value
		}
	}
	onlyOthers := len(data) == len(live.Map("data")) && fields.LayoutFor(live, managers).Key("type").Owners.Has(fields.Ours)
	isNew := func(key string) bool { return live.Field("data", key) == nil }
	setsFirstKey := onlyOthers && slices.ContainsFunc(slices.Collect(maps.Keys(c.desired.Map("data"))), isNew)
	maps.Copy(data, c.desired.Map("data"))
	return data, c.replacesData || setsFirstKey
}

// hideOthersData takes out of a live Secret the keys of patches and controllers that state does not have. They are no drift.
// While data is unset it is a result, and reads a controller's keys. A refresh sees no config, so the owners have to tell.
func hideOthersData(shared *settings.Shared, live object.Object, prior Values) {
	known := secretData(prior)
	owners := ownersOfData(live, managersOf(shared))
	plain, _ := prior["data"].(map[string]any)
	isConfigured := func(key string) bool {
		class := owners(key).Strongest().Class
		return class != fields.Nobody && class < fields.Unknown
	}
	configured := slices.ContainsFunc(slices.Collect(maps.Keys(plain)), isConfigured)
	maps.DeleteFunc(live.Map("data"), func(key string, _ any) bool {
		return known[key] == nil && (isPatched(owners(key)) || configured && owners(key).Strongest().Class >= fields.Peer)
	})
}

// receiveSecret shares the live keys out. Beside write-only values, it reads only the keys that state already has.
func receiveSecret(live object.Object, values Values) {
	knownPlain, _ := values["data"].(map[string]any)
	knownBinary, _ := values["binary_data"].(map[string]any)
	plain, binary := map[string]any{}, map[string]any{}
	for key, value := range live.Map("data") {
		if _, isBinary := knownBinary[key]; isBinary {
			binary[key] = value
		} else if _, known := knownPlain[key]; known || !usesWriteOnly(values) {
			plain[key] = Decoded(value)
		}
	}
	values["data"] = plain
	values["binary_data"] = binary
	// What is not stored stays null, as in hashicorp/kubernetes. A checksum over the Secret tells null from empty.
	if len(knownBinary) == 0 {
		delete(values, "binary_data")
	}
	for _, name := range []string{"data_wo", "binary_data_wo", "data_wo_revision", "binary_data_wo_revision"} {
		delete(values, name)
	}
}
