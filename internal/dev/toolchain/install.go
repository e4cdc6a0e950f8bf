package toolchain

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
)

const platform = runtime.GOOS + "/" + runtime.GOARCH

func (p Program) pinKey() string { return p.Name + " " + p.Version + " " + platform }

// install moves a package to its home only once it is whole and verified, so test processes
// that run side by side can install the same program.
func (p Program) install(ctx context.Context, home string) error {
	pinned, ok := pins[p.pinKey()]
	if !ok {
		return fmt.Errorf("no checksum is pinned for %s. Put the program on PATH, or pin it in internal/dev/toolchain/pins.go", platform)
	}
	scratch, err := os.MkdirTemp(filepath.Dir(home), "installing-")
	if err != nil {
		return err
	}
	defer func() { _ = os.RemoveAll(scratch) }()
	staged := filepath.Join(scratch, "prefix")
	err = fromConda(ctx, staged, p.Package+"="+p.Version+"="+pinned.build)
	if err != nil {
		return err
	}
	err = p.verify(staged)
	if err != nil {
		return err
	}
	return os.Rename(staged, home)
}

// verify checks the program, and every other pinned program that its package brings into the cache.
func (p Program) verify(prefix string) error {
	if p.within(prefix) == "" {
		return errors.New("its package does not hold it")
	}
	for key, pinned := range pins {
		name, _, _ := strings.Cut(key, " ")
		sibling := Program{Name: name, Version: p.Version}
		path := sibling.within(prefix)
		if sibling.pinKey() != key || path == "" {
			continue
		}
		data, err := os.ReadFile(path)
		if err != nil {
			return err
		}
		found := fmt.Sprintf("%x", sha256.Sum256(data))
		if found != pinned.sha256 {
			return fmt.Errorf("the SHA-256 of %s is %s, not the pinned %s", name, found, pinned.sha256)
		}
	}
	return nil
}

func fromConda(ctx context.Context, prefix, spec string) error {
	for _, manager := range []string{"micromamba", "mamba", "conda"} {
		path, err := exec.LookPath(manager)
		if err != nil {
			continue
		}
		// These are self-contained Go programs, so their packages' dependencies are not needed.
		output, err := exec.CommandContext(ctx, path, "create", "--yes", "--quiet", "--prefix", prefix,
			"--override-channels", "--channel", "conda-forge", "--no-deps", spec).CombinedOutput()
		if err != nil {
			return fmt.Errorf("%s: %w: %s", manager, err, output)
		}
		return nil
	}
	return errors.New("it comes from conda-forge, and none of micromamba, mamba and conda is on PATH. " +
		"Install micromamba, a single program: https://mamba.readthedocs.io/en/latest/installation/micromamba-installation.html")
}
