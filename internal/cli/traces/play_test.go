package traces

import (
	"fmt"
	"math"
	"math/rand/v2"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/docket-queue/docket/events"
	"github.com/docket-queue/docket/internal/query/whatif"
)

const header = "name,submit,duration,limit,user,nvidia.com/gpu\n"

var backfill = object("QueuePolicy", "name: p", "spec: {clusterQueues: [default], backfill: {}}")

type generated struct{ submit, duration, limit, user, gpus int }

// generate loads some GPUs to about 80%. Its times are whole minutes, so that many events coincide.
func generate(jobs, gpus int) (list []generated, text string) {
	random, lines, now := rand.New(rand.NewPCG(1, 2)), []string{header}, 0.0
	for i := range jobs {
		user := random.IntN(40)
		j := generated{submit: 60 * int(now/60), limit: 600 << (user % 7), user: user, gpus: min(1+random.IntN(1<<random.IntN(8)), gpus)}
		j.duration = min(60*(1+random.IntN(j.limit/50)), j.limit)
		now += random.ExpFloat64() * float64(j.duration*j.gpus) / (0.8 * float64(gpus))
		list, lines = append(list, j), append(lines, fmt.Sprintf("j%d,%d,%d,%d,u%d,%d\n", i, j.submit, j.duration, j.limit, j.user, j.gpus))
	}
	return list, strings.Join(lines, "")
}

// firstFit starts whatever fits, oldest first.
func firstFit(jobs []generated, free int) []int {
	starts := make([]int, len(jobs))
	var waiting, running []int
	for next := 0; next < len(jobs) || len(running) > 0; {
		now := math.MaxInt
		if next < len(jobs) {
			now = jobs[next].submit
		}
		for _, i := range running {
			now = min(now, starts[i]+jobs[i].duration)
		}
		running = slices.DeleteFunc(running, func(i int) bool {
			ends := starts[i]+jobs[i].duration == now
			if ends {
				free += jobs[i].gpus
			}
			return ends
		})
		for ; next < len(jobs) && jobs[next].submit == now; next++ {
			waiting = append(waiting, next)
		}
		var left []int
		for _, i := range waiting {
			if jobs[i].gpus > free {
				left = append(left, i)
				continue
			}
			free, starts[i], running = free-jobs[i].gpus, now, append(running, i)
		}
		waiting = left
	}
	return starts
}

func TestWithNoPolicyTheScheduleIsBestEffortFIFOs(t *testing.T) {
	jobs, text := generate(1500, 100)
	s := play(t, oneQueue("nvidia.com/gpu=100", ""), text)
	for i, start := range firstFit(jobs, 100) {
		got := s.Jobs[i]
		if len(got.Runs) != 1 || got.Runs[0].Start != float64(start) || got.Runs[0].End != float64(start+jobs[i].duration) ||
			got.Outcome != whatif.Finished {
			t.Fatalf("%+v should start at %d, and is %+v", jobs[i], start, got)
		}
	}
	if s.Total.MeanWaitSeconds == 0 {
		t.Error("no job waits, so the order was not tested")
	}
}

func TestFigures(t *testing.T) {
	s := play(t, oneQueue("nvidia.com/gpu=8", ""), header+"a,0,600,,u,6\nb,0,300,,u,8\nc,100,200,,u,1\nd,200,100,,u,5\n")
	wantRuns(t, s, "a 0-600 Finished; b 600-900 Finished; c 100-300 Finished; d 900-1000 Finished")
	var text strings.Builder
	if err := whatif.WriteSchedule(&text, s); err != nil {
		t.Fatal(err)
	}
	const want = `Ran 4 of 4 jobs over 16m40s.

Waits by size, in nvidia.com/gpu
  SIZE  STARTED  MEAN WAIT  MEDIAN  P95     LONGEST  SLOWDOWN
  1     1        0s         0s      0s      0s       1.0
  5-8   3        7m13s      10m     11m40s  11m40s   4.0
  all   4        5m25s      0s      11m40s  11m40s   3.2

Longest wait:            11m40s, of job d
Utilization:             84% (6.7 of 8) nvidia.com/gpu
Work lost:               0 preemptions
Stopped at their limit:  0 jobs
`
	if text.String() != want {
		t.Errorf("got\n%s\nwant\n%s", text.String(), want)
	}
}

func TestLimits(t *testing.T) {
	s := play(t, oneQueue("nvidia.com/gpu=1", ""), header+"exact,0,60,60,u,1\nlonger,0,61,60,u,1\nempty,0,0,60,u,1\nfree,0,0.5,,u,1\n")
	wantRuns(t, s, "exact 0-60 Finished; longer 60-120 Stopped; empty 120-120 Finished; free 120-120.5 Finished")
	if s.Total.Stopped != 1 {
		t.Errorf("%d were stopped", s.Total.Stopped)
	}
}

