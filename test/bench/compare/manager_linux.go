package main

import "syscall"

// tethered ends a manager even if we are killed. Its own group keeps Ctrl-C from it.
func tethered() *syscall.SysProcAttr {
	return &syscall.SysProcAttr{Pdeathsig: syscall.SIGKILL, Setpgid: true}
}
