package transcripts

import (
	"fmt"
	"math"
	"strings"
	"testing"
	"time"

	"github.com/cockroachdb/datadriven"

	"github.com/docket-queue/docket/internal/cli/manifests"
	"github.com/docket-queue/docket/internal/log/replay"
	"github.com/docket-queue/docket/internal/query/whatif"
)

func (s *story) explained(job string) string {
	s.out.Reset()
	s.ask(&datadriven.TestData{Cmd: "explain", CmdArgs: []datadriven.CmdArg{{Key: job}}})
	return s.out.String()
}

func TestSuggestionsForAGrowthLetItIn(t *testing.T) {
	const queue = "clusterqueue q a:cpu=4 b:cpu=9 withinClusterQueue=LowerPriority"
	for suggestion, change := range map[string]string{
		"nominalQuota of cpu in flavor a from 4 to 6": strings.Replace(queue, "a:cpu=4", "a:cpu=6", 1),
		"priority from 0 to 6 (this preempts 1)":      "",
	} {
		s := &story{T: t, taken: stepsTaken{}}
		s.reset()
		s.apply(queue)
		s.apply("job other queue=q cpu=2 priority=5")
		s.apply("job sweep queue=q pods=2 completions=100 cpu=1 elastic")
		s.stage.Pass(time.Minute)
		s.scale("sweep", "4")
		if got := s.explained("sweep"); !strings.Contains(got, suggestion) || strings.Contains(got, "flavor b from") {
			t.Fatalf("want the suggestion %q, and none for the other flavor, in:\n%s", suggestion, got)
		}
		if change != "" {
			s.apply(change)
			s.stage.Pass(time.Minute)
			s.wantPods("sweep", "suspend=false, 4 pods ungated, 0 gated")
		}
	}
}

func TestWhatIfShrinksAVictimAndGrowsItBack(t *testing.T) {
	s := &story{T: t, taken: stepsTaken{}}
	s.reset()
	s.apply("clusterqueue q cpu=6 withinClusterQueue=LowerPriority")
	s.apply("job sweep queue=q pods=6 completions=100 cpu=1 elastic shrinksTo=2")
	s.stage.Pass(time.Minute)
	s.apply("job urgent queue=q cpu=2 priority=9")
	s.stage.Pass(time.Minute)
	s.do("finish urgent")
	s.do("finish sweep")
	report, err := replay.WhatIf(t.Context(), s.stage.Records(), whatif.Changes{}, func(int, int) {})
	s.must(err)
	q := report.ClusterQueues[0]
	if q.Before.Preemptions != 0 || math.Abs(q.Before.Usage[0].Used-q.Recorded.Usage[0].Used) > 0.1 {
		t.Errorf("it was recorded as %+v, and rerun as %+v", q.Recorded, q.Before)
	}
}

func TestSimulateShrinksAVictim(t *testing.T) {
	const queues = `
{apiVersion: kueue.x-k8s.io/v1beta2, kind: ResourceFlavor, metadata: {name: a}}
---
{apiVersion: kueue.x-k8s.io/v1beta2, kind: WorkloadPriorityClass, metadata: {name: high}, value: 9}
---
{apiVersion: kueue.x-k8s.io/v1beta2, kind: LocalQueue, metadata: {name: q}, spec: {clusterQueue: q}}
---
apiVersion: kueue.x-k8s.io/v1beta2
kind: ClusterQueue
metadata: {name: q}
spec:
  namespaceSelector: {}
  preemption: {withinClusterQueue: LowerPriority}
  resourceGroups: [{coveredResources: [cpu], flavors: [{name: a, resources: [{name: cpu, nominalQuota: 6}]}]}]
`
	const job = `---
apiVersion: batch/v1
kind: Job
metadata: {name: %s, labels: {kueue.x-k8s.io/queue-name: q, %s}, annotations: {%s}}
spec:
  parallelism: %d
  template: {spec: {restartPolicy: Never, containers: [{name: c, image: i, resources: {requests: {cpu: 1}}}]}}
`
	const shrinks = `kueue.x-k8s.io/elastic-job: "true", kueue.x-k8s.io/partial-preemption: "true", kueue.x-k8s.io/job-min-parallelism: "2"`
	for urgent, want := range map[int]string{2: "[4 2]", 5: "[5]"} {
		files := "---" + queues + fmt.Sprintf(job, "sweep", "", shrinks, 6) +
			fmt.Sprintf(job, "urgent", "kueue.x-k8s.io/priority-class: high", "", urgent)
		set, err := manifests.Read([]string{"-"}, strings.NewReader(files), "")
		if err != nil {
			t.Fatal(err)
		}
		sim, err := whatif.Simulate(t.Context(), set.ConfigOrDefault(), set.Objects, 1000, func(int, int) {})
		var cpus []string
		for _, j := range sim.Jobs {
			for _, a := range j.Quota {
				cpus = append(cpus, a.Quantity.String())
			}
		}
		if err != nil || fmt.Sprint(cpus) != want {
			t.Errorf("beside a preemptor of %d, the jobs have the CPUs %v and the error %v, want %s", urgent, cpus, err, want)
		}
	}
}
