package workspace

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/kubemux/terraform-provider-kubemux/internal/cli/mirror"
	"github.com/kubemux/terraform-provider-kubemux/internal/settings/version"
)

// AlsoUse serves one more provider address from a binary, until the next call of Use.
func (w *Workspace) AlsoUse(source, binary string) error {
	const opening = "dev_overrides {\n"
	file := filepath.Join(w.Home, "cli.tfrc")
	settings, err := os.ReadFile(file)
	if err != nil {
		return err
	}
	folder, err := w.link(source, binary)
	if err != nil {
		return err
	}
	override := fmt.Sprintf("    %q = %q\n", source, folder)
	return os.WriteFile(file, []byte(strings.Replace(string(settings), opening, opening+override, 1)), 0o600)
}

// AlsoInstall has the next call of Install find one more provider.
func (w *Workspace) AlsoInstall(source, binary string) error {
	_, err := w.link(source, binary)
	return errors.Join(err, mirror.Install(w.mirrorRoot(), binary, []mirror.Package{{Source: source, Version: version.Number}}, nil))
}
