package acceptance

import (
	"cmp"
	"flag"
	"testing"

	"github.com/kubemux/terraform-provider-kubemux/internal/dev/acctest"
	"github.com/kubemux/terraform-provider-kubemux/internal/dev/bigcrd"
	"github.com/kubemux/terraform-provider-kubemux/internal/dev/toolchain"
)

var allFeatures = flag.Bool("features.all", false, "run all of Terraform's features, and the incumbents beside kubemux")

// outcomes maps the names of holders to what a step does: the planned action, the live value, and
// whether the object is the same, new or gone.
type outcomes map[string]string

// feature is a step that uses one of Terraform's own features. It starts from what the step before it left.
type feature struct {
	name   string
	config featureConfig
	// run is an apply that must succeed, unless it is set.
	run func(*featureRun) acctest.Output
	// want holds for every holder under every provider, except as both and then theirs say.
	want string
	both outcomes
	// theirs is where the incumbents differ from kubemux. docs/reference/differences.md lists each.
	theirs outcomes
}

const createFirst = "create_before_destroy = true"

var features = []feature{
	{name: "create", config: featureConfig{value: `"one"`}, want: "created one new"},
	{name: "saved plan", config: featureConfig{value: `"two"`}, run: (*featureRun).applySavedPlan, want: "updated two same"},
	{name: "-target", config: featureConfig{extra: typed("config_map_v1", "bystander")}, run: (*featureRun).applyTargets, want: "updated three same"},
	{name: "-refresh=false misses drift", run: func(r *featureRun) acctest.Output {
		r.editByHand()
		return r.Do("apply", "-refresh=false")
	}, want: "kept edited same"},
	{name: "-refresh-only writes nothing", run: running("apply", "-refresh-only"), want: "kept edited same"},
	{name: "-refresh=false repairs the drift in state", run: running("apply", "-refresh=false"), want: "updated three same"},
	{name: "ignore_changes", config: featureConfig{value: `"four"`, lifecycle: "ignore_changes = [BODY]"}, want: "kept three same"},
	{name: "-replace", run: func(r *featureRun) acctest.Output { return r.Do(r.applyWith("-replace")...) }, want: "replaced three new"},
	{
		name:   "replace_triggered_by",
		config: featureConfig{trigger: "pulled", lifecycle: "replace_triggered_by = [terraform_data.trigger]"},
		want:   "replaced three new",
	},
	{
		name: "create_before_destroy under another name", config: featureConfig{name: `"b"`, lifecycle: createFirst},
		run: (*featureRun).applyRename, want: "replaced three new", both: outcomes{"bundle": "updated three new"},
	},
	{
		name: "create_before_destroy under the same name", config: featureConfig{name: `"b"`, lifecycle: createFirst},
		run:    func(r *featureRun) acctest.Output { return r.Fails(r.applyWith("-replace")...).Has("already exists") },
		want:   "replaced three same",
		theirs: outcomes{"kubectl": "replaced gone", "packed-kubectl": "replaced gone"},
	},
	{
		name: "the apply after that", config: featureConfig{name: `"b"`}, want: "kept three same",
		theirs: outcomes{"kubectl": "created three new", "packed-kubectl": "created three new"},
	},
	{name: "an unknown body", config: featureConfig{name: `"b"`, value: `"five"`, unknownValue: true}, want: "updated five same"},
	{
		name: "an unknown body that stays", config: featureConfig{name: `"b"`, value: `"five"`, unknownValue: true},
		want: "updated five same", theirs: outcomes{"manifest": "kept five same", "packed-manifest": "kept five same"},
	},
	{
		name: "an unknown name", config: featureConfig{name: `"b"`, value: `"five"`, unknownName: true},
		want: "updated five same", both: outcomes{"typed": "replaced five new", "manifest": "replaced five new"},
		theirs: outcomes{"manifest": "kept five same", "packed-manifest": "kept five same"},
	},
	{name: "terraform test with mock_provider", config: featureConfig{name: `"b"`}, run: (*featureRun).testWithMocks, want: "kept five same"},
	{name: "removed", config: featureConfig{removed: true}, run: (*featureRun).applyRemoval, want: "kept five same"},
}

func running(arguments ...string) func(*featureRun) acctest.Output {
	return func(r *featureRun) acctest.Output { return r.Do(arguments...) }
}

// Without -features.all, only kubemux runs, and only as far as the saved plan.
func TestTerraformsOwnFeatures(t *testing.T) {
	t.Parallel()
	if !*allFeatures {
		runFeatures(t, features[:2], false)
		return
	}
	for name, incumbents := range map[string]bool{"kubemux": false, "incumbents": true} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			runFeatures(t, features, incumbents)
		})
	}
}

func runFeatures(t *testing.T, steps []feature, incumbents bool) {
	r := &featureRun{Test: acctest.On(t, acctest.Cluster), incumbents: incumbents, prefix: "a", uids: map[string]string{}}
	r.UseCLI(toolchain.Terraform)
	r.File("crd.yaml", bigcrd.YAML("GROUP.@ns.example.com", "Widget", 40_000))
	for _, h := range holders {
		if !incumbents || h.resourceType != "kubectl_manifests" {
			r.holders = append(r.holders, h)
		}
	}
	if incumbents {
		r.UseIncumbents(toolchain.Hashicorp3)
	}
	for i, step := range steps {
		t.Log(step.name)
		r.configure(step.config)
		run := step.run
		if run == nil {
			run = running("apply")
		}
		output := run(r)
		for _, h := range r.holders {
			wanted := cmp.Or(step.both[h.name], step.want)
			if incumbents {
				wanted = cmp.Or(step.theirs[h.name], wanted)
			}
			found := r.outcome(h, output)
			if found != wanted {
				t.Errorf("%s: %s is %q, not %q", step.name, h.name, found, wanted)
			}
		}
		if i == 0 && !incumbents {
			r.checkPacked()
		}
	}
}
