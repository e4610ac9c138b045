package main

import (
	"cmp"
	"fmt"
	"os"
	"strings"
	"time"
)

// ticksPerSecond is the unit of times in /proc, on every Linux that Go supports.
const ticksPerSecond = 100

// The lines of /proc/PID/status that hold memory.
const resident, peakResident = "VmRSS:", "VmHWM:"

// load is seconds of CPU: by process, and what all the machine's cores spent
// busy and in all.
type load struct{ apiServer, etcd, manager, client, busy, cores float64 }

func (l load) plus(m load) load {
	return load{l.apiServer + m.apiServer, l.etcd + m.etcd, l.manager + m.manager, l.client + m.client, l.busy + m.busy, l.cores + m.cores}
}

// A reading is the load since each process began.
type reading struct {
	load
	at time.Time
}

func (r reading) since(s reading) load {
	return load{r.apiServer - s.apiServer, r.etcd - s.etcd, r.manager - s.manager, r.client - s.client, r.busy - s.busy, r.cores - s.cores}
}

func (t *trial) read() (r reading, _ error) {
	var errs [5]error
	r.apiServer, errs[0] = cpuSeconds(t.apiServer)
	r.etcd, errs[1] = cpuSeconds(t.etcd)
	r.client, errs[2] = cpuSeconds(os.Getpid())
	if pid := t.manager.pid(); pid != 0 {
		r.manager, errs[3] = cpuSeconds(pid)
	}
	r.busy, r.cores, errs[4] = machineSeconds()
	r.at = time.Now()
	return r, cmp.Or(errs[:]...)
}

func (s *sample) addLoad(phase string, l load) {
	section := cpuPrefix + phase
	s.add(section, "API server", "s", l.apiServer)
	s.add(section, "etcd", "s", l.etcd)
	if l.manager > 0 {
		s.add(section, "manager", "s", l.manager)
	}
	s.add(section, "this client", "s", l.client)
	if l.cores > 0 {
		s.add(section, "cores busy, with anything", "%", 100*l.busy/l.cores)
	}
}

func cpuSeconds(pid int) (float64, error) {
	text, err := os.ReadFile(fmt.Sprintf("/proc/%d/stat", pid))
	if err != nil {
		return 0, err
	}
	// The program's name, in brackets, may hold spaces. The third field follows it.
	fields := strings.Fields(string(text[strings.LastIndexByte(string(text), ')')+1:]))
	var user, system float64
	_, err = fmt.Sscan(fields[14-3]+" "+fields[15-3], &user, &system)
	return (user + system) / ticksPerSecond, err
}

func machineSeconds() (busy, all float64, _ error) {
	text, err := os.ReadFile("/proc/stat")
	if err != nil {
		return 0, 0, err
	}
	var user, nice, system, idle, iowait, irq, softirq, steal float64
	_, err = fmt.Sscan(strings.TrimPrefix(string(text), "cpu"), &user, &nice, &system, &idle, &iowait, &irq, &softirq, &steal)
	busy = user + nice + system + irq + softirq + steal
	return busy / ticksPerSecond, (busy + idle + iowait) / ticksPerSecond, err
}

func memoryMiB(pid int, line string) (float64, error) {
	text, err := os.ReadFile(fmt.Sprintf("/proc/%d/status", pid))
	if err != nil {
		return 0, err
	}
	_, rest, _ := strings.Cut(string(text), line)
	var kib float64
	if _, err := fmt.Sscan(rest, &kib); err != nil {
		return 0, fmt.Errorf("process %d reports no %s %w", pid, line, err)
	}
	return kib / 1024, nil
}
