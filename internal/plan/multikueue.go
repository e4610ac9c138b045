package plan

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/utils/ptr"

	"github.com/docket-queue/docket/events"
	"github.com/docket-queue/docket/internal/api"
	"github.com/docket-queue/docket/internal/api/v1beta2"
	"github.com/docket-queue/docket/internal/explain"
	"github.com/docket-queue/docket/internal/jobs"
	"github.com/docket-queue/docket/internal/jobs/remote"
	"github.com/docket-queue/docket/internal/ledger"
)

// workers fills in the nominations and the chosen worker. The API wants a worker
// to be nominated first, and lets its name be cleared but not changed.
func (u *unit) workers(have, want *status, ends bool) {
	p := &u.w.Dispatch
	switch external := u.State.Config.MultiKueue.ExternalDispatcher; {
	case ends || u.w.Evicted.True && u.w.Admission != nil:
	case p.Worker == "" && external:
		want.Nominated = have.Nominated
	case want.Admission == nil:
	case p.Worker == "":
		want.Nominated = p.Nominated
	case have.Worker != nil:
		if *have.Worker == p.Worker {
			want.Worker = have.Worker
		}
	case !slices.Contains(have.Nominated, p.Worker):
		want.Nominated = []string{p.Worker}
	case u.State.CheckState(u.w, p.Check).State == events.CheckReady:
		want.Worker = new(p.Worker)
	default:
		want.Nominated = have.Nominated
	}
}

// worker returns the planner of a worker, or nil while the actuator has no connection.
func (p *Planner) worker(name string) *Planner {
	if o := p.State.Worker(name); o != nil {
		return p.Workers[o.UID]
	}
	return nil
}

// dispatchNews is the message of a MultiKueue check.
func (u *unit) dispatchNews(e entry) string {
	w, s := u.w, u.State
	names, lead := []string{w.Dispatch.Worker}, "Dispatching the job."
	switch fleet := s.MultiKueueConfig(e.Name); {
	case w.Dispatch.LostAt != 0:
		return fmt.Sprintf("Worker %q is not connected. Unless it is back by %s, the job is dispatched again",
			w.Dispatch.Worker, w.Dispatch.LostAt.Add(s.Config.MultiKueue.LostTimeout).Std().Format(time.RFC3339))
	case s.CheckState(w, e.Name).State == events.CheckReady:
		return explain.CheckState(events.AdmissionCheckState{Cause: events.Dispatched, Name: w.Dispatch.Worker})
	case w.Remote():
	case w.Admitted.True:
		return "The Workload was admitted before this check applied"
	case fleet == nil:
		return "Waiting for the check's MultiKueueConfig; see the AdmissionCheck's conditions"
	case slices.ContainsFunc(s.Checks(w), func(check string) bool { return check != e.Name && !s.Passed(w, check) }):
		return "Waiting for the other admission checks"
	default:
		names, lead = fleet.Workers, "Waiting for a worker to admit the Workload."
	}
	parts := []string{lead}
	for _, name := range names {
		if o := s.Worker(name); o != nil && (o.Connection == nil || (o.Connected() && u.worker(name) == nil)) {
			return cmp.Or(e.Message, lead) // until the connection is up
		}
		parts = append(parts, name+": "+explain.Clean(strings.TrimSuffix(u.workerNews(name), "."), maxMessage/len(names))+".")
	}
	return strings.Join(parts, " ")
}

// workerNews says what one worker is waiting for.
func (u *unit) workerNews(name string) string {
	w, o := u.w, u.State.Worker(name)
	switch job := u.State.JobToDispatch(w); {
	case o == nil:
		return "there is no such MultiKueueCluster"
	case !o.Connected():
		return "not connected: " + o.Connection.Detail
	case job != nil && !o.Takes(job.Kind):
		return "does not serve " + string(job.Kind) + ", or does not let Docket watch it"
	case !w.Remote() && w.Dispatch.Nominated == nil && w.FromParent && !u.State.Config.MultiKueue.ExternalDispatcher:
		return "not nominated, as the set's first replica chooses the worker"
	case !w.Remote() && !slices.Contains(w.Dispatch.Nominated, name):
		return "not nominated"
	}
	there, site := u.worker(name), SiteOf(w.Namespace, w.Name)
	if block := there.blockage(site, there.For(site)...); block.message != "" {
		return block.message
	}
	live := there.Live.Get(Ref{events.KindWorkload, w.Namespace, w.Name})
	if live == nil || w.Remote() {
		return "no answer yet"
	}
	status := &live.Object.(*v1beta2.Workload).Status
	reserved := meta.FindStatusCondition(status.Conditions, api.ConditionQuotaReserved)
	if reserved != nil && reserved.Status == metav1.ConditionFalse {
		return reserved.Message
	}
	if i := slices.IndexFunc(status.AdmissionChecks, func(e entry) bool { return e.State != v1beta2.CheckStateReady }); i >= 0 && reserved != nil {
		return strings.TrimSuffix("has quota, and waits for AdmissionCheck "+status.AdmissionChecks[i].Name+": "+status.AdmissionChecks[i].Message, ": ")
	}
	return "no answer yet"
}

