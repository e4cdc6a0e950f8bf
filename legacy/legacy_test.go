package legacy

import (
	"encoding/json"
	"fmt"
	"maps"
	"math/rand/v2"
	"reflect"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/hashicorp/terraform-plugin-go/tfprotov5"
	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"

	"github.com/kubemux/terraform-provider-kubemux/internal/kube/object"
	"github.com/kubemux/terraform-provider-kubemux/internal/settings"
	"github.com/kubemux/terraform-provider-kubemux/legacy/internal/mapper"
)

func TestTheSDKAcceptsEverySchema(t *testing.T) {
	if err := newServer(&settings.Shared{}).whole().InternalValidate(); err != nil {
		t.Error(err)
	}
}

// filler makes up a value for every settable attribute.
type filler struct{ *rand.Rand }

var (
	// unsent are the attributes that never reach the API.
	unsent = regexp.MustCompile(`^\.(wait_|target_state|data_wo|binary_data_wo)|volume\.(local|azure_file\.secret_namespace|\w+\.secret_ref\.namespace)$`)
	// repeatable are the blocks that may be written twice although the API has one struct.
	repeatable = regexp.MustCompile(`\.(post_start|pre_stop|tcp_socket|grpc|projected|label_selector|namespace_selector|selector|scale_up|scale_down|` +
		`update_strategy|rolling_update|persistent_volume_claim_retention_policy|parameters|spec)$`)
	digits = regexp.MustCompile(`\.(replicas|ttl_seconds_after_finished|run_as_user|run_as_group|fs_group|toleration_seconds|port)$`)
	amount = regexp.MustCompile(`\.(limits|requests|hard|capacity|default|default_request|max|min|max_limit_request_ratio|pod_fixed|size_limit|divisor|average_value|target\.value)$`)
)

func (f filler) block(path string, attributes map[string]*schema.Schema) mapper.Values {
	values := mapper.Values{}
	for _, name := range slices.Sorted(maps.Keys(attributes)) {
		if s := attributes[name]; (s.Optional || s.Required) && !unsent.MatchString(path+"."+name) {
			values[name] = f.value(path+"."+name, s)
		}
	}
	f.meetConditions(path, values)
	return values
}

// meetConditions sets the attributes on which others depend, and drops those that exclude each other.
func (f filler) meetConditions(path string, values mapper.Values) {
	for dependant, condition := range map[string][2]string{
		"localhost_profile": {"type", "Localhost"}, "load_balancer_class": {"type", "LoadBalancer"},
		"rolling_update": {"type", "RollingUpdate"}, "max_failed_indexes": {"completion_mode", "Indexed"},
	} {
		if values[dependant] != nil {
			values[condition[0]] = condition[1]
		}
	}
	if values["metric"] != nil {
		delete(values, cpuTarget)
	}
	if strings.HasSuffix(path, ".target") {
		chosen := f.IntN(3)
		for i, name := range []string{"value", "average_value", "average_utilization"} {
			if i != chosen {
				delete(values, name)
			}
		}
		values["type"] = []string{"Value", "AverageValue", "Utilization"}[chosen]
	}
}

func (f filler) value(path string, s *schema.Schema) any {
	element, _ := s.Elem.(*schema.Schema)
	switch s.Type {
	case schema.TypeBool:
		return f.IntN(2) == 0
	case schema.TypeInt:
		return 1 + f.IntN(1000)
	case schema.TypeMap:
		return map[string]any{f.text(path + ".key"): f.text(path)}
	case schema.TypeList, schema.TypeSet:
		items := make([]any, 1)
		if s.MaxItems != 1 && !repeatable.MatchString(path) && f.IntN(4) == 0 {
			items = append(items, nil)
		}
		for i := range items {
			if nested, isBlock := s.Elem.(*schema.Resource); isBlock {
				items[i] = f.block(path, nested.Schema)
			} else {
				items[i] = f.value(path, element)
			}
		}
		return items
	default:
		return f.text(path)
	}
}

func (f filler) text(path string) string {
	switch number := 1 + f.IntN(500); {
	case strings.HasSuffix(path, ".mode"), strings.HasSuffix(path, ".default_mode"):
		return fmt.Sprintf("0%o", number)
	case strings.HasSuffix(path, ".host_users"), strings.HasSuffix(path, ".set_hostname_as_fqdn"):
		return fmt.Sprint(number%2 == 0)
	case digits.MatchString(path):
		return fmt.Sprint(number)
	case amount.MatchString(path):
		return fmt.Sprint(number, "m")
	}
	// Eight letters are also valid base64.
	return fmt.Sprintf("a%07x", f.IntN(1<<28))
}

// throughAPIType passes a body through the Go struct of its kind, as the API server does.
func throughAPIType(t *testing.T, k kind, body object.Object) object.Object {
	api := k.api
	if api == nil {
		api = k.compiled().Type
	}
	typed := reflect.New(api).Interface()
	decoder := json.NewDecoder(strings.NewReader(string(object.JSON(body))))
	decoder.DisallowUnknownFields()
	if err := decoder.Decode(typed); err != nil {
		t.Fatal(err)
	}
	stored, _ := object.FromJSON(object.JSON(typed))
	return stored
}

func TestEveryAttributeSurvivesTheTripToTheAPIAndBack(t *testing.T) {
	for name, k := range kinds() {
		if k.name == k.alias {
			continue
		}
		t.Run(name, func(t *testing.T) {
			resource := newTyped(k, &settings.Shared{})
			declared := resource.resource()
			for seed := range uint64(3) {
				written, read := declared.Data(nil), declared.Data(nil)
				written.SetId("x")
				read.SetId("x")
				filled := filler{rand.New(rand.NewPCG(seed, 0))}.block("", declared.Schema)
				if err := setAll(written, filled); err != nil {
					t.Fatal(err)
				}
				values := resource.mapping.Read(written.Get)
				config, err := written.State().AttrsAsObjectValue(declared.CoreConfigSchema().ImpliedType())
				if err != nil {
					t.Fatal(err)
				}
				live := throughAPIType(t, k, resource.changeOf(t.Context(), resource.refOf(""), nil, values, config).desired)
				if err := resource.store(t.Context(), read, live, values); err != nil {
					t.Fatal(err)
				}
				got := read.State().Attributes
				for path, want := range written.State().Attributes {
					if got[path] != want {
						t.Errorf("seed %d: %s went as %q and came back as %q", seed, path, want, got[path])
					}
				}
			}
		})
	}
}

func TestAVersion0StateOpens(t *testing.T) {
	s := newServer(&settings.Shared{})
	for name, each := range map[string]struct{ state, want string }{
		"kubernetes_pod": {
			`{"id":"a/b","spec":[{"container":[{"name":"a","resources":[{"limits":[{"cpu":"1","memory":""}],"requests":[]}]}]}]}`, "\xa6limits\x81\xa3cpu\xa11",
		},
		"kubernetes_service": {`{"id":"a/b","load_balancer_ingress":[{"ip":"a"}],"spec":[{"type":"NodePort"}]}`, "NodePort"},
	} {
		response, err := s.UpgradeResourceState(t.Context(), &tfprotov5.UpgradeResourceStateRequest{TypeName: name, RawState: &tfprotov5.RawState{JSON: []byte(each.state)}})
		if err != nil || failed(response.Diagnostics) || !strings.Contains(string(response.UpgradedState.MsgPack), each.want) {
			t.Errorf("%s gave %v and %v", name, response, err)
		}
	}
}
