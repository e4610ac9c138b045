package sim

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strconv"
	"time"

	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/docket-queue/docket/events"
	"github.com/docket-queue/docket/internal/api"
	"github.com/docket-queue/docket/internal/api/v1alpha1"
	"github.com/docket-queue/docket/internal/api/v1beta2"
	"github.com/docket-queue/docket/internal/jobs"
	"github.com/docket-queue/docket/test/sim/cluster"
)

// runsFor holds the time after which a Job or bare Workload ends by itself, in each of its runs.
const runsFor = "sim/runs-for"

// hasPolicies is true of three seeds in thirteen.
func hasPolicies(seed uint64) bool { return seed%13 == 5 || seed%13 == 7 || seed%13 == 10 }

// timing makes all choices about QueuePolicies, Reservations, users and limits.
type timing struct {
	*clock
	// Each seed has only some of these.
	runTime, backfill, preemption, reservations bool
	// limited means that nearly all jobs have a limit and keep it, so that bookings have times.
	limited       bool
	caps, budgets *clock
}

// timingChance returns nil if a seed has no policies.
func timingChance(seed uint64) *timing {
	if !hasPolicies(seed) {
		return nil
	}
	t := &timing{clock: &clock{Rand: rand.New(rand.NewPCG(seed, 2))}, caps: capsChance(seed), budgets: budgetChance(seed)}
	t.runTime, t.backfill, t.preemption, t.reservations, t.limited = t.oneIn(2), !t.oneIn(3), t.oneIn(2), t.oneIn(2), t.oneIn(2)
	t.preemption = t.preemption || (!t.backfill && !t.reservations)
	return t
}

var timingActions = []action{
	{"submit several jobs", 14, (*world).submitSeveral},
	{"open a gap", 5, (*world).openGap},
	{"repeat a job", 2, (*world).repeatJob},
	{"let jobs run", 10, func(w *world) { w.pass(w.timing.upTo(20 * time.Second)) }},
	{"restart the scheduler from a snapshot", 3, func(w *world) {
		for _, s := range w.schedulers {
			if !s.busy && !s.fold.Uncovered() {
				w.must(s.fold.Save(s.disk))
				s.stop()
			}
		}
	}},
}

var policyActions = []action{
	{"add or rewrite a QueuePolicy", 4, func(w *world) { w.putPolicy(fmt.Sprint("p", w.timing.IntN(3)), w.policySpec()) }},
	{"delete a QueuePolicy", 1, func(w *world) { w.deleteAny(events.KindQueuePolicy, metav1.DeletePropagationBackground) }},
	{"change a Job's deadline", 1, editJob(func(w *world, job *batchv1.Job) {
		if job.Spec.ActiveDeadlineSeconds != nil {
			job.Spec.ActiveDeadlineSeconds = new(pick[int64](w.timing.clock, 10, 40, 4000))
		}
	})},
}

var reservationActions = []action{
	{"add or rewrite a Reservation", 8, (*world).putReservation},
	{"reserve what runs", 6, (*world).reserveWhatRuns},
	{"delete a Reservation", 1, func(w *world) { w.deleteAny(events.KindReservation, metav1.DeletePropagationBackground) }},
}

// addPolicies begins most seeds with a policy on everything.
func (w *world) addPolicies() {
	t := w.timing
	if t == nil {
		return
	}
	w.enable(timingActions, 1)
	w.enable(policyActions, 2)
	if t.reservations {
		w.enable(reservationActions, 1)
	}
	spec := w.policySpec()
	if !t.oneIn(4) {
		spec = w.sections(1000)
		spec.ClusterQueues = numbered("q", w.traits.queues)
		if w.traits.cohorts > 0 && !t.oneIn(3) {
			spec.ClusterQueues, spec.Cohorts = nil, numbered("c", w.traits.cohorts)
		}
	}
	w.putPolicy("p0", spec)
}

func numbered(prefix string, n int) (names []v1alpha1.Name) {
	for i := range n {
		names = append(names, fmt.Sprint(prefix, i))
	}
	return names
}

