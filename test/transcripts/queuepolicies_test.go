package transcripts

import (
	"cmp"
	"maps"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/cockroachdb/datadriven"
	batchv1 "k8s.io/api/batch/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/docket-queue/docket/events"
	"github.com/docket-queue/docket/internal/api"
	"github.com/docket-queue/docket/internal/api/v1alpha1"
	"github.com/docket-queue/docket/internal/jobs"
	"github.com/docket-queue/docket/test/sim/cluster"
)

func (st *statement) names(key string) []string {
	return strings.FieldsFunc(st.take(key), func(r rune) bool { return r == ',' })
}

// queuePolicy takes the sections as YAML.
func (st *statement) queuePolicy() {
	policy := &v1alpha1.QueuePolicy{ObjectMeta: st.meta}
	policy.Spec.ClusterQueues, policy.Spec.Cohorts = st.names("queues"), st.names("cohorts")
	st.put(events.KindQueuePolicy, policy, st.into(&policy.Spec))
}

// reservation takes its times as durations from now, and the arguments that it does not know as resources.
func (st *statement) reservation() {
	fromNow := func(key string) metav1.Time {
		d, err := time.ParseDuration(st.take(key))
		st.must(err)
		return metav1.NewTime(st.stage.Now().Add(d).Truncate(time.Second))
	}
	r := &v1alpha1.Reservation{ObjectMeta: st.meta, Spec: v1alpha1.ReservationSpec{
		ClusterQueue: st.take("queue"), Cohort: st.take("cohort"), Flavor: cmp.Or(st.take("flavor"), "any"),
		Start: fromNow("start"), End: fromNow("end"), Preempt: st.take("preempt") != "",
	}}
	r.Spec.Resources = st.resources()
	st.put(events.KindReservation, r, nil)
}

// askForTime gives a Job its user and its deadline.
func (st *statement) askForTime(job *batchv1.Job) {
	if user := st.take("user"); user != "" {
		job.Annotations[api.UserAnnotation] = user
	}
	if seconds := st.number("deadline"); seconds != nil {
		job.Spec.ActiveDeadlineSeconds = new(int64(*seconds))
	}
}

// setDeadlines takes JOB=SECONDS, or JOB for none.
func (s *story) setDeadlines(args []datadriven.CmdArg) {
	for _, arg := range args {
		var deadline *int64
		for _, text := range arg.Vals {
			seconds, err := strconv.ParseInt(text, 10, 64)
			s.must(err)
			deadline = &seconds
		}
		s.must(cluster.Edit(s.api, jobs.BatchJob, s.job(arg.Key), func(job *batchv1.Job) { job.Spec.ActiveDeadlineSeconds = deadline }))
	}
}

// showPolicies shows the status of every QueuePolicy and Reservation.
func (s *story) showPolicies() {
	show := func(kind events.Kind, name string, conditions []metav1.Condition) {
		for _, c := range conditions {
			s.say("%s %s: %s=%s/%s: %s", kind, name, c.Type, c.Status, c.Reason, c.Message)
		}
	}
	for _, policy := range cluster.List[*v1alpha1.QueuePolicy](s.api, events.KindQueuePolicy) {
		show(events.KindQueuePolicy, policy.Name, policy.Status.Conditions)
		for _, queue := range policy.Status.ClusterQueues {
			parts := slices.Clone(queue.Sections)
			for _, lost := range queue.Overruled {
				parts = append(parts, lost.Section+" from "+lost.By)
			}
			s.say("  %s: [%s]", queue.Name, strings.Join(parts, ", "))
			s.showBudget(queue.Budget)
		}
	}
	for _, r := range cluster.List[*v1alpha1.Reservation](s.api, events.KindReservation) {
		show(events.KindReservation, r.Name, r.Status.Conditions)
		if r.Status.Phase != "" {
			s.say("  phase: %s", r.Status.Phase)
		}
		for _, name := range slices.Sorted(maps.Keys(r.Status.Shortfall)) {
			s.say("  short of %s: %s", name, new(r.Status.Shortfall[name]))
		}
	}
}
