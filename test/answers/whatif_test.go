package answers

import (
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/docket-queue/docket/internal/cli/lint"
	"github.com/docket-queue/docket/internal/query/whatif"
)

const reclaim = root + "/examples/incident/reclaim.yaml"

func TestWhatIfAddsUpTheCluster(t *testing.T) {
	r := asJSON[whatif.Report](t, "whatif", "--log", incident, "-f", reclaim)
	var sum whatif.Figures
	for _, q := range r.ClusterQueues {
		sum.Started, sum.Preemptions = sum.Started+q.After.Started, sum.Preemptions+q.After.Preemptions
		sum.LongestWaitSeconds = max(sum.LongestWaitSeconds, q.After.LongestWaitSeconds)
	}
	all := r.Total.After
	if all.Started != sum.Started || all.Preemptions != sum.Preemptions || all.LongestWaitSeconds != sum.LongestWaitSeconds {
		t.Errorf("the total is %+v, and the queues add up to %+v", all, sum)
	}
	if len(r.Flavors) != 1 || r.Flavors[0].Name != "a100" || r.Flavors[0].After.Usage[0] != all.Usage[0] || all.Usage[0].Nominal != 40 {
		t.Errorf("the flavors are %+v, and the total is %+v", r.Flavors, all)
	}
	if j := r.Jobs[0]; j.Name != "release" || j.Before.WaitSeconds < 2*3600 || j.After.WaitSeconds > 60 {
		t.Errorf("the job that gains most is %+v", j)
	}
}

func TestWhatIfSince(t *testing.T) {
	whole := asJSON[whatif.Report](t, "whatif", "--log", incident, "-f", reclaim)
	if r := asJSON[whatif.Report](t, "whatif", "--log", incident, "-f", reclaim, "--since", "36500d"); r.Workloads != whole.Workloads {
		t.Errorf("from before the log there are %d Workloads, want %d", r.Workloads, whole.Workloads)
	}
	// The file was applied at 12:30, so from then on it changes nothing.
	r := asJSON[whatif.Report](t, "whatif", "--log", incident, "-f", reclaim, "--since", "2026-03-01T12:40")
	if r.Differs || r.From.Std().Format("15:04") < "12:40" || r.Workloads >= whole.Workloads ||
		r.Total.Before.Started != r.Total.Recorded.Started || r.Total.Before.Started == 0 {
		t.Errorf("got %+v", r)
	}
}

func TestWhatIfAndSimulateRefuse(t *testing.T) {
	const queues = "simulate -f " + root + "/examples/trace/queues.yaml"
	const log = "whatif --log " + incident
	for command, want := range map[string]string{
		log + " -f " + reclaim + " --since 2026-03-02":    "the log ends at 2026-03-01T15:44",
		log + " -f " + reclaim + " --since soon":          "an age such as 10m",
		log + " --remove queuepolicies/typo":              `there is no QueuePolicy "typo" to remove`,
		log + " --remove clusterqueue/vision":             "takes queuepolicy/NAME or reservation/NAME",
		"simulate -f - --trace -":                         "only one of -f and --trace",
		queues + " --trace absent.csv":                    "absent.csv: cannot be read",
		queues + " --resource cpu=cpu":                    "give --trace FILE too",
		queues + " --start 5":                             "give a time such as",
		queues + " --trace absent.csv --resource gpu=gpu": "use one of: nvidia.com/gpu",
	} {
		if _, err := docket(t, strings.Fields(command)...); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %q", command, err, want)
		}
	}
}

func TestSimulateChecksAPullRequest(t *testing.T) {
	sound := root + "/examples/simulate/queues.yaml"
	text, err := os.ReadFile(sound)
	if err != nil {
		t.Fatal(err)
	}
	changed := file(t, strings.Replace(string(text), "cohortName: lab", "cohortName: lba", 1))
	type result struct {
		lint.Findings
		Notes []string
	}
	if r := asJSON[result](
		t,
		"simulate",
		"-f",
		sound,
		"--strict",
		"--base",
		sound,
	); r.Problems != nil || r.Changes == nil ||
		len(r.Changes) > 0 {
		t.Errorf("a sound file beside itself gives %+v", r)
	}
	r := asJSON[result](t, "simulate", "-f", changed, "--base", sound)
	if len(r.Problems) == 0 || r.Problems[0].File != changed || r.Problems[0].Line != 29 ||
		!slices.Contains(r.Notes, r.Problems[0].String()) {
		t.Fatalf("a misspelt cohort gives %+v", r)
	}
	if c := r.Changes[0]; c.Before.Ceiling.Value() != 16 || c.After.Ceiling.Value() != 8 {
		t.Errorf("the ceiling goes from %+v to %+v", c.Before, c.After)
	}
	if _, err := docket(t, "simulate", "-f", changed, "--strict"); err == nil || !strings.Contains(err.Error(), changed+":29: ") {
		t.Errorf("--strict gives %v", err)
	}
}
