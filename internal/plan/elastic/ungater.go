// Package elastic lifts the scheduling gate from an elastic job's pods, as far as the job has quota.
// It also deletes the pods that a partial preemption takes (shrink.go), those that were ungated
// by hand and have no quota (surplus.go), and the gated pods of a job that is gone (orphans.go).
//
// A patch may land long after it was planned, and a deposed leader may go on planning from an old state. Two rules make
// that harmless. All actuators choose pods in an order that later pods cannot upset (order.go). And each patch is sent
// only if the API server still has the job as the log does, so the pod is older than whatever lowers the quota next.
//
// The caller calls Note for each key that has changed, then Refresh, and Write for the pods that Refresh returns.
package elastic

import (
	"maps"
	"slices"

	corev1 "k8s.io/api/core/v1"

	"github.com/docket-queue/docket/events"
	"github.com/docket-queue/docket/internal/api"
	"github.com/docket-queue/docket/internal/jobs"
	"github.com/docket-queue/docket/internal/kube/apiwrite"
	"github.com/docket-queue/docket/internal/ledger"
	"github.com/docket-queue/docket/internal/ledger/nodes"
	"github.com/docket-queue/docket/internal/plan/cache"
	"github.com/docket-queue/docket/internal/plan/reconcile"
	"github.com/docket-queue/docket/internal/plan/topology"
)

// linger keeps the watch of pods after the last elastic job, since each new watch begins with a list.
const linger = 10 * events.Minute

// Ungater tracks the live pods of elastic jobs.
type Ungater struct {
	*reconcile.Env
	// jobs has each elastic job's chain, whose name is empty until the job is started.
	jobs       map[events.UID]chainKey
	watchUntil events.Time

	chains map[chainKey]*chain
	byRef  map[apiwrite.Ref]*pod
	byUID  map[events.UID]*pod
	// byOwner has the chains without a job, by their pods' controllers.
	byOwner map[events.UID]*chain
	// submitters are the pods of orphaned submitter Jobs. Each may be followed by another, which is gated.
	submitters map[*pod]bool

	changedJobs   []events.UID
	changedPods   []apiwrite.Ref
	changedChains map[*chain]bool
	due           []events.UID
}

type chainKey struct{ namespace, name string }

// chain is the pods of one job, through all its slices.
type chain struct {
	key     chainKey
	job     events.UID // empty while no job is known
	owners  owners
	pods    map[*pod]bool // those of its pod sets, and copies
	podSets map[string]*podSet
	refused *pod   // one whose write has failed
	clash   string // a key that keeps pods gated which have quota
	shrunk  bool   // a partial preemption has left it no surplus pods
	// newest is the latest change to one of its pods that the cache has, or nil.
	newest *cache.Object
}

type podSet struct {
	ungated, waiting, chosen map[*pod]bool
	// inTheWay, unless it is nil, is a waiting pod whose version has to change before another can be chosen.
	inTheWay *pod
	// leaving are those of the ungated that a partial preemption takes. unfenced are waiting pods that might take their place.
	leaving, unfenced map[events.UID]bool

	// ungatedByOthers are among the ungated. Those of them that are surplus go at deleteAt.
	ungatedByOthers, surplus map[*pod]bool
	deleteAt                 events.Time
}

type pod struct {
	*cache.Object
	chain  *chain
	podSet *podSet
}

func (p *pod) object() *corev1.Pod { return p.Object.Object.(*corev1.Pod) }

// NewUngater returns an Ungater that follows the cache, which must still be empty.
func NewUngater(env *reconcile.Env) *Ungater {
	u := &Ungater{
		Env: env, jobs: map[events.UID]chainKey{}, chains: map[chainKey]*chain{},
		byRef: map[apiwrite.Ref]*pod{}, byUID: map[events.UID]*pod{}, changedChains: map[*chain]bool{},
		byOwner: map[events.UID]*chain{}, submitters: map[*pod]bool{},
	}
	others := env.Cache.OnPodChange
	env.Cache.OnPodChange = func(ref apiwrite.Ref, live *cache.Object) {
		others(ref, live)
		if ref.Kind == apiwrite.KindJobPod {
			u.changedPods = append(u.changedPods, ref)
		}
	}
	return u
}

