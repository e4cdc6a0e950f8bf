package acceptance

// guideTests covers every Terraform block of the README and the guides. `make test-guides` runs them.
var guideTests = []guideTest{
	{page: "README.md", blocks: []string{"Greeting"}, follow: followReadme},
	{page: "first-steps.md", blocks: []string{"kubectl_manifests"}, follow: followFirstSteps},
	{page: "connecting.md", blocks: []string{"config_context", "config_raw ="}, follow: followConnecting},
	{page: "connecting.md", blocks: []string{"load_config_file"}, notApplied: "Terraform would have to run in a pod"},
	{page: "connecting.md", blocks: []string{`variable "endpoint"`, "eks {", "gke {", "aks {", "exec {"}, follow: followLogins},
	{page: "clusters.md", blocks: []string{"cluster_id"}, notApplied: "it names one particular cluster"},
	{page: "migration.md", blocks: []string{"required_providers"}, follow: followMigration},
	{page: "ci.md", blocks: []string{"required_providers"}, follow: followCI},
	{page: "import.md", blocks: []string{"import {", `list "`}, follow: followImport},
	{page: "bundles.md", blocks: []string{"ClusterIssuer", "rule {"}, follow: followBundles},
	{page: "charts.md", blocks: []string{"required_providers", "registry_token", "moved {", "import {"}, follow: followCharts},
	{page: "for-each.md", blocks: []string{"for_each  = provider::", `"kubectl_manifests"`, "locals {"}, follow: followForEach},
	{page: "patching.md", blocks: []string{"gp2", "aws-node", "Corefile", "kubernetes_wait"}, follow: followPatching},
	{page: "ownership.md", blocks: []string{"controllers"}, follow: followControllers},
	{page: "deletion.md", blocks: []string{"moved {"}, follow: followRename},
	{page: "secrets.md", blocks: []string{"data_wo"}, follow: followRotation},
	{page: "drift.md", follow: followDriftCheck},
	{page: "examples/production", follow: followProduction},
	{page: "plans.md", blocks: []string{"dry_run"}, follow: followDryRun},
}