func source(live *Live) remote.Source { return remote.Source{Object: live.Object, Raw: live.Raw} }

// mirror gives a job or pod the status of its clone, or an idle one if the
// Workload, which may be nil, is on no worker.
func (p *Planner) mirror(w *ledger.Workload, original *Live) *Write {
	if original == nil {
		return nil
	}
	var clone *remote.Source
	// A job that someone has half stopped is restored and started again, whatever its clone does.
	job := jobs.Of(original.Object)
	if w != nil && w.Dispatch.Worker != "" && (job == nil || !w.ShouldRun() || !job.Progress().Stopping) {
		there := p.worker(w.Dispatch.Worker)
		if there == nil {
			return nil
		}
		live := there.Live.Get(original.Ref())
		if live == nil || !p.cloneOf(w, live, original) {
			return nil
		}
		clone = new(source(live))
	}
	now := timeOf(p.Now)
	status := remote.Mirror(source(original), clone, now)
	if status == nil {
		return nil
	}
	write := guardedPatch(original, []jobs.Op{{Op: "add", Path: "/status", Value: status}})
	write.Class, write.Purpose, write.Doing, write.Status = ClassStart, ForMirror, "show the job's status on its worker", true
	write.Took = func(reply *Live) bool { return remote.Mirror(source(reply), clone, now) == nil }
	return write
}

// guardedPatch makes a JSON patch fail with Conflict on any other version.
func guardedPatch(live *Live, ops []jobs.Op) *Write {
	return &Write{Verb: JSONPatch, Target: live.Ref(), Body: append([]jobs.Op{
		{Op: "test", Path: "/metadata/uid", Value: live.Object.GetUID()},
		{Op: "add", Path: "/metadata/resourceVersion", Value: live.Object.GetResourceVersion()},
	}, ops...)}
}

// mirrorWrite is mirror for a job that is one object.
func (u *unit) mirrorWrite() *Write {
	if job := u.State.JobToDispatch(u.w); job != nil && job.Job.Delegated {
		return u.mirror(u.w, u.Planner.live(job))
	}
	return nil
}

// remoteResult returns the worker's words on how a Workload ended, or "".
func (u *unit) remoteResult() string {
	if there := u.worker(u.w.Dispatch.Worker); there != nil {
		if live := there.Live.Get(Ref{events.KindWorkload, u.w.Namespace, u.w.Name}); live != nil {
			if c := meta.FindStatusCondition(live.Object.(*v1beta2.Workload).Status.Conditions, api.ConditionFinished); c != nil && c.Reason == u.w.Finished.Reason {
				return c.Message
			}
		}
	}
	return ""
}

// workerStatus shows whether a worker is connected.
func (p *Planner) workerStatus(o *ledger.Object, live *Live, cluster *v1beta2.MultiKueueCluster) *Write {
	if o.Connection == nil {
		return nil
	}
	of := func(l *Live) *conditionsOnly {
		return &conditionsOnly{l.Object.(*v1beta2.MultiKueueCluster).Status.Conditions}
	}
	reason := cmp.Or(string(o.Connection.Problem), api.ConditionActive)
	write := writeStatus(live, &conditionsOnly{p.withCondition(cluster.Status.Conditions, cluster.Generation, o.Connected(), reason, explain.Link(o.Connection))}, of)
	if write != nil && ptr.Deref(cluster.Spec.ClusterSource.KubeConfig, v1beta2.KubeConfig{}).LocationType == v1beta2.LocationTypePath && !p.State.Config.MultiKueue.ConfinePaths {
		write.Events = []Event{{
			About:  corev1.ObjectReference{APIVersion: v1beta2.GroupVersion.String(), Kind: string(o.Kind), Name: o.Name, UID: cluster.UID},
			Source: workloadSource, Warning: true, Reason: "DeprecatedPathUsage",
			Message: "Any file may be read as a kubeconfig; use a Secret, or turn on the feature gate MultiKueueKubeConfigPathValidation",
		}}
	}
	return write
}
