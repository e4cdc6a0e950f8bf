// Command bench measures kubemux beside the packaged providers, kubectl and Terraform's own floor,
// and prints a Markdown table.
package main

import (
	"context"
	"flag"
	"fmt"
	"os"
	"regexp"
	"runtime"
	"strings"
	"time"

	"github.com/kubemux/terraform-provider-kubemux/internal/dev/toolchain"
	"github.com/kubemux/terraform-provider-kubemux/internal/dev/workspace"
)

var (
	manifests = flag.String("manifests", "", "a folder of big CRDs to use instead of generated ones")
	chart     = flag.String("chart", "", "the absolute path of a chart to measure beside the generated one")
	baseline  = flag.String("baseline", "", "the absolute path of another build of kubemux, to measure beside this one")
	runs      = flag.Int("runs", 5, "how many plans a median is taken of")
	only      = flag.String("only", "", "a regular expression for the rows to measure, matched against \"workload provider\"")
)

const baselineName = "baseline"

func main() {
	flag.Parse()
	os.Exit(workspace.Main(run))
}

// run prints a Markdown table, with a row for each workload and provider.
func run(ctx context.Context, stage workspace.Stage) error {
	wanted, err := regexp.Compile(*only)
	if err != nil {
		return err
	}
	others, err := workspace.Incumbents(ctx, toolchain.Hashicorp3)
	if err != nil {
		return err
	}
	crds := generatedCRDs()
	if *manifests != "" {
		crds, err = workspace.ReadManifests(*manifests)
		if err != nil {
			return err
		}
	}
	fmt.Printf("%d cores, %s/%s, medians of up to %d plans\n\n", runtime.NumCPU(), runtime.GOOS, runtime.GOARCH, *runs)
	heading("Workload", "Run by", "Create", "Plan", "CPU", "Provider CPU", "Provider memory", "Create memory", "State", "gRPC", "Requests", "API bytes", "Edit plan")
	for _, w := range append(workloads(crds), chartWorkloads(*chart)...) {
		for _, c := range contestants(w, stage.Kubemux, others) {
			if !wanted.MatchString(w.name + " " + c.name) {
				continue
			}
			f, err := c.measure(ctx, stage)
			if err != nil && c.name == baselineName && strings.Contains(err.Error(), "Invalid resource type") {
				// An earlier build may lack the workload's type.
				continue
			}
			if err != nil {
				return fmt.Errorf("%s, %s: %w", w.name, c.name, err)
			}
			row(w.name, c.name, seconds(f.create), seconds(f.plan), seconds(f.cpu), seconds(f.traffic.CPU), size(f.traffic.PeakMemory),
				size(f.createMemory), size(f.state), size(f.traffic.Total), fmt.Sprint(f.requests), size(f.bytes), size(f.editText))
		}
	}
	return measureExports(ctx, stage, wanted)
}

// contestants lists who runs a workload, in the order of the table.
func contestants(w workload, kubemux, others workspace.Providers) []contestant {
	floor := w
	floor.config = w.floor()
	floor.provider = ""
	floor.existing = nil

	var all []contestant
	switch w.rival {
	case hashicorp, alekc:
		all = append(all, contestant{name: string(w.rival), workload: w, providers: others})
	case helm:
		release := w
		release.config = w.rivalConfig
		release.provider = "helm"
		all = append(all, contestant{name: string(w.rival), workload: release, providers: kubemux})
	case kubectlCommand:
		all = append(all, contestant{name: string(w.rival), workload: w, providers: kubemux, byKubectl: true})
	}
	all = append(all, contestant{name: "kubemux", workload: w, providers: kubemux})
	if *baseline != "" {
		all = append(all, contestant{name: baselineName, workload: w, providers: workspace.Providers{Kubernetes: *baseline, Kubectl: *baseline}})
	}
	if !w.withoutFloor {
		all = append(all, contestant{name: "floor", workload: floor, providers: kubemux})
	}
	return all
}

func heading(cells ...string) {
	row(cells...)
	row(strings.Fields(strings.Repeat("--- ", len(cells)))...)
}

func row(cells ...string) { fmt.Println("| " + strings.Join(cells, " | ") + " |") }

func seconds(d time.Duration) string {
	if d == 0 {
		return ""
	}
	return fmt.Sprintf("%.2f s", d.Seconds())
}

func size(bytes int) string {
	switch {
	case bytes == 0:
		return ""
	case bytes < 1e6:
		return fmt.Sprintf("%.0f kB", float64(bytes)/1e3)
	}
	return fmt.Sprintf("%.1f MB", float64(bytes)/1e6)
}
