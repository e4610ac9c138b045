package plan

import (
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
	"github.com/docket-queue/docket/internal/ledger"
	"github.com/docket-queue/docket/internal/observe"
)

// SiteOf returns the unit of a Workload's objects on a worker: its copy, and
// the clone of its job.
func SiteOf(namespace, workload string) events.UID { return events.UID(namespace + "/" + workload) }

// setSite begins the name of the site that a LeaderWorkerSet has beside those of
// its replicas, which it may outlast. No Workload has such a name.
const setSite = "set:"

// SitesOf returns the sites that a change of a Workload concerns.
func SitesOf(w *ledger.Workload) []events.UID {
	if podGroup := w.PodGroup(); podGroup != nil && podGroup.Parent != "" {
		return []events.UID{SiteOf(w.Namespace, w.Name), SiteOf(w.Namespace, setSite+string(podGroup.Parent))}
	}
	return []events.UID{SiteOf(w.Namespace, w.Name)}
}

// SiteWorkload returns the name of a site's Workload.
func SiteWorkload(site events.UID) Ref {
	namespace, name, _ := strings.Cut(string(site), "/")
	return Ref{events.KindWorkload, namespace, name}
}

// site plans for one Workload on one worker.
type site struct {
	*Planner
	worker   string
	name     Ref
	w        *ledger.Workload // nil if the manager has none of this name
	original *Live            // its object, or nil
	copy     *Live
	clones   []*Live
}

func (p *Planner) site(unit events.UID) []*Write {
	t, worker := &site{Planner: p, name: SiteWorkload(unit)}, p.State.Objects[p.Worker]
	logged := p.State.Named(t.name.Kind, t.name.Namespace, t.name.Name)
	t.original = p.Home.Live.Get(t.name)
	if worker == nil || (t.original != nil && (logged == nil || logged.UID != t.original.UID())) ||
		(logged != nil && (logged.Bound == nil || p.State.AwaitsJob(logged.Bound))) {
		return nil // the log has yet to see it
	}
	t.worker = worker.Name
	if logged != nil {
		t.w = logged.Bound
	}
	for _, live := range p.Live.Related(unit) {
		orphan := t.w == nil && jobs.AttemptOf(live.Object).Log != p.State.Log
		switch {
		case p.fromLater(live):
			p.Wake(unit, p.Now+sitePause) // if the log has lost those cycles, none will concern this site
			return nil
		case t.sentElsewhere(live) || (orphan && (p.State.Config.MultiKueue.KeepOrphans || strings.HasPrefix(t.name.Name, setSite))):
			return nil
		case live.Kind == events.KindWorkload:
			t.copy = live
		default:
			t.clones = append(t.clones, live)
		}
	}
	if t.awaitsAdoption() {
		return nil
	}
	if job := t.strayJob(); job != nil {
		t.clones = append(t.clones, job)
	}
	return t.writes()
}

// strayJob returns the job that controls an orphaned copy without naming it, or
// nil. The cache holds only objects of this origin.
func (t *site) strayJob() *Live {
	if t.w != nil || t.copy == nil {
		return nil
	}
	owner := metav1.GetControllerOfNoCopy(t.copy.Object)
	if owner == nil {
		return nil
	}
	job := t.Live.Get(Ref{jobs.KindOf(schema.FromAPIVersionAndKind(owner.APIVersion, owner.Kind)), t.name.Namespace, owner.Name})
	if job == nil || job.Object.GetUID() != owner.UID || sitesOf(job, false) != nil {
		return nil
	}
	return job
}

// sentElsewhere reports whether an object is left to another MultiKueueCluster
// that leads to the same cluster.
func (t *site) sentElsewhere(live *Live) bool {
	if to := live.Object.GetAnnotations()[api.WorkerAnnotation]; to != "" {
		return to != t.worker && t.State.Worker(to) != nil
	}
	if t.w == nil || t.w.Dispatch.Worker == t.worker {
		return false
	}
	fleet := t.State.MultiKueueConfig(t.State.DispatchCheck(t.w)) // Kueue has sent it
	return fleet != nil && !slices.Contains(fleet.Workers, t.worker)
}

