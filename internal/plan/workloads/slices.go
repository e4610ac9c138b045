package workloads

import (
	"cmp"
	"maps"
	"slices"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/docket-queue/docket/events"
	"github.com/docket-queue/docket/internal/api"
	"github.com/docket-queue/docket/internal/api/v1beta2"
	"github.com/docket-queue/docket/internal/jobs"
	"github.com/docket-queue/docket/internal/kube/apiwrite"
	"github.com/docket-queue/docket/internal/ledger"
	"github.com/docket-queue/docket/internal/ledger/nodes"
	"github.com/docket-queue/docket/internal/plan/patch"
	"github.com/docket-queue/docket/internal/plan/reconcile"
)

// replacementWrites returns the writes of the slice that is to replace this one. They go
// under the job's key, so each gets a purpose of its own and backs off by itself.
func (r *Reconciler) replacementWrites(p *Planner) (writes []*apiwrite.Write, block reconcile.Blockage) {
	next := r.Desired.Replacement()
	if next == nil {
		return nil, block
	}
	apart := func(w *apiwrite.Write) *apiwrite.Write {
		own := *w
		own.Purpose = apiwrite.ForReplacement + w.Purpose
		return &own
	}
	env := *p.Env
	env.Failure = func(key events.UID, w *apiwrite.Write) *apiwrite.Failure { return p.Failure(key, apart(w)) }
	n := NewPlanner(&env, p.ungater, p.elastic, p.notices, p.multiKueue).Reconciler(next, nil)
	n.replaced = r
	objectWrite, ready := n.ObjectWrite()
	statusWrite, block := n.StatusWrite(ready, env.Blockage(n.Key(), objectWrite))
	for _, w := range append(apiwrite.List(objectWrite, n.inheritWrite(), statusWrite), n.provisioning.Writes(ready)...) {
		writes = append(writes, apart(w))
	}
	return writes, block
}

// withReplacement puts a replacement's writes among those of its slice, by how pressing they are.
func withReplacement(own, replacement []*apiwrite.Write) []*apiwrite.Write {
	if len(replacement) > 0 && replacement[0].Class == apiwrite.ClassStart {
		return slices.Concat(replacement, own)
	}
	return append(own, replacement...)
}

func (r *Reconciler) createReplacement() *apiwrite.Write {
	old := r.replaced
	if r.Desired.ObjectUID != "" || old.Job.Gone() {
		return nil
	}
	podSets := r.replacementPodSets()
	if podSets == nil {
		return nil
	}
	annotations := map[string]string{api.SliceReplacementForAnnotation: old.Desired.Namespace + "/" + old.Desired.Name}
	old.markSlice(annotations)
	return r.creation(old.Job, podSets, annotations)
}

// replacementPodSets copies the slice that runs, whose templates are those from before the job's start. Larger
// pods are taken from the job. It returns nil if neither shows the pods that the log has for the replacement.
func (r *Reconciler) replacementPodSets() []v1beta2.PodSet {
	spec, old := r.Desired.Spec, r.replaced
	switch {
	case old.Live == nil || !ledger.SamePodSets(spec, old.Observed.Spec):
		return nil
	case ledger.SameButCounts(spec, old.Observed.Spec):
		return r.withCounts(old.Object.Spec.PodSets)
	case old.Job.Gone() || ledger.SameButCounts(spec, old.Desired.Spec) || !ledger.SameButCounts(spec, old.Job.Observed.Spec):
		return nil
	}
	podSets := r.withCounts(old.Object.Spec.PodSets)
	for i, asked := range old.Job.PodSets() {
		pod, before := asked.Template.Spec, &podSets[i].Template.Spec
		pod.NodeSelector, pod.Tolerations, pod.SchedulingGates = before.NodeSelector, before.Tolerations, before.SchedulingGates
		podSets[i].Template.Spec = pod
	}
	return podSets
}

// sliced reports whether the Workload is an elastic job's. That is so without slices too, if the job's pods are gated.
func (r *Reconciler) sliced() bool {
	if r.Job == nil || !jobs.MarkedElastic(r.Job) || (r.Job.Observed.Delegated && !jobs.ResizesOnWorker(jobs.KindOf(r.Job.GVK()))) {
		return false
	}
	gated := func(p v1beta2.PodSet) bool { return jobs.HasElasticGate(&p.Template.Spec) }
	return r.Job.Observed.Elastic != nil || r.Job.Observed.GatesPods() ||
		(r.Job.Progress().Elastic != nil && slices.ContainsFunc(r.Job.PodSets(), gated))
}

// chainName returns the name of the first slice, which the job's pods bear.
func (r *Reconciler) chainName() string {
	if name := jobs.ChainName(r.Job); name != "" && !r.Job.Observed.Suspended {
		return name
	}
	if r.Object == nil {
		return r.Desired.Name
	}
	return cmp.Or(r.Object.Annotations[api.SliceNameAnnotation], r.Desired.Name)
}

