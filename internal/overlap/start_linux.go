package overlap

import (
	"bytes"
	"fmt"
	"os"
	"strings"
)

// startOf returns when a process started: https://man7.org/linux/man-pages/man5/proc_pid_stat.5.html
func startOf(pid int) (string, error) {
	stat, err := os.ReadFile(fmt.Sprintf("/proc/%d/stat", pid))
	if err != nil {
		return "", err
	}
	// The second field is the program's name, which may hold spaces.
	fromThird := strings.Fields(string(stat[bytes.LastIndexByte(stat, ')')+1:]))
	const startTime = 22 - 3
	if len(fromThird) <= startTime {
		return "", fmt.Errorf("the status of process %d has no start time", pid)
	}
	return fromThird[startTime], nil
}
