package traces

import (
	"fmt"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/docket-queue/docket/events"
	"github.com/docket-queue/docket/internal/query/whatif"
)

func describe(t *testing.T, queues, text string, options Options) (*whatif.Trace, []string) {
	t.Helper()
	trace, err := read(queuesFrom(t, queues), text, options)
	if err != nil {
		t.Fatal(err)
	}
	var jobs []string
	for _, j := range trace.Jobs {
		spec := j.Workload.Spec
		line := fmt.Sprintf("%s %s/%s %s at=%d ran=%d waited=%d limit=%d priority=%d", j.Name, j.Namespace, spec.Queue, spec.User,
			j.Submit/events.Second, j.Duration/events.Second, j.Waited/events.Second, spec.MaxSeconds, j.Workload.Priority)
		for _, podSet := range spec.PodSets {
			line += fmt.Sprintf(" %dx", podSet.Count)
			for _, q := range podSet.Pod.Containers[0].Requests {
				line += fmt.Sprintf(" %s=%d", q.Resource, q.Value)
			}
			for _, label := range podSet.Pod.NodeSelector {
				line += " on " + label.Value
			}
		}
		jobs = append(jobs, line)
	}
	return trace, jobs
}

func wantJobs(t *testing.T, got []string, want ...string) {
	t.Helper()
	if diff := cmp.Diff(want, got); diff != "" {
		t.Error(diff)
	}
}

var site = object("ResourceFlavor", "name: a100", "spec: {nodeLabels: {gpu: a100}}") +
	object("ResourceFlavor", "name: h100", "spec: {nodeLabels: {gpu: h100}}") +
	clusterQueue("gpus", "cpu=64 nvidia.com/gpu=8", "", "a100", "h100") +
	object("LocalQueue", "name: gpu-long", "spec: {clusterQueue: gpus}") +
	object("LocalQueue", "name: default, namespace: bio-lab", "spec: {clusterQueue: gpus}") +
	object("WorkloadPriorityClass", "name: high", "value: 100")

// Each @ stands for a date and an hour.
var history = strings.ReplaceAll(`
JobID|JobName|User|Account|Partition|QOS|State|Submit|Eligible|Start|End|Elapsed|Timelimit|ReqTRES|AllocTRES
7|say "hi|ann|vision|gpu_long|high|COMPLETED|@00:00|@00:00|@01:00|@11:00|00:10:00|1-00:00:00|cpu=1,gres/gpu:h100=5|billing=9,cpu=8,gres/gpu:h100=5,gres/gpu=5,mem=1.50G,node=2
7.batch|batch||vision|||COMPLETED|@01:00|@01:00|@01:00|@11:00|00:10:00|||cpu=4,node=1
8_1|a|bo|Bio_Lab|debug|normal|TIMEOUT|@00:10|@00:30|@00:30|@01:35|00:01:05|01:00|gres/gpu=1|cpu=2,gres/gpu:a100=1,license/matlab=1,node=1
8_[2-9%2]|a|bo|Bio_Lab|debug|normal|PENDING|@00:10|Unknown|Unknown|Unknown|00:00:00|Partition_Limit|gres/gpu=1|
9|b|bo|vision|gpu_long|high|CANCELLED by 5|@00:20|@00:20|None|@00:40|00:00:00|UNLIMITED|cpu=1|
10|b|bo|vision|gpu_long|high|CANCELLED by 5|@00:20|@00:20|@00:40|@00:40|00:00:00|UNLIMITED|cpu=1|
11+0|c|bo|vision|gpu_long|high|REQUEUED|@00:40|@00:40|@00:40|@00:50|00:00:10|Partition_Limit|gres/gpu:v100=1|gres/gpu:v100=1
11+0|c|bo|vision|gpu_long|high|RUNNING|@00:50|@00:50|@02:00|Unknown|1-00:00:01|UNLIMITED|cpu=1|cpu=1
11+0|c|bo|vision|gpu_long|high|RUNNING|@00:50|@00:50|@02:00|Unknown|2-00:00:01|UNLIMITED|cpu=1|cpu=1
12|d|cy|vision|bigmem|high|FAILED|@00:55|@00:55|@00:55|@00:56|00:00:01|10:00|cpu=1|cpu=1
`, "@", "2026-03-01T09:")