// NeedsPods reports whether the cache has to hold the pods of jobs.
func (u *Ungater) NeedsPods() bool { return len(u.jobs)+len(u.submitters) > 0 || u.Now < u.watchUntil }

// Note is told of each reconcile key that has changed.
func (u *Ungater) Note(key events.UID) {
	o := u.State.Objects[key]
	if _, known := u.jobs[key]; known || gatesPods(o) || u.isOrphanedSlice(o) {
		u.changedJobs = append(u.changedJobs, key)
	}
	if c := u.byOwner[key]; c != nil {
		u.changedChains[c] = true
	}
}

func gatesPods(o *ledger.Object) bool {
	return o != nil && o.Job != nil && o.Job.GatesPods() && o.Bound != nil && !o.Bound.Ended()
}

// Refresh chooses pods after the changes since the last call, and returns those that may need a write.
func (u *Ungater) Refresh() (pods []events.UID) {
	u.catchUp()
	pods, u.due = u.due, nil
	slices.Sort(pods)
	return slices.Compact(pods)
}

func (u *Ungater) catchUp() {
	for _, uid := range u.changedJobs {
		u.readJob(uid)
	}
	for c := range u.changedChains {
		u.followOwners(c)
	}
	for _, ref := range u.changedPods {
		u.readPod(ref)
	}
	u.changedJobs, u.changedPods = nil, nil
	for c := range u.changedChains {
		u.choose(c)
	}
	clear(u.changedChains)
}

func (u *Ungater) readJob(uid events.UID) {
	if c := u.chains[u.jobs[uid]]; c != nil && c.job == uid {
		c.job, u.changedChains[c] = "", true
	}
	delete(u.jobs, uid)
	u.watchUntil = u.Now.Add(linger)
	o := u.State.Objects[uid]
	if !gatesPods(o) {
		return
	}
	key := chainKey{namespace: o.Namespace}
	if job := u.LiveJob(o); job != nil && !job.Observed.Suspended {
		key.name = jobs.ChainName(job)
	}
	u.jobs[uid] = key
	if key.name != "" {
		c := u.chain(key)
		c.job, u.changedChains[c] = uid, true
		for _, ps := range c.podSets {
			for p := range ps.chosen {
				u.due = append(u.due, p.UID())
			}
		}
	}
}

func (u *Ungater) chain(key chainKey) *chain {
	if u.chains[key] == nil {
		u.chains[key] = &chain{key: key, pods: map[*pod]bool{}, podSets: map[string]*podSet{}}
	}
	return u.chains[key]
}

func (u *Ungater) readPod(ref apiwrite.Ref) {
	old, live := u.byRef[ref], u.Cache.Get(ref)
	wasChosen := old != nil && old.podSet.chosen[old] && live != nil && live.UID() == old.UID() && live.Version() == old.Version()
	if old != nil {
		u.remove(old)
	}
	if live == nil {
		return
	}
	if old != nil && (old.chain.newest == nil || old.chain.newest.Version() < live.Version()) {
		old.chain.newest = live
	}
	object := live.Object.(*corev1.Pod)
	key, name := chainKey{object.Namespace, jobs.ChainOf(object.Annotations)}, object.Labels[api.PodSetLabel]
	ended := object.DeletionTimestamp != nil || object.Status.Phase == corev1.PodSucceeded || object.Status.Phase == corev1.PodFailed
	gated := jobs.HasElasticGate(&object.Spec)
	if ended || key.name == "" || (!gated && object.Annotations[api.SliceNameAnnotation] == "") {
		return
	}
	c := u.chain(key)
	if c.podSets[name] == nil {
		c.podSets[name] = &podSet{
			ungated:         map[*pod]bool{},
			waiting:         map[*pod]bool{},
			chosen:          map[*pod]bool{},
			ungatedByOthers: map[*pod]bool{},
		}
	}
	p := &pod{Object: live, chain: c, podSet: c.podSets[name]}
	u.byRef[ref], u.byUID[p.UID()], u.changedChains[c] = p, p, true
	c.pods[p] = true
	switch {
	case p.isCopy():
	case !gated:
		p.podSet.ungated[p] = true
		if !p.ungatedByDocket() {
			p.podSet.ungatedByOthers[p] = true
		}
	case wasChosen:
		p.podSet.chosen[p], u.due = true, append(u.due, p.UID())
	default:
		p.podSet.waiting[p] = true
	}
}

