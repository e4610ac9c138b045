package answers

import (
	"bytes"
	"encoding/json"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/docket-queue/docket/internal/query"
	"github.com/docket-queue/docket/internal/query/whatif"
)

const incident = root + "/examples/incident.docket"

func asJSON[T any](t *testing.T, args ...string) (value T) {
	t.Helper()
	out, err := docket(t, append(args, "-o", "json")...)
	must(t, err)
	must(t, json.Unmarshal([]byte(out), &value))
	return value
}

func file(t *testing.T, text string) string {
	path := filepath.Join(t.TempDir(), "changed.yaml")
	must(t, os.WriteFile(path, []byte(text), 0o600))
	return path
}

func TestARerunOfTheIncidentIsTrueToIt(t *testing.T) {
	report := asJSON[whatif.Report](
		t,
		"whatif",
		"--log",
		incident,
		"-f",
		file(t, "apiVersion: v1\nkind: ConfigMap\nmetadata: {name: unrelated}\n"),
	)
	if report.Differs || len(report.ClusterQueues) != 3 {
		t.Fatalf("with no change: %+v", report)
	}
	for _, q := range report.ClusterQueues {
		const slack = 1 // second, for the writes that a rerun has no need of
		if r, b := q.Recorded, q.Before; r.Started != b.Started || r.Preemptions != b.Preemptions ||
			max(r.P95WaitSeconds-b.P95WaitSeconds, b.P95WaitSeconds-r.P95WaitSeconds) > slack {
			t.Errorf("%s was %+v, and is rerun as %+v", q.Name, r, b)
		}
	}
}

func TestWhatIf(t *testing.T) {
	const head = "apiVersion: kueue.x-k8s.io/v1beta2\n"
	for name, c := range map[string]struct {
		changed, queue string
		holds          func(before, after whatif.Figures) bool
	}{
		"more quota starts what never fitted": {
			head + "kind: Cohort\nmetadata: {name: lab}\nspec: {resourceGroups: [{coveredResources: [nvidia.com/gpu], flavors: [{name: a100, resources: [{name: nvidia.com/gpu, nominalQuota: 400}]}]}]}",
			"search", func(b, a whatif.Figures) bool {
				return b.NeverStarted == 1 && a.NeverStarted == 0 && a.P95WaitSeconds == 0
			},
		},
		"a LocalQueue takes its work along": {
			head + "kind: LocalQueue\nmetadata: {name: gpus, namespace: search}\nspec: {clusterQueue: vision}",
			"search", func(b, a whatif.Figures) bool { return b.Started == 1 && a.Started+a.NeverStarted == 0 },
		},
		"a configuration that counts no GPUs": {
			"apiVersion: config.kueue.x-k8s.io/v1beta2\nkind: Configuration\nresources: {excludeResourcePrefixes: [nvidia.com]}",
			"vision", func(b, a whatif.Figures) bool {
				return b.MedianWaitSeconds > 3600 && a.P95WaitSeconds == 0 && a.Usage[0].Used == 0
			},
		},
	} {
		report := asJSON[whatif.Report](t, "whatif", "--log", incident, "-f", file(t, c.changed))
		q := report.ClusterQueues[slices.IndexFunc(report.ClusterQueues, func(q whatif.Comparison) bool { return q.Name == c.queue })]
		if !report.Differs || !c.holds(q.Before, q.After) {
			t.Errorf("%s: %+v", name, q)
		}
	}
}

func decisions(t *testing.T, args ...string) (list []query.Decision) {
	out, err := docket(t, append([]string{"replay", "--log", incident, "-o", "json"}, args...)...)
	must(t, err)
	for line := range strings.Lines(out) {
		list = append(list, query.Decision{})
		must(t, json.Unmarshal([]byte(line), &list[len(list)-1]))
	}
	return list
}

