//go:build !linux

package main

import "syscall"

func tethered() *syscall.SysProcAttr { return nil }
