package sim

import (
	"maps"
	"slices"

	"github.com/docket-queue/docket/events"
	"github.com/docket-queue/docket/internal/ledger"
	"github.com/docket-queue/docket/test/sim/reference"
)

// model is a state as the reference scheduler sees it. It is built from the
// facts and from what was decided, never from what the ledger derives.
type model struct {
	reference.Scheduler
	queues, cohorts map[string]*reference.Node
	works           map[events.WorkloadID]*reference.Work
	// verdicts has the reason that each valid Reservation should show.
	verdicts map[string]string
	// sharesNodes means that work of any flavor and tree may compete for nodes.
	sharesNodes bool
	// Both are nil until knowOrder. surplus is how many more run in a queue than twice those that wait.
	runs    *reference.Runs
	surplus map[*reference.Node]int
}

// modelOf counts the reservations or, if promised is set, counts as if every
// claim were fulfilled.
func modelOf(s *ledger.State, promised bool) *model { return modelAt(s, promised, s.SureNow()) }

func modelAt(s *ledger.State, promised bool, now events.Time) *model {
	m := &model{
		Scheduler: reference.Scheduler{Flavors: map[string]*events.Flavor{}, Config: &s.Config, Now: now},
		queues:    map[string]*reference.Node{}, cohorts: map[string]*reference.Node{}, works: map[events.WorkloadID]*reference.Work{},
	}
	for _, o := range s.All(events.KindResourceFlavor, "") {
		m.Flavors[o.Name] = o.Flavor
		m.sharesNodes = m.sharesNodes || o.Flavor.Topology != ""
	}
	for _, o := range s.All(events.KindCohort, "") {
		m.cohort(s, o.Name)
	}
	for _, o := range s.All(events.KindClusterQueue, "") {
		spec := o.ClusterQueue
		queue := &reference.Node{Name: o.Name, Spec: spec, Groups: spec.Groups, Weight: spec.Weight, Active: !o.Deleting && spec.Stop == ""}
		for _, group := range spec.Groups {
			queue.Active = queue.Active && !slices.ContainsFunc(group.Flavors, func(f events.FlavorQuota) bool {
				return m.Flavors[f.Flavor] == nil ||
					(m.Flavors[f.Flavor].Topology != "" && levelsOf(s, f.Flavor) == nil && !hasCheck(spec, dispatching, f.Flavor))
			})
		}
		queue.Active = queue.Active && checksWork(s, spec.Checks)
		m.queues[o.Name] = queue
		if cyclic(s, spec.Cohort) {
			queue.Active = false
		} else {
			m.attach(s, queue, spec.Cohort)
		}
	}
	m.addPolicies(s)
	for _, id := range slices.Sorted(maps.Keys(s.Workloads)) {
		m.add(s, s.Workloads[id], promised)
		m.addTiming(s, s.Workloads[id], m.works[id], promised)
	}
	m.addCaps(s)
	m.addBudgets(s)
	return m
}

func checksWork(s *ledger.State, rules []events.CheckRule) bool {
	has := map[string]bool{}
	for _, rule := range rules {
		check, works := s.Named(events.KindAdmissionCheck, "", rule.Name), true
		has[rule.Name] = true
		switch {
		case check == nil:
			works = false
		case rule.Name == scaleUp:
			works = s.Named(events.KindProvisioningConfig, "", scaleUp) != nil
		case rule.Name == dispatching:
			fleet := s.Named(events.KindMultiKueueConfig, "", dispatching)
			works = fleet != nil && slices.ContainsFunc(fleet.MultiKueueConfig.Workers, func(name string) bool {
				worker := s.Worker(name)
				return worker.Connected() || (worker != nil && worker.Connection == nil && check.Check.Active)
			})
		}
		if !works {
			return false
		}
	}
	return !has[scaleUp] || !has[dispatching]
}

func cyclic(s *ledger.State, name string) bool {
	for range len(s.Objects) + 1 {
		o := s.Named(events.KindCohort, "", name)
		if o == nil {
			return false
		}
		name = o.Cohort.Parent
	}
	return true
}

func (m *model) cohort(s *ledger.State, name string) *reference.Node {
	if m.cohorts[name] == nil {
		n := &reference.Node{Name: name, Weight: 1e9}
		m.cohorts[name] = n
		if o := s.Named(events.KindCohort, "", name); o != nil && !cyclic(s, name) {
			n.Groups, n.Weight = o.Cohort.Groups, o.Cohort.Weight
			m.attach(s, n, o.Cohort.Parent)
		}
	}
	return m.cohorts[name]
}

func (m *model) attach(s *ledger.State, n *reference.Node, parent string) {
	if parent != "" {
		n.Parent = m.cohort(s, parent)
		n.Parent.Children = append(n.Parent.Children, n)
	}
}

// queue returns a queue, which is inactive and has no quota if it does not exist.
func (m *model) queue(name string) *reference.Node {
	if m.queues[name] == nil {
		m.queues[name] = &reference.Node{Name: name, Spec: &events.ClusterQueue{}}
	}
	return m.queues[name]
}