func TestSacct(t *testing.T) {
	trace, jobs := describe(t, site, history, Options{})
	wantJobs(t, jobs,
		"7 default/gpu-long ann at=0 ran=600 waited=60 limit=86400 priority=100 "+
			"1x cpu=4000 nvidia.com/gpu=3 on h100 1x cpu=4000 nvidia.com/gpu=2 on h100",
		"8_1 bio-lab/default bo at=30 ran=65 waited=0 limit=60 priority=0 1x cpu=2000 nvidia.com/gpu=1",
		"11+0 default/gpu-long bo at=40 ran=10 waited=0 limit=0 priority=100 1x nvidia.com/gpu=1",
		"11+0#2 default/gpu-long bo at=50 ran=172801 waited=70 limit=0 priority=100 1x cpu=1000",
	)
	wantNotes(
		t,
		trace.Notes,
		`The column "jobname" is not used`,
		"Job steps",
		"never ran (3 jobs)",
		"Still running",
		"Run once",
		"Not counted: mem, as ClusterQueue gpus does not cover memory (1 job)",
		"--resource license/matlab=RESOURCE",
		"QOS normal has priority 0",
		"type v100",
		"Partition_Limit",
		"heterogeneous",
		"(1 job; partitions: bigmem; accounts: vision)",
		"LocalQueue default in namespace bio-lab (1 job; partitions: debug; accounts: Bio_Lab)",
	)
	if got := trace.Origin.Std().Format("2006-01-02 15:04"); got != "2026-03-01 09:00" {
		t.Errorf("it begins at %s", got)
	}
	s := play(t, site, strings.ReplaceAll(history[1:], "\n", "|\n")) // as --parsable writes it
	wantRuns(t, s, "7 0-600 Finished; 8_1 30-90 Stopped; 11+0 40-50 Finished; 11+0#2 50-172851 Finished")
	if s.Jobs[0].Runs[0].Flavors[0] != "h100" || s.Total.Recorded.LongestWaitSeconds != 70 {
		t.Errorf("got %+v and %+v", s.Jobs[0], s.Total.Recorded)
	}
	if a, h := s.Flavors[0], s.Flavors[1]; a.Name != "a100" || a.Started != 3 || h.Started != 1 || h.Usage[1].Nominal != 8 {
		t.Errorf("the flavors are %+v", s.Flavors)
	}
}

func TestSacctWithOtherFields(t *testing.T) {
	const raw = "JobIDRaw|UID|Submit|Start|End|Timelimit Raw|NCPUS|NNodes\n5|1001|100|130|190|2|6|3\n"
	_, jobs := describe(t, oneQueue("cpu=64", ""), raw, Options{})
	wantJobs(t, jobs, "5 default/default 1001 at=100 ran=60 waited=30 limit=120 priority=0 3x cpu=2000")

	_, jobs = describe(t, oneQueue("memory=1Ti amd.com/gpu=8 example.com/slice=8", ""),
		"JobID|Submit|ElapsedRaw|AllocTRES\n5|0|90|mem=2,gres/gpu=3,gres/gpu:1g.5gb=2\n",
		Options{Resources: map[string]string{"gres/gpu:1g.5gb": "example.com/slice"}})
	wantJobs(t, jobs, "5 default/default  at=0 ran=90 waited=0 limit=0 priority=0 1x amd.com/gpu=1 example.com/slice=2 memory=2097152")
}

const swfLog = `; Version: 2.2
; Note: name, submit and more
; UnixStartTime: 1772355600
;
  1   0  5  100.5  4 -1 -1  8  600 1024 1  3  2 -1  1 -1 -1 -1
  2  10 -1     50 -1 -1 -1  2   -1   -1 0 -1 -1 -1 -1 -1  1  0
  2  10  0     20  2 -1 -1  2   -1   -1 2 -1 -1 -1 -1 -1 -1 -1
  3  20 30     -1 -1 -1 -1  2  600   -1 5  3  2 -1  1 -1 -1 -1
  4  30  0     10 -1 -1 -1 -1  600   -1 1  3  2 -1  1 -1 -1 -1
`

func TestSWF(t *testing.T) {
	queues := oneQueue("cpu=8 memory=1Gi", "") + object("LocalQueue", "name: queue-1, namespace: group-2", "spec: {clusterQueue: default}")
	trace, jobs := describe(t, queues, swfLog, Options{})
	wantJobs(t, jobs,
		"1 group-2/queue-1 user-3 at=0 ran=100 waited=5 limit=600 priority=0 4x cpu=1000 memory=1048576",
		"2 default/default  at=10 ran=50 waited=0 limit=0 priority=0 2x cpu=1000",
	)
	wantNotes(t, trace.Notes, "parts of jobs", "never ran (1 job)", "processors is not known (1 job)", "preceding jobs (1 job)")
	if trace.Origin != 1772355600_000 || trace.Jobs[1].Waited != whatif.Unknown {
		t.Errorf("got %+v", trace)
	}
	s := play(t, oneQueue("nvidia.com/gpu=4", ""), swfLog)
	wantRuns(t, s, "1 0-100.5 Finished; 2 100.5-150.5 Finished")
	wantNotes(t, s.Notes, "A processor counts as one nvidia.com/gpu (2 jobs)", "Not counted: memory")
}