// sections leaves each of the seed's sections out, with a chance of one in n.
func (w *world) sections(n int) (spec v1alpha1.QueuePolicySpec) {
	t := w.timing
	some := func(choices ...v1alpha1.Duration) v1alpha1.Duration { return pick(t.clock, choices...) }
	if t.runTime && !t.oneIn(n) {
		spec.RunTime = &v1alpha1.RunTime{Default: some("", "20s", "45s", "10m"), Max: some("", "", "10m", "1h", "1h", "50s")}
	}
	if t.backfill && !t.oneIn(n) {
		spec.Backfill = &v1alpha1.Backfill{BookAfter: some("0s", "0s", "3s", "20s", "")}
	}
	if t.preemption && !t.oneIn(n) {
		spec.Preemption = &v1alpha1.Preemption{MinRunTime: some("", "4s", "30s", "30s", "5m"), Notice: some("", "2s", "10s", "25s", "4m")}
	}
	spec.PerUser = w.perUser(n)
	spec.Budget = w.budget(n)
	return spec
}

// policySpec may name nothing, or what does not exist, and may have a default above its maximum.
func (w *world) policySpec() v1alpha1.QueuePolicySpec {
	spec, dropped := w.sections(4), func(v1alpha1.Name) bool { return !w.timing.oneIn(3) }
	spec.ClusterQueues = slices.DeleteFunc(numbered("q", w.traits.queues+1), dropped)
	spec.Cohorts = slices.DeleteFunc(numbered("c", w.traits.cohorts+1), dropped)
	return spec
}

func (w *world) putPolicy(name string, spec v1alpha1.QueuePolicySpec) {
	policy := &v1alpha1.QueuePolicy{ObjectMeta: metav1.ObjectMeta{Name: name}, Spec: spec}
	put(w, events.KindQueuePolicy, policy, func(old *v1alpha1.QueuePolicy) { old.Spec = spec })
}

func put[T cluster.Object](w *world, kind events.Kind, o T, rewrite func(T)) {
	if old, exists := w.api.Get(cluster.RefOf(kind, o)).(T); exists {
		w.must(cluster.Edit(w.api, kind, old, rewrite))
	} else {
		w.create(kind, o)
	}
}

func (w *world) putReservation() {
	t := w.timing
	start := w.now.Add(pick[time.Duration](t.clock, -5, 2, 8, 20, 45, 300) * time.Second).Truncate(time.Second)
	spec := v1alpha1.ReservationSpec{
		Flavor: pick(t.clock, w.traits.flavors...), Resources: corev1.ResourceList{}, Preempt: t.oneIn(2),
		Start: metav1.NewTime(start), End: metav1.NewTime(start.Add(pick[time.Duration](t.clock, 10, 30, 60, 400, 3000) * time.Second)),
	}
	for i, name := range w.traits.resources {
		if i == 0 || t.oneIn(3) {
			spec.Resources[name] = *resource.NewQuantity(pick[int64](t.clock, 1, 2, 3, 4, 6, 9), resource.DecimalSI)
		}
	}
	switch {
	case t.oneIn(12):
		spec.ClusterQueue = pick[v1alpha1.Name](t.clock, "", "nobody")
	case w.traits.cohorts > 0 && t.oneIn(3):
		spec.Cohort = pick(t.clock, numbered("c", w.traits.cohorts)...)
	default:
		spec.ClusterQueue = pick(t.clock, numbered("q", w.traits.queues)...)
	}
	r := &v1alpha1.Reservation{ObjectMeta: metav1.ObjectMeta{Name: fmt.Sprint("r", t.IntN(4))}, Spec: spec}
	put(w, events.KindReservation, r, func(old *v1alpha1.Reservation) { old.Spec = spec })
}

