//go:build !linux && !js

package child

import "os"

func executable() (string, error) { return os.Executable() }

func dieFirst() {}

// watchResident watches nothing here, where the child's own watch is the cap.
func watchResident(*os.Process, int64) func() bool { return func() bool { return false } }
