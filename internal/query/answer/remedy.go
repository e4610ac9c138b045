package answer

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/docket-queue/docket/events"
	"github.com/docket-queue/docket/internal/explain"
	"github.com/docket-queue/docket/internal/ledger"
	"github.com/docket-queue/docket/internal/ledger/quota"
	"github.com/docket-queue/docket/internal/query"
	"github.com/docket-queue/docket/internal/query/sandbox"
)

// remedy is some changes for a waiting Workload. Each also undoes whatever
// deactivation or stop policy is in its way.
type remedy struct {
	tolerate   []string // keys of taints
	podSet     int
	count      int32 // for podSet, unless 0
	maxSeconds int32 // unless 0
	priority   *int32
	raises     []raise
	budget     []events.Quantity // hours
	caps       []events.Quantity // on each user
	// Preemption policies, unless empty:
	withinQueue, reclaim events.Victims
	borrow               bool // the raises are of borrowing limits, not of nominal quota
}

// raise is more quota. It moves in multiples of step.
type raise struct {
	quota.FlavorResource
	by, step int64
}

// apply makes the changes one by one, in the order in which changes lists them,
// since a user cannot make them all at once.
func (m remedy) apply(t *sandbox.Trial) {
	w := t.Subject
	edit := func(needed bool, edit func(*events.Workload)) {
		if needed {
			t.Edit(w.ObjectUID, edit)
			t.Settle()
		}
	}
	edit(m.count > 0 || m.tolerate != nil || m.maxSeconds > 0, func(o *events.Workload) { o.Spec = m.spec(o.Spec) })
	if m.priority != nil { // a job's class reaches both its slices
		t.Edit(t.Slice, func(o *events.Workload) { o.Priority = *m.priority })
	}
	edit(m.priority != nil, func(o *events.Workload) { o.Priority = *m.priority })
	edit(w.Inactive(), func(o *events.Workload) { o.Inactive = false })
	if w.Queue.Stop() != "" {
		o, spec := *w.Queue.Object.Object, *w.Queue.Object.LocalQueue
		spec.Stop = ""
		o.LocalQueue = &spec
		t.Put(&o)
		t.Settle()
	}
	if m.caps != nil {
		setCaps(t, m.caps)
	}
	raiseBudget(t, m.budget)
	if cq := w.Queue.ClusterQueue; m.raises != nil || m.withinQueue+m.reclaim != "" || cq.Spec.Stop != "" {
		o := *cq.Object.Object
		o.ClusterQueue = m.queue(*cq.Spec)
		t.Put(&o)
	}
	t.Settle()
	t.AwaitNotice()
}

func (m remedy) spec(old *events.Spec) *events.Spec {
	spec := *old
	spec.PodSets = slices.Clone(spec.PodSets)
	spec.SchedulingHash[0]++ // which gives it a bucket of its own
	spec.PreferenceHash = events.Hash{}
	if m.count > 0 {
		spec.PodSets[m.podSet].Count = m.count
	}
	if m.maxSeconds > 0 {
		spec.MaxSeconds = m.maxSeconds + int32(timeToEdit/events.Second)
	}
	for i := range spec.PodSets {
		pod := &spec.PodSets[i].Pod
		for _, key := range m.tolerate {
			pod.Tolerations = append(slices.Clip(pod.Tolerations), events.Toleration{Key: key, Operator: "Exists"})
		}
	}
	return &spec
}

func (m remedy) queue(spec events.ClusterQueue) *events.ClusterQueue {
	spec.Stop = ""
	spec.Groups = slices.Clone(spec.Groups)
	spec.Preemption.WithinQueue = cmp.Or(m.withinQueue, spec.Preemption.WithinQueue)
	spec.Preemption.Reclaim = cmp.Or(m.reclaim, spec.Preemption.Reclaim)
	for g := range spec.Groups {
		flavors := slices.Clone(spec.Groups[g].Flavors)
		for f := range flavors {
			flavors[f].Quotas = slices.Clone(flavors[f].Quotas)
		}
		spec.Groups[g].Flavors = flavors
	}
	for _, r := range m.raises {
		if q := quotaOf(&spec, r.FlavorResource); m.borrow {
			q.BorrowingLimit = new(plus(*q.BorrowingLimit, r.by))
		} else {
			q.Nominal = plus(q.Nominal, r.by)
		}
	}
	return &spec
}

// plus adds without overflow, and stays below the amount that stands for too much.
func plus(a, b int64) int64 {
	return min(quota.AmountOf(a).Add(quota.AmountOf(b)).Int64(), math.MaxInt64-1)
}

func quotaOf(spec *events.ClusterQueue, pair quota.FlavorResource) *events.Quota {
	for _, g := range spec.Groups {
		for _, f := range g.Flavors {
			if i := slices.IndexFunc(
				f.Quotas,
				func(q events.Quota) bool { return q.Resource == pair.Resource },
			); i >= 0 &&
				f.Flavor == pair.Flavor {
				return &f.Quotas[i]
			}
		}
	}
	return nil
}

