package source

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"slices"
	"strings"

	"github.com/Masterminds/semver/v3"
)

// fromRegistry returns the archive of a chart in an OCI registry.
func (c Client) fromRegistry(ctx context.Context, address string, want wanted) ([]byte, error) {
	ref, err := parseReference(address)
	if err != nil {
		return nil, err
	}
	if ref.tag != "" && want.version != "" && ref.tag != tagOf(want.version) {
		return nil, fmt.Errorf("its tag is %s, but version is %q. Remove one of them", ref.tag, want.version)
	}
	r := c.connect(ref)
	defer r.close()
	if digest := asDigest(want.known.Digest); digest != "" && ref.hasMovingTag() {
		// The tag may name another version by now, and only the digest leads back to the known one.
		if archive, err := r.archive(ctx, digest); !hasStatus(err, http.StatusNotFound) {
			return archive, err
		}
	}
	found, err := r.find(ctx, want)
	if err != nil {
		return nil, err
	}
	digest := found.chartDigest()
	if digest == "" {
		return nil, errors.New("what the registry has there is not a Helm chart. Check that the name is not that of an image")
	}
	return r.archive(ctx, digest)
}

func (r *registry) archive(ctx context.Context, digest string) ([]byte, error) {
	return r.client.Downloads.once(ctx, r.keyOf("blobs/"+digest), func() ([]byte, error) {
		return throughCache(ctx, digest, func() ([]byte, error) {
			answer, err := r.get(ctx, archiveRequest(&url.URL{Path: "blobs/" + digest}))
			return answer.data, err
		})
	})
}

// find returns the manifest of the version that is wanted.
func (r *registry) find(ctx context.Context, want wanted) (manifest, error) {
	if r.ref.digest != "" {
		return r.findByDigest(ctx, cmp.Or(r.ref.tag, tagOf(want.version)))
	}
	// An exact version needs no list of tags, which not every login may read.
	exact := cmp.Or(want.known.Version, want.version)
	if _, err := semver.NewVersion(exact); err == nil || r.ref.tag != "" {
		found, err := r.manifest(ctx, cmp.Or(r.ref.tag, tagOf(exact)))
		if !hasStatus(err, http.StatusNotFound) {
			return found, err
		}
	}
	versions, err := r.versions(ctx)
	if err != nil {
		return manifest{}, err
	}
	if r.ref.tag != "" {
		return manifest{}, fmt.Errorf("it has no tag %s. Choose one that exists: %s", r.ref.tag, someVersions(newestFirst(versions)))
	}
	// Helm does not see the tags that start with "v". So they count only where it would find none.
	version, err := want.pick(slices.DeleteFunc(slices.Clone(versions), func(v string) bool { return strings.HasPrefix(v, "v") }))
	if err != nil {
		version, err = want.pick(versions)
	}
	if err != nil {
		return manifest{}, err
	}
	return r.manifest(ctx, tagOf(version))
}

// findByDigest refuses, as Helm does, a tag that exists and names something else.
func (r *registry) findByDigest(ctx context.Context, tag string) (manifest, error) {
	if isTag(tag) {
		tagged, err := r.rawManifest(ctx, tag)
		if err != nil && !hasStatus(err, http.StatusNotFound) {
			return manifest{}, err
		}
		if err == nil && digestOf(tagged) != r.ref.digest {
			return manifest{}, fmt.Errorf("its version %s has the digest %s, not the one in chart. Correct or remove one of them", tag, digestOf(tagged))
		}
	}
	return r.manifest(ctx, r.ref.digest)
}

// manifest is an OCI image manifest, or an index of them.
type manifest struct {
	Layers    []descriptor `json:"layers"`
	Manifests []descriptor `json:"manifests"`
}

type descriptor struct {
	MediaType string `json:"mediaType"`
	Digest    string `json:"digest"`
}

