package plan

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"k8s.io/utils/ptr"

	"github.com/docket-queue/docket/events"
	"github.com/docket-queue/docket/internal/api"
	"github.com/docket-queue/docket/internal/api/v1beta2"
	"github.com/docket-queue/docket/internal/explain"
	"github.com/docket-queue/docket/internal/jobs"
	"github.com/docket-queue/docket/internal/ledger"
	"github.com/docket-queue/docket/internal/observe"
)

type entry = v1beta2.AdmissionCheckState

func findEntry(entries []entry, check string) *entry {
	if i := slices.IndexFunc(entries, func(e entry) bool { return e.Name == check }); i >= 0 {
		return &entries[i]
	}
	return nil
}

// entries fills in the admission checks' entries. Others' are kept as they are,
// except by the writes that end or begin an attempt: no Ready outlasts those.
func (u *unit) entries(have, want *status) {
	w := u.w
	if w.Finished.True {
		want.Checks, want.Nominated, want.Worker = have.Checks, have.Nominated, have.Worker
		return
	}
	ends := !slices.Equal(u.seen.Status.Evictions, w.Evictions) || (have.Admission != nil && want.Admission == nil)
	begins := w.Tried && have.Admission == nil && want.Admission != nil
	u.workers(have, want, ends)
	for _, check := range u.State.Checks(w) {
		e := entry{Name: check, State: v1beta2.CheckStatePending, LastTransitionTime: timeOf(u.Now), RetryCount: positive(w.Retries(check))}
		old := findEntry(have.Checks, check)
		switch {
		case old == nil:
		case ends && (old.State != e.State || !ptr.Equal(old.RetryCount, e.RetryCount) || ledger.FindCheckState(w.CheckStates, check).State != ""),
			begins && old.State == v1beta2.CheckStateReady:
			e.Message, e.RequeueAfterSeconds = u.previously(old)
		default:
			e = *old
		}
		if u.State.RunsCheck(w, check) && !ends && (old == nil || old.State == e.State) {
			e = u.ownEntry(e, want)
		}
		want.Checks = append(want.Checks, e)
	}
}

// previously words a reset, so that the last check state can still be read.
func (u *unit) previously(old *entry) (message string, delay *int32) {
	state, why, delay := string(old.State), old.Message, old.RequeueAfterSeconds
	if v := ledger.FindCheckState(u.w.CheckStates, old.Name); v.State == events.CheckRetry || v.State == events.CheckRejected {
		state, why = string(v.State), explain.CheckState(v)+u.autoscalerSaid(v)
		if v.RetryAt > u.w.Evicted.Since {
			delay = new(int32((v.RetryAt - u.w.Evicted.Since) / 1000))
		}
	}
	const reset = "Reset to Pending for another attempt. Previously "
	if strings.HasPrefix(why, reset) { // its controller has not replaced it
		why = ""
	}
	return explain.Clean(strings.TrimSuffix(reset+state+": "+why, ": "), maxMessage), delay
}

// ownEntry returns the entry of a check that Docket runs.
func (u *unit) ownEntry(e entry, want *status) entry {
	v, state := u.State.CheckState(u.w, e.Name), v1beta2.CheckStatePending
	provisioning := u.State.Controller(e.Name) == events.ProvisioningController
	ready := v.State == events.CheckReady && want.Admission != nil && (provisioning || want.Worker != nil || !u.w.Remote())
	switch {
	case ready && e.State == v1beta2.CheckStateReady: // its podSetUpdates are frozen
		if !provisioning && u.w.Dispatch.Worker != "" {
			e.Message = u.dispatchNews(e)
		}
		return e
	case ready:
		state, e.Message, e.PodSetUpdates = v1beta2.CheckStateReady, explain.CheckState(v), u.provisionedUpdates(v)
	case !u.w.KeepsQuota():
		e.PodSetUpdates = nil
	case provisioning:
		e.Message, e.PodSetUpdates = explain.Clean(u.provisioningNews(e.Name), maxMessage), nil
	default:
		e.Message, e.PodSetUpdates = u.dispatchNews(e), nil
	}
	if e.State != state {
		e.State, e.LastTransitionTime = state, timeOf(u.Now)
	}
	return e
}

// checksNews is what a job says while its Workload has quota and waits for checks.
func (u *unit) checksNews() explain.Wait {
	if u.object == nil || !u.w.ShowsAttempt(&u.seen.Status) {
		return explain.Wait{}
	}
	var pending []string
	for _, e := range u.object.Status.AdmissionChecks {
		if e.State != v1beta2.CheckStateReady {
			pending = append(pending, strings.TrimSuffix("AdmissionCheck "+e.Name+": "+e.Message, ": "))
		}
	}
	if pending == nil {
		return explain.Wait{}
	}
	return explain.Wait{Reason: checksReason, Message: "Has quota, and waits for " + strings.Join(pending, "; and for ")}
}

const checksReason = "UpdatedAdmissionCheck"

// checksAgree reports whether the live entries are those that were decided on.
func (u *unit) checksAgree() bool {
	if u.w.Object == nil {
		return u.seen.Status.Checks == nil
	}
	live, logged := &u.seen.Status, &u.w.Object.Workload.Status
	return live.Clash == "" && slices.EqualFunc(live.Checks, logged.Checks, func(a, b events.AdmissionCheckState) bool { return a.Check == b.Check && a.State == b.State })
}

// addUpdates adds to a start what the Workload's object holds for it.
func (u *unit) addUpdates(add *jobs.Addition, podSet string) {
	if u.object.Labels[api.OriginLabel] != "" {
		add.Labels[api.WorkerPodLabel] = "true"
	}
	if !u.w.ShowsAttempt(&u.seen.Status) {
		return
	}
	fill := func(to, from map[string]string) {
		own := maps.Clone(to)
		maps.Copy(to, from)
		maps.Copy(to, own)
	}
	for _, update := range observe.Updates(u.object, podSet) {
		fill(add.Labels, update.Labels)
		fill(add.Annotations, update.Annotations)
		fill(add.NodeSelector, update.NodeSelector)
		add.Tolerations = append(add.Tolerations, update.Tolerations...)
	}
}

// appliedEntry leaves podSetUpdates to whoever wrote them, unless they change.
type appliedEntry struct {
	entry
	PodSetUpdates *[]v1beta2.PodSetUpdate `json:"podSetUpdates,omitempty"`
}

func (u *unit) appliedEntries(have, want *status) (applied []appliedEntry) {
	for _, e := range want.Checks {
		a, old := appliedEntry{entry: e}, cmp.Or(findEntry(have.Checks, e.Name), &entry{})
		if len(e.PodSetUpdates) < len(old.PodSetUpdates) || (len(e.PodSetUpdates) > 0 && u.State.RunsCheck(u.w, e.Name)) {
			a.PodSetUpdates = new(append([]v1beta2.PodSetUpdate{}, e.PodSetUpdates...))
		}
		applied = append(applied, a)
	}
	return applied
}

// checkStatus shows whether a check that Docket runs is active.
func (p *Planner) checkStatus(o *ledger.Object, live *Live) *Write {
	status := p.State.CheckStatus(o)
	if status.Reason == "" {
		return nil
	}
	of := func(l *Live) *conditionsOnly {
		return &conditionsOnly{l.Object.(*v1beta2.AdmissionCheck).Status.Conditions}
	}
	conditions := p.withCondition(of(live).Conditions, live.Object.GetGeneration(), status.Active, status.Reason, explain.CheckStatus(o.Check, status))
	return writeStatus(live, &conditionsOnly{conditions}, of)
}