// writes deletes a copy only after its clones, since quota is released when it
// goes. It makes one only once the clones of earlier attempts are gone: they
// would run on it.
func (t *site) writes() (list []*Write) {
	worker := t.worker
	resides := t.resides()
	nominated := t.w != nil && t.w.DispatchWanted() && slices.Contains(t.w.Dispatch.Nominated, worker)
	var edits []*Write
	for _, clone := range t.clones {
		if original, keep := t.keeps(clone, worker); !keep {
			list = append(list, writes(t.remove(clone, ForJob))...)
		} else if original != nil {
			edits = append(edits, writes(t.forward(original, clone))...)
		}
	}
	if len(list) > 0 && (t.copy == nil || !resides) {
		return list
	}
	list = append(list, edits...)
	if t.copy == nil {
		if nominated && t.original != nil {
			list = append(list, t.createCopy())
		}
		return list
	}
	state := observe.RemoteWorkload(t.copy.Object.(*v1beta2.Workload))
	// Without a job, nothing on the worker would release or revive it.
	spent := !resides && !state.HasJob && ((state.Evicted && state.Admitted != 0) || t.wedged(state))
	spent = spent || (nominated && state.Finished != "" && (!state.HasJob || !t.w.Adopted || t.w.FromParent))
	switch {
	case (!resides && !nominated) || !t.State.OfAttempt(t.w, state.Stamp) || spent || t.differs():
		return append(list, writes(t.remove(t.copy, ForObject))...)
	case t.copy.Object.GetDeletionTimestamp() != nil:
	case !t.w.DispatchWanted():
		list = append(list, writes(t.recall(state))...)
	case resides && state.Admitted != 0 && !state.Evicted && state.Finished == "":
		list = append(list, writes(t.createClone(state), t.confirm(state), t.reprioritize())...)
	default:
		list = append(list, writes(t.reprioritize())...)
	}
	return list
}

// resides reports whether the Workload's objects are to stay. The log cannot tell
// when an external kind's job shows its result, so the live objects do.
func (t *site) resides() bool {
	w := t.w
	if w == nil || w.StaysOnWorker(t.worker) {
		return w != nil
	}
	if w.JobUID != "" || !w.Finished.True || w.Dispatch.Worker != t.worker || w.Dispatch.DeleteRequested {
		return false
	}
	job := t.State.JobToDispatch(w)
	return !ledger.JobGone(job) && job.Job.Delegated && t.Home.mirror(w, t.Home.live(job)) != nil
}

// keeps reports whether a clone is to stay, and returns its original if that is known.
func (t *site) keeps(clone *Live, worker string) (original *Live, keep bool) {
	original = t.Home.Live.Get(clone.Ref())
	if clone.Kind == podgroup.Replica { // it stays while any replica does
		siblings := t.State.Siblings(events.UID(clone.Object.GetAnnotations()[api.OriginUIDAnnotation]))
		return original, slices.ContainsFunc(siblings, func(w *ledger.Workload) bool { return w.StaysOnWorker(worker) || undecided(w, worker) })
	}
	switch {
	case t.w == nil:
		return nil, false
	case undecided(t.w, worker):
		return nil, t.State.OfAttempt(t.w, jobs.AttemptOf(clone.Object))
	case !t.resides():
		return nil, t.placementLost(clone)
	case original == nil && !t.Home.Live.knows(clone.Kind):
		return nil, true
	case original == nil || original.Object.GetDeletionTimestamp() != nil:
		return nil, !t.w.Replaceable() // any other Workload is about to end
	}
	return original, t.cloneOf(t.w, clone, original)
}

// undecided reports whether another log may have sent the job to a worker, which
// this one has yet to choose.
func undecided(w *ledger.Workload, worker string) bool {
	return w.Adopted && w.DispatchWanted() && slices.Contains(w.Dispatch.Nominated, worker)
}

// cloneOf reports whether an object was made from an original for a Workload's
// present placement.
func (p *Planner) cloneOf(w *ledger.Workload, clone, original *Live) bool {
	stamp, from := jobs.AttemptOf(clone.Object), clone.Object.GetAnnotations()[api.OriginUIDAnnotation]
	// The log may have lost its first placement, and made it again.
	own := stamp.Log == p.State.Log && stamp.Cycle >= w.ReservedCycle
	return (own || p.State.Inherits(w, stamp)) && (from == "" || events.UID(from) == original.UID())
}

