//go:build linux

package bench

import (
	"bufio"
	"encoding/binary"
	"encoding/json"
	"errors"
	"flag"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/nats-io/nats.go"

	"github.com/docket-queue/docket/events"
	"github.com/docket-queue/docket/internal/observe"
	"github.com/docket-queue/docket/store"
	"github.com/docket-queue/docket/test/e2e/story"
)

var (
	scaleSize     = flag.Int("scale.size", 100_000, "how many Workloads the Scale benchmarks submit")
	scaleQueues   = flag.Int("scale.queues", 0, "how many queues they have (default: one for each 100 Workloads)")
	scaleJobs     = flag.Bool("scale.jobs", false, "in ScaleBacklog, submit Jobs that get Workloads, and not bare Workloads")
	scaleDistinct = flag.Bool("scale.distinct", false, "give each Workload its own arguments")
	scalePprof    = flag.String("scale.pprof", "", "the scheduler's --pprof-addr")
	scaleProfile  = flag.String("scale.profile", "", "write the actuator's profiles to files with this prefix")
)

// A record has scaleBatch facts. At most scaleWindow Workloads are published and not yet planned for.
const scaleBatch, scaleWindow = 500, 2000

// BenchmarkScaleThroughput reports how many bare Workloads a second get from their
// fact, through the scheduler, to the planned write of their admission.
func BenchmarkScaleThroughput(tb *testing.B) {
	for tb.Loop() {
		r := newScaleRig(tb, *scaleSize, false)
		r.fill()
		r.reportMemory()
	}
}

// BenchmarkScaleBacklog fills queues that can each run one Workload, so that the
// rest wait. It reports each service's memory, and how long one more arrival takes
// from the publishing of its fact until its cycle is read from the log. It then
// restarts the scheduler from Pebble, times arrivals while that writes one snapshot
// after another, and restarts it from the last of those.
func BenchmarkScaleBacklog(tb *testing.B) {
	for tb.Loop() {
		r := newScaleRig(tb, 1, *scaleJobs)
		r.fill()
		r.arrivals("arrival")
		r.reportMemory()
		r.Scheduler.Args = append(r.Scheduler.Args, "--keep-history", "8s")
		r.restart("pebble")
		for began := time.Now(); r.metric("docket_snapshot_timestamp_seconds") < float64(began.Unix()); {
			r.arrivals("arrival-in-snapshot")
		}
		r.ReportMetric(r.status(r.pid("scheduler"), "VmHWM"), "pebble-peak-MiB")
		r.Scheduler.Kill()
		r.must(os.RemoveAll(r.DataDir))
		r.restart("snapshot")
		time.Sleep(2 * time.Second)
		r.arrive() // it waits for the first save
		r.ReportMetric(r.status(r.pid("scheduler"), "VmHWM"), "snapshot-peak-MiB")
	}
}

// scaleRig is a real scheduler and NATS server, between an ingest and an actuator that have no cluster.
type scaleRig struct {
	*feeder
	site             site
	facts            string
	ingest, actuator *child
	arrived          int
	at               store.Position
}

// child is this program in a role.
type child struct {
	*exec.Cmd
	reports chan report
	last    report
}

type report struct{ planned, waiting int }

func newScaleRig(tb *testing.B, running int, jobs bool) *scaleRig {
	r := &scaleRig{feeder: &feeder{bench: bench{B: tb}, Docket: story.NewScheduler(tb)}, facts: filepath.Join(tb.TempDir(), "facts")}
	r.site = site{
		Size:     *scaleSize,
		Queues:   *scaleQueues,
		Running:  running,
		Jobs:     jobs,
		Distinct: *scaleDistinct,
		Created:  time.Unix(time.Now().Unix(), 0),
	}
	if r.site.Queues <= 0 {
		r.site.Queues = max(r.site.Size/100, 1)
	}
	if running == 1 {
		r.site.Size += r.site.Queues // so that as many wait as were asked for
	}
	if *scalePprof != "" {
		r.Scheduler.Args = append(r.Scheduler.Args, "--pprof-addr", *scalePprof)
	}
	r.ingest = r.start(role{Site: r.site, Facts: r.facts})
	r.await(r.ingest, func(p report) bool { return p.planned > 0 })
	r.must(errors.Join(r.NATS.Start(), r.Scheduler.Start()))
	nc, err := nats.Connect(r.NATSURL)
	r.must(err)
	tb.Cleanup(nc.Close)
	r.log, err = store.Open(tb.Context(), nc)
	r.must(err)
	r.publish(events.Fact{IngestStarted: &events.IngestStarted{Log: r.log.ID().String()}}, events.Fact{Config: siteConfig})
	for items := range slices.Chunk(r.site.setting(), scaleBatch) {
		var facts [][]byte
		for _, item := range items {
			facts = append(facts, observe.For(siteConfig, events.NewestFormat).Encode(item))
		}
		r.append(events.JoinFacts(facts))
	}
	r.must(story.Await(func() error {
		return story.Want(r.metric("docket_scheduler_log_sequence") > float64(r.last), "the scheduler is behind")
	}))
	r.actuator = r.start(role{Site: r.site, NATS: r.NATSURL, Profile: *scaleProfile})
	r.await(r.actuator, func(p report) bool { return p.waiting == 0 })
	tb.ReportMetric(0, "ns/op")
	return r
}