// submitSeveral makes a backlog, mostly of one priority.
func (w *world) submitSeveral() {
	queue := w.queueName()
	for range 2 + w.timing.IntN(3) {
		if w.timing.oneIn(3) {
			job := w.newJob()
			job.Labels[api.QueueLabel] = queue
			if !w.timing.oneIn(4) {
				job.Labels[api.PriorityClassLabel] = classes[0]
			}
			w.create(jobs.BatchJob, job)
			continue
		}
		wl := w.newBare()
		wl.Spec.QueueName, wl.Spec.Priority = queue, new(pick[int32](w.timing.clock, 0, 0, 0, 0, 1, 2))
		w.create(events.KindWorkload, wl)
	}
}

// askForTime gives new work a user, and most of it a limit and a run time.
func (w *world) askForTime(meta *metav1.ObjectMeta) {
	t := w.timing
	if t == nil {
		return
	}
	if !t.oneIn(5) {
		meta.Annotations[api.UserAnnotation] = pick(t.clock, "ann", "bob", "eve")
	}
	limit, rarely := pick(t.clock, 8, 15, 30, 30, 60, 200, 2000), 3
	if t.limited {
		rarely = 20
	}
	if !t.oneIn(rarely) {
		meta.Labels[api.MaxExecTimeLabel] = strconv.Itoa(limit)
	}
	if !t.oneIn(rarely) {
		meta.Annotations[runsFor] = (time.Duration(limit*pick(t.clock, 3, 6, 8, 8)) * time.Second / 10).String()
	}
}

// declareDeadline has some Jobs declare their limit as Kubernetes' own, or as both.
func (w *world) declareDeadline(job *batchv1.Job) {
	limit, err := strconv.ParseInt(job.Labels[api.MaxExecTimeLabel], 10, 64)
	if w.timing == nil || err != nil || !w.timing.oneIn(3) {
		return
	}
	job.Spec.ActiveDeadlineSeconds = &limit
	if !w.timing.oneIn(4) {
		delete(job.Labels, api.MaxExecTimeLabel)
	}
}

// declareLimit moves a bare Workload's limit to its spec.
func declareLimit(wl *v1beta2.Workload) {
	if limit, err := strconv.ParseInt(wl.Labels[api.MaxExecTimeLabel], 10, 32); err == nil {
		wl.Spec.MaximumExecutionTimeSeconds = new(int32(limit))
	}
}

// runsHere reports whether a Job or bare Workload runs in this cluster.
func runsHere(o cluster.Object) bool {
	switch o := o.(type) {
	case *batchv1.Job:
		return runs(o) && !cluster.Delegated(o)
	case *v1beta2.Workload:
		return o.Annotations[cluster.Bare] != "" && runnable(o)
	}
	return false
}

// afterSettling is After for a step that would keep the world from coming to rest.
func (w *world) afterSettling(d time.Duration, do func()) {
	w.After(d, func() {
		if w.settling {
			w.afterSettling(time.Second, do)
		} else {
			do()
		}
	})
}

// endInTime has work that starts end by itself, unless it is stopped before.
func (w *world) endInTime(c cluster.Change) {
	if w.timing == nil || c.Old == nil || runsHere(c.Old) || !runsHere(c.New) {
		return
	}
	length, err := time.ParseDuration(c.New.GetAnnotations()[runsFor])
	if err != nil {
		return
	}
	seen := len(w.api.History[c.Kind])
	stops := func(later cluster.Change) bool { return later.New.GetUID() == c.New.GetUID() && !runsHere(later.New) }
	w.afterSettling(length, func() {
		o, history := w.api.Get(cluster.RefOf(c.Kind, c.New)), w.api.History[c.Kind]
		if !runsHere(o) || o.GetUID() != c.New.GetUID() || slices.ContainsFunc(history[min(seen, len(history)):], stops) {
			return
		}
		w.must(cluster.Edit(w.api, c.Kind, o, func(o cluster.Object) {
			if job, isJob := o.(*batchv1.Job); isJob {
				job.Status.Succeeded = *job.Spec.Completions
			} else {
				w.api.Set(o.(*v1beta2.Workload), api.ConditionFinished, true, "Succeeded")
			}
		}))
	})
}
