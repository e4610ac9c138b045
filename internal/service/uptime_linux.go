package service

import (
	"os"
	"strings"
	"time"

	"golang.org/x/sys/unix"
)

// uptime goes on while the machine sleeps, as the cluster's jobs do. Go's monotonic clock does not.
func uptime() time.Duration {
	var now unix.Timespec
	_ = unix.ClockGettime(unix.CLOCK_BOOTTIME, &now) // every kernel that Go runs on has it
	return time.Duration(now.Nano())
}

// BootID is equal for processes whose uptimes compare. It is empty if that is not known.
func BootID() string {
	id, _ := os.ReadFile("/proc/sys/kernel/random/boot_id")
	return strings.TrimSpace(string(id))
}