func (p *Planner) placement(w *ledger.Workload) events.Stamp {
	return events.Stamp{Log: p.State.Log, Cycle: w.Dispatch.AssignedCycle, Start: true}
}

func (t *site) remove(live *Live, purpose Purpose) *Write {
	if live.Object.GetDeletionTimestamp() != nil {
		// Kueue never lets go of a group's pods once their copy is gone.
		if live.Kind == podgroup.Pod && slices.Contains(live.Object.GetFinalizers(), api.ManagedKey) {
			return setFinalizer(live, api.ManagedKey, false, ClassStart)
		}
		return nil
	}
	write := deletion(live, purpose, "delete the "+string(live.Kind)+" on the worker")
	write.Class = ClassStart
	return write
}

func (t *site) create(purpose Purpose, ref Ref, body any, marks remote.Marks) *Write {
	return &Write{
		Class: ClassStart, Purpose: purpose, Goal: fmt.Sprint(ref.Name, marks.Attempt), Doing: "create the " + string(ref.Kind) + " on the worker",
		Verb: Create, Target: ref, Body: body,
	}
}

// createClone makes the next clone that is missing. Only a group's pods are made
// again once the worker has taken the job.
func (t *site) createClone(state *events.RemoteWorkload) *Write {
	job := t.State.JobToDispatch(t.w)
	if ledger.JobGone(job) || (state.HasJob && !t.w.Replaceable() && !t.State.External(job.Kind)) {
		return nil
	}
	marks := remote.Marks{Origin: t.State.Config.MultiKueue.Origin, Worker: t.worker, Workload: t.w.Name, Attempt: t.placement(t.w)}
	for _, podSet := range t.copy.Object.(*v1beta2.Workload).Spec.PodSets {
		marks.Pods += podSet.Count
	}
	for _, original := range t.originals(job) {
		if original == nil || t.Live.Get(original.Ref()) != nil {
			continue
		}
		if body := remote.Clone(source(original), marks); body != nil {
			return t.create(ForJob, original.Ref(), body, marks)
		}
	}
	return nil
}

// originals returns the objects that stand for a job on a worker.
func (t *site) originals(job *ledger.Object) (list []*Live) {
	home := t.Home
	if job.Job.PodGroup == nil {
		return []*Live{home.live(job)}
	}
	j := home.livePodGroup(job)
	switch {
	case j == nil || (j.podGroup.FromParent() && j.podGroup.Parent == nil):
		return nil
	case j.podGroup.FromParent():
		return []*Live{home.Live.Get(Ref{job.Kind, job.Namespace, j.podGroup.Speaker()})}
	}
	for _, m := range home.newRoster(j, home.newUnit(t.w, j)).kept {
		if m.Waiting() {
			list = append(list, home.Live.Get(Ref{podgroup.Pod, job.Namespace, m.Name}))
		}
	}
	return list
}

func (t *site) forward(original, clone *Live) *Write {
	from := source(original)
	ops := remote.Forward(from, clone.Object)
	if ops == nil || clone.Object.GetDeletionTimestamp() != nil {
		return nil
	}
	write := guardedPatch(clone, ops)
	write.Class, write.Purpose, write.Doing = ClassWorkload, ForMirror, "pass an edit on to the worker"
	write.Took = func(reply *Live) bool { return remote.Forward(from, reply.Object) == nil }
	return write
}

// sitesOf returns the sites that an object on a worker is part of. The children
// that an operator gives its parent's labels are part of none.
func sitesOf(live *Live, shortNames bool) (sites []events.UID) {
	o := live.Object
	names := []string{o.GetName()}
	if set, ok := o.(*podgroup.LeaderWorkerSet); ok {
		names = append(set.ReplicaWorkloads(shortNames), setSite+set.Annotations[api.OriginUIDAnnotation])
	} else if live.Kind != events.KindWorkload {
		names[0] = o.GetAnnotations()[api.PrebuiltWorkloadKey]
		if names[0] == "" {
			names[0] = o.GetLabels()[api.PrebuiltWorkloadKey]
		}
		if names[0] == "" || metav1.GetControllerOfNoCopy(o) != nil {
			return nil
		}
	}
	for _, name := range names {
		sites = append(sites, SiteOf(o.GetNamespace(), name))
	}
	return sites
}