func TestAPolicyLimitsTheJobs(t *testing.T) {
	policy := object("QueuePolicy", "name: p", "spec: {clusterQueues: [default], runTime: {default: 100s, max: 200s}}")
	s := play(t, oneQueue("nvidia.com/gpu=8", "")+policy, header+"none,0,500,,u,1\nown,0,150,200,u,1\nover,0,1,201,u,1\n")
	wantRuns(t, s, "none 0-100 Stopped; own 0-150 Finished; over NeverStarted")
}

func TestBackfillLearnsFromATracesJobs(t *testing.T) {
	const trace = header + "slow-1,0,7000,7200,slow,1\nquick-1,0,60,7200,quick,1\nbusy,8000,600,,other,1\n" +
		"slow-2,8010,7000,7200,slow,1\nquick-2,8020,60,7200,quick,1\n"
	s := play(t, oneQueue("nvidia.com/gpu=1", "")+backfill, trace)
	if quick, slow := s.Jobs[4].Runs[0].Start, s.Jobs[3].Runs[0].Start; quick != 8600 || slow != 8660 {
		t.Errorf("quick-2 starts at %v, and slow-2 at %v", quick, slow)
	}
}

func TestPoliciesWithNoEffectAreNoted(t *testing.T) {
	s := play(t, oneQueue("nvidia.com/gpu=8", "")+backfill+
		object("QueuePolicy", "name: astray", "spec: {clusterQueues: [typo], backfill: {}}")+
		reservation("later", "2030-01-01T00:00:00Z", "2030-01-02T00:00:00Z"), header+"a,0,60,,u,1\n")
	wantNotes(
		t,
		s.Notes,
		"QueuePolicy astray is not in force as written: Not found: ClusterQueue typo",
		"Reservation later is not in force as written: It lies outside the trace, which runs from 1970-01-01T00:00:00Z to 1970-01-01T00:01:00Z",
	)
	if len(s.Notes) != 2 {
		t.Errorf("got %q", s.Notes)
	}
}

// reservation keeps all 8 GPUs of cohort lab empty.
func reservation(name, start, end string) string {
	return object("Reservation", "name: "+name,
		fmt.Sprintf("spec: {cohort: lab, flavor: default, resources: {nvidia.com/gpu: 8}, start: %q, end: %q}", start, end))
}

func TestAReservationFallsAtItsTimeOfTheTrace(t *testing.T) {
	const trace = header + "short,0,60,600,u,1\nlong,0,60,601,u,1\n"
	const want = "short 0-60 Finished; long 3600-3660 Finished"
	queues := oneQueue("nvidia.com/gpu=8", "cohortName: lab,")
	wantRuns(t, play(t, queues+reservation("r", "1970-01-01T00:10:00Z", "1970-01-01T01:00:00Z"), trace), want)

	queues += reservation("r", "2026-03-01T09:10:00Z", "2026-03-01T10:00:00Z")
	start, _ := date("2026-03-01 09:00")
	wantRuns(t, playWith(t, queuesFrom(t, queues), trace, Options{Start: start}), want)
	s := play(t, queues+reservation("second", "2026-03-01T09:20:00Z", "2026-03-01T09:30:00Z"),
		strings.ReplaceAll(trace, ",0,", ",2026-03-01 09:00,"))
	wantRuns(t, s, want)
	wantNotes(t, s.Notes, "Reservation second is not in force as written: Earlier Reservations (r)")
	if len(s.Notes) != 1 {
		t.Errorf("got %q", s.Notes)
	}
}

func TestAVictimRunsThroughItsProtectionAndNotice(t *testing.T) {
	queues := oneQueue("cpu=1", "preemption: {withinClusterQueue: LowerPriority},") +
		object("QueuePolicy", "name: p", "spec: {clusterQueues: [default], preemption: {minRunTime: 100s, notice: 20s}}")
	const head, high = "name,submit,duration,priority,cpu\n", "high,10,5,1,1\n"
	wantRuns(t, play(t, queues, head+"low,0,500,0,1\n"+high), "low 0-120 125-625 Finished; high 120-125 Finished")
	wantRuns(t, play(t, queues, head+"low,0,110,0,1\n"+high), "low 0-110 Finished; high 110-115 Finished")
}

