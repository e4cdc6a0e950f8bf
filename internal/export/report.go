package export

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/kubemux/terraform-provider-kubemux/internal/kube/notice"
)

// Report tells the user what was written into a folder, what was not, and what to do next.
func (r Result) Report(folder string) string {
	counts := map[string]int{}
	for _, it := range r.items {
		counts[it.ref.Kind]++
	}
	text := fmt.Sprintf("Exported %s from %s to %s: %s.\n", objects(len(r.items)), r.server, folder, byKind(counts))
	return text + r.omissions() + r.cautions() + r.nextSteps()
}

func objects(count int) string {
	if count == 1 {
		return "1 object"
	}
	return fmt.Sprintf("%d objects", count)
}

func byKind(counts map[string]int) string {
	var parts []string
	for _, kind := range slices.Sorted(maps.Keys(counts)) {
		parts = append(parts, fmt.Sprintf("%d %s", counts[kind], kind))
	}
	return strings.Join(parts, ", ")
}

// section returns nothing if there are no lines.
func section(heading string, lines []string) string {
	if len(lines) == 0 {
		return ""
	}
	return "\n" + heading + "\n  " + strings.Join(lines, "\n  ") + "\n"
}

func (r Result) omissions() string {
	var leftOut []string
	for _, keeper := range slices.Sorted(maps.Keys(r.leftOut)) {
		total := 0
		for _, count := range r.leftOut[keeper] {
			total += count
		}
		leftOut = append(leftOut, fmt.Sprintf("%d %s: %s", total, keeper, byKind(r.leftOut[keeper])))
	}
	return section("Left out:", leftOut) +
		section("Not exported, since you may not list them:", r.forbidden) +
		section("Not exported, since the cluster does not say what they serve:", r.silent)
}

// maxNamed bounds each list of objects in a report.
const maxNamed = 20

func (r Result) cautions() string {
	var secrets, passwords, managed, unchecked, unfit []string
	for _, it := range r.items {
		if it.comment != "" {
			secrets = append(secrets, it.ref.String())
		}
		if it.holdsPassword {
			passwords = append(passwords, it.ref.String())
		}
		if it.underTerraform {
			managed = append(managed, it.ref.String())
		}
		if it.unchecked != nil {
			unchecked = append(unchecked, fmt.Sprintf("%s: %v", it.ref, it.unchecked))
		}
		if it.unfit != nil {
			unfit = append(unfit, fmt.Sprintf("%s is a %s, since %v", it.ref, it.resource.Type, it.unfit))
		}
	}
	return section("Written without their values, which stay in the cluster:", shortened(secrets)) +
		section("These seem to hold a password, token or key. Look before you commit them:", shortened(passwords)) +
		section("Terraform has written these before. If another state has one, delete its file and its import block:", shortened(managed)) +
		section("These may list defaults, since the server could not be asked for them:", shortened(unchecked)) +
		section("In another form:", shortened(unfit))
}

func shortened(lines []string) []string { return notice.FirstFew(lines, maxNamed) }

func (r Result) nextSteps() string {
	provider := "kubernetes"
	if r.options.Form == YAML || r.options.Form == Bundle {
		provider = "kubectl"
	}
	steps := []string{
		fmt.Sprintf("1. Require kubemux/%s there as %s, and configure it for this cluster.", provider, provider),
		"2. Run terraform init and terraform apply. No object is replaced, and no pod restarts.",
	}
	if r.Files[r.options.importsFile()] != "" {
		steps = append(steps, "3. Delete "+r.options.importsFile()+".")
	}
	return section("Next:", steps)
}
