package deploy

import "syscall"

// dieWithParent leaves no server behind when the tests are killed or time out.
func dieWithParent() *syscall.SysProcAttr { return &syscall.SysProcAttr{Pdeathsig: syscall.SIGKILL} }
