package cli

import (
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/kubemux/terraform-provider-kubemux/internal/cli/mirror"
	"github.com/kubemux/terraform-provider-kubemux/internal/cli/tfrc"
	"github.com/kubemux/terraform-provider-kubemux/internal/settings/version"
)

const installUsage = `Usage: terraform-provider-kubemux install [options]

Puts this binary where Terraform and OpenTofu find kubemux/kubernetes and kubemux/kubectl.

With -as-incumbents it serves hashicorp/kubernetes, gavinbunney/kubectl and alekc/kubectl from a
mirror of its own instead. That takes effect only where TF_CLI_CONFIG_FILE names the mirror's settings.

Options:
`

// standIns are the versions under which the other providers' addresses are served: late enough in
// each major version to satisfy a constraint such as ~> 2.20, and never really released.
var standIns = map[string][]string{
	"hashicorp/kubernetes": {"2.99.0", "3.99.0"},
	"gavinbunney/kubectl":  {"1.99.0"},
	"alekc/kubectl":        {"2.99.0", "3.99.0"},
}

var pinPattern = regexp.MustCompile(`^([a-z]+/[a-z]+)=v?(\d+\.\d+\.\d+(?:-[0-9A-Za-z.-]+)?)$`)

// installCommand checks all of its options before it writes, and reports only what has succeeded.
func installCommand(arguments []string, streams Streams) error {
	flags := newFlags(installUsage, streams)
	asIncumbents := flags.Bool("as-incumbents", false, "serve the addresses of hashicorp/kubernetes and the kubectl providers, so that no configuration needs an edit")
	undo := flags.Bool("undo", false, "remove what this command installed")
	directory := flags.String("dir", "", "install into this directory instead of the default one")
	var pins []mirror.Package
	flags.Func("pin", "also serve an exact version, such as hashicorp/kubernetes=2.38.0 (repeatable)", func(pin string) error {
		match := pinPattern.FindStringSubmatch(pin)
		if match == nil || standIns[match[1]] == nil {
			return errors.New("write it as hashicorp/kubernetes=2.38.0, gavinbunney/kubectl=1.19.0 or alekc/kubectl=2.1.3")
		}
		pins = append(pins, mirror.Package{Source: match[1], Version: match[2]})
		return nil
	})
	if err := parse(flags, arguments); err != nil {
		return err
	}
	if len(pins) > 0 && !*asIncumbents {
		return errors.New("-pin is for the addresses of hashicorp/kubernetes and the kubectl providers. Add -as-incumbents")
	}
	root, err := installRoot(*directory, *asIncumbents)
	if err != nil {
		return err
	}
	var report string
	switch {
	case *undo:
		report, err = uninstall(root, *asIncumbents)
	case *asIncumbents:
		report, err = installAsIncumbents(root, pins)
	default:
		report, err = install(root)
	}
	if err != nil {
		return err
	}
	_, err = io.WriteString(streams.Out, report)
	return err
}

// installRoot keeps the other providers' stand-ins out of the directory that every configuration reads.
func installRoot(directory string, asIncumbents bool) (string, error) {
	if directory != "" {
		return filepath.Abs(directory)
	}
	name := "plugins"
	if asIncumbents {
		name = "kubemux-mirror"
	}
	locations, err := tfrc.Locate()
	if err != nil {
		return "", err
	}
	// An earlier install is found again, although the preferred folder may have changed since.
	for _, folder := range []string{locations.Classic, locations.Data} {
		if root := filepath.Join(folder, name); mirror.Exists(root) {
			return root, nil
		}
	}
	return filepath.Join(locations.Preferred(), name), nil
}

func ownSources() []string { return []string{"kubemux/kubernetes", "kubemux/kubectl"} }

func ownPackages() []mirror.Package {
	return []mirror.Package{{Source: "kubemux/kubernetes", Version: version.Number}, {Source: "kubemux/kubectl", Version: version.Number}}
}

// ownExecutable is a variable so that tests can install a small file.
var ownExecutable = os.Executable

// installSelf serves this binary as the newest of each package's series, and as exactly each pin.
func installSelf(root string, series, pins []mirror.Package, files map[string]string) (string, error) {
	executable, err := ownExecutable()
	if err != nil {
		return "", err
	}
	packages, err := mirror.Choose(root, executable, slices.Concat(series, pins))
	if err != nil {
		return "", err
	}
	var report, warnings strings.Builder
	for _, pin := range pins {
		if !slices.Contains(packages, pin) {
			packages = append(packages, pin)
		}
		if mirror.Replaces(root, executable, pin) {
			fmt.Fprintf(&warnings, "\n%s has a new checksum. Where exactly that version is required, take it out of .terraform.lock.hcl.\n", pin)
		}
	}
	fmt.Fprintf(&report, "Installed this build in %s as:\n\n", root)
	for _, each := range packages {
		fmt.Fprintf(&report, "  %s\n", each)
	}
	return report.String() + warnings.String(), mirror.Install(root, executable, packages, files)
}

func install(root string) (string, error) {
	installed, err := installSelf(root, ownPackages(), nil, nil)
	return installed + hiddenFolderAdvice(root) + `
Set those as the providers' source, then run:

  terraform init

In a configuration that has used another build, first delete their blocks from .terraform.lock.hcl.
`, err
}

// hiddenFolderAdvice says how to mend CLI settings under which init would not find the install.
func hiddenFolderAdvice(root string) string {
	locations, _ := tfrc.Locate() // Without a home folder, only an override is found.
	file := locations.Hiding(root)
	if file == "" {
		return ""
	}
	served := tfrc.Mirror{Path: root, Addresses: mirror.Addresses(ownSources())}
	return fmt.Sprintf(`
%s has a provider_installation block, so init does not look in that folder.
Add this mirror to your block, and exclude its addresses from your other methods:

%s`, file, served.Alone())
}

func uninstall(root string, asIncumbents bool) (string, error) {
	count, err := mirror.Remove(root)
	if count == 0 {
		return "Nothing is installed in " + root + ".\n", err
	}
	report := fmt.Sprintf(`Removed kubemux from %s.

Before hashicorp/kubernetes or a kubectl provider reads a state that kubemux has written,
run the unpack command on it.
`, root)
	if asIncumbents {
		report += `Set TF_CLI_CONFIG_FILE back, or take the mirror out of your CLI settings.
` + unlockAdvice + `

  terraform init
`
	}
	return report, err
}
