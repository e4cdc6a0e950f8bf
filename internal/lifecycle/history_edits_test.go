package lifecycle_test

import (
	"maps"
	"slices"
	"strconv"

	"github.com/kubemux/terraform-provider-kubemux/internal/kube/object"
)

// bodyEdit is one step from a body to another.
type bodyEdit struct {
	name          string
	before, after object.Object
	addsZero      bool
}

// otherTexts gives a valid change for the texts that cannot simply grow by a letter.
var otherTexts = map[string]string{
	"TCP": "SCTP", "UDP": "SCTP", "NodePort": "ClusterIP", "ClientIP": "None",
	"Exists": "Equal", "In": "NotIn", "NoSchedule": "PreferNoSchedule", "NoExecute": "NoSchedule",
	"RollingUpdate": "OnDelete", "Forbid": "Replace", "Default": "ClusterFirst", "Never": "IfNotPresent",
	"shop:1": "shop:latest", "metadata.name": "metadata.namespace", "0 0 29 2 *": "1 0 29 2 *",
	"0.1": "0.2", "64Mi": "0.125Gi", "1024Mi": "2048Mi", "b25l": "dHdv",
	"127.0.0.0/16": "127.0.0.0/8", "127.0.1.0/24": "127.0.2.0/24",
}

// rivals gives, by kind and path, a value of another shape. No edit of a single key leads to it.
var rivals = map[string]any{
	"Deployment spec.strategy":                                   map[string]any{"type": "Recreate"},
	"Deployment spec.template.spec.containers[0].env[0]":         map[string]any{"name": "MODE", "valueFrom": map[string]any{"fieldRef": map[string]any{"fieldPath": "spec.nodeName"}}},
	"Deployment spec.template.spec.containers[0].livenessProbe":  map[string]any{"tcpSocket": map[string]any{"port": int64(8080)}},
	"Deployment spec.template.spec.containers[0].readinessProbe": map[string]any{"httpGet": map[string]any{"port": "web"}},
	"Deployment spec.template.spec.volumes[0]":                   map[string]any{"name": "settings", "emptyDir": map[string]any{}},
	"Deployment spec.template.spec.volumes[1]":                   map[string]any{"name": "scratch"},
	"Service spec.type":                                          "LoadBalancer",
}

// zeros gives, by kind, the fields that are set to false, 0 or "". The server keeps some of them, and leaves others out.
var zeros = map[string]map[string]any{
	"Deployment": {
		"spec.paused": false, "spec.minReadySeconds": int64(0), "metadata.labels.blank": "",
		"spec.template.spec.automountServiceAccountToken":     false,
		"spec.template.spec.enableServiceLinks":               false,
		"spec.template.spec.hostNetwork":                      false,
		"spec.template.spec.terminationGracePeriodSeconds":    int64(0),
		"spec.template.spec.securityContext.runAsGroup":       int64(0),
		"spec.template.spec.tolerations[1].tolerationSeconds": int64(0),
		"spec.template.spec.tolerations[0].value":             "",
		"spec.template.spec.nodeSelector.blank":               "",
		"spec.template.spec.containers[0].workingDir":         "",
		"spec.template.spec.volumes[0].configMap.optional":    false,
	},
	"Service":   {"spec.selector.blank": "", "spec.ports[2].targetPort": int64(0), "spec.externalName": ""},
	"Router":    {"spec.limits.writes": int64(0), "spec.free.off": false, "spec.selector.blank": "", "spec.steps[1].level": int64(0)},
	"ConfigMap": {"data.empty": "", "immutable": false},
	"Secret":    {"stringData.empty": ""},
	"DaemonSet": {"spec.revisionHistoryLimit": int64(0), "spec.template.spec.containers[0].securityContext.allowPrivilegeEscalation": false},
	"CronJob":   {"spec.failedJobsHistoryLimit": int64(0), "spec.jobTemplate.spec.ttlSecondsAfterFinished": int64(0)},
}

func zeroEditsOf(body object.Object) []bodyEdit {
	var edits []bodyEdit
	kind := body.String("kind")
	for _, name := range slices.Sorted(maps.Keys(zeros[kind])) {
		path, _ := object.ParsePath(name) // The table holds valid paths.
		with := withValue(body, path, zeros[kind][name])
		edits = append(edits,
			bodyEdit{name: kind + "/add_zero_" + name, before: body, after: with, addsZero: true},
			bodyEdit{name: kind + "/remove_zero_" + name, before: with, after: body},
		)
	}
	return edits
}

// editsOf removes, adds and changes each key and list item of a body, and reverses each list.
// The server will refuse some of the results.
func editsOf(body object.Object) []bodyEdit {
	edits := zeroEditsOf(body)
	body.Walk(func(path object.Path, value any) bool {
		isIdentity := len(path) == 1 && slices.Contains([]string{"apiVersion", "kind", "metadata"}, path[0].Key)
		if isIdentity {
			return true
		}
		add := func(verb string, before, after object.Object) {
			edits = append(edits, bodyEdit{name: body.String("kind") + "/" + verb + "_" + path.String(), before: before, after: after})
		}
		add("remove", body, withValue(body, path, nil))
		add("add", withValue(body, path, nil), body)
		if other := otherValue(value); other != nil {
			add("change", body, withValue(body, path, other))
		}
		if rival := rivals[body.String("kind")+" "+path.String()]; rival != nil {
			add("swap", body, withValue(body, path, rival))
			add("swap_back", withValue(body, path, rival), body)
		}
		return true
	})
	return edits
}

// otherValue returns a different value of the same type, or nil.
func otherValue(value any) any {
	switch value := value.(type) {
	case bool:
		return !value
	case int64:
		return value + 1
	case string:
		if other, listed := otherTexts[value]; listed {
			return other
		}
		return value + "x"
	case []any:
		if len(value) > 1 {
			reversed := slices.Clone(value)
			slices.Reverse(reversed)
			return reversed
		}
	}
	return nil
}

// withValue returns a copy of a body with another value at a path. Nil removes the key or item.
func withValue(body object.Object, path object.Path, value any) object.Object {
	fields, _ := replaceAt(map[string]any(body.Copy()), path, value).(map[string]any)
	return fields
}

func replaceAt(parent any, path object.Path, value any) any {
	if len(path) == 0 {
		return value
	}
	key := path[0].Key
	if items, isList := parent.([]any); isList {
		i, _ := strconv.Atoi(key)
		items[i] = replaceAt(items[i], path[1:], value)
		return slices.DeleteFunc(items, func(item any) bool { return item == nil })
	}
	fields, _ := parent.(map[string]any)
	fields[key] = replaceAt(fields[key], path[1:], value)
	if fields[key] == nil {
		delete(fields, key)
	}
	return fields
}
