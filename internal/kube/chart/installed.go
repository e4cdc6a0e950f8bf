package chart

import (
	"compress/gzip"
	"context"
	"encoding/base64"
	"encoding/json"
	"fmt"
	"io"
	"slices"
	"strconv"
	"strings"

	chartutil "helm.sh/helm/v4/pkg/chart/v2/util"
	"k8s.io/apimachinery/pkg/util/sets"
	"k8s.io/apimachinery/pkg/util/validation"

	"github.com/kubemux/terraform-provider-kubemux/internal/kube/bundle"
	"github.com/kubemux/terraform-provider-kubemux/internal/kube/cluster"
	"github.com/kubemux/terraform-provider-kubemux/internal/kube/engine"
	"github.com/kubemux/terraform-provider-kubemux/internal/kube/object"
)

// Check refuses a name or a namespace that Helm would refuse.
func (r Release) Check() error {
	if err := checkName(r.Name); err != nil {
		return err
	}
	if len(validation.IsDNS1123Label(r.Namespace)) > 0 {
		return fmt.Errorf("%q is no name for a namespace. Use at most 63 lower-case letters, digits and hyphens", r.Namespace)
	}
	return nil
}

func checkName(name string) error {
	if chartutil.ValidateReleaseName(name) != nil {
		return fmt.Errorf("%q is no name for a release. Use at most 53 lower-case letters, digits, hyphens and dots", name)
	}
	return nil
}

// ID is how an import names a release.
func (r Release) ID() string { return r.Namespace + "/" + r.Name }

// Installed is a release as Helm has recorded it.
type Installed struct {
	Release                    Release
	Chart, Version, AppVersion string
	// Kind is that of the records: Secret or ConfigMap.
	Kind string

	// deployed says that its last install or upgrade has succeeded.
	deployed  bool
	values    map[string]any
	documents []document
}

// Documents returns what Helm has applied, with its hooks.
func (i *Installed) Documents() bundle.Documents { return bundleOf(i.documents) }

// Selector selects the records.
func (r Release) Selector() string { return "owner=helm,name=" + r.Name }

// recordKinds are what Helm's drivers store a release in.
var recordKinds = []string{"Secret", "ConfigMap"}

// listRecords returns the metadata of a release's records. Without a namespace, it looks in all.
func listRecords(ctx context.Context, eng *engine.Engine, collection object.Ref, release Release) ([]object.Object, error) {
	var records []object.Object
	for record, err := range eng.List(ctx, collection, engine.AllNamespaces, cluster.Query{Labels: release.Selector(), MetadataOnly: true}) {
		if err != nil {
			return nil, err
		}
		records = append(records, record)
	}
	return records, nil
}

// FindInstalled returns nil if Helm has no such release. The name must have passed Check.
func FindInstalled(ctx context.Context, eng *engine.Engine, release Release) (*Installed, error) {
	for _, kind := range recordKinds {
		collection := object.Ref{APIVersion: "v1", Kind: kind, Namespace: release.Namespace}
		records, err := listRecords(ctx, eng, collection, release)
		if err != nil {
			return nil, err
		}
		slices.SortFunc(records, func(a, b object.Object) int { return revisionOf(b) - revisionOf(a) })
		if len(records) > 0 && statusOf(records[0]) != "uninstalled" {
			return readRecords(ctx, eng, collection, release, records)
		}
	}
	return nil, nil
}

// FindManaged returns a release of that name whose objects are still Helm's, or nil. Without a namespace, it looks in all.
func FindManaged(ctx context.Context, eng *engine.Engine, wanted Release) (*Release, error) {
	if err := checkName(wanted.Name); err != nil {
		return nil, err
	}
	namespaces, err := namespacesOf(ctx, eng, wanted)
	if err != nil {
		return nil, err
	}
	for _, namespace := range namespaces {
		installed, err := FindInstalled(ctx, eng, Release{Name: wanted.Name, Namespace: namespace})
		if err != nil {
			return nil, err
		}
		if installed == nil {
			continue
		}
		isHelms, err := installed.isHelms(ctx, eng)
		if err != nil || isHelms {
			return &installed.Release, err
		}
	}
	return nil, nil
}

func namespacesOf(ctx context.Context, eng *engine.Engine, release Release) ([]string, error) {
	if release.Namespace != "" {
		return []string{release.Namespace}, nil
	}
	namespaces := sets.New[string]()
	for _, kind := range recordKinds {
		records, err := listRecords(ctx, eng, object.Ref{APIVersion: "v1", Kind: kind}, release)
		if err != nil {
			return nil, err
		}
		for _, record := range records {
			namespaces.Insert(record.Ref().Namespace)
		}
	}
	return sets.List(namespaces), nil
}

func revisionOf(record object.Object) int {
	revision, _ := strconv.Atoi(record.String("metadata", "labels", "version")) // What has none comes last.
	return revision
}

func statusOf(record object.Object) string { return record.String("metadata", "labels", "status") }

// readRecords takes the newest first. After an upgrade that has not succeeded, the objects of the last one that did are there too.
func readRecords(ctx context.Context, eng *engine.Engine, ref object.Ref, release Release, records []object.Object) (*Installed, error) {
	ref.Name = records[0].Ref().Name
	newest, err := readRecord(ctx, eng, ref, release)
	at := slices.IndexFunc(records, func(record object.Object) bool { return statusOf(record) == "deployed" })
	if err != nil || at < 0 {
		return newest, err
	}
	if at == 0 {
		newest.deployed = true
		return newest, nil
	}
	ref.Name = records[at].Ref().Name
	deployed, err := readRecord(ctx, eng, ref, release)
	if err != nil {
		return nil, err
	}
	has := newest.Documents()
	for _, d := range deployed.documents {
		if _, found := has[d.key()]; !found && len(d.events) == 0 {
			newest.documents = append(newest.documents, d)
		}
	}
	return newest, nil
}

// record has the fields that Helm 3 and 4 store alike.
type record struct {
	Version  int
	Manifest string
	Hooks    []struct{ Path, Manifest string }
	Config   map[string]any
	Chart    struct {
		Metadata struct{ Name, Version, AppVersion string }
	}
}

func readRecord(ctx context.Context, eng *engine.Engine, ref object.Ref, release Release) (*Installed, error) {
	holder, err := eng.Require(ctx, ref)
	if err != nil {
		return nil, err
	}
	stored, err := decodeRecord(textAt(ref, object.Keys("data"), holder.String("data", "release")))
	if err != nil {
		return nil, fmt.Errorf("%s is no record of Helm 3 or 4: %w. Check the release with helm history", ref, err)
	}
	release.Revision = stored.Version
	about := stored.Chart.Metadata
	found := &Installed{Release: release, Chart: about.Name, Version: about.Version, AppVersion: about.AppVersion, Kind: ref.Kind, values: stored.Config}
	files := []file{{Name: ref.String(), Text: stored.Manifest}}
	for _, hook := range stored.Hooks {
		files = append(files, file{Name: hook.Path, Text: hook.Manifest})
	}
	for _, each := range files {
		documents, err := reader{release: release}.read(each, false)
		if err != nil {
			return nil, err
		}
		found.documents = append(found.documents, documents...)
	}
	found.documents = reader{release: release}.withAnObject(found.documents)
	return found, nil
}

func decodeRecord(text string) (stored record, err error) {
	unpacked, err := gzip.NewReader(base64.NewDecoder(base64.StdEncoding, strings.NewReader(text)))
	if err != nil {
		return stored, err
	}
	err = json.NewDecoder(io.LimitReader(unpacked, object.MaxBundle)).Decode(&stored)
	return stored, err
}
