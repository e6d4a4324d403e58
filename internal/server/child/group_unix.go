//go:build unix

package child

import "syscall"

// ownGroup keeps the terminal's Ctrl-C for the server, which then ends its children in order.
func ownGroup() *syscall.SysProcAttr { return &syscall.SysProcAttr{Setpgid: true} }
