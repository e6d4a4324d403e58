package child

import (
	"fmt"
	"os"
	"time"
)

// executable names this very build, even once an upgrade has replaced its file.
func executable() (string, error) { return "/proc/self/exe", nil }

// dieFirst makes this process the kernel's choice, before the server, if the machine runs out of memory.
func dieFirst() { _ = os.WriteFile("/proc/self/oom_score_adj", []byte("1000"), 0) }

// watchResident kills a process whose resident size passes limit. The function
// that it returns ends the watch, and reports whether it did.
func watchResident(process *os.Process, limit int64) func() bool {
	stop, killed := make(chan struct{}), make(chan bool, 1)
	go func() {
		defer close(killed)
		ticker := time.NewTicker(watchInterval)
		defer ticker.Stop()
		for privateBytes(process.Pid) <= limit {
			select {
			case <-stop:
				return
			case <-ticker.C:
			}
		}
		killed <- process.Kill() == nil
	}()
	return func() bool {
		close(stop)
		return <-killed
	}
}

// privateBytes leaves out pages of files, such as the program's own, which the kernel can take back.
func privateBytes(pid int) int64 {
	var size, resident, shared int64
	statm, _ := os.ReadFile(fmt.Sprintf("/proc/%d/statm", pid)) // a process that has ended holds nothing
	_, _ = fmt.Sscan(string(statm), &size, &resident, &shared)
	return (resident - shared) * int64(os.Getpagesize())
}
