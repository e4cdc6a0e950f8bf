package chartserver

import (
	"os"
	"os/exec"
	"path/filepath"
	"testing"

	"github.com/kubemux/terraform-provider-kubemux/internal/dev/toolchain"
)

// Isolate points Helm's and Docker's files and the chart cache at an empty folder, for this process and its children.
// It returns that folder, which Helm takes as its home. Like t.Setenv, it cannot be used in a parallel test.
func Isolate(t testing.TB) string {
	t.Helper()
	home := t.TempDir()
	for name, value := range Environment(home) {
		t.Setenv(name, value)
	}
	return home
}

// Environment returns the variables that keep Helm's and Docker's files and the chart cache within a folder.
func Environment(home string) map[string]string {
	return map[string]string{
		"HELM_CACHE_HOME":        filepath.Join(home, "cache"),
		"HELM_CONFIG_HOME":       filepath.Join(home, "config"),
		"HELM_DATA_HOME":         filepath.Join(home, "data"),
		"HELM_REPOSITORY_CONFIG": filepath.Join(home, "config", "repositories.yaml"),
		"HELM_REGISTRY_CONFIG":   filepath.Join(home, "config", "registry", "config.json"),
		"DOCKER_CONFIG":          filepath.Join(home, "docker"),
	}
}

// Helm runs the real helm with its files in home and no cluster, and returns its output. It must succeed.
func Helm(t testing.TB, home string, arguments ...string) string {
	t.Helper()
	program, err := toolchain.Helm.Find(t.Context())
	check(t, err)
	command := exec.CommandContext(t.Context(), program, arguments...)
	command.Env = []string{"HOME=" + home, "KUBECONFIG=" + filepath.Join(home, "no-kubeconfig")}
	for name, value := range Environment(home) {
		command.Env = append(command.Env, name+"="+value)
	}
	output, err := command.CombinedOutput()
	if err != nil {
		t.Fatalf("helm %v: %v\n%s", arguments, err, output)
	}
	return string(output)
}

// Package packs a chart's folder at a version, or with "" at its own, and returns the path of the archive.
func Package(t testing.TB, folder, version string) string {
	t.Helper()
	destination := t.TempDir()
	Helm(t, t.TempDir(), "package", folder, "--destination", destination, "--version", version)
	archives, err := os.ReadDir(destination)
	check(t, err)
	return filepath.Join(destination, archives[0].Name())
}

// Folder writes files into a new temporary folder, and returns its path.
func Folder(t testing.TB, files map[string]string) string {
	t.Helper()
	folder := t.TempDir()
	for name, text := range files {
		path := filepath.Join(folder, name)
		check(t, os.MkdirAll(filepath.Dir(path), 0o700))
		check(t, os.WriteFile(path, []byte(text), 0o600))
	}
	return folder
}
