package multikueue

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/docket-queue/docket/events"
	"github.com/docket-queue/docket/internal/api"
	"github.com/docket-queue/docket/internal/api/v1beta2"
	"github.com/docket-queue/docket/internal/jobs"
	"github.com/docket-queue/docket/internal/jobs/podgroup"
	"github.com/docket-queue/docket/internal/jobs/remote"
	"github.com/docket-queue/docket/internal/kube/apiwrite"
	"github.com/docket-queue/docket/internal/ledger"
	"github.com/docket-queue/docket/internal/observe"
	"github.com/docket-queue/docket/internal/plan/cache"
	"github.com/docket-queue/docket/internal/plan/notice"
	"github.com/docket-queue/docket/internal/plan/patch"
	"github.com/docket-queue/docket/internal/plan/reconcile"
)

// Worker plans for one worker cluster. Its Env has that cluster's cache, and the manager's state.
type Worker struct {
	*reconcile.Env
	// UID is that of the worker's MultiKueueCluster.
	UID     events.UID
	Notices *notice.Marker
	manager *Manager
}

// remoteObjects are the objects of one Workload on one worker.
type remoteObjects struct {
	*Worker
	worker   string
	name     apiwrite.Ref
	desired  *ledger.Workload // nil if the manager has no Workload that this name stands for
	original *cache.Object    // the Workload's object on the manager, or nil

	remoteWorkload *cache.Object
	remoteJobs     []*cache.Object // several for a group of pods
}

// For returns the writes for a Key on this worker.
func (w *Worker) For(key events.UID) []*apiwrite.Write {
	s, name := w.State, WorkloadRef(key)
	cluster := s.Objects[w.UID]
	logged, original := s.Named(name.Kind, name.Namespace, name.Name), w.manager.Cache.Get(name)
	unlogged := original != nil && (logged == nil || logged.UID != original.UID())
	unbound := logged != nil && (logged.Bound == nil || (s.AwaitsJob(logged.Bound) && !endedSlice(logged.Bound)))
	if cluster == nil || unlogged || unbound {
		return nil // the log has yet to see it
	}
	r := &remoteObjects{Worker: w, worker: cluster.Name, name: name, original: original}
	if logged != nil {
		r.desired = logged.Bound
	}
	r.desired = r.standsFor(r.desired)
	keepOrphans := s.Config.MultiKueue.KeepOrphans || strings.HasPrefix(name.Name, setKeyPrefix)
	for _, live := range w.Cache.Related(key) {
		orphan := r.desired == nil && jobs.AttemptOf(live.Object).Log != s.Log
		switch {
		case w.MadeByLaterState(live):
			w.Wake(key, w.Now.Add(recheckEvery)) // if the log has lost those cycles, none will concern this key
			return nil
		case r.sentElsewhere(live) || (orphan && keepOrphans):
			return nil
		case live.Kind == events.KindWorkload:
			r.remoteWorkload = live
		default:
			r.remoteJobs = append(r.remoteJobs, live)
		}
	}
	if r.awaitsAdoption() {
		return nil
	}
	if r.leftToLaterSlice() || r.pastSliceOfSentJob() || r.sliceUnlogged() {
		w.Wake(key, w.Now.Add(recheckEvery))
		return nil
	}
	if job := cmp.Or(r.strayJob(), r.jobOfEarlierSlice()); job != nil {
		r.remoteJobs = append(r.remoteJobs, job)
	}
	return append(r.writes(), r.noticeWrites()...)
}

// strayJob returns the job that controls an orphaned remote Workload without naming it, or
// nil. The cache holds only objects of this origin.
func (r *remoteObjects) strayJob() *cache.Object {
	if r.desired != nil || r.remoteWorkload == nil {
		return nil
	}
	owner := metav1.GetControllerOfNoCopy(r.remoteWorkload.Object)
	if owner == nil {
		return nil
	}
	job := r.Cache.Get(
		apiwrite.Ref{
			Kind:      jobs.KindOf(schema.FromAPIVersionAndKind(owner.APIVersion, owner.Kind)),
			Namespace: r.name.Namespace,
			Name:      owner.Name,
		},
	)
	if job == nil || job.Object.GetUID() != owner.UID || keysOfObject(job, false) != nil {
		return nil
	}
	return job
}

// sentElsewhere reports whether an object is left to another MultiKueueCluster
// that leads to the same cluster.
func (r *remoteObjects) sentElsewhere(live *cache.Object) bool {
	if to := live.Object.GetAnnotations()[api.WorkerAnnotation]; to != "" {
		return to != r.worker && r.State.Worker(to) != nil
	}
	if r.desired == nil || r.desired.Dispatch().Worker == r.worker {
		return false
	}
	config := r.State.MultiKueueConfig(r.State.DispatchCheck(r.desired)) // Kueue has sent it
	return config != nil && !slices.Contains(config.Workers, r.worker)
}

