package fields

import (
	"github.com/kubemux/terraform-provider-kubemux/internal/kube/builtin"
	"github.com/kubemux/terraform-provider-kubemux/internal/kube/object"
)

// DropAccountTwin takes serviceAccount out of a pod template that has lost its serviceAccountName.
// The server would fill the name in again from it.
func DropAccountTwin(edited object.Object) {
	for _, keys := range podTemplates {
		if pod := edited.Map(keys...); pod["serviceAccountName"] == nil {
			delete(pod, "serviceAccount")
		}
	}
}

// FollowAccountTwin carries the change of a pod template's serviceAccountName over to serviceAccount, or the reverse,
// and reports whether it did. The server fills a missing one from the other, and of two that differ it takes serviceAccountName.
func FollowAccountTwin(before, after object.Object) bool {
	if _, builtIn := builtin.Lookup(after.String("apiVersion"), after.String("kind")); !builtIn {
		return false
	}
	for _, keys := range podTemplates {
		old := before.Map(keys...)
		pod := after.Map(keys...)
		for name, twin := range map[string]string{"serviceAccount": "serviceAccountName", "serviceAccountName": "serviceAccount"} {
			twinLags := pod[twin] != nil && pod.String(twin) == old.String(twin)
			if twinLags && pod.String(name) != old.String(name) {
				setAccount(pod, pod.String(name))
				return true
			}
		}
	}
	return false
}

func setAccount(pod object.Object, account string) {
	for _, key := range []string{"serviceAccount", "serviceAccountName"} {
		delete(pod, key)
		if account != "" {
			pod[key] = account
		}
	}
}

// syncServiceAccount is for a body that names its account by the older serviceAccount alone, sets it to "", or has lost it.
// An apply of any of these loses to the live twin. It reports whether it has changed the merged object.
func syncServiceAccount(root *Node, merged object.Object) bool {
	for _, keys := range podTemplates {
		pod := root
		for _, key := range keys {
			pod = pod.Child(key)
		}
		desired, live, result := object.Object(pod.Desired.fields()), object.Object(pod.Live.fields()), merged.Map(keys...)
		isSet := desired["serviceAccount"] != nil || desired["serviceAccountName"] != nil
		lostOne := (result["serviceAccount"] == nil) != (result["serviceAccountName"] == nil) && live["serviceAccount"] != nil
		if !root.tree.builtIn || live == nil || !isSet && !lostOne || desired.String("serviceAccountName") != "" {
			continue
		}
		name := pod.Child("serviceAccountName")
		_, isGuarded := name.Owners.Guardian()
		account := desired.String("serviceAccount")
		if (!isGuarded || result["serviceAccountName"] == nil) && !name.Ignored() && live.String("serviceAccountName") != account {
			// The walk has made this mapping anew, since its versions differ.
			setAccount(result, account)
			return true
		}
	}
	return false
}

// DefaultPullPolicy returns the imagePullPolicy that the server gives a container without one.
func DefaultPullPolicy(container object.Object) string { return object.Text(pullPolicy(container)) }