func (r *scaleRig) start(as role) *child {
	c := &child{Cmd: exec.Command(must(os.Executable())), reports: make(chan report, 1<<16), last: report{waiting: -1}}
	c.Env, c.Stderr = []string{roleVariable + "=" + string(must(json.Marshal(as)))}, os.Stderr
	in, out := must(c.StdinPipe()), bufio.NewReader(must(c.StdoutPipe()))
	r.must(c.Start())
	r.Cleanup(func() { r.must(errors.Join(in.Close(), c.Wait())) })
	go func() {
		defer close(c.reports)
		for {
			var p report
			if _, err := fmt.Fscanln(out, &p.planned, &p.waiting); err != nil {
				return
			}
			c.reports <- p
		}
	}()
	return c
}

func (r *scaleRig) await(c *child, done func(report) bool) {
	for open := true; len(c.reports) > 0 || !done(c.last); {
		select {
		case c.last, open = <-c.reports:
		case <-time.After(2 * time.Minute):
			open = false
		}
		if !open {
			r.Fatalf("a service has stopped at %+v; the scheduler says:\n%s", c.last, r.Scheduler.Logged())
		}
	}
}

func (r *scaleRig) append(record []byte) {
	var err error
	r.at, err = r.log.Append(r.Context(), store.Facts, r.last, record)
	r.must(err)
	r.last = r.at.Seq
}

// fill publishes what ingest has observed, and returns once nothing is left to write.
func (r *scaleRig) fill() {
	file := must(os.Open(r.facts))
	defer func() { r.must(file.Close()) }()
	pids := map[string]int{"scheduler": r.pid("scheduler"), "nats": r.pid("nats-server"), "actuator": r.actuator.Process.Pid}
	used := map[string]float64{}
	for name, pid := range pids {
		used[name] = r.cpu(pid)
	}
	next := func() {
		var size uint32
		r.must(binary.Read(file, binary.BigEndian, &size))
		r.append(must(io.ReadAll(io.LimitReader(file, int64(size)))))
	}
	began := time.Now()
	for sent := 0; sent < r.site.Size; sent += scaleBatch {
		r.await(r.actuator, func(p report) bool { return sent+scaleBatch-p.planned <= scaleWindow })
		next()
	}
	r.await(r.actuator, func(p report) bool { return p.planned == r.site.Size })
	r.ReportMetric(float64(r.site.Size)/time.Since(began).Seconds(), "workloads/s")
	for name, pid := range pids {
		r.ReportMetric((r.cpu(pid)-used[name])*1e6/float64(r.site.Size), name+"-cpu-µs")
	}
	r.arrived = r.site.Size
	if r.site.Jobs {
		for sent := 0; sent < r.site.Size; sent += scaleBatch {
			next()
			r.must(story.Await(func() error {
				return story.Want(
					sent%scaleWindow != 0 || r.metric("docket_scheduler_log_sequence") > float64(r.last),
					"the scheduler is behind",
				)
			}))
		}
		r.arrived *= 2
	}
	time.Sleep(2 * time.Second) // for the last save, and the queues' status
	r.await(r.actuator, func(p report) bool { return p.waiting == 0 })
}

// arrive returns how long one more Workload takes to be decided on.
func (r *scaleRig) arrive() time.Duration {
	if r.follower == nil {
		r.follower = must(r.log.Follow(r.Context(), r.at))
	}
	record := events.JoinFacts([][]byte{observe.For(siteConfig, events.NewestFormat).Encode(r.site.work(r.arrived))})
	r.arrived++
	began := time.Now()
	r.append(record)
	r.until(&r.opened, r.opened+1)
	return time.Since(began)
}

func (r *scaleRig) arrivals(name string) {
	took := make([]time.Duration, 300)
	for i := range took {
		took[i] = r.arrive()
		time.Sleep(10 * time.Millisecond)
	}
	slices.Sort(took)
	for label, percent := range map[string]int{"p50": 50, "p99": 99, "max": 100} {
		r.ReportMetric(took[(len(took)-1)*percent/100].Seconds()*1000, name+"-"+label+"-ms")
	}
}

func (r *scaleRig) restart(name string) {
	r.Scheduler.Kill()
	began := time.Now()
	r.must(r.Scheduler.Start())
	r.arrive()
	r.ReportMetric(time.Since(began).Seconds(), name+"-decides-s")
}

func (r *scaleRig) reportMemory() {
	for name, pid := range map[string]int{
		"scheduler": r.pid("scheduler"), "nats": r.pid("nats-server"), "actuator": r.actuator.Process.Pid, "feed": r.ingest.Process.Pid,
	} {
		r.ReportMetric(r.status(pid, "VmHWM"), name+"-peak-MiB")
		r.ReportMetric(r.status(pid, "VmRSS"), name+"-steady-MiB")
	}
}

// pid finds a program among this process's children.
func (r *scaleRig) pid(program string) int {
	for _, path := range must(filepath.Glob("/proc/self/task/*/children")) {
		children, _ := os.ReadFile(path) // a thread may have ended
		for child := range strings.FieldsSeq(string(children)) {
			if name, _ := os.ReadFile("/proc/" + child + "/comm"); string(name) == program+"\n" {
				return must(strconv.Atoi(child))
			}
		}
	}
	r.Fatalf("%s does not run", program)
	return 0
}

// status returns one of a process's amounts of memory, in MiB.
func (r *scaleRig) status(pid int, key string) float64 {
	_, rest, _ := strings.Cut(string(must(os.ReadFile(fmt.Sprintf("/proc/%d/status", pid)))), key+":")
	return must(strconv.ParseFloat(strings.Fields(rest)[0], 64)) / 1024
}

// cpu returns a process's processor time in seconds.
func (r *scaleRig) cpu(pid int) float64 {
	const user, system, ticks = 13, 14, 100
	fields := strings.Fields(string(must(os.ReadFile(fmt.Sprintf("/proc/%d/stat", pid)))))
	return (must(strconv.ParseFloat(fields[user], 64)) + must(strconv.ParseFloat(fields[system], 64))) / ticks
}
