package answer

import (
	"github.com/docket-queue/docket/events"
	"github.com/docket-queue/docket/internal/explain"
	"github.com/docket-queue/docket/internal/ledger"
	"github.com/docket-queue/docket/internal/query"
)

// Explain says why a job stands where it does.
func (r Reader) Explain(q query.Request) (query.Explanation, error) {
	it, err := r.find(q)
	if err != nil {
		return query.Explanation{}, err
	}
	return r.explain(it), nil
}

func (r Reader) explain(it subject) query.Explanation {
	e := query.Explanation{At: r.At, Workload: r.Describer().describe(it)}
	w := it.Workload
	if !r.State.Synced() {
		e.Notes = append(e.Notes, "Ingest is listing the cluster, and nothing is decided until it is done")
	}
	if w == nil {
		return e
	}
	if w.Aside() != "" && (w.Admission() != nil || w.Ended()) { // else that is its message
		e.Notes = append(e.Notes, explain.Aside("The Workload", w.Aside()))
	}
	if protected := explain.Protected(r.State, w, r.At.Time); protected != "" {
		e.Notes = append(e.Notes, protected)
	}
	e.Notes = append(e.Notes, r.budgetNotes(w)...)
	if capped := explain.GrowthOverCap(r.State, w); capped != "" {
		e.Notes = append(e.Notes, capped)
	}
	e.Worker = w.Dispatch().Worker
	e.Eviction = r.eviction(w)
	if w.Charged() {
		e.WaitsFor, e.Since = r.State.Idle(w)
		e.PodCount = podCount(w)
	}
	if next := w.Replacement(); next != nil {
		w = next // the rest is about the growth that waits
	}
	if inLine(w) {
		var position query.Position
		position, e.InLine = r.position(w)
		e.Position = &position
	}
	if w.Booking() != nil {
		e.Booking = new(r.booking(w))
	}
	e.KeptForOthers = r.waitedFor(w)
	switch {
	case w.QuotaClaim() != nil:
		e.Holders = r.victims(w)
	case r.quotaDecides(w):
		if waitsForCap(w) {
			r.capShortage(&e, w)
		} else {
			r.shortage(&e, w)
		}
		if w.Replaced() == nil || !w.ElasticWithLevel() { // a trial would not keep a growth to its job's domain
			r.advise(&e, w)
		}
	}
	return e
}

// podCount allows for a partial admission, and for pods whose quota has been given back.
func podCount(w *ledger.Workload) (pods int) {
	for i, podSet := range w.Admission().PodSets[:min(len(w.Admission().PodSets), len(w.Spec.PodSets))] {
		pods += int(min(podSet.Count, w.Count(i)))
	}
	return pods
}

// quotaDecides reports whether a Workload is in its queue, or would be after it is
// resumed or has backed off. The first barrier alone cannot tell that.
func (r Reader) quotaDecides(w *ledger.Workload) bool {
	if w.Aside() != "" || w.Ended() || w.Charged() {
		return false
	}
	heldByJob := w.OnHold() || w.NeedsReplacementPods() || r.State.AwaitsJob(w)
	heldByController := w.Spec.GatedBy != "" || w.BlockingCheck() != nil
	return !heldByJob && !heldByController && (w.Bucket != nil || w.Inactive() || w.AwaitsRequeue())
}

func (r Reader) eviction(w *ledger.Workload) *query.Eviction {
	if w.Eviction().Reason == "" {
		return nil
	}
	e := &query.Eviction{Reason: w.Eviction().Reason, Message: r.visibility().Evicted(w)}
	if e.Reason != events.EvictedPreempted || w.Eviction().Cause == events.ExternalRequest {
		return e
	}
	e.Rule, e.ByClusterQueue = w.PreemptedUnder(), w.Preemptor().ClusterQueue
	if p := w.Preemptor(); p.Name != "" && r.Viewer.Sees(p.Namespace) {
		e.By = &query.Ref{Kind: events.KindWorkload, Namespace: p.Namespace, Name: p.Name}
		if by := r.State.Workloads[w.Eviction().By]; by != nil && by.Namespace == p.Namespace && by.Name == p.Name {
			e.By = new(RefOf(by))
		}
	}
	return e
}
