package sandbox

import (
	"slices"
	"strings"

	"github.com/docket-queue/docket/events"
	"github.com/docket-queue/docket/internal/ledger"
)

// A stand-in that a preemptor shrinks gives up its pods at once. While it runs, a second stand-in queues for those.

// shrunk is a stand-in that has fewer pods than its job wants.
type shrunk struct {
	wants *events.Spec
	// growth is the second stand-in, or empty.
	growth events.UID
}

// IsRegrowth reports whether a Workload is such a second stand-in, which nobody has submitted.
func IsRegrowth(w *ledger.Workload) bool {
	return strings.HasSuffix(string(w.ObjectUID), regrowthSuffix)
}

const regrowthSuffix = "/regrowth"

// shrink has a stand-in give up the pods that a preemptor takes.
func (w *World) shrink(entry *ledger.Workload) {
	if !entry.Shrinking() {
		return
	}
	uid := entry.ObjectUID
	if w.shrunk[uid] == nil {
		w.shrunk[uid] = &shrunk{wants: entry.Spec}
	}
	d := &events.Decision{Workload: entry.ID, Shrink: &events.Shrink{Outcome: events.Shrunk}}
	w.watch(d)
	_ = w.State.Apply(d) // it is shrinking, so this cannot fail
	w.Edit(uid, func(o *events.Workload) { o.Spec, o.Status.Reclaimable = w.shrunk[uid].wants, entry.Reclaimed() })
}

// keepShrunk lets an edit of a stand-in change what its job wants, but not give it back any pods.
func (w *World) keepShrunk(old *ledger.Object, edited *events.Workload) {
	job, entry := w.shrunk[old.UID], old.Bound
	if job == nil || entry == nil {
		return
	}
	if edited.Spec != old.Workload.Spec {
		job.wants = edited.Spec
	}
	if !ledger.SamePodSets(entry.Spec, job.wants) {
		w.forgetShrunk(old.UID)
		return
	}
	kept := ledger.Counts(job.wants)
	for i := range kept {
		kept[i] = min(kept[i], entry.Spec.PodSets[i].Count)
	}
	edited.Spec = entry.Spec
	if !slices.Equal(kept, ledger.Counts(entry.Spec)) {
		edited.Spec = ledger.WithCounts(entry.Spec, kept)
	}
	w.regrow(entry, edited)
}

// regrow has the second stand-in ask for what the first lacks, given that one's object.
func (w *World) regrow(entry *ledger.Workload, own *events.Workload) {
	job := w.shrunk[entry.ObjectUID]
	if job == nil {
		return
	}
	lacks := ledger.Counts(job.wants)
	for i := range lacks {
		lacks[i] -= own.Spec.PodSets[i].Count
	}
	had := w.State.Objects[job.growth]
	switch {
	case !entry.KeepsQuota() || slices.Max(lacks) <= 0:
		w.Delete(job.growth)
	case had == nil:
		o := StandIn(entry)
		job.growth = UIDOf(w.State.LastID) + "/" + entry.ObjectUID + regrowthSuffix
		o.UID, o.Name, o.Created, o.Workload.Spec = job.growth, string(job.growth), w.now, ledger.WithCounts(job.wants, lacks)
		w.Submit(o, &Behavior{Runs: Forever, Supposed: &ledger.Supposed{Beside: entry.Admission()}})
	case had.Workload.Priority != own.Priority || !slices.Equal(lacks, ledger.Counts(had.Workload.Spec)):
		w.Edit(job.growth, func(o *events.Workload) { o.Spec, o.Priority = ledger.WithCounts(job.wants, lacks), own.Priority })
	}
}

// followShrink does what an elastic job's controllers would after a decision.
func (w *World) followShrink(d *events.Decision) {
	switch entry := w.State.Workloads[d.Workload]; {
	case entry == nil:
	case d.Shrink != nil:
		w.shrink(entry)
	case entry.Object != nil && (d.Reserve != nil || d.Evict != nil):
		w.regrow(entry, entry.Object.Workload)
	}
}

func (w *World) forgetShrunk(uid events.UID) {
	if job := w.shrunk[uid]; job != nil {
		delete(w.shrunk, uid)
		w.Delete(job.growth)
	}
}
