package source

import (
	"fmt"
	"net/url"
	"regexp"
	"strings"

	"github.com/kubemux/terraform-provider-kubemux/internal/kube/notice"
)

// chartError is every error that leaves the package. It names the chart, and shows no secret that is part of a URL.
type chartError struct {
	spec  Spec
	cause error
}

func (e *chartError) Error() string {
	name := fmt.Sprintf("chart %q", displayed(e.spec.Chart))
	if e.spec.Repository != "" {
		name += " from " + displayed(e.spec.Repository)
	}
	return name + ": " + withoutURLSecrets(e.cause.Error())
}

func (e *chartError) Unwrap() error { return e.cause }

// displayed returns a name or a path as it is, and a URL without its login and query.
func displayed(text string) string {
	scheme, _, isURL := strings.Cut(text, "://")
	if !isURL {
		return text
	}
	address, err := url.Parse(text)
	if err != nil {
		// There is no telling where its password ends.
		return scheme + "://..."
	}
	return displayedURL(address)
}

func displayedURL(address *url.URL) string {
	return address.Scheme + "://" + address.Host + address.Path
}

// withoutURLSecrets cleans the URLs that other packages quote in their errors.
func withoutURLSecrets(message string) string {
	message = regexp.MustCompile(`://[^/\s"]*@`).ReplaceAllString(message, "://")
	return regexp.MustCompile(`(/[^\s"?]*)\?[^\s"]+`).ReplaceAllString(message, "$1")
}

// someOf lists the first few of many names.
func someOf(names []string) string {
	const shown = 5
	return strings.Join(notice.FirstFew(names, shown), ", ")
}
