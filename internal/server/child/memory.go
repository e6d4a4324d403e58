//go:build !js

package child

import (
	"os"
	"runtime/debug"
	"runtime/metrics"
	"time"
)

// The runtime's own limit is no cap: it only makes the collector work harder. The
// kernel's RLIMIT_AS and RLIMIT_DATA count mappings, not memory in use, of which the
// runtime, threads and SQLite make far more than they touch, and Hadoop's client
// would inherit them. So the cap has three parts:
//
//   - the collector works to stay at three quarters of the cap;
//   - the child ends itself once the runtime holds more than the cap;
//   - on Linux the server also watches the child's resident size and kills it. That
//     holds when the child's goroutines are stopped, and for memory that is not Go's.
const (
	watchInterval = 10 * time.Millisecond
	exitOverCap   = 3
)

func capMemory(limit int64) {
	debug.SetMemoryLimit(limit / 4 * 3)
	dieFirst()
	go func() {
		samples := []metrics.Sample{{Name: "/memory/classes/total:bytes"}, {Name: "/memory/classes/heap/released:bytes"}}
		for range time.Tick(watchInterval) {
			metrics.Read(samples)
			if samples[0].Value.Uint64()-samples[1].Value.Uint64() > uint64(limit) {
				os.Exit(exitOverCap)
			}
		}
	}()
}
