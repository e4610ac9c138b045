package lifecycle

import (
	"slices"

	"github.com/docket-queue/docket/events"
	"github.com/docket-queue/docket/internal/ledger"
)

// dispatchRound is how long the incremental dispatcher waits for the
// workers that it has nominated before it adds more.
const dispatchRound = 5 * events.Minute

// dispatch finds a worker for a Workload that has none.
func (e *examination) dispatch() *events.Decision {
	if check := e.s.UnknownWorkerCheck(e.Workload); check != "" {
		return e.findWorker(check)
	}
	check := e.s.DispatchCheck(e.Workload)
	switch {
	case e.Dispatch().Worker != "":
		return nil
	case check == "" || !e.DispatchWanted():
		return e.nominate(nil, false)
	case e.Object == nil || e.s.AwaitsJob(e.Workload) || e.decided(check):
		return nil
	case e.Remote() || e.s.CheckState(e.Workload, check).State == events.CheckReady: // it has left its worker
		return setCheckState(events.AdmissionCheckState{Check: check, State: events.CheckRetry, Cause: events.RemoteWorkloadGone})
	}
	job := e.s.JobToDispatch(e.Workload)
	switch {
	case job == nil && e.Object.Owner != nil && e.s.External(e.Object.Owner.Kind):
		return nil // it has yet to be seen
	case job == nil || (job.Job.PodGroup == nil && !job.Job.Portable):
		return setCheckState(events.AdmissionCheckState{Check: check, State: events.CheckRejected, Cause: events.KindUnsupported})
	case job.Job.PodGroup == nil && !job.Job.Delegated:
		return setCheckState(events.AdmissionCheckState{Check: check, State: events.CheckRejected, Cause: events.NotDelegated})
	case e.s.Config.MultiKueue.NoExternalKinds && e.JobUID == "" && e.Dispatch().Nominated == nil && !e.Adopted():
		return setCheckState(events.AdmissionCheckState{Check: check, State: events.CheckRejected, Cause: events.AdaptersDisabled})
	}
	config := e.s.MultiKueueConfig(check)
	if config == nil || e.ShownCheckStates() == nil || !e.passed(e.s.Checks(e.Workload), check) {
		return e.nominate(nil, false)
	}
	if d := e.renominate(config.Workers, job.Kind); d != nil {
		return d
	}
	if winner := e.firstAdmittingWorker(); winner != "" {
		return &events.Decision{AssignWorker: &events.AssignWorker{Worker: winner, Check: check}}
	}
	return e.orchestratePreemption()
}

// findWorker is for a job that was adopted with no word of its worker. It is dispatched again if no worker has anything of it.
func (e *examination) findWorker(check string) *events.Decision {
	if worker := e.s.SentTo(e.Workload); worker != "" {
		return &events.Decision{AssignWorker: &events.AssignWorker{Worker: worker, Check: check}}
	}
	config := e.s.MultiKueueConfig(check)
	mayHaveIt := func(name string) bool {
		return e.s.Worker(name) != nil && (!e.s.Worker(name).Connected() || e.s.HasCopy(name, e.Workload))
	}
	if config == nil || e.decided(check) || slices.ContainsFunc(config.Workers, mayHaveIt) {
		return e.nominate(nil, false)
	}
	return setCheckState(events.AdmissionCheckState{Check: check, State: events.CheckRetry, Cause: events.RemoteWorkloadGone})
}

// decided reports whether a check has ended the attempt.
func (e *examination) decided(check string) bool {
	state := e.s.CheckState(e.Workload, check).State
	return state == events.CheckRetry || state == events.CheckRejected
}

func (e *examination) nominate(workers []string, round bool) *events.Decision {
	if slices.Equal(workers, e.Dispatch().Nominated) {
		return nil
	}
	return &events.Decision{NominateWorkers: &events.NominateWorkers{Workers: workers, Round: round}}
}

