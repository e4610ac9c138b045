package lifecycle

import (
	"slices"

	"github.com/docket-queue/docket/events"
	"github.com/docket-queue/docket/internal/ledger"
)

// round, in milliseconds, is how long the incremental dispatcher waits for the
// workers that it has nominated before it adds more.
const round = 5 * 60_000

// dispatch finds a worker for a Workload that has none.
func (l *life) dispatch() *events.Decision {
	check := l.s.DispatchCheck(l.Workload)
	switch {
	case l.Dispatch.Worker != "":
		return nil
	case check == "" || !l.DispatchWanted():
		return l.nominate(nil, false)
	case l.Object == nil || l.s.AwaitsJob(l.Workload) || l.decided(check):
		return nil
	case l.Remote() || l.s.CheckState(l.Workload, check).State == events.CheckReady: // it has left its worker
		return judge(events.AdmissionCheckState{Check: check, State: events.CheckRetry, Cause: events.RemoteWorkloadGone})
	}
	job := l.s.JobToDispatch(l.Workload)
	switch {
	case job == nil && l.Object.Owner != nil && l.s.External(l.Object.Owner.Kind):
		return nil // it has yet to be seen
	case job == nil || (job.Job.PodGroup == nil && !job.Job.Portable):
		return judge(events.AdmissionCheckState{Check: check, State: events.CheckRejected, Cause: events.KindUnsupported})
	case job.Job.PodGroup == nil && !job.Job.Delegated:
		return judge(events.AdmissionCheckState{Check: check, State: events.CheckRejected, Cause: events.NotDelegated})
	}
	fleet := l.s.MultiKueueConfig(check)
	if fleet == nil || l.ShownCheckStates() == nil || !l.passed(l.s.Checks(l.Workload), check) {
		return l.nominate(nil, false)
	}
	if d := l.renominate(fleet.Workers, job.Kind); d != nil {
		return d
	}
	if winner := l.winner(); winner != "" {
		return &events.Decision{AssignWorker: &events.AssignWorker{Worker: winner, Check: check}}
	}
	return nil
}

// decided reports whether a check has ended the attempt.
func (l *life) decided(check string) bool {
	state := l.s.CheckState(l.Workload, check).State
	return state == events.CheckRetry || state == events.CheckRejected
}

func (l *life) nominate(workers []string, round bool) *events.Decision {
	if slices.Equal(workers, l.Dispatch.Nominated) {
		return nil
	}
	return &events.Decision{NominateWorkers: &events.NominateWorkers{Workers: workers, Round: round}}
}

// renominate keeps a worker that is nominated through a disconnection, as its
// copy keeps its place in bucket there.
func (l *life) renominate(fleet []string, kind events.Kind) *events.Decision {
	config, have := &l.s.Config.MultiKueue, l.Dispatch.Nominated
	those := func(test func(string) bool) []string {
		return append([]string(nil), slices.DeleteFunc(slices.Clone(fleet), func(name string) bool { return !test(name) })...)
	}
	if l.Adopted {
		if worker := l.s.SentTo(l.Workload); slices.Contains(fleet, worker) && !slices.Contains(have, worker) {
			return l.nominate(those(func(name string) bool { return name == worker || slices.Contains(have, name) }), false)
		}
	}
	if worker, bound := l.siblingsWorker(); bound {
		return l.nominate(those(func(name string) bool { return name == worker }), false)
	}
	if config.ExternalDispatcher {
		return l.nominate(those(func(name string) bool { return slices.Contains(l.Object.Workload.Status.Nominated, name) }), false)
	}
	kept := those(func(name string) bool {
		worker := l.s.Worker(name)
		return slices.Contains(have, name) && worker != nil && (!worker.Connected() || worker.Takes(kind))
	})
	more := those(func(name string) bool { return !slices.Contains(kept, name) && l.s.Worker(name).Takes(kind) })
	if len(kept)+len(more) > 1 {
		more = slices.DeleteFunc(more, func(name string) bool { return name == l.LastFailedWorker })
	}
	if config.StepSize > 0 && len(more) > 0 {
		more = more[:min(len(more), int(config.StepSize))]
		if len(kept) > 0 && !l.due(l.Dispatch.RoundAt+round) {
			more = nil
		}
	}
	return l.nominate(those(func(name string) bool { return slices.Contains(kept, name) || slices.Contains(more, name) }), config.StepSize > 0 && len(more) > 0)
}

// siblingsWorker reports whether another replica of a set makes the choice, and
// what that is so far.
func (l *life) siblingsWorker() (worker string, bound bool) {
	if l.PodGroup() == nil {
		return "", false
	}
	siblings := l.s.Siblings(l.PodGroup().Parent)
	if i := slices.IndexFunc(siblings, func(w *ledger.Workload) bool { return w.Dispatch.Worker != "" && !w.Finished.True }); i >= 0 {
		return siblings[i].Dispatch.Worker, true
	}
	i := slices.IndexFunc(siblings, (*ledger.Workload).DispatchWanted)
	return "", i >= 0 && siblings[i] != l.Workload
}

// winner returns the nominated worker that admitted its copy first, or "". One
// that has the job already, by a placement that the log lacks, goes before all.
func (l *life) winner() (winner string) {
	var best *events.RemoteWorkload
	var silent bool
	for _, name := range l.Dispatch.Nominated {
		worker, c := l.s.Worker(name), l.s.RemoteWorkloadOn(l.Workload, name)
		// A set's later replicas are taken before they are admitted.
		sent := c != nil && c.HasJob && (c.Admitted != 0 || !l.FromParent)
		sent = sent && (l.Adopted || (!l.FromParent && c.Admitted != 0 && !c.Evicted && c.Finished == ""))
		silent = silent || (l.Adopted && worker != nil && !worker.Connected())
		switch {
		case l.Adopted && worker != nil && worker.Connection == nil:
			return ""
		case c == nil || (!sent && (!worker.Connected() || c.Admitted == 0 || c.Evicted || c.Finished != "")):
		case best == nil || (!best.HasJob && (sent || c.Admitted < best.Admitted)) || (sent && c.Admitted > best.Admitted):
			winner, best = name, c
		}
	}
	// A worker that cannot be asked may have the job.
	if silent && best != nil && !best.HasJob && !l.due(l.Dispatch.RoundAt.Add(l.s.Config.MultiKueue.LostTimeout)) {
		return ""
	}
	return winner
}
