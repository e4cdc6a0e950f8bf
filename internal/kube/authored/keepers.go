package authored

import (
	"slices"
	"strings"

	"github.com/kubemux/terraform-provider-kubemux/internal/kube/claims"
	"github.com/kubemux/terraform-provider-kubemux/internal/kube/fields"
	"github.com/kubemux/terraform-provider-kubemux/internal/kube/object"
)

// Keeper says who looks after an object, other than people. Its text completes "left out:".
type Keeper string

// The keepers.
const (
	People      Keeper = ""
	Owner       Keeper = "owned by another object"
	Cluster     Keeper = "made by the cluster or a controller"
	Terminating Keeper = "being deleted"
	HelmRecord  Keeper = "Helm's release records"
	Helm        Keeper = "managed by Helm"
	ArgoCD      Keeper = "managed by Argo CD"
	Flux        Keeper = "managed by Flux"
	Fleet       Keeper = "managed by Fleet"
)

// Deploys reports whether the keeper is a tool that applies people's files, which Terraform could take over from.
func (k Keeper) Deploys() bool { return slices.Contains([]Keeper{Helm, ArgoCD, Flux, Fleet}, k) }

// KeeperOf judges a live object by itself.
func KeeperOf(live object.Object, managers fields.Managers) Keeper {
	switch {
	case len(live.List("metadata", "ownerReferences")) > 0:
		return Owner
	case isHelmRecord(live):
		return HelmRecord
	case live.Terminating():
		return Terminating
	}
	maker := fields.Maker(live, managers)
	if tool := deployer(live, maker); tool != People {
		return tool
	}
	if isMadeByCluster(live, managers) || maker.Class == fields.Controller && !maker.IsConsole() {
		return Cluster
	}
	return People
}

// isHelmRecord knows both of Helm's stores: https://helm.sh/docs/topics/advanced/#storage-backends
func isHelmRecord(live object.Object) bool {
	return live.String("metadata", "labels", "owner") == "helm" && strings.HasPrefix(live.Ref().Name, "sh.helm.release.v1.")
}

// deployer does not go by the label managed-by, which helm template leaves on the files that people apply themselves.
func deployer(live object.Object, maker fields.Owner) Keeper {
	hasLabel := func(key string) bool { return live.Field("metadata", "labels", key) != nil }
	hasAnnotation := func(key string) bool { return live.Field("metadata", "annotations", key) != nil }
	byHelm := slices.ContainsFunc(live.Maps("metadata", "managedFields"), func(entry object.Object) bool {
		return strings.Contains(strings.ToLower(entry.String("manager")), "helm")
	})
	switch {
	case hasAnnotation("argocd.argoproj.io/tracking-id"), hasLabel("argocd.argoproj.io/instance"), strings.HasPrefix(maker.Manager, "argocd"):
		return ArgoCD
	case maker.Manager == "fleetagent":
		return Fleet
	case hasLabel("kustomize.toolkit.fluxcd.io/name"), hasLabel("helm.toolkit.fluxcd.io/name"), maker.Class == fields.GitOps:
		return Flux
	case hasAnnotation(claims.HelmRelease), hasAnnotation(claims.HelmHook) && byHelm:
		return Helm
	}
	return People
}

// isMadeByCluster knows the objects whose managers do not say so.
func isMadeByCluster(live object.Object, managers fields.Managers) bool {
	ref := live.Ref()
	switch ref.StoredKind() {
	case "Event":
		return true
	case "ServiceAccount":
		return ref.IsDefaultAccount() && !isEdited(live, managers)
	case "ConfigMap":
		return ref.Name == "kube-root-ca.crt"
	case "PersistentVolume":
		return live.Field("metadata", "annotations", "pv.kubernetes.io/provisioned-by") != nil
	case "Lease.coordination.k8s.io":
		// Any program that elects a leader renews one, under a name that no list could know.
		return live.Field("spec", "renewTime") != nil
	}
	return false
}

// isEdited reports whether people have set anything on a ServiceAccount. Before 1.24, the cluster lists its token there.
func isEdited(account object.Object, managers fields.Managers) bool {
	body := fields.Authored(account, managers).Object
	delete(body, "secrets")
	return !object.Equal(body, object.Outline(account.Ref()))
}
