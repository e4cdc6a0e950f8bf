package cli

import (
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/kubemux/terraform-provider-kubemux/internal/cli/mirror"
	"github.com/kubemux/terraform-provider-kubemux/internal/cli/tfrc"
)

const (
	settingsFile = "kubemux.tfrc"
	// tofuSettingsFile is written where OpenTofu's settings differ from Terraform's.
	tofuSettingsFile = "kubemux-tofu.tfrc"
	settingsHeader   = "# A copy of your CLI settings, with kubemux's mirror. To change it, edit the originals and install again.\n"
)

// unlockAdvice does without init -upgrade, which would move every other provider too.
const unlockAdvice = `In each configuration, delete the folder .terraform/providers, and the blocks of hashicorp/kubernetes
and the kubectl provider in .terraform.lock.hcl. Then run:`

// originPattern finds the user's own TF_CLI_CONFIG_FILE in the settings that have taken its place.
var originPattern = regexp.MustCompile(`(?m)^# Original: (".*")$`)

// installAsIncumbents also writes CLI settings that keep these addresses from the registry,
// so that Terraform cannot pick a real release in place of a stand-in.
func installAsIncumbents(root string, pins []mirror.Package) (string, error) {
	packages := ownPackages()
	sources := ownSources()
	for _, source := range slices.Sorted(maps.Keys(standIns)) {
		sources = append(sources, source)
		for _, number := range standIns[source] {
			packages = append(packages, mirror.Package{Source: source, Version: number})
		}
	}
	served := tfrc.Mirror{Path: root, Addresses: mirror.Addresses(sources)}
	override, err := usersOverride()
	if err != nil {
		return "", err
	}
	locations, err := tfrc.Locate()
	if err != nil && tfrc.Override() == "" {
		return "", err
	}
	files, err := mergedSettings(locations, served, override)
	if err != nil {
		return "", err
	}
	withoutVariable, err := locations.Merge(nil, served)
	if err != nil {
		return "", err
	}
	installed, err := installSelf(root, packages, pins, files)
	if err != nil {
		return "", err
	}
	exports := fmt.Sprintf("  export TF_CLI_CONFIG_FILE=%q\n  terraform init\n", filepath.Join(root, settingsFile))
	if files[tofuSettingsFile] != "" {
		exports += fmt.Sprintf("\nOr, with your settings for OpenTofu:\n\n  export TF_CLI_CONFIG_FILE=%q\n  tofu init\n", filepath.Join(root, tofuSettingsFile))
	}
	backToOwn := "unset the variable"
	if override != "" {
		backToOwn = fmt.Sprintf("set the variable back to %q", override)
	}
	return fmt.Sprintf(`%s
%s

%s
That file holds a copy of your CLI settings and logins, and only you can read it. To log in or out,
%s first. After that, or any change to your settings, run this command again.

To do without the variable, add this to your own CLI settings:

%s
If a configuration requires an exact version, install again with --pin, as in
--pin hashicorp/kubernetes=2.38.0.
`, installed, unlockAdvice, exports, backToOwn, withoutVariable), nil
}

// mergedSettings returns the text of each settings file, by its name.
func mergedSettings(locations tfrc.Locations, served tfrc.Mirror, override string) (map[string]string, error) {
	header := settingsHeader
	terraform, tofu := locations.TerraformFiles(), locations.TofuFiles()
	switch {
	case override != "":
		header += fmt.Sprintf("# Original: %q\n", override)
		terraform, tofu = []string{override}, []string{override}
	case len(terraform) == 0:
		terraform = tofu
	}
	originals := map[string][]string{settingsFile: terraform}
	// A file of an earlier install may still be exported, so it must not go stale.
	_, err := os.Stat(filepath.Join(served.Path, tofuSettingsFile))
	if err == nil || !slices.Equal(terraform, tofu) {
		originals[tofuSettingsFile] = tofu
	}
	texts := map[string]string{}
	for name, files := range originals {
		text, err := locations.Merge(files, served)
		if err != nil {
			return nil, err
		}
		texts[name] = header + text
	}
	return texts, nil
}

// usersOverride returns the file that the user's TF_CLI_CONFIG_FILE names, or named before our export.
func usersOverride() (string, error) {
	file := tfrc.Override()
	if file == "" {
		return "", nil
	}
	if !slices.Contains([]string{settingsFile, tofuSettingsFile}, filepath.Base(file)) {
		return filepath.Abs(file)
	}
	data, err := os.ReadFile(file)
	if os.IsNotExist(err) {
		return "", nil // The export has outlived an undo.
	}
	if err != nil {
		return "", err
	}
	if !strings.HasPrefix(string(data), settingsHeader) && !mirror.Exists(filepath.Dir(file)) {
		return filepath.Abs(file)
	}
	match := originPattern.FindSubmatch(data)
	if match == nil {
		return "", nil
	}
	return strconv.Unquote(string(match[1]))
}
