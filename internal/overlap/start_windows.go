package overlap

import (
	"strconv"

	"golang.org/x/sys/windows"
)

// startOf returns when a process started.
func startOf(pid int) (string, error) {
	process, err := windows.OpenProcess(windows.PROCESS_QUERY_LIMITED_INFORMATION, false, uint32(pid))
	if err != nil {
		return "", err
	}
	defer func() { _ = windows.CloseHandle(process) }()
	var created, exited, kernel, user windows.Filetime
	err = windows.GetProcessTimes(process, &created, &exited, &kernel, &user)
	return strconv.FormatInt(created.Nanoseconds(), 10), err
}
