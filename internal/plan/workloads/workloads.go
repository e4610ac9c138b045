// Package workloads plans the writes for a Workload and its job: the Workload's
// object, its status and Events, and the start and stop of the job.
//
// The object comes first. No job starts, and no admission is shown, until the live
// object asks for what the log has admitted; only the status may trail a start.
// Running work is stopped only for a recorded decision. A job that is a pod group
// is started and stopped by package pods, which uses a Reconciler for the rest.
package workloads

import (
	"slices"

	"github.com/docket-queue/docket/internal/kube/apiwrite"
	"github.com/docket-queue/docket/internal/ledger"
	"github.com/docket-queue/docket/internal/plan/elastic"
	"github.com/docket-queue/docket/internal/plan/multikueue"
	"github.com/docket-queue/docket/internal/plan/notice"
	"github.com/docket-queue/docket/internal/plan/provisioning"
	"github.com/docket-queue/docket/internal/plan/reconcile"
	"github.com/docket-queue/docket/internal/plan/topology"
)

// Planner plans for the Workloads and jobs of the local cluster.
type Planner struct {
	*reconcile.Env
	ungater    *topology.Ungater
	elastic    *elastic.Ungater
	notices    *notice.Marker
	multiKueue *multikueue.Manager
}

// NewPlanner returns a Planner. It asks the ungaters, the marker and the manager what a Workload's status should show.
func NewPlanner(
	env *reconcile.Env,
	ungater *topology.Ungater,
	elasticUngater *elastic.Ungater,
	notices *notice.Marker,
	manager *multikueue.Manager,
) *Planner {
	return &Planner{Env: env, ungater: ungater, elastic: elasticUngater, notices: notices, multiKueue: manager}
}

// Reconciler plans once for one Workload.
type Reconciler struct {
	*reconcile.Workload
	ungater      *topology.Ungater
	dispatch     multikueue.Dispatch
	provisioning provisioning.Requests
	notices      *notice.Marker
	// mark is the write that gives its job the time of its notice or takes that off, or nil.
	mark *apiwrite.Write
	// replaced is nil unless the Workload is a replacement.
	replaced *Reconciler

	// failedCreates are the provisioning checks for which the API server refuses an object.
	failedCreates []string
}

// Reconciler returns the Reconciler of a Workload. job may be nil.
func (p *Planner) Reconciler(w *ledger.Workload, job *reconcile.Job) *Reconciler {
	wl := p.NewWorkload(w, job)
	return &Reconciler{
		Workload: wl, ungater: p.ungater, dispatch: p.multiKueue.Dispatch(wl), provisioning: provisioning.For(wl),
		notices: p.notices, mark: p.notices.JobWrite(wl),
	}
}

// For returns the writes of a Workload whose job, if it has one, is a single object.
func (p *Planner) For(w *ledger.Workload) []*apiwrite.Write {
	r := p.Reconciler(w, p.LiveJob(w.Job))
	key := r.Key()
	objectWrite, ready := r.ObjectWrite()
	jobWrite := r.jobWrite(ready)
	regate, note := r.regateClusters(), p.elastic.JobWrite(r.Workload)
	first := apiwrite.List(regate, r.copyClusterSizes(), r.FewerReclaimablePods(), objectWrite, jobWrite, note)
	if len(first) > 0 && p.WouldSend != nil && p.WouldSend(key, first[0]) {
		return first
	}
	mirrorWrite := r.dispatch.JobStatusWrite()
	block := p.Blockage(key, jobWrite, objectWrite)
	if other := p.Blockage(key, mirrorWrite, regate, note); !block.Failed() && other.Failed() {
		block = other
	}
	if ungating := p.elastic.Blockage(w); !block.Failed() && ungating.Failed() {
		block = ungating
	}
	statusWrite, block := r.StatusWrite(ready, block)
	replacement, replacementBlock := r.replacementWrites(p)
	if !block.Failed() {
		block = replacementBlock
	}
	return append(first, withReplacement(slices.Concat(
		apiwrite.List(mirrorWrite, statusWrite, r.mark),
		r.provisioning.Writes(ready),
		apiwrite.List(r.MoreReclaimablePods(), r.Removal(statusWrite), p.WaitingEvent(r.Job, r.WhyWaiting(block))),
	), replacement)...)
}

// ObjectWrite returns the write that the Workload's object needs, or nil. ready means
// that the object exists and asks for what the log has admitted. Until then no admission
// may be shown, as the API server would freeze the wrong spec.
func (r *Reconciler) ObjectWrite() (write *apiwrite.Write, ready bool) {
	write = r.objectWrite()
	return write, r.Live != nil && write == nil && r.specAgrees()
}

// StatusWrite returns the write that the Workload's status needs, or nil. block is that
// of the writes that go first. The result is the first failure of those, of the ungating
// of the Workload's pods, and of the status write itself.
func (r *Reconciler) StatusWrite(ready bool, block reconcile.Blockage) (*apiwrite.Write, reconcile.Blockage) {
	if ungating := r.ungater.Blockage(r.Desired); !block.Failed() && ungating.Failed() {
		block = ungating
	}
	if marking := r.markingBlockage(); !block.Failed() && marking.Failed() {
		block = marking
	}
	write := r.statusWrite(ready, block)
	if !block.Failed() {
		block = r.Blockage(r.Key(), write)
	}
	return write, block
}
