package main

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/kubemux/terraform-provider-kubemux/internal/dev/testcluster"
	"github.com/kubemux/terraform-provider-kubemux/internal/dev/toolchain"
	"github.com/kubemux/terraform-provider-kubemux/internal/dev/workspace"
	"github.com/kubemux/terraform-provider-kubemux/internal/kube/yaml"
)

// contestant is a provider on a workload.
type contestant struct {
	name string
	workload
	providers workspace.Providers
	// byKubectl gives the files to kubectl instead of Terraform.
	byKubectl bool
}

// figures are those of a plan without changes, but for create, createMemory and editText.
type figures struct {
	create, plan, cpu                time.Duration
	state, requests, bytes, editText int
	traffic                          workspace.Traffic
	// createMemory is the provider's peak, where the workload asks for it.
	createMemory int
}

// trial is a contestant on a cluster of its own.
type trial struct {
	contestant
	*workspace.Workspace
	cluster *testcluster.Cluster
	relay   *testcluster.Relay
	user    testcluster.User
}

// start gives a contestant a cluster of its own, so that no trial inherits the objects or caches of another.
// Call stop after an error too.
func (c contestant) start(ctx context.Context, stage workspace.Stage) (t trial, stop func(), err error) {
	t.contestant = c
	root := filepath.Join(stage.Scratch, "trial")
	stop = func() {
		if t.relay != nil {
			t.relay.Close()
		}
		if t.cluster != nil {
			t.cluster.Stop()
		}
		_ = os.RemoveAll(root)
	}
	// A real chart may bring webhooks, which nothing would answer.
	t.cluster, err = testcluster.Start(ctx, testcluster.Options{WithoutWebhooks: c.rival == helm})
	if err != nil {
		return t, stop, err
	}
	t.relay, err = t.cluster.NewRelay(c.link)
	if err != nil {
		return t, stop, err
	}
	t.user = t.cluster.NewAdmin()
	t.Workspace, err = workspace.New(root, stage.CLI, c.providers, t.cluster.Kubeconfig(t.user, t.relay.Address))
	return t, stop, err
}

func (c contestant) measure(ctx context.Context, stage workspace.Stage) (f figures, err error) {
	t, stop, err := c.start(ctx, stage)
	defer stop()
	if err != nil {
		return f, err
	}
	if c.remoteState {
		server := httptest.NewServer(&backend{})
		defer server.Close()
		t.config += fmt.Sprintf("\nterraform {\nbackend \"http\" { address = %q }\n}\n", server.URL)
	}
	err = errors.Join(t.populate(ctx), t.prepare(ctx))
	if err != nil {
		return f, err
	}
	if c.byKubectl {
		return t.withKubectl(ctx)
	}
	return t.withTerraform(ctx)
}

func (t trial) withTerraform(ctx context.Context) (figures, error) {
	created, createMemory, err := t.create(ctx)
	if err != nil {
		return figures{}, err
	}
	// A second apply stores what the first refresh finds, and gives the API server time to digest.
	_, err = t.Succeed(ctx, "apply", "-auto-approve")
	if err != nil {
		return figures{}, err
	}
	plan := func() (usage, error) { return t.timed(t.Command(ctx, "plan", "-no-color", "-detailed-exitcode")) }
	f, err := summarise(created, plan)
	if err != nil {
		return f, err
	}
	f.createMemory = createMemory
	f.state = int(t.StateSize())
	if t.provider == "" {
		return f, nil
	}
	// This plan is not among the samples, since the meter changes how the provider is started.
	f.traffic, err = t.Meter(ctx, t.provider, func() error {
		_, err := plan()
		return err
	})
	if err != nil || t.edit == "" {
		return f, err
	}
	f.editText, err = t.editPlanSize(ctx)
	return f, err
}

// create returns the cost of the first apply, and the provider's peak memory if that is wanted.
func (t trial) create(ctx context.Context) (created usage, memory int, err error) {
	apply := func() (err error) {
		created, err = t.timed(t.Command(ctx, "apply", "-no-color", "-auto-approve"))
		return err
	}
	if !t.metersCreate || t.provider == "" {
		err = apply()
		return created, 0, err
	}
	traffic, err := t.Meter(ctx, t.provider, apply)
	return created, traffic.PeakMemory, err
}

// withKubectl takes a server-side apply for the create, and a server-side diff for the plan.
func (t trial) withKubectl(ctx context.Context) (figures, error) {
	program, err := toolchain.Kubectl.Find(ctx)
	if err != nil {
		return figures{}, err
	}
	kubectl := func(verb string) (usage, error) {
		command := exec.CommandContext(ctx, program, verb, "--server-side", "--filename", "in", "--kubeconfig", t.Env["KUBE_CONFIG_PATH"])
		command.Dir = t.Dir
		command.Env = t.Environ()
		testcluster.DieWithParent(command)
		return t.timed(command)
	}
	created, err := kubectl("apply")
	if err != nil {
		return figures{}, err
	}
	return summarise(created, func() (usage, error) { return kubectl("diff") })
}

// editPlanSize changes one field of the largest file, and returns the length of the plan's text.
func (t trial) editPlanSize(ctx context.Context) (int, error) {
	bySize := func(a, b string) int { return len(t.files[a]) - len(t.files[b]) }
	largest := slices.MaxFunc(slices.Collect(maps.Keys(t.files)), bySize)
	err := t.Write("in/"+largest, strings.Replace(t.files[largest], t.edit, "type: number", 1))
	if err != nil {
		return 0, err
	}
	text, err := t.Succeed(ctx, "plan")
	return len(text), err
}

func (t trial) populate(ctx context.Context) error {
	all, err := yaml.ParseAll(strings.Join(t.existing, "\n---\n"))
	if err != nil {
		return err
	}
	var group errgroup.Group
	group.SetLimit(8)
	for _, parsed := range all {
		group.Go(func() error {
			_, err := t.cluster.Client.Apply(ctx, "bench", parsed.Object)
			return err
		})
	}
	return group.Wait()
}

func (t trial) prepare(ctx context.Context) error {
	const kubernetes, kubectl = "hashicorp/kubernetes", "alekc/kubectl"
	// Terraform evaluates for_each anew for each instance, and sorts it each time if it is a set.
	config := `locals { names = { for name in fileset("in", "*") : name => name } }` + "\n" + t.config
	if t.provider == "kubectl" {
		config += fmt.Sprintf("\nterraform {\nrequired_providers {\nkubectl = { source = %q }\n}\n}\n", kubectl)
	}
	err := t.Write("main.tf", config)
	for name, text := range t.files {
		err = errors.Join(err, t.Write("in/"+name, text))
	}
	if t.provider == "helm" {
		binary, findErr := toolchain.HelmProvider.Find(ctx)
		err = errors.Join(err, findErr, t.AlsoInstall("hashicorp/helm", binary))
	}
	return errors.Join(err, t.Install(ctx, t.providers, kubernetes, kubectl))
}
