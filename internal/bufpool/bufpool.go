// Package bufpool shares the I/O buffers of readers and writers, so that a job
// of many short tasks does not allocate for each.
package bufpool

import "sync"

// Size is a buffer's capacity: large enough to make a system call cheap, small
// enough to stay in a core's cache.
const Size = 256 << 10

var pool = sync.Pool{New: func() any { return new([Size]byte) }}

// Get returns an empty buffer.
func Get() []byte { return pool.Get().(*[Size]byte)[:0] }

// Put takes a buffer back. One that has grown is left to the garbage collector.
func Put(b []byte) {
	if cap(b) == Size {
		pool.Put((*[Size]byte)(b[:Size]))
	}
}
