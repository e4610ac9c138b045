package multikueue

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/docket-queue/docket/events"
	"github.com/docket-queue/docket/internal/api"
	"github.com/docket-queue/docket/internal/api/v1beta2"
	"github.com/docket-queue/docket/internal/explain"
	"github.com/docket-queue/docket/internal/plan/patch"
)

// CheckMessage is the message of a MultiKueue check.
func (d Dispatch) CheckMessage(e v1beta2.AdmissionCheckState) string {
	w, s := d.Desired, d.State
	names, lead := []string{w.Dispatch().Worker}, "Dispatching the job."
	switch config := s.MultiKueueConfig(e.Name); {
	case w.Dispatch().LostAt != 0:
		return fmt.Sprintf("Worker %q is not connected. Unless it is back by %s, the job is dispatched again",
			w.Dispatch().Worker, w.Dispatch().LostAt.Add(s.Config.MultiKueue.LostTimeout).Std().Format(time.RFC3339))
	case s.CheckState(w, e.Name).State == events.CheckReady:
		return explain.CheckState(events.AdmissionCheckState{Cause: events.Dispatched, Name: w.Dispatch().Worker})
	case w.Remote():
	case w.Admitted().True:
		return "The Workload was admitted before this check applied"
	case config == nil:
		return "Waiting for the check's MultiKueueConfig; see the AdmissionCheck's conditions"
	case slices.ContainsFunc(s.Checks(w), func(check string) bool { return check != e.Name && !s.Passed(w, check) }):
		return "Waiting for the other admission checks"
	default:
		names, lead = config.Workers, "Waiting for a worker to admit the Workload."
	}
	parts := []string{lead}
	for _, name := range names {
		if o := s.Worker(name); o != nil && (o.Connection == nil || d.manager.untried(o)) {
			return cmp.Or(e.Message, lead) // until the connection is up
		}
		parts = append(parts, name+": "+explain.Clean(strings.TrimSuffix(d.workerMessage(name), "."), patch.MaxMessage/len(names))+".")
	}
	return strings.Join(parts, " ")
}

// workerMessage says what one worker is waiting for.
func (d Dispatch) workerMessage(name string) string {
	w, o := d.Desired, d.State.Worker(name)
	switch job := d.State.JobToDispatch(w); {
	case o == nil:
		return "there is no such MultiKueueCluster"
	case d.manager.connection(o).Problem != "":
		return "not connected: " + d.manager.connection(o).Detail
	case job != nil && !o.Takes(job.Kind):
		return "does not serve " + string(job.Kind) + ", or does not let Docket watch it"
	case !w.Remote() && w.Dispatch().Nominated == nil && w.FromParent && !d.State.Config.MultiKueue.ExternalDispatcher:
		return "not nominated, as the set's first replica chooses the worker"
	case !w.Remote() && !slices.Contains(w.Dispatch().Nominated, name):
		return "not nominated"
	}
	worker, key := d.manager.worker(name), Key(w.Namespace, d.State.CopyName(w, name))
	if block := worker.Blockage(key, worker.For(key)...); block.Failed() {
		return block.Message
	}
	live := worker.LiveWorkload(w.Namespace, WorkloadRef(key).Name)
	if live == nil || w.Remote() {
		return "no answer yet"
	}
	status := &live.Object.(*v1beta2.Workload).Status
	reserved := meta.FindStatusCondition(status.Conditions, api.ConditionQuotaReserved)
	if reserved != nil && reserved.Status == metav1.ConditionFalse {
		return reserved.Message
	}
	if i := slices.IndexFunc(
		status.AdmissionChecks,
		func(e v1beta2.AdmissionCheckState) bool { return e.State != v1beta2.CheckStateReady },
	); i >= 0 &&
		reserved != nil {
		return strings.TrimSuffix(
			"has quota, and waits for AdmissionCheck "+status.AdmissionChecks[i].Name+": "+status.AdmissionChecks[i].Message,
			": ",
		)
	}
	return "no answer yet"
}

// FinishMessage returns the worker's words on how a Workload ended, or "".
func (d Dispatch) FinishMessage() string {
	if worker := d.manager.worker(d.Desired.Dispatch().Worker); worker != nil {
		if live := worker.LiveWorkload(d.Desired.Namespace, d.State.CopyName(d.Desired, d.Desired.Dispatch().Worker)); live != nil {
			if c := meta.FindStatusCondition(
				live.Object.(*v1beta2.Workload).Status.Conditions,
				api.ConditionFinished,
			); c != nil &&
				c.Reason == d.Desired.Finished().Reason {
				return c.Message
			}
		}
	}
	return ""
}
