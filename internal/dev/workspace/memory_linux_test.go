package workspace

import (
	"os"
	"os/exec"
	"testing"
)

func TestAChildsMemoryIsCounted(t *testing.T) {
	const held = 64 << 20
	stop := watchMemory(os.Getpid())
	// dd fills a buffer of that size, many times over.
	output, err := exec.CommandContext(t.Context(), "dd", "if=/dev/zero", "of=/dev/null", "bs=64M", "count=50").CombinedOutput()
	if err != nil {
		t.Fatalf("%v: %s", err, output)
	}
	if together, alone := stop(), PeakMemory(os.Getpid()); together < held || alone >= held {
		t.Errorf("the peak is %d bytes with the child, and %d without", together, alone)
	}
}
