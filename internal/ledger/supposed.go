package ledger

import "github.com/docket-queue/docket/events"

// Supposed is what a bare Workload of an imagined cluster keeps of the elastic job that it stands for. No log has any.
type Supposed struct {
	// Shrinks is the job's Elastic, if a preemptor may take some of its pods.
	Shrinks *events.Elastic
	// Beside is, for a growth, the admission whose flavors it has to get.
	Beside *events.Admission
}

func (w *Workload) supposed() Supposed {
	if w.Object == nil || w.Object.Supposed == nil {
		return Supposed{}
	}
	return *w.Object.Supposed
}

// ToSuppose returns what a Workload's stand-in has to keep, or nil.
func (w *Workload) ToSuppose() *Supposed {
	switch elastic := w.Elastic(); {
	case w.Replaced() != nil:
		return &Supposed{Beside: w.Replaced().Admission()}
	case elastic != nil && w.Generated && !w.Job.Job.Delegated && len(elastic.MinCounts) == len(w.Spec.PodSets):
		return &Supposed{Shrinks: elastic}
	}
	return nil
}

// Beside returns the admission that a growth adds to, or nil.
func (w *Workload) Beside() *events.Admission {
	if old := w.Replaced(); old != nil {
		return old.Admission()
	}
	return w.supposed().Beside
}
