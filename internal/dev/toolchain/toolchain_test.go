package toolchain

import (
	"crypto/sha256"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

const script = "#!/bin/sh\necho tool 1.2\n"

// fakeManager installs script as tool and as sibling, if asked for the pinned build. It notes each call.
const fakeManager = `#!/bin/sh
echo "$*" >> "$0.calls"
case "$*" in *" tool=1.2=b0") ;; *) exit 1 ;; esac
/bin/mkdir -p "$5/bin"
printf '#!/bin/sh\necho tool 1.2\n' > "$5/bin/tool"
/bin/cp "$5/bin/tool" "$5/bin/sibling"
`

var (
	tool    = Program{Name: "tool", Version: "1.2", Package: "tool", VersionFlag: "version", Suits: `tool 1\.2`}
	sibling = Program{Name: "sibling", Version: "1.2", Package: "tool"}
)

// machine has an empty cache, and only the fake manager on PATH.
type machine struct{ path, cache string }

func newMachine(t *testing.T) machine {
	m := machine{path: t.TempDir(), cache: t.TempDir()}
	t.Setenv("PATH", m.path)
	t.Setenv("KUBEMUX_TOOLS", m.cache)
	m.put(t, "micromamba", fakeManager)
	return m
}

func (m machine) put(t *testing.T, name, content string) {
	err := os.WriteFile(filepath.Join(m.path, name), []byte(content), 0o700)
	if err != nil {
		t.Fatal(err)
	}
}

func (m machine) downloads() int {
	calls, _ := os.ReadFile(filepath.Join(m.path, "micromamba.calls"))
	return strings.Count(string(calls), "\n")
}

func pinTo(t *testing.T, program Program, content string) {
	pins[program.pinKey()] = pin{build: "b0", sha256: fmt.Sprintf("%x", sha256.Sum256([]byte(content)))}
	t.Cleanup(func() { delete(pins, program.pinKey()) })
}

func TestAPinnedProgramIsInstalledOnce(t *testing.T) {
	m := newMachine(t)
	pinTo(t, tool, script)
	for range 2 {
		path, err := tool.Find(t.Context())
		data, _ := os.ReadFile(path)
		if err != nil || string(data) != script {
			t.Fatalf("got %q and %v", data, err)
		}
	}
	if m.downloads() != 1 {
		t.Errorf("it was downloaded %d times", m.downloads())
	}
}

func TestAPackageWithAnAlteredProgramIsRefusedAndNotKept(t *testing.T) {
	for _, altered := range []Program{tool, sibling} {
		t.Run(altered.Name, func(t *testing.T) {
			m := newMachine(t)
			pinTo(t, tool, script)
			pinTo(t, altered, "something else")
			_, err := tool.Find(t.Context())
			if err == nil || !strings.Contains(err.Error(), "the SHA-256 of "+altered.Name) {
				t.Errorf("got %v", err)
			}
			kept, _ := os.ReadDir(m.cache)
			if len(kept) > 0 {
				t.Errorf("the cache holds %v", kept)
			}
		})
	}
}

func TestAProgramWithoutAChecksumIsNotDownloaded(t *testing.T) {
	m := newMachine(t)
	_, err := tool.Find(t.Context())
	if err == nil || !strings.Contains(err.Error(), "no checksum is pinned") || m.downloads() > 0 {
		t.Errorf("got %v after %d downloads", err, m.downloads())
	}
}

func TestEveryProgramIsPinned(t *testing.T) {
	for _, program := range []Program{
		Etcd, APIServer, ControllerManager, OldAPIServer, OldControllerManager,
		Terraform, OldestTerraform, OpenTofu, Hashicorp2, Hashicorp3, Alekc2, HelmProvider, Helm, Crane, Linter, GoReleaser,
	} {
		key := program.Name + " " + program.Version + " linux/amd64"
		if len(pins[key].sha256) != 64 {
			t.Errorf("%s has no checksum", key)
		}
	}
}

func TestPathWinsOnlyWithASuitableVersion(t *testing.T) {
	m := newMachine(t)
	pinTo(t, tool, script)
	for version, wins := range map[string]bool{"1.2": true, "0.9": false} {
		m.put(t, "tool", strings.Replace(script, "1.2", version, 1))
		path, err := tool.Find(t.Context())
		if err != nil || (filepath.Dir(path) == m.path) != wins {
			t.Errorf("with %s on PATH, got %s and %v", version, path, err)
		}
	}
}

func TestWithoutCondaTheErrorSaysHowToGetIt(t *testing.T) {
	newMachine(t)
	t.Setenv("PATH", t.TempDir())
	pinTo(t, tool, script)
	_, err := tool.Find(t.Context())
	if err == nil || !strings.Contains(err.Error(), "Install micromamba") || !strings.Contains(err.Error(), "https://") {
		t.Errorf("got %v", err)
	}
}