func TestPreemptedJobsRunAgain(t *testing.T) {
	s := play(t, oneQueue("nvidia.com/gpu=8", "preemption: {withinClusterQueue: LowerPriority},"),
		"name,submit,duration,limit,priority,pods,nvidia.com/gpu\nlow,0,3600,,0,2,2\ntight,0,3600,3600,0,1,4\nhigh,1800,60,,1,1,8\n")
	wantRuns(t, s, "low 0-1800 1860-5460 Finished; tight 0-1800 1860-3660 Stopped; high 1800-1860 Finished")
	if f := s.Total; f.Preemptions != 2 || f.LostSeconds != 3600 || f.Usage[0].LostHours != 4 {
		t.Errorf("got %+v", f)
	}
}

func TestJobsThatCannotStartAreReportedAndTheRunEnds(t *testing.T) {
	// With usage to sample, the scheduler never runs out of things to wake for.
	const sampling = "---\n{apiVersion: config.kueue.x-k8s.io/v1beta2, kind: Configuration, " +
		"admissionFairSharing: {usageHalfLifeTime: 1h, usageSamplingInterval: 5m}}\n"
	s := play(t, oneQueue("nvidia.com/gpu=8", "admissionScope: {admissionMode: UsageBasedAdmissionFairSharing},")+sampling,
		"name,submit,duration,queue,nvidia.com/gpu,cpu\nhuge,0,5,,9,\nastray,0,5,other,1,\ncores,0,5,,1,1\nfine,10,5,,8,\n")
	wantRuns(t, s, "huge NeverStarted; astray NeverStarted; cores NeverStarted; fine 10-15 Finished")
	for i, want := range []string{"at most 8", "LocalQueue other", "cpu"} {
		wantNotes(t, []string{s.Jobs[i].Reason}, want)
	}
	if s.To != 15 || s.Total.NeverStarted != 3 || s.Total.LongestWaitSeconds != 0 || s.Total.Usage[0].Nominal != 8 {
		t.Errorf("it ends at %v with %+v", s.To, s.Total)
	}
}

func TestTheTotalCountsACohortsOwnQuota(t *testing.T) {
	cohort := object("Cohort", "name: lab", "spec: {resourceGroups: [{coveredResources: [nvidia.com/gpu], "+
		"flavors: [{name: default, resources: [{name: nvidia.com/gpu, nominalQuota: 6}]}]}]}")
	s := play(t, oneQueue("nvidia.com/gpu=2", "cohortName: lab,")+cohort, header+"a,0,60,,u,4\n")
	if all, own := s.Total.Usage[0].Utilization, s.ClusterQueues[0].Usage[0].Utilization; all != 0.5 || own != 2 {
		t.Errorf("the cluster's utilization is %v, and the queue's %v", all, own)
	}
}

func TestTheSchedulerSeesNoDuration(t *testing.T) {
	trace, err := read(queuesFrom(t, oneQueue("nvidia.com/gpu=1", "")), header+"a,0,1,900,ann,1\nb,0,800,900,ann,1\n", Options{})
	if err != nil {
		t.Fatal(err)
	}
	a, b := trace.Jobs[0].Workload, trace.Jobs[1].Workload
	if a != b || a.Spec.User != "ann" || a.Spec.MaxSeconds != 900 || a.Spec.SchedulingHash == (events.Hash{}) {
		t.Errorf("got %+v and %+v", a.Spec, b.Spec)
	}
}

func TestNamesStayText(t *testing.T) {
	s := play(t, oneQueue("cpu=1", ""), "name,submit,duration,queue,cpu,\x1b[2J\n\x1b[1m,0,1,,1,\n\"a\nb\",0,1,\x1b]0;,1,\n")
	var text strings.Builder
	err := whatif.WriteSchedule(&text, s)
	if err != nil || strings.Contains(text.String(), "\x1b") || !strings.Contains(text.String(), `a\nb`) {
		t.Errorf("got %q, %v", text.String(), err)
	}
}

// BenchmarkTrace reads and plays 41,000 generated jobs, or with TRACE=FILE:GPUS another trace.
func BenchmarkTrace(b *testing.B) {
	_, text := generate(41_000, 640)
	path, gpus, given := strings.Cut(os.Getenv("TRACE"), ":")
	if given {
		data, err := os.ReadFile(path)
		if err != nil {
			b.Fatal(err)
		}
		text = string(data)
	} else {
		gpus = "640"
	}
	for _, c := range [][2]string{{"plain", ""}, {"backfill", backfill}} {
		b.Run(c[0], func(b *testing.B) {
			set := queuesFrom(b, oneQueue("nvidia.com/gpu="+gpus, "")+c[1])
			var s whatif.Schedule
			for b.Loop() {
				s = playWith(b, set, text, Options{})
			}
			b.ReportMetric(s.Total.MeanWaitSeconds/3600, "mean-wait-h")
			b.ReportMetric(s.Total.LongestWaitSeconds/3600, "longest-wait-h")
			b.ReportMetric(s.Total.MeanSlowdown, "slowdown")
		})
	}
}