func (u *Ungater) remove(p *pod) {
	delete(u.byRef, p.Ref())
	delete(u.byUID, p.UID())
	delete(p.chain.pods, p)
	if u.submitters[p] {
		delete(u.submitters, p)
		u.watchUntil = u.Now.Add(linger)
	}
	delete(p.podSet.ungated, p)
	delete(p.podSet.waiting, p)
	delete(p.podSet.chosen, p)
	delete(p.podSet.ungatedByOthers, p)
	u.changedChains[p.chain] = true
	if p.chain.refused == p {
		p.chain.refused = nil
		u.Wake(p.chain.job, u.Now) // its condition WriteBlocked can go
	}
}

// choose fills each pod set of a chain up to its quota.
func (u *Ungater) choose(c *chain) {
	maps.DeleteFunc(c.podSets, func(_ string, ps *podSet) bool { return len(ps.ungated)+len(ps.waiting)+len(ps.chosen) == 0 })
	if len(c.pods) == 0 && c.job == "" {
		delete(u.chains, c.key)
		u.forgetOwners(c)
	}
	if c.job == "" {
		u.findOrphans(c)
	}
	wl := u.workloadOf(c)
	for name, ps := range c.podSets {
		u.findSurplus(wl, name, ps)
	}
	if wl == nil {
		return
	}
	conflict := ""
	for name, ps := range c.podSets {
		conflict = max(conflict, u.fill(wl, name, ps))
	}
	u.chooseLeaving(c, wl.Desired)
	if conflict != c.clash {
		c.clash = conflict
		u.Wake(c.job, u.Now)
	}
}

// workloadOf returns the slice that a chain's job runs on, or nil unless its pods may be ungated now.
func (u *Ungater) workloadOf(c *chain) *reconcile.Workload {
	o := u.State.Objects[c.job]
	if !gatesPods(o) {
		return nil
	}
	job := u.LiveJob(o)
	if job.Gone() || !u.State.Running(o.Bound, job.Observed) || editedSince(o.Job, job.Observed) {
		return nil
	}
	if wl := u.NewWorkload(o.Bound, job); wl.MayRun() && !wl.Observed.Status.Finished.True {
		return wl
	}
	return nil
}

// editedSince reports whether a job has changed in a way that lowers its quota, for all that the log knows. A job that was
// shrunk and enlarged again has new pods, whose quota a later cycle may have given away. A slice's name covers the generation.
func editedSince(logged, live *events.Job) bool {
	if logged.Elastic == nil || live.Elastic == nil {
		return false
	}
	return logged.WorkloadName != live.WorkloadName || logged.Elastic.ShrinksFor != live.Elastic.ShrinksFor ||
		!slices.Equal(ledger.Counts(logged.Spec), ledger.Counts(live.Spec))
}

// quotaOf returns how many pods of a pod set may run. The cluster has to show
// that too, so that a new log adopts no less than what runs.
func quotaOf(wl *reconcile.Workload, podSet string) int {
	w := wl.Desired
	i := w.PodSet(podSet)
	if i < 0 || !ledger.SamePodSets(w.Spec, wl.Observed.Spec) {
		return 0
	}
	pods := min(w.PodsKept(i), wl.Observed.Spec.PodSets[i].Count)
	if job := w.Job.Job; job.Elastic != nil && !job.Spec.Misshapen() && ledger.SamePodSets(w.Spec, job.Spec) {
		pods = min(pods, job.Spec.PodSets[i].Count) // the quota beyond that is freed with no further edit
	}
	if shown := wl.Observed.Status.Admission; w.GrownCycle() != 0 && shown != nil {
		if at := slices.IndexFunc(shown.PodSets, func(a events.PodSetAssignment) bool { return a.Name == podSet }); at >= 0 {
			pods = min(pods, shown.PodSets[at].Count)
			if topology.AssignmentOf(w, podSet) != nil {
				pods = int32(min(int64(pods), nodes.DomainsOf(shown.PodSets[at].Topology).Pods()))
			}
		}
	}
	return int(pods)
}
