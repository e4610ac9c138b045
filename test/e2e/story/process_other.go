//go:build !linux

package story

import "syscall"

func dieWithParent() *syscall.SysProcAttr { return nil }