func (m *model) add(s *ledger.State, w *ledger.Workload, promised bool) {
	work := &reference.Work{
		ID: w.ID, Priority: priorityOf(s, w), Queued: int64(w.QueuedAt / 1000), PodSets: neededPodSets(w),
		Reserved: w.ReservedAt(), Evicted: w.Evicted().True || w.Discarded() != "", Overdue: w.Overdue(), Looping: w.InPreemptionLoop(),
		Unborn: w.Bucket != nil && w.Bucket.Head().Workload.ObjectUID == "",
		Gated:  gated(w), Elastic: w.Elastic() != nil, Replaces: replacedSlice(w),
	}
	m.works[w.ID] = work
	var chargeable bool
	work.PodSets, chargeable = chargedPodSets(s, w, work.PodSets)
	coverRunningPods(work)
	work.Served = func(counts []int32) bool { return enoughDevices(s, w, work.Queue.Spec, counts) }
	if policy := s.Config.PodsReady; w.Evicted().True &&
		(w.Evicted().Reason == "AdmissionCheck" || (w.Evicted().Reason == "PodsReadyTimeout" && (policy == nil || !policy.KeepPlace))) {
		work.Queued = int64(w.Evicted().Since / 1000)
	} else if preempted := w.Preempted(); s.Config.NoCohortPriority && preempted.True && preempted.Reason == "InCohortReclaimWhileBorrowing" {
		work.Queued = int64(preempted.Since/1000) + 1
	}
	local := s.Named(events.KindLocalQueue, w.Namespace, w.Spec.Queue)
	switch {
	case w.Admission() != nil:
		work.Queue, work.Usage = m.queue(w.Admission().ClusterQueue), usageOf(work, w.Admission())
		if promised && w.Shrinking() && !w.Overdue() {
			kept := slices.Clone(work.PodSets)
			kept[0].Count = min(kept[0].Count, w.Shrink().Counts[0])
			work.Usage = usageOf(&reference.Work{PodSets: kept}, w.Admission())
		}
		if !w.Freed() && (!promised || w.ClaimedBy() == 0) {
			work.Add()
		}
	case w.QuotaClaim() != nil && promised:
		work.Queue, work.Usage = m.queue(w.QuotaClaim().Admission.ClusterQueue), usageOf(work, &w.QuotaClaim().Admission)
		work.Add()
	case local != nil:
		work.Queue = m.queue(local.LocalQueue.ClusterQueue)
		if work.Queue.Active && local.LocalQueue.Stop == "" && s.Selects(work.Queue.Spec.Namespaces, w.Namespace) && queued(s, w) &&
			mayGrowIn(w, work.Queue) && chargeable && (work.Replaces != nil || work.Served(fewestPods(work.PodSets))) {
			work.Queue.Waiting = append(work.Queue.Waiting, work)
		}
	}
	if work.Queue != nil && work.Queue.Spec.ByUsage && s.Config.UsageDecay != nil {
		work.Past = w.Queue.Usage
	}
}

// neededPodSets returns a Workload's pod sets without the pods that are done.
func neededPodSets(w *ledger.Workload) []events.PodSet {
	podSets := slices.Clone(w.Spec.PodSets)
	for i, n := range w.Reclaimed()[:min(len(w.Reclaimed()), len(podSets))] {
		podSets[i].Count = max(podSets[i].Count-n, 0)
	}
	return podSets
}

func queued(s *ledger.State, w *ledger.Workload) bool {
	return !w.Ended() && !w.Inactive() && !w.Releasing() && !w.AwaitsRequeue() && !s.AwaitsJob(w) && !w.NeedsReplacementPods() &&
		!w.OnHold() &&
		w.BlockingCheck() == nil &&
		!w.LacksObject() &&
		(w.Job == nil || !slices.Contains(s.DequeuedKinds, w.Job.Kind)) &&
		(w.JobUID == "" || (!ledger.JobGone(w.Job) && ledger.CleanlySuspended(w.Job.Job)))
}

func usageOf(w *reference.Work, r *events.Admission) reference.Amounts {
	usage := reference.Amounts{}
	for i, a := range r.PodSets {
		for _, c := range a.Charges {
			if c.Amount > 0 && i < len(w.PodSets) {
				usage[reference.Pair{Flavor: c.Flavor, Resource: c.Resource}] += c.Amount / int64(
					a.Count,
				) * int64(
					min(a.Count, w.PodSets[i].Count),
				)
			}
		}
	}
	return w.Added(usage)
}

// claimsIn reports whether anyone has a claim in a tree, or shrinks for one.
func (m *model) claimsIn(s *ledger.State, root *reference.Node) bool {
	for _, w := range s.Workloads {
		if w.QuotaClaim() != nil && m.queue(w.QuotaClaim().Admission.ClusterQueue).Root() == root {
			return true
		}
		if w.Shrinking() && m.queue(w.Admission().ClusterQueue).Root() == root {
			return true
		}
	}
	return false
}

// holdBack has the head of each other StrictFIFO queue in a tree keep all that
// it might, in every flavor, and reports whether there was one.
func (m *model) holdBack(from *reference.Node) (held bool) {
	for _, queue := range from.Root().Queues() {
		if queue == from || !m.Strict(queue) || queue.Spec.Preemption.Reclaim == events.AnyPriority || len(queue.Waiting) == 0 {
			continue
		}
		hold := &reference.Work{Queue: queue, Usage: reference.Amounts{}, Overdue: true}
		var podSets []events.PodSet
		for _, work := range queue.InLine() {
			if podSets = append(podSets, work.PodSets...); work.Replaces == nil { // a growth may be passed
				break
			}
		}
		for _, podSet := range podSets {
			for resource, amount := range reference.Requests(podSet, podSet.Count) {
				for _, flavor := range []string{"a", "b", "c"} {
					hold.Usage[reference.Pair{Flavor: flavor, Resource: resource}] += amount
				}
			}
		}
		hold.Add()
		held = true
	}
	return held
}