// suggestion lists and words the changes.
func (m remedy) suggestion(w *ledger.Workload, preempts int) query.Suggestion {
	s, cq := query.Suggestion{Preempts: preempts}, w.Queue.ClusterQueue
	var steps []string
	add := func(c query.Change, format string, args ...any) {
		s.Changes = append(s.Changes, c)
		steps = append(steps, fmt.Sprintf(format, args...))
	}
	number := func(n int32) string { return strconv.Itoa(int(n)) }
	for _, key := range m.tolerate {
		add(query.Change{Setting: query.AddToleration, To: key}, "have its pods tolerate the taint %s", key)
	}
	if m.count > 0 {
		podSet := &w.Spec.PodSets[m.podSet]
		add(query.Change{Setting: query.SetCount, PodSet: podSet.Name, From: number(podSet.Count), To: number(m.count)},
			"lower the number of pods in pod set %s from %d to %d", podSet.Name, podSet.Count, m.count)
	}
	if m.maxSeconds > 0 {
		c := query.Change{Setting: query.SetMaxExecTime, To: number(m.maxSeconds)}
		if w.Spec.MaxSeconds > 0 {
			c.From = number(w.Spec.MaxSeconds)
		}
		add(c, "set its maximum execution time to %d seconds (%s), if that is enough for it",
			m.maxSeconds, time.Duration(m.maxSeconds)*time.Second)
	}
	if m.priority != nil {
		add(
			query.Change{Setting: query.SetPriority, From: number(w.Priority), To: number(*m.priority)},
			"raise its priority from %d to %d",
			w.Priority,
			*m.priority,
		)
	}
	if w.Inactive() {
		add(query.Change{Setting: query.SetActive, From: "false", To: "true"}, "resume Workload %s", w.Name)
	}
	if stop := w.Queue.Stop(); stop != "" {
		add(query.Change{Setting: query.ResumeLocalQueue, From: string(stop), To: "None"}, "resume LocalQueue %s", w.Spec.Queue)
	}
	for _, to := range m.caps {
		from := cq.UserCaps()[capOf(cq.UserCaps(), to.Resource)]
		c := query.Change{Setting: query.SetUserCap, Resource: to.Resource}
		c.From, c.To = words(to.Resource, quota.AmountOf(from.Value)), words(to.Resource, quota.AmountOf(to.Value))
		add(c, "raise QueuePolicy %s's cap on each user's %s from %s to %s", cq.Policies.PerUser.Policy, to.Resource, c.From, c.To)
	}
	for _, hours := range m.budget {
		c := budgetChange(cq, hours)
		add(c, "raise QueuePolicy %s's budget of %s from %s to %s hours", cq.Policies.Budget.Policy, c.Resource, c.From, c.To)
	}
	whose := "raise ClusterQueue " + cq.Name + "'s"
	for _, r := range m.raises {
		q := quotaOf(cq.Spec, r.FlavorResource)
		c, from := query.Change{Setting: query.SetNominalQuota, Flavor: r.Flavor, Resource: r.Resource}, q.Nominal
		if m.borrow {
			c.Setting, from = query.SetBorrowingLimit, *q.BorrowingLimit
		}
		before, after := quantity(r.Resource, quota.AmountOf(from)), quantity(r.Resource, quota.AmountOf(plus(from, r.by)))
		c.From, c.To = before.String(), after.String()
		to := c.To // it is to be typed, so it stays exact
		if readable := explain.Readable(r.Resource, after); readable != to {
			to += " (" + readable + ")"
		}
		add(c, "%s %s of %s in flavor %s from %s to %s", whose, c.Setting, r.Resource, r.Flavor, explain.Readable(r.Resource, before), to)
		whose = "its"
	}
	policy := func(setting query.Setting, from, to events.Victims) {
		if to != "" {
			c := query.Change{Setting: setting, From: string(cmp.Or(from, "Never")), To: string(to)}
			add(c, "set ClusterQueue %s's %s to %s", cq.Name, setting, to)
		}
	}
	policy(query.SetWithinQueue, cq.Spec.Preemption.WithinQueue, m.withinQueue)
	policy(query.SetReclaim, cq.Spec.Preemption.Reclaim, m.reclaim)
	if stop := cq.Spec.Stop; stop != "" {
		add(query.Change{Setting: query.ResumeQueue, From: string(stop), To: "None"}, "resume ClusterQueue %s", cq.Name)
	}
	s.Message = strings.Join(steps, ", and ")
	if s.Message != "" {
		s.Message = strings.ToUpper(s.Message[:1]) + s.Message[1:]
	}
	if preempts > 0 {
		s.Message += fmt.Sprintf(" (this preempts %d)", preempts)
	}
	return s
}
