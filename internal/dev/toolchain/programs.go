package toolchain

import (
	"fmt"
	"os"
)

// The pinned programs.
var (
	Etcd = Program{
		Name: "etcd", Version: "3.4.16", Package: "etcd", VersionFlag: "--version", Suits: `etcd Version: 3\.[4-9]`,
	}
	APIServer         = kubernetes("kube-apiserver", "1.34.3", `v1\.34\.`)
	ControllerManager = kubernetes("kube-controller-manager", "1.34.3", `v1\.34\.`)
	// OldAPIServer and OldControllerManager still serve every beta API that has a typed resource.
	OldAPIServer         = kubernetes("kube-apiserver", "1.21.2", "")
	OldControllerManager = kubernetes("kube-controller-manager", "1.21.2", "")

	Terraform = terraform("1.15.5", `Terraform v1\.(1[5-9]|[2-9]\d)\.`)
	// OldestTerraform is the oldest CLI that the provider supports.
	OldestTerraform = terraform("1.3.9", `Terraform v1\.3\.9\b`)
	OpenTofu        = Program{
		Name: "tofu", Version: "1.11.5", Package: "opentofu", VersionFlag: "version", Suits: `OpenTofu v1\.(1[1-9]|[2-9]\d)\.`,
	}

	// The incumbents, which tests run as black boxes.
	Hashicorp3 = hashicorp("terraform-provider-kubernetes", "3.1.0")
	Hashicorp2 = hashicorp("terraform-provider-kubernetes", "2.38.0")
	Alekc2     = Program{
		Name: "terraform-provider-kubectl", Version: "2.1.3", Package: "terraform-provider-kubectl",
	}

	// Helm is what the order of hooks is checked against.
	Helm = Program{Name: "helm", Version: "4.2.0", Package: "kubernetes-helm"}

	// Crane serves the OCI registry of the chart tests.
	Crane = Program{Name: "crane", Version: "0.21.6", Package: "crane"}

	// HelmProvider is hashicorp/helm, which the Helm guides use.
	HelmProvider = hashicorp("terraform-provider-helm", "3.1.2")
	// HelmProvider2 writes the older state that a moved block must read too.
	HelmProvider2 = hashicorp("terraform-provider-helm", "2.17.0")

	// Kubectl is what the benchmark sets beside a bundle.
	Kubectl = Program{Name: "kubectl", Version: "1.34.3", Package: "kubernetes-client"}

	Linter = Program{
		Name: "golangci-lint", Version: "2.12.2", Package: "golangci-lint", VersionFlag: "version", Suits: `version v?2\.12\.`,
	}
	GoReleaser = Program{Name: "goreleaser", Version: "2.11.2", Package: "goreleaser", VersionFlag: "--version", Suits: `GitVersion:\s+v?2\.`}
)

// CLI returns the program that KUBEMUX_TEST_CLI names: terraform (the default), oldest or tofu.
func CLI() (Program, error) {
	name := os.Getenv("KUBEMUX_TEST_CLI")
	program, ok := map[string]Program{"": Terraform, "terraform": Terraform, "oldest": OldestTerraform, "tofu": OpenTofu}[name]
	if !ok {
		return program, fmt.Errorf("KUBEMUX_TEST_CLI is %q. Set it to terraform, oldest or tofu", name)
	}
	return program, nil
}

func kubernetes(name, version, suits string) Program {
	return Program{Name: name, Version: version, Package: "kubernetes-server", VersionFlag: "--version", Suits: suits}
}

func hashicorp(name, version string) Program {
	return Program{Name: name, Version: version, Package: name}
}

func terraform(version, suits string) Program {
	program := hashicorp("terraform", version)
	program.VersionFlag, program.Suits = "version", suits
	return program
}