// writes deletes a remote Workload only after its remote jobs, since quota is released when it
// goes. It makes one only once the remote jobs of earlier attempts are gone: they
// would run on it.
func (r *remoteObjects) writes() (list []*apiwrite.Write) {
	worker := r.worker
	stays := r.staysOnWorker()
	nominated := r.desired != nil && r.desired.DispatchWanted() && slices.Contains(r.desired.Dispatch().Nominated, worker)
	var edits []*apiwrite.Write
	for _, remoteJob := range r.remoteJobs {
		if original, keep := r.keeps(remoteJob, worker); !keep {
			list = append(list, apiwrite.List(r.remove(remoteJob, apiwrite.ForJob))...)
		} else if original != nil {
			edits = append(edits, apiwrite.List(r.resize(original, remoteJob), r.forward(original, remoteJob))...)
		}
	}
	if len(list) > 0 && (r.remoteWorkload == nil || !stays) {
		return list
	}
	list = append(list, edits...)
	if r.remoteWorkload == nil {
		if (nominated || (stays && awaitsGrowth(r.desired))) && r.original != nil && !r.underOtherName() {
			list = append(list, r.createWorkload())
		}
		return list
	}
	state := observe.RemoteWorkload(r.remoteWorkload.Object.(*v1beta2.Workload))
	// Without a job, nothing on the worker would release or revive it.
	evictedWithoutJob := !stays && !state.HasJob && ((state.Evicted && state.Admitted != 0) || r.stuckEvicted(state))
	// An adopted one that has finished with its job has the result that the log still needs.
	hasResult := nominated && state.HasJob && r.desired.Adopted() && !r.desired.FromParent
	finishedUnassigned := nominated && state.Finished != "" && !hasResult
	unwanted := !stays && !nominated
	switch {
	case unwanted || !r.State.OfAttempt(r.desired, state.Stamp) || evictedWithoutJob || finishedUnassigned || r.differs():
		return append(list, apiwrite.List(r.remove(r.remoteWorkload, apiwrite.ForObject))...)
	case r.remoteWorkload.Object.GetDeletionTimestamp() != nil:
	case !r.desired.DispatchWanted():
		list = append(list, apiwrite.List(r.deactivate(state))...)
	case stays && state.Admitted != 0 && !state.Evicted && state.Finished == "":
		list = append(list, apiwrite.List(r.createJob(state), r.markJobSent(state), r.lowerCopy(), r.reprioritize(), r.forwardBoost())...)
	default:
		list = append(list, apiwrite.List(r.openGate(), r.lowerCopy(), r.reprioritize(), r.forwardBoost())...)
	}
	return list
}

// staysOnWorker reports whether the Workload's objects are to stay. The log cannot tell
// when an external kind's job shows its result, so the live objects do.
func (r *remoteObjects) staysOnWorker() bool {
	w := r.desired
	if w == nil || w.StaysOnWorker(r.worker) {
		return w != nil
	}
	if w.JobUID != "" || !w.Finished().True || w.Dispatch().Worker != r.worker || w.Dispatch().DeleteRequested {
		return false
	}
	job := r.State.JobToDispatch(w)
	return !ledger.JobGone(job) && job.Job.Delegated && r.manager.MirrorStatus(w, r.manager.LiveObject(job)) != nil
}

func (r *remoteObjects) remove(live *cache.Object, purpose apiwrite.Purpose) *apiwrite.Write {
	if live.Object.GetDeletionTimestamp() != nil {
		// Kueue never lets go of a group's pods once their remote Workload is gone.
		if live.Kind == podgroup.Pod && slices.Contains(live.Object.GetFinalizers(), api.ManagedKey) {
			return patch.Finalizer(live, api.ManagedKey, false, apiwrite.ClassStart)
		}
		return nil
	}
	write := patch.Delete(live, purpose, "delete the "+string(live.Kind)+" on the worker")
	write.Class = apiwrite.ClassStart
	return write
}

func (r *remoteObjects) create(purpose apiwrite.Purpose, ref apiwrite.Ref, body any, marks remote.Marks) *apiwrite.Write {
	return &apiwrite.Write{
		Class:   apiwrite.ClassStart,
		Purpose: purpose,
		Goal:    fmt.Sprint(ref.Name, marks.Attempt),
		Doing:   "create the " + string(ref.Kind) + " on the worker",
		Verb:    apiwrite.Create,
		Target:  ref,
		Body:    body,
	}
}
