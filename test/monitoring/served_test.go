package monitoring

import (
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"

	"github.com/docket-queue/docket/internal/api"
	"github.com/docket-queue/docket/internal/api/v1alpha1"
	"github.com/docket-queue/docket/internal/api/v1beta2"
	"github.com/docket-queue/docket/test/e2e/story"
)

const config = `integrations: {frameworks: [batch/job, pod]}
metrics:
  bindAddress: %s
  enableClusterQueueResources: true
  localQueueMetrics: {enable: true, localQueueSelector: {matchLabels: {watched: "true"}}}
  customLabels: [{name: note, sourceKind: LocalQueue, sourceAnnotationKey: note}]
featureGates: {CustomMetricLabels: true, UnadmittedWorkloadsObservability: true}
`

// TestServed is one story, since each would take a control plane.
func TestServed(t *testing.T) {
	secure := story.Address()
	s := story.Alone(t, story.Options{Split: true, Config: fmt.Sprintf(config, secure)})
	s.AdminToken() // early, so that the API server knows its binding
	work(s)
	queue, local := `cluster_queue="`+s.Global("q")+`"`, `name="q"`
	gauges := func() {
		s.Helper()
		shows(s, "kueue_pending_workloads", 2, queue, `replica_role="leader"`)
		shows(s, "kueue_cluster_queue_resource_usage", 2, queue, `resource="cpu"`)
		shows(s, "kueue_local_queue_admitted_active_workloads", 1, local)
		shows(s, "docket_idle_quota", 3, `cluster_queue="`+s.Global("checked")+`"`, `waiting_for="AdmissionChecks"`)
		shows(s, "kueue_local_queue_unadmitted_workloads", 2, local, `underlying_cause="WaitingForQuota"`, `custom_note="a \"b\"\nc"`)
		shows(s, "docket_actuator_paused", 0)
		shows(s, "docket_log_lag_records", 0)
	}
	gauges()
	shows(s, "kueue_admitted_workloads_total", 2, queue)
	shows(s, "kueue_admission_wait_time_seconds_bucket", 2, queue, `le="40960"`)
	shows(s, "kueue_preempted_workloads_total", 1, `reason="InClusterQueue"`)
	shows(s, "kueue_pod_scheduling_gate_removal_seconds_count", 2, `is_group="true"`, `name="kueue.x-k8s.io/admission"`)
	shows(s, "kueue_admission_attempt_duration_seconds_count", 4, `result="success"`)
	s.Must(
		story.Want(
			len(scrape(s).having("kueue_local_queue_status", `name="checked"`)) == 0,
			"a LocalQueue that is not selected has metrics",
		),
	)

	queries, variables := panels(t)
	for _, r := range slices.Concat(alerts(t), queries) {
		s.Eventually("Docket serves what is asked for in "+r.Expr, func() error { return scrape(s).answers(r.Expr) })
	}
	s.Must(scrape(s).answers(strings.Join(variables, " ")))

	checkAccess(s, secure)

	s.Docket.Actuator.Kill()
	s.Must(s.Docket.Start())
	gauges()
	s.Must(story.Want(len(scrape(s).having("kueue_admitted_workloads_total")) == 0, "history was counted again"))
	s.Succeed("urgent")
	shows(s, "kueue_admitted_workloads_total", 1, queue)

	s.Docket.Scheduler.Kill()
	s.Submit("undecided", "q", 2)
	s.Eventually("the scheduler's lag shows", func() error {
		lag, err := s.Docket.Actuator.Metric("docket_log_lag_seconds")
		return errors.Join(err, story.Want(lag > 1, "it is %v", lag))
	})
	s.Must(s.Docket.Start())
	shows(s, "docket_log_lag_seconds", 0)
}