// renominate keeps a worker that is nominated through a disconnection, as its
// copy keeps its place in the queue there.
func (e *examination) renominate(candidates []string, kind events.Kind) *events.Decision {
	config, have := &e.s.Config.MultiKueue, e.Dispatch().Nominated
	those := func(test func(string) bool) []string {
		return append([]string(nil), slices.DeleteFunc(slices.Clone(candidates), func(name string) bool { return !test(name) })...)
	}
	if e.Adopted() {
		if worker := e.s.SentTo(e.Workload); slices.Contains(candidates, worker) && !slices.Contains(have, worker) {
			return e.nominate(those(func(name string) bool { return name == worker || slices.Contains(have, name) }), false)
		}
	}
	if worker, bound := e.siblingsWorker(); bound {
		return e.nominate(those(func(name string) bool { return name == worker }), false)
	}
	if config.ExternalDispatcher {
		return e.nominate(those(func(name string) bool { return slices.Contains(e.Object.Workload.Status.Nominated, name) }), false)
	}
	kept := those(func(name string) bool {
		worker := e.s.Worker(name)
		return slices.Contains(have, name) && worker != nil && (!worker.Connected() || worker.Takes(kind))
	})
	more := those(func(name string) bool { return !slices.Contains(kept, name) && e.s.Worker(name).Takes(kind) })
	if len(kept)+len(more) > 1 {
		more = slices.DeleteFunc(more, func(name string) bool { return name == e.LastFailedWorker() })
	}
	if config.ByName {
		slices.Sort(more)
	}
	if config.StepSize > 0 && len(more) > 0 {
		more = more[:min(len(more), int(config.StepSize))]
		if len(kept) > 0 && !e.due(e.Dispatch().RoundAt.Add(dispatchRound)) {
			more = nil
		}
	}
	return e.nominate(
		those(func(name string) bool { return slices.Contains(kept, name) || slices.Contains(more, name) }),
		config.StepSize > 0 && len(more) > 0,
	)
}

// siblingsWorker reports whether another replica of a set makes the choice, and
// what that is so far.
func (e *examination) siblingsWorker() (worker string, bound bool) {
	if e.PodGroup() == nil {
		return "", false
	}
	siblings := e.s.Siblings(e.PodGroup().Parent)
	if i := slices.IndexFunc(siblings, func(w *ledger.Workload) bool { return w.Dispatch().Worker != "" && !w.Finished().True }); i >= 0 {
		return siblings[i].Dispatch().Worker, true
	}
	i := slices.IndexFunc(siblings, (*ledger.Workload).DispatchWanted)
	return "", i >= 0 && siblings[i] != e.Workload
}

// firstAdmittingWorker returns the nominated worker that admitted its copy first, or "". One
// that has the job already, by a placement that the log lacks, goes before all.
func (e *examination) firstAdmittingWorker() (firstAdmittingWorker string) {
	var best *events.RemoteWorkload
	var silent bool
	for _, name := range e.Dispatch().Nominated {
		worker, c := e.s.Worker(name), e.s.RemoteWorkloadOn(e.Workload, name)
		// A set's later replicas are taken before they are admitted.
		sent := c != nil && c.HasJob && (c.Admitted != 0 || !e.FromParent)
		sent = sent && (e.Adopted() || (!e.FromParent && c.Admitted != 0 && !c.Evicted && c.Finished == ""))
		silent = silent || (e.Adopted() && worker != nil && !worker.Connected())
		switch {
		case e.Adopted() && worker != nil && worker.Connection == nil:
			return ""
		case c == nil || (!sent && (!worker.Connected() || c.Admitted == 0 || c.Evicted || c.Finished != "")):
		case best == nil || (!best.HasJob && (sent || c.Admitted < best.Admitted)) || (sent && c.Admitted > best.Admitted):
			firstAdmittingWorker, best = name, c
		}
	}
	// A worker that cannot be asked may have the job.
	if silent && best != nil && !best.HasJob && !e.due(e.Dispatch().RoundAt.Add(e.s.Config.MultiKueue.LostTimeout)) {
		return ""
	}
	return firstAdmittingWorker
}
