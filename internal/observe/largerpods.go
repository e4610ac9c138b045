package observe

import (
	"maps"
	"slices"

	corev1 "k8s.io/api/core/v1"

	"github.com/docket-queue/docket/events"
	"github.com/docket-queue/docket/internal/api"
	"github.com/docket-queue/docket/internal/jobs"
	"github.com/docket-queue/docket/internal/jobs/podgroup"
	"github.com/docket-queue/docket/internal/ledger"
	ledgerquota "github.com/docket-queue/docket/internal/ledger/quota"
)

// A LimitRange or RuntimeClass that rises after a start makes the job's later pods larger, and leaves
// the others as they are. Only the pods can tell which is which. Those of a pod group are
// watched. Those of any other job are listed, but only once a default is above its admission.

// noteStarted keeps or forgets a job, and completes its fact by what its pods last showed.
func (f *Feed) noteStarted(fact *events.Object) {
	job, known := fact.Job, f.started.byUID[fact.UID]
	switch {
	case job == nil || job.Start == nil || job.Spec == nil || job.Delegated:
		f.started.remove(fact.UID)
	case known != nil && known.fact.Job.Start.Stamp == job.Start.Stamp:
		job.LargerPods = known.fact.Job.LargerPods
		if !ledger.SameAdmission(&known.fact.Job.Start.Admission, &job.Start.Admission) { // a pod set may have got its first pods
			known.rise(f.defaults.risen(fact, !f.defaults.config.IgnoreUncovered))
		}
		f.started.put(&startedJob{fact, known.risen, known.risen != nil})
	default:
		risen := f.defaults.risen(fact, !f.defaults.config.IgnoreUncovered)
		f.started.put(&startedJob{fact, risen, risen != nil})
	}
}

// DefaultsChanged tells a Feed of jobs about LimitRanges or RuntimeClasses.
func (f *Feed) DefaultsChanged(change DefaultsChange) {
	f.defaults.apply(f.observer, change)
	// Where admissions may leave resources out, only an edit makes one that is missing worth a look.
	missingCounts := !f.defaults.config.IgnoreUncovered || !change.Listed
	for _, j := range f.started.byUID {
		if change.bearsOn(j.fact.Namespace) {
			j.rise(f.defaults.risen(j.fact, missingCounts))
		}
	}
}

func (j *startedJob) rise(resources []string) {
	j.risen = slices.Compact(slices.Sorted(slices.Values(append(j.risen, resources...))))
	j.due = j.risen != nil
}

// RecheckSizes makes all jobs due whose defaults have risen. A pod may be replaced without a change to its job.
func (f *Feed) RecheckSizes() {
	for _, j := range f.started.byUID {
		j.due = j.risen != nil
	}
}

// TakeSizesDue returns the namespaces whose pods PodsListed should be shown, and takes that as done.
func (f *Feed) TakeSizesDue() []string {
	namespaces := map[string]bool{}
	for _, j := range f.started.byUID {
		if j.due || (j.risen != nil && f.started.allocatedIn[j.fact.Namespace]) {
			j.due, namespaces[j.fact.Namespace] = false, true
		}
	}
	clear(f.started.allocatedIn)
	return slices.Sorted(maps.Keys(namespaces))
}

// largerPodFacts returns the facts of the jobs whose size a namespace's pods change.
func (f *Feed) largerPodFacts(namespace string, pods []Seen) (facts [][]byte) {
	uids, live := []events.UID{}, map[string][]sizedPod{}
	for uid, j := range f.started.byUID {
		if j.risen != nil && j.fact.Namespace == namespace {
			uids, live[workloadOf(j.fact.Job)] = append(uids, uid), nil
		}
	}
	for _, item := range pods {
		pod := item.Object.(*corev1.Pod)
		workload := workloadOfPod(pod)
		// A gated pod has neither quota nor devices, and would lower the mean of those that have.
		if others, wanted := live[workload]; wanted && isLive(pod) && !jobs.HasElasticGate(&pod.Spec) {
			live[workload] = append(others, sizedPod{pod.Labels[api.PodSetLabel], new(resourcesOf(&pod.Spec)), events.UID(pod.UID)})
		}
	}
	slices.Sort(uids)
	for _, uid := range uids {
		j := f.started.byUID[uid]
		job, counts := j.fact.Job, func(name string) bool { return slices.Contains(j.risen, name) }
		job.LargerPods = f.defaults.larger(job.Start, live[workloadOf(job)], counts)
		if fact := f.unlessRepeated(uid, encode(j.fact)); fact != nil {
			facts = append(facts, fact)
		}
	}
	return facts
}

