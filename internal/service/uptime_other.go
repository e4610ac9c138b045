//go:build !linux

package service

import "time"

var started = time.Now()

func uptime() time.Duration { return time.Since(started) }

// BootID is equal for processes whose uptimes compare. It is empty if that is not known.
func BootID() string { return "" }