// chartDigest returns the digest of the chart's archive, or "". Helm wrote the second media type before 3.7.
func (m manifest) chartDigest() string {
	for _, layer := range m.Layers {
		if layer.MediaType == "application/vnd.cncf.helm.chart.content.v1.tar+gzip" || layer.MediaType == "application/tar+gzip" {
			return asDigest(layer.Digest)
		}
	}
	return ""
}

// manifest returns what a tag or a digest names. Of an index, it returns the first of its manifests that is a chart's.
func (r *registry) manifest(ctx context.Context, name string) (manifest, error) {
	// An index may also hold a chart's image for each platform, and their attestations.
	const maxMembers = 32
	found, err := r.decodedManifest(ctx, name)
	if err != nil {
		return manifest{}, err
	}
	for _, member := range found.Manifests[:min(len(found.Manifests), maxMembers)] {
		digest := asDigest(member.Digest)
		if digest == "" {
			continue
		}
		if inner, err := r.decodedManifest(ctx, digest); err != nil || inner.chartDigest() != "" {
			return inner, err
		}
	}
	return found, nil
}

func (r *registry) decodedManifest(ctx context.Context, name string) (manifest, error) {
	var decoded manifest
	data, err := r.rawManifest(ctx, name)
	if err == nil && json.Unmarshal(data, &decoded) != nil {
		return manifest{}, errNoRegistry
	}
	return decoded, err
}

var errNoRegistry = errors.New("the server does not answer as an OCI registry. Check the address, and write https:// for an HTTP repository")

func (r *registry) rawManifest(ctx context.Context, name string) ([]byte, error) {
	path := "manifests/" + name
	return r.client.Downloads.once(ctx, r.keyOf(path), func() ([]byte, error) {
		accepted := "application/vnd.oci.image.manifest.v1+json, application/vnd.oci.image.index.v1+json, application/vnd.docker.distribution.manifest.v2+json"
		answer, err := r.get(ctx, request{url: &url.URL{Path: path}, header: http.Header{"Accept": {accepted}}, limit: maxManifest})
		if err != nil {
			return nil, err
		}
		digest := asDigest(answer.header.Get("Docker-Content-Digest"))
		if strings.HasPrefix(name, digestPrefix) {
			digest = name
		}
		return answer.data, verify(answer.data, digest, "the registry's manifest")
	})
}

// versions returns the versions that the tags stand for.
func (r *registry) versions(ctx context.Context) ([]string, error) {
	listed, err := r.client.Downloads.once(ctx, r.keyOf("tags"), func() ([]byte, error) {
		tags, err := r.tags(ctx)
		return []byte(strings.Join(tags, "\n")), err
	})
	var versions []string
	for tag := range strings.SplitSeq(string(listed), "\n") {
		if version, ok := versionOf(tag); ok {
			versions = append(versions, version)
		}
	}
	return versions, err
}

func (r *registry) tags(ctx context.Context) ([]string, error) {
	// Some registries give as few as 50 tags a page.
	const maxPages = maxVersions / 50
	var tags []string
	page := &url.URL{Path: "tags/list"}
	for range maxPages {
		answer, err := r.get(ctx, request{url: page, limit: maxManifest})
		if err != nil {
			return nil, err
		}
		var listed struct {
			Tags []string `json:"tags"`
		}
		if json.Unmarshal(answer.data, &listed) != nil {
			return nil, errNoRegistry
		}
		tags = append(tags, slices.DeleteFunc(listed.Tags, func(tag string) bool { return !isTag(tag) })...)
		if len(tags) > maxVersions {
			break
		}
		next := nextQuery(answer.header.Get("Link"))
		if next == "" || next == page.RawQuery {
			return tags, nil
		}
		page.RawQuery = next
	}
	return nil, errors.New("it has more tags than can be read. Set version to an exact one")
}

// nextQuery reads a header such as `</v2/shop/tags/list?last=1.0.0>; rel="next"`. Only the query is taken, so it cannot lead to another host.
func nextQuery(link string) string {
	target, _, _ := strings.Cut(link, ">")
	_, query, _ := strings.Cut(target, "?")
	return query
}