// DefaultsChanged takes LimitRanges or RuntimeClasses, and returns the facts of the pod groups that they change.
func (f *PodGroupFeed) DefaultsChanged(change DefaultsChange) (facts [][]byte) {
	before := len(f.defaults.known)
	f.defaults.apply(f.observer, change)
	if len(f.unlisted) > 0 || before+len(f.defaults.known) == 0 {
		return nil
	}
	for _, podGroup := range f.index.Groups() {
		if podGroup.Kind == podgroup.Pod || !change.bearsOn(podGroup.Namespace) {
			continue
		}
		if fact := f.fact(podGroup.UID); fact != nil {
			facts = append(facts, fact)
		}
	}
	return facts
}

// largerPods returns a pod group's LargerPods. A pod that is queued by itself has no later pods. But any pod's
// claims are made while it is gated, from templates that may be replaced before it is admitted.
func (f *PodGroupFeed) largerPods(c *podgroup.Snapshot, fact *events.Object) []events.PodSetUsage {
	defaulted := c.Kind != podgroup.Pod && f.defaults.HasDefaults(fact.Namespace, fact.Job.Spec)
	claims := f.defaults.countsClaims(fact.Job.Spec)
	if fact.Job.Start == nil || (!defaulted && !claims) {
		return nil
	}
	var risen []string
	if c.FromParent() {
		risen = f.defaults.risen(fact, true)
		if risen == nil && !claims {
			return nil
		}
	}
	counts := func(name string) bool { // a named group has no template to tell a default by
		return (defaulted && !c.FromParent()) || slices.Contains(risen, name) ||
			(claims && slices.Contains(f.defaults.deviceResources(), name))
	}
	var pods []sizedPod
	for _, m := range c.Members {
		if m.Active() {
			pods = append(pods, sizedPod{m.Role, &m.Asks, m.UID})
		}
	}
	return f.defaults.larger(fact.Job.Start, pods, counts)
}

// risen returns the resources of which defaults would have a started job's next pod ask for more than its admission
// gives it. Those that the admission lacks are among them only if missingCounts.
func (d *podDefaults) risen(fact *events.Object, missingCounts bool) (resources []string) {
	spec, admitted := fact.Job.Spec, fact.Job.Start.Admission.PodSets
	if !d.HasDefaults(fact.Namespace, spec) && !d.countsClaims(spec) {
		return nil
	}
	resources = d.uncountable(fact.Namespace, spec)
	for i, perPod := range d.Demand(d.config, fact.Namespace, spec, func(int) int32 { return 1 }).PerPod {
		at := slices.IndexFunc(admitted, func(a events.PodSetAssignment) bool { return a.Name == spec.PodSets[i].Name })
		if at < 0 && i < len(admitted) {
			at = i // a prebuilt Workload names its own pod sets
		}
		if at < 0 || admitted[at].Count <= 0 {
			continue
		}
		own := d.ChargeOfPod(d.config, &spec.PodSets[i].Pod, nil)
		for _, q := range perPod {
			given, charged := quotaFor(&admitted[at], q.Resource, 1)
			if q.Value > given && (charged || missingCounts) && !slices.Contains(own, q) {
				resources = append(resources, q.Resource)
			}
		}
	}
	return resources
}

// quotaFor returns how much of a resource an assignment gives to some pods.
func quotaFor(a *events.PodSetAssignment, resource string, pods int32) (amount int64, charged bool) {
	i := slices.IndexFunc(a.Charges, func(c events.Charge) bool { return c.Resource == resource })
	if i < 0 {
		return 0, false
	}
	return ledgerquota.Prorate(max(a.Charges[i].Amount, 0), min(pods, a.Count), a.Count), true
}

type sizedPod struct {
	podSet string
	asks   *events.Pod
	uid    events.UID
}

// larger sums the live pods of each pod set, in the resources that count and of which they take more than a start gave them.
func (d *podDefaults) larger(start *events.Start, pods []sizedPod, counts func(resource string) bool) (usages []events.PodSetUsage) {
	for _, a := range start.Admission.PodSets {
		usage, totals := events.PodSetUsage{Name: a.Name}, map[string]ledgerquota.Amount{}
		var last *events.Pod
		var charge []events.Quantity
		for _, pod := range pods {
			if pod.podSet != a.Name && len(start.Admission.PodSets) > 1 {
				continue
			}
			if last == nil || last.Claims != nil || pod.asks.Claims != nil ||
				!sameAmounts(last, pod.asks) || !slices.Equal(last.Overhead, pod.asks.Overhead) {
				last, charge = pod.asks, d.ChargeOfPod(d.config, pod.asks, d.held[pod.uid])
			}
			usage.Pods++
			for _, q := range charge {
				totals[q.Resource] = totals[q.Resource].Add(ledgerquota.AmountOf(q.Value))
			}
		}
		for _, name := range slices.Sorted(maps.Keys(totals)) {
			given, _ := quotaFor(&a, name, usage.Pods)
			if total := totals[name].Int64(); total > given && counts(name) {
				usage.Total = append(usage.Total, events.Quantity{Resource: name, Value: total})
			}
		}
		if usage.Total != nil {
			usages = append(usages, usage)
		}
	}
	return usages
}
