package workspace

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"time"
)

// PeakMemory returns the most that a running process has held, in bytes. It is 0 once the process has ended.
func PeakMemory(pid int) int { return memory(fmt.Sprint(pid), "VmHWM:") }

// watchMemory follows a process and its children, such as the one that renders a chart.
// The function that it returns ends the watch, and tells the most that they have held together.
func watchMemory(pid int) (stop func() int) {
	peak := make(chan int)
	go func() {
		for most := 0; ; {
			select {
			case peak <- most:
				return
			case <-time.After(5 * time.Millisecond):
				most = max(most, withChildren(fmt.Sprint(pid)))
			}
		}
	}()
	return func() int { return max(<-peak, PeakMemory(pid)) }
}

// withChildren adds each child's peak so far to what a process holds now, so that a short peak is not missed.
func withChildren(pid string) int {
	total := memory(pid, "VmRSS:")
	threads, _ := filepath.Glob("/proc/" + pid + "/task/*/children")
	for _, thread := range threads {
		children, _ := os.ReadFile(thread)
		for child := range strings.FieldsSeq(string(children)) {
			// Until a child has started its program, it shows its parent's command line and memory.
			if procFile(child, "cmdline") != procFile(pid, "cmdline") {
				total += memory(child, "VmHWM:")
			}
		}
	}
	return total
}

func memory(pid, label string) int {
	_, line, _ := strings.Cut(procFile(pid, "status"), label)
	var kibibytes int
	_, _ = fmt.Sscan(line, &kibibytes)
	return kibibytes << 10
}

// procFile is empty for a process that has ended, and on other systems than Linux.
func procFile(pid, name string) string {
	data, _ := os.ReadFile(filepath.Join("/proc", pid, name))
	return string(data)
}