// work leaves a queue with a preemption behind it, one with a pod group, and one
// whose check nobody answers.
func work(s *story.Story) {
	s.Helper()
	check := &v1beta2.AdmissionCheck{
		ObjectMeta: s.GlobalMeta("manual"),
		Spec:       v1beta2.AdmissionCheckSpec{ControllerName: "example.com/manual"},
	}
	s.Create(check, &v1beta2.WorkloadPriorityClass{ObjectMeta: s.GlobalMeta("high"), Value: 10})
	s.PatchStatus(
		check,
		`{"status": {"conditions": [{"type": "Active", "status": "True", "reason": "Active", "message": "", "lastTransitionTime": "2026-01-01T00:00:00Z"}]}}`,
	)
	s.Queue("checked", 3, func(spec *v1beta2.ClusterQueueSpec) {
		spec.AdmissionChecksStrategy = &v1beta2.AdmissionChecksStrategy{
			AdmissionChecks: []v1beta2.AdmissionCheckStrategyRule{{Name: check.Name}},
		}
	})
	s.Queue("pods", 2)
	s.Create(shortBudget(s, "pods"))
	s.Queue("q", 2, func(spec *v1beta2.ClusterQueueSpec) {
		spec.Preemption = &v1beta2.ClusterQueuePreemption{WithinClusterQueue: "LowerPriority"}
	})
	s.Patch(s.LocalQueue("q"), `{"metadata": {"labels": {"watched": "true"}, "annotations": {"note": "a \"b\"\nc"}}}`)

	// One at a time, so that each takes a cycle of its own.
	s.Submit("unchecked", "checked", 3)
	s.Shows("unchecked", "QuotaReserved=True/QuotaReserved")
	s.Shows("unchecked", "Admitted=False/UnsatisfiedAdmissionChecks")
	s.PodsRun(s.Join(story.Group{Name: "pair", Queue: "pods", Size: 2}, "left", "right")...)
	s.Submit("victim", "q", 2)
	s.Runs("victim")
	s.Submit("urgent", "q", 2, story.Label(api.PriorityClassLabel, s.Global("high")))
	s.Runs("urgent")
	s.Submit("last", "q", 2)
}

// shortBudget would run out within the day, which has some hours left in its time zone.
func shortBudget(s *story.Story, queue string) *v1alpha1.QueuePolicy {
	budget := &v1alpha1.Budget{Period: "Day", Hours: corev1.ResourceList{"cpu": resource.MustParse("2")}}
	if time.Now().UTC().Hour() >= 18 {
		budget.TimeZone = "Etc/GMT+12"
	}
	return &v1alpha1.QueuePolicy{
		ObjectMeta: s.GlobalMeta("budget"),
		Spec:       v1alpha1.QueuePolicySpec{ClusterQueues: []v1alpha1.Name{s.Global(queue)}, Budget: budget},
	}
}

// page is the lines of /metrics, of all three services.
type page []string

func scrape(s *story.Story) (lines page) {
	s.Helper()
	for _, p := range []*story.Process{s.Docket.Ingest, s.Docket.Scheduler, s.Docket.Actuator} {
		token := s.AdminToken()
		if p == s.Docket.Scheduler { // it has no cluster, and no metrics of queues
			token = ""
		}
		text, err := p.GetAs(token, "/metrics")
		s.Must(err)
		lines = append(lines, strings.Split(text, "\n")...)
	}
	return lines
}

func (p page) having(metric string, words ...string) (lines []string) {
	for _, line := range p {
		if (strings.HasPrefix(line, metric+"{") || strings.HasPrefix(line, metric+" ")) && story.Contains(line, words...) == nil {
			lines = append(lines, line)
		}
	}
	return lines
}

// shows waits until the series that have the labels add up to want.
func shows(s *story.Story, metric string, want float64, labels ...string) {
	s.Helper()
	s.Eventually(fmt.Sprint(metric, labels, " is ", want), func() error {
		lines, sum := scrape(s).having(metric, labels...), 0.0
		for _, line := range lines {
			var value float64
			if _, err := fmt.Sscan(line[strings.LastIndexByte(line, ' '):], &value); err != nil {
				return err
			}
			sum += value
		}
		return story.Want(len(lines) > 0 && sum == want, "it has %q", lines)
	})
}

var (
	metricName = regexp.MustCompile(`\b((?:docket|kueue|multikueue)_\w+)(\{[^}]*\})?`)
	matcher    = regexp.MustCompile(`(\w+)(?:=~?|!=|!~)"`)
	grouping   = regexp.MustCompile(`\b(?:by|on) \(([^)]*)\)`)
)

// answers returns nil if each metric of a query is there, with every label that
// the query selects or groups by.
func (p page) answers(query string) (err error) {
	if first, rest, found := strings.Cut(query, "\nor "); found { // each has a grouping of its own
		return errors.Join(p.answers(first), p.answers(rest))
	}
	var grouped []string
	for _, match := range grouping.FindAllStringSubmatch(query, -1) {
		grouped = append(grouped, strings.Fields(strings.ReplaceAll(match[1], ",", " "))...)
	}
	named := metricName.FindAllStringSubmatch(query, -1)
	for _, match := range named {
		lines, labels := p.having(match[1]), slices.Clone(grouped)
		if len(lines) == 0 {
			return fmt.Errorf("there is no %s", match[1])
		}
		for _, selected := range matcher.FindAllStringSubmatch(match[2], -1) {
			labels = append(labels, selected[1])
		}
		for _, label := range labels {
			has := strings.Contains(lines[0], "{"+label+"=") || strings.Contains(lines[0], ","+label+"=")
			err = errors.Join(err, story.Want(has, "%s has no label %s", match[1], label))
		}
	}
	return errors.Join(err, story.Want(len(named) > 0, "it names no metric"))
}
