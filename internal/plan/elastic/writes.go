package elastic

import (
	"fmt"
	"maps"
	"slices"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/docket-queue/docket/events"
	"github.com/docket-queue/docket/internal/api"
	"github.com/docket-queue/docket/internal/jobs"
	"github.com/docket-queue/docket/internal/kube/apiwrite"
	"github.com/docket-queue/docket/internal/ledger"
	"github.com/docket-queue/docket/internal/observe"
	"github.com/docket-queue/docket/internal/plan/patch"
	"github.com/docket-queue/docket/internal/plan/reconcile"
)

// Tracks reports whether a UID is that of an elastic job's live pod.
func (u *Ungater) Tracks(uid events.UID) bool { return u.byUID[uid] != nil }

// Write returns the write that lifts a pod's gate, changes its version or deletes it. It is nil if none is due.
func (u *Ungater) Write(uid events.UID) *apiwrite.Write {
	if u.byUID[uid] == nil {
		return nil
	}
	u.catchUp()
	p := u.byUID[uid]
	switch {
	case p == nil:
		return nil
	case p.chain.job == "":
		return u.orphanWrite(p)
	case p.podSet.surplus[p]:
		return u.deleteSurplus(p)
	case !p.podSet.chosen[p] && !p.podSet.leaving[uid] && !p.podSet.unfenced[uid] && p.podSet.inTheWay != p:
		return nil
	}
	wl, name := u.workloadOf(p.chain), p.object().Labels[api.PodSetLabel]
	var write *apiwrite.Write
	switch ps := p.podSet; {
	case wl == nil:
		return nil
	case ps.leaving[uid] && !wl.Desired.AwaitsShrink() && len(ps.leaving) <= ps.beyondShrink(wl.Desired, name):
		write = removal(p)
	case ps.chosen[p] && len(ps.ungated)+len(ps.chosen) <= quotaOf(wl, name):
		write = ungate(p, additionFor(wl, name))
		write.LiftsElasticGate, write.Confirm = wl.Desired.ID, unedited(wl.Job)
		write.Goal += edition(wl.Job) // so that it does not back off once the log has an edit
	case ps.unfenced[uid] || ps.inTheWay == p:
		write = bump(p, u.fencePrefix(wl.Desired))
	default:
		return nil
	}
	if p.chain.refused == nil && u.Failure(uid, write) != nil {
		p.chain.refused = p
		u.Wake(wl.Key(), u.Now)
	}
	return write
}

// edition has all of a job that editedSince compares.
func edition(job metav1.Object) string {
	annotations := job.GetAnnotations()
	return fmt.Sprintf("%s %d %q", job.GetUID(), job.GetGeneration(), []string{
		annotations[api.RayClusterGenerationAnnotation], annotations[api.RayClusterSizesAnnotation], annotations[jobs.ShrinkingAnnotation],
	})
}

// unedited has the API server asked for the job, since the watch of jobs may lag behind that of pods.
func unedited(job *reconcile.Job) *apiwrite.Confirmation {
	seen := edition(job)
	return &apiwrite.Confirmation{Object: job.Live.Ref(), Holds: func(now metav1.Object) bool { return edition(now) == seen }}
}

// JobWrite returns what the Ungater has to note on a Workload or its job, or nil.
func (u *Ungater) JobWrite(wl *reconcile.Workload) *apiwrite.Write {
	w := wl.Desired
	if !w.ShouldRun() || wl.Live == nil || wl.Job.Gone() || !w.Job.Job.GatesPods() {
		return nil
	}
	u.catchUp()
	c := u.chains[u.jobs[w.JobUID]]
	if c == nil || c.job != w.JobUID {
		return nil
	}
	if write := u.shrinkWrite(c, wl); write != nil {
		return write
	}
	return u.surplusWrite(c, wl)
}

// additionFor returns what a slice's checks give to the pods that it ungates.
func additionFor(wl *reconcile.Workload, podSet string) jobs.Addition {
	add := jobs.Addition{Annotations: map[string]string{}, NodeSelector: map[string]string{}}
	for _, update := range observe.Updates(wl.Object, podSet) {
		maps.Copy(add.NodeSelector, update.NodeSelector)
		for _, key := range []string{api.ConsumeRequestAnnotation, api.ProvisioningClassAnnotation} {
			if value, found := update.Annotations[key]; found {
				add.Annotations[key] = value
			}
		}
	}
	return add
}

// clash returns a key for which a pod has another value already, or "". Its template then has what an earlier slice's checks said.
func clash(pod *corev1.Pod, add jobs.Addition) string {
	for _, pair := range [][2]map[string]string{{pod.Annotations, add.Annotations}, {pod.Spec.NodeSelector, add.NodeSelector}} {
		for _, key := range slices.Sorted(maps.Keys(pair[1])) {
			if have, found := pair[0][key]; found && have != pair[1][key] {
				return key
			}
		}
	}
	return ""
}

func ungate(p *pod, add jobs.Addition) *apiwrite.Write {
	object := p.object()
	metadata := patch.Guard(object)
	// With this the pod still counts once its gate is gone.
	metadata.Annotations = map[string]*string{api.SliceNameAnnotation: &p.chain.key.name, api.UngatedAnnotation: new(string(p.UID()))}
	for key, value := range add.Annotations {
		metadata.Annotations[key] = &value
	}
	elastic := func(g corev1.PodSchedulingGate) bool { return g == jobs.ElasticGate }
	gates := slices.DeleteFunc(slices.Clone(object.Spec.SchedulingGates), elastic)
	write := patch.Pod(p.Object, metadata, &patch.PodSpec{Gates: gates, NodeSelector: add.NodeSelector})
	write.Class, write.Purpose, write.Goal = apiwrite.ClassStart, apiwrite.ForElasticGate, "ungate"
	write.Doing, write.IfUndone = "let a pod of the elastic job run", "the pod stays gated"
	write.Took = func(reply observe.Seen) bool { return !jobs.HasElasticGate(&reply.Object.(*corev1.Pod).Spec) }
	return write
}

// Blockage says why some of a Workload's pods stay gated although it has quota for them.
func (u *Ungater) Blockage(w *ledger.Workload) reconcile.Blockage {
	c := u.chains[u.jobs[w.JobUID]]
	if c == nil || c.job != w.JobUID {
		return reconcile.Blockage{}
	}
	if p := c.refused; p != nil {
		return u.Env.Blockage(p.UID(), u.Write(p.UID()))
	}
	if c.clash == "" {
		return reconcile.Blockage{}
	}
	message := "Docket cannot let the job's new pods run: their template has another value for " + c.clash +
		" than the admission checks give; deactivate and reactivate the Workload"
	return reconcile.Blockage{Outstanding: true, Reason: "Conflict", Message: message}
}