func TestReplayFilters(t *testing.T) {
	all := decisions(t)
	release := all[slices.IndexFunc(all, func(d query.Decision) bool { return d.Name == "release" })].Workload
	for flags, keep := range map[string]func(query.Decision) bool{
		"-n speech":                   func(d query.Decision) bool { return d.Namespace == "speech" },
		"-c search":                   func(d query.Decision) bool { return d.Namespace == "search" },
		"-q gpus -n vision":           func(d query.Decision) bool { return d.Namespace == "vision" },
		"--for jobs.batch/release":    func(d query.Decision) bool { return d.Workload == release },
		"--since 100 --until 311":     func(d query.Decision) bool { return d.Record >= 100 && d.Record <= 311 },
		"--until 2026-03-01T10:00:30": func(d query.Decision) bool { return d.Time.Std().Format("15:04") <= "10:00" },
	} {
		want := slices.DeleteFunc(slices.Clone(all), func(d query.Decision) bool { return !keep(d) })
		if got := decisions(t, strings.Fields(flags)...); len(want) == 0 || !reflect.DeepEqual(got, want) {
			t.Errorf("%s gives %d decisions, want %d", flags, len(got), len(want))
		}
	}
}

func TestRefusals(t *testing.T) {
	for command, want := range map[string]string{
		"explain":                                         "say which job",
		"explain speech/job/release":                      "its namespace with -n",
		"explain job/release":                             `no job "release" in namespace "default"`,
		"explain job/release -n speech":                   "if it was deleted, see its history",
		"explain deployment/web":                          "ask about pod/NAME",
		"explain job/release -n speech --at yesterday":    "give a time such as",
		"explain job/release -n speech --at 2020-01-01":   "the log begins later, at 2026-03-01T09:00:00",
		"explain job/release -n speech --at 99999":        "the log ends at record",
		"explain job/release -n speech -o yaml":           "use text or json",
		"explain job/release --server http://127.0.0.1:1": "give only one of",
		"history job/nothing -n speech":                   "the log has no decision about it",
		"replay --follow":                                 "nothing to follow",
		"whatif":                                          "with -f FILE",
	} {
		if _, err := docket(t, append(strings.Fields(command), "--log", incident)...); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %q", command, err, want)
		}
	}
}

func TestSimulateNamesWhatHasNoWorkload(t *testing.T) {
	job := func(name, labels string) string {
		return "---\napiVersion: batch/v1\nkind: Job\nmetadata: {name: " + name + ", namespace: vision, labels: {" + labels + "}}\n" +
			"spec: {template: {spec: {restartPolicy: Never, containers: [{name: c, image: i, resources: {limits: {nvidia.com/gpu: 1}}}]}}}\n"
	}
	const queue = "kueue.x-k8s.io/queue-name: "
	sim := asJSON[whatif.Simulation](
		t,
		"simulate",
		"-f",
		root+"/examples/simulate/queues.yaml",
		"-f",
		file(
			t,
			job(
				"plain",
				"",
			)+job(
				"astray",
				queue+"cpus",
			)+job(
				"classless",
				queue+"gpus, kueue.x-k8s.io/priority-class: none",
			)+job(
				"fine",
				queue+"gpus",
			),
		),
	)
	var got []query.Status
	for _, j := range sim.Jobs {
		got = append(got, j.Status)
	}
	if want := []query.Status{query.Blocked, query.Held, query.Running}; !slices.Equal(got, want) || len(sim.Notes) != 3 {
		t.Errorf("got %+v, want %v", sim, want)
	}
}

func TestTimeline(t *testing.T) {
	data, err := os.ReadFile(incident)
	must(t, err)
	a := over(t, read(t, bytes.NewReader(data)))
	line := ask[query.Timeline](t, a, query.Everything, query.Request{Topic: query.AboutTimeline, ClusterQueue: "vision"})
	if len(line.Times) < 100 || !slices.IsSorted(line.Times) {
		t.Fatalf("its times are %v", line.Times)
	}
	for i := len(line.Times) - 1; i > 0; i -= 13 {
		queues := ask[query.Queues](t, a, query.Everything, query.Request{Topic: query.AboutQueues, At: query.Moment{Time: line.Times[i]}})
		vision := queues.ClusterQueues[2]
		if used := vision.Quotas[0].Used.AsApproximateFloat64(); used != line.Usage[0].Used[i] || vision.Pending != line.Pending[i] {
			t.Errorf(
				"at %s it has %v used and %d pending, and the queue %+v",
				line.Times[i].Std(),
				line.Usage[0].Used[i],
				line.Pending[i],
				vision,
			)
		}
	}
}
