package pagebuild

import (
	"encoding/binary"
	"errors"
	"slices"
)

// mostPages caps the memory of the page and of each worker at 2 GiB. A worker
// that eats memory then fails alone, before the system ends the whole tab.
const mostPages = 2 << 30 / (64 << 10)

// CapMemory gives a module's memory a maximum, for which Go's linker has no flag.
func CapMemory(module []byte) ([]byte, error) {
	const header, memorySection = 8, 5
	for at := header; at < len(module); {
		size, n := binary.Uvarint(module[at+1:])
		start, end := at+1+n, at+1+n+int(size)
		if n <= 0 || end > len(module) {
			break
		}
		// One memory, flagged as having only a minimum, then that minimum.
		if body := module[start:end]; module[at] == memorySection && len(body) > 2 && body[0] == 1 && body[1] == 0 {
			body = binary.AppendUvarint(append([]byte{1, 1}, body[2:]...), mostPages)
			return slices.Concat(module[:at+1], binary.AppendUvarint(nil, uint64(len(body))), body, module[end:]), nil
		}
		at = end
	}
	return nil, errors.New("the compiled program does not declare its memory in the known way")
}
