package child

import "syscall"

// ownGroup keeps the console's Ctrl-C for the server, which then ends its children in order.
func ownGroup() *syscall.SysProcAttr {
	return &syscall.SysProcAttr{CreationFlags: syscall.CREATE_NEW_PROCESS_GROUP}
}
