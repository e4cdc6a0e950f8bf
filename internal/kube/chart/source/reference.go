package source

import (
	"errors"
	"net/url"
	"strings"

	"github.com/Masterminds/semver/v3"
	oras "oras.land/oras-go/v2/registry"
)

// reference is the parts of oci://host/name:tag@digest. The tag and the digest may be "".
type reference struct {
	host, name, tag, digest string
	// login is the one that was written into the URL, or nil.
	login *Login
}

func parseReference(text string) (reference, error) {
	address, err := parseURL(text)
	if err != nil {
		return reference{}, err
	}
	tagged, digest, hasDigest := strings.Cut(strings.Trim(address.Path, "/"), "@")
	name, tag, hasTag := strings.Cut(tagged, ":")
	ref := reference{host: apiHost(address.Host), name: name, tag: tagOf(tag), digest: digest, login: takeLogin(address)}
	switch {
	case oras.Reference{Repository: name}.ValidateRepository() != nil:
		return reference{}, errors.New("it is not a valid name in a registry. Write it in lower case, as in oci://registry.example.com/shop/charts/web")
	case hasTag && !isTag(ref.tag):
		return reference{}, errors.New("its tag is not valid. Put a constraint into version")
	case hasDigest && (digest == "" || asDigest(digest) != digest):
		return reference{}, errors.New("its digest is not valid. Write @sha256: and the 64 digits that helm push or helm pull prints")
	}
	return ref, nil
}

// url returns the chart's place as a login's URL would name it.
func (r reference) url(scheme string) *url.URL {
	return &url.URL{Scheme: scheme, Host: r.host, Path: "/" + r.name}
}

// hasMovingTag reports whether the reference names one version today, and may name another tomorrow.
func (r reference) hasMovingTag() bool {
	_, isVersion := versionOf(r.tag)
	return r.tag != "" && r.digest == "" && !isVersion
}

// tagOf returns the tag of a version. A tag cannot hold a "+": https://github.com/helm/helm/issues/10166
func tagOf(version string) string { return strings.ReplaceAll(version, "+", "_") }

// versionOf returns the version that a tag stands for. A tag such as "latest", "1.2" or "20240101" stands for none.
func versionOf(tag string) (string, bool) {
	version := strings.ReplaceAll(tag, "_", "+")
	_, err := semver.StrictNewVersion(strings.TrimPrefix(version, "v"))
	return version, err == nil
}

func isTag(text string) bool {
	return oras.Reference{Reference: text}.ValidateReferenceAsTag() == nil
}