func (r *Reconciler) markSlice(annotations map[string]string) {
	if r.sliced() {
		annotations[api.ElasticJobAnnotation], annotations[api.SliceNameAnnotation] = "true", r.chainName()
	}
}

// startElastic completes what a start adds to an elastic job's template. What the checks say
// of nodes differs from slice to slice, so the ungater gives that to each pod.
func (r *Reconciler) startElastic(add *jobs.Addition, placement ledger.Placement) {
	if !r.sliced() {
		return
	}
	add.Gates, add.Annotations[api.SliceNameAnnotation] = append(add.Gates, jobs.ElasticGate), r.chainName()
	delete(add.Annotations, api.ConsumeRequestAnnotation)
	delete(add.Annotations, api.ProvisioningClassAnnotation)
	maps.DeleteFunc(add.NodeSelector, func(key, _ string) bool {
		return !slices.ContainsFunc(placement.NodeSelector, func(l events.Label) bool { return l.Key == key })
	})
}

// placedOnceGrown reports whether an elastic job's pod set has no pods so far, and a flavor that will place them.
func (r *Reconciler) placedOnceGrown(podSet int) bool {
	w := r.Desired
	return r.sliced() && slices.ContainsFunc(w.Admission().PodSets, func(a events.PodSetAssignment) bool {
		return a.Name == w.Spec.PodSets[podSet].Name && a.Count == 0 && r.State.PlacingFlavor(&a) != ""
	})
}

// misSized reports whether a slice's object has other counts than the log has given it.
func (r *Reconciler) misSized() bool {
	w, shown := r.Desired, r.Observed.Spec
	follows := w.Replaced() != nil || (w.Generated && w.Elastic() != nil && r.State.Resizable(w, r.Job.Observed))
	return follows && ledger.SamePodSets(w.Spec, shown) && !slices.Equal(ledger.Counts(w.Spec), ledger.Counts(shown))
}

// replacementWrite brings a replacement's spec up to date. That is frozen but for the counts once it shows an admission.
func (r *Reconciler) replacementWrite() *apiwrite.Write {
	spec, old := r.Desired.Spec, r.replaced
	switch {
	case !old.Desired.Generated: // it is prebuilt too
	case ledger.SameButCounts(spec, r.Observed.Spec) || r.Observed.Status.Admission != nil:
		if r.misSized() {
			return r.setCounts()
		}
	default:
		if podSets := r.replacementPodSets(); podSets != nil {
			return r.rewriteWith(podSets, ledger.SameWork)
		}
	}
	return nil
}

func (r *Reconciler) withCounts(podSets []v1beta2.PodSet) []v1beta2.PodSet {
	podSets = slices.Clone(podSets)
	for i := range podSets {
		podSets[i].Count = r.Desired.Spec.PodSets[i].Count
	}
	return podSets
}

// setCounts gives the object's pod sets the log's counts.
func (r *Reconciler) setCounts() *apiwrite.Write {
	type request struct {
		PodSets []v1beta2.PodSet `json:"podSets"`
	}
	counts, body := ledger.Counts(r.Desired.Spec), patch.Spec(patch.Guard(r.Object), &request{r.withCounts(r.Object.Spec.PodSets)})
	return r.Edit("give the Workload its job's new size", body, func(o *events.Workload) bool {
		return o.Spec != nil && slices.Equal(ledger.Counts(o.Spec), counts)
	})
}

// recorded reports whether the job has the record of its start. An elastic job's has to follow each resize.
func (r *Reconciler) recorded() bool {
	w, start := r.Desired, r.Job.Observed.Start
	if start == nil || w.Elastic() == nil || r.Live == nil {
		return start != nil
	}
	ahead := start.Stamp.Log == r.State.Log && start.GrownCycle > r.State.Cycle
	shown := r.Observed.Status.Admission != nil && ledger.SameAdmission(w.Admission(), r.Observed.Status.Admission)
	return ahead || !shown || (start.Object == r.Live.UID() && ledger.SameAdmission(w.Admission(), &start.Admission) &&
		samePlaces(w, start) && slices.Equal(start.Counts, w.ShrunkCounts()))
}

// samePlaces reports whether a record has a Workload's topology assignments, unless it has had no room for any.
func samePlaces(w *ledger.Workload, start *events.Start) bool {
	return !slices.ContainsFunc(start.Admission.PodSets, func(a events.PodSetAssignment) bool {
		return a.Topology != nil && !slices.Equal(a.Topology.Domains, nodes.DomainsOf(nodes.PlacesOf(w.Admission(), a.Name)))
	})
}

// finishEvents tells of a Workload's end.
func (r *Reconciler) finishEvents(c *metav1.Condition) []apiwrite.Event {
	if c.Reason == events.SliceReplaced {
		return r.Events(false, c.Reason, c.Message)
	}
	return routine(r.Job.Events("FinishedWorkload", "Workload "+r.Desired.Namespace+"/"+r.Desired.Name+" is finished"))
}
