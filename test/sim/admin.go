package sim

import (
	"fmt"
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/docket-queue/docket/events"
	"github.com/docket-queue/docket/internal/api"
	"github.com/docket-queue/docket/internal/api/config"
	"github.com/docket-queue/docket/internal/api/v1beta2"
	"github.com/docket-queue/docket/internal/observe"
	"github.com/docket-queue/docket/test/sim/cluster"
)

const gpu corev1.ResourceName = "example.com/gpu"

var (
	namespaces = []string{"red", "blue"}
	classes    = []string{"low", "mid", "high"}
)

// traits shape one seed. Leaving most features out of each finds more than
// having all in all, as some hide the bugs of others.
type traits struct {
	queues, cohorts int
	flavors         []string
	resources       []corev1.ResourceName
	limits, strict  bool
	checks          bool
	// odd allows jobs that never get ready, stop slowly or cannot start.
	odd      bool
	longWait time.Duration
	// frameworks are the kinds that are queued beside Jobs.
	frameworks []string
	// levels are those of the Topology, and placing the flavors that name it.
	levels, placing []string
}

func (w *world) generate() {
	w.traits = traits{
		queues: 1 + w.IntN(5), cohorts: pick(w.clock, 0, 1, 1, 1, 2, 3, 4), flavors: []string{"a", "b", "c"}[:pick(w.clock, 1, 1, 2, 3)],
		resources: []corev1.ResourceName{gpu, corev1.ResourceCPU}[:1+w.IntN(2)], limits: w.oneIn(2), strict: w.oneIn(3), odd: w.oneIn(3),
		longWait: pick(w.clock, time.Minute, 2*time.Minute, 11*time.Minute),
	}
	w.enable(userActions[:2], 1)
	w.enableKinds(groupActions, 3, api.PodFramework)
	w.enableKinds(setActions, 2, api.StatefulSetFramework, api.LeaderWorkerSetFramework)
	w.enableKinds(trainingActions, 2, "kubeflow.org/pytorchjob")
	w.traits.checks = w.oneIn(5) || (w.racked && w.oneIn(5))
	if w.traits.checks {
		w.enable(checkActions, 1)
	}
	if w.oneIn(5) {
		w.addWorkers(2 + w.IntN(2))
		w.enable(workerActions[:2], 1)
		w.enable(workerActions[2:], 2)
	}
	if w.racked {
		w.addRacks()
	}
	if w.orchestrates {
		w.enable(gateActions, 1)
	}
	if w.claims {
		w.enable(deviceActions, 1)
		w.provideDevices()
	}
	w.addElasticJobs()
	w.enable(userActions[2:], pick(w.clock, 2, 4, 100))
	w.enable(adminActions, pick(w.clock, 2, 4, 100))
	if !w.oneIn(4) {
		w.enable(faultActions, pick(w.clock, 2, 4))
		w.faults = faults{writes: w.oneIn(2), crashes: w.oneIn(3), skew: w.oneIn(3)}
	}
	if w.oneIn(3) {
		w.enable(mishapActions, pick(w.clock, 2, 4))
	}
	if w.oneIn(8) { // a log of the first release
		w.log.level, w.log.first = events.Format1, events.Format1
	}
	w.configure()
	for _, name := range namespaces {
		w.create(
			events.KindNamespace,
			&corev1.Namespace{ObjectMeta: metav1.ObjectMeta{Name: name, Labels: map[string]string{"tier": "gold"}}},
		)
	}
	for i, name := range classes {
		w.create(
			events.KindWorkloadPriorityClass,
			&v1beta2.WorkloadPriorityClass{ObjectMeta: metav1.ObjectMeta{Name: name}, Value: int32(i)},
		)
	}
	for i := range w.traits.cohorts {
		if i > 0 || w.oneIn(2) {
			w.create(events.KindCohort, w.newCohort(i, i))
		}
	}
	w.provide()
	w.addPolicies()
}

// enable lets each action happen, with a chance of one in n.
func (w *world) enable(actions []action, n int) {
	for _, a := range actions {
		if w.oneIn(n) {
			w.actions = append(w.actions, slices.Repeat([]action{a}, a.weight)...)
		}
	}
}

// enableKinds gives a third of the seeds some more kinds, with the first few of
// their actions and any of the rest.
func (w *world) enableKinds(actions []action, basic int, frameworks ...string) {
	if w.oneIn(3) {
		w.traits.frameworks = append(w.traits.frameworks, frameworks...)
		for range 2 {
			w.enable(actions[:basic], 1)
			w.enable(actions[basic:], 2)
		}
	}
}

func (w *world) configure() {
	c := config.Default("kueue-system")
	c.Integrations.Frameworks = append(c.Integrations.Frameworks, w.traits.frameworks...)
	seconds := func(choices ...int) metav1.Duration {
		return metav1.Duration{Duration: time.Duration(pick(w.clock, choices...)) * time.Second}
	}
	if w.oneIn(2) {
		both := []config.PreemptionStrategy{config.LessThanOrEqualToFinalShare, config.LessThanInitialShare}
		c.FairSharing = &config.FairSharing{PreemptionStrategies: pick(w.clock, both, both, both[:1], both[1:])}
	}
	if w.oneIn(5) {
		c.AdmissionFairSharing = &config.AdmissionFairSharing{
			UsageHalfLifeTime:     seconds(0, 30, 600),
			UsageSamplingInterval: seconds(60, 300),
		}
	}
	if w.oneIn(2) {
		c.WaitForPodsReady = &config.WaitForPodsReady{
			Timeout: seconds(10, 60), RecoveryTimeout: seconds(0, 10), BlockAdmission: w.oneIn(4),
			RequeuingStrategy: config.RequeuingStrategy{
				Timestamp: pick(w.clock, "Eviction", "Creation"), BackoffLimitCount: pick(w.clock, nil, new(int32(0)), new(int32(2))),
				BackoffBaseSeconds: pick[int32](w.clock, 1, 30), BackoffMaxSeconds: 3600,
			},
		}
	}
	if w.oneIn(4) {
		c.ObjectRetentionPolicies.Workloads = config.WorkloadRetention{
			AfterFinished:           new(seconds(0, 20)),
			AfterDeactivatedByKueue: new(seconds(0, 20)),
		}
	}
	if w.orchestrates {
		if c.FeatureGates == nil {
			c.FeatureGates = map[string]bool{}
		}
		c.FeatureGates["MultiKueueOrchestratedPreemption"] = true
	}
	c.MultiKueue.WorkerLostTimeout = seconds(5, 60)
	if w.oneIn(4) {
		c.MultiKueue.DispatcherName, c.MultiKueue.IncrementalDispatcherConfig.StepSize = config.IncrementalDispatcher, 1
	}
	c.ManagedJobsNamespaceSelector.MatchExpressions = append(c.ManagedJobsNamespaceSelector.MatchExpressions,
		metav1.LabelSelectorRequirement{Key: deselected, Operator: metav1.LabelSelectorOpDoesNotExist})
	w.switchGates(c)
	w.configureDevices(c)
	w.varyTopologyGates(c)
	w.config = observe.Config(c)
	w.trace("config: %s", asJSON(w.config))
}

func (w *world) create(kind events.Kind, o cluster.Object) {
	if w.api.Get(cluster.RefOf(kind, o)) == nil {
		w.must(w.api.Create(kind, o))
	}
}

// provide creates the checks, flavors and queues that are missing.
func (w *world) provide() {
	if w.traits.checks {
		w.provideChecks()
	}
	if len(w.workers) > 0 {
		w.provideWorkers()
	}
	if w.racked {
		w.provideTopology()
	}
	for _, name := range w.traits.flavors {
		flavor := &v1beta2.ResourceFlavor{ObjectMeta: metav1.ObjectMeta{Name: name}}
		flavor.Spec.NodeLabels = map[string]string{"pool-" + name: "yes", "zone": "one"}
		if name == "c" {
			flavor.Spec.NodeTaints = []corev1.Taint{{Key: "spot", Effect: corev1.TaintEffectNoSchedule}}
		}
		if slices.Contains(w.traits.placing, name) {
			flavor.Spec.TopologyName = topologyName
		}
		w.create(events.KindResourceFlavor, flavor)
	}
	for i := range w.traits.queues {
		name := fmt.Sprint("q", i)
		w.create(events.KindClusterQueue, &v1beta2.ClusterQueue{ObjectMeta: metav1.ObjectMeta{Name: name}, Spec: w.queueSpec()})
		for _, namespace := range namespaces {
			w.create(events.KindLocalQueue, &v1beta2.LocalQueue{
				ObjectMeta: metav1.ObjectMeta{
					Namespace: namespace,
					Name:      name,
				},
				Spec: v1beta2.LocalQueueSpec{ClusterQueue: name, FairSharing: w.weight()},
			})
		}
	}
}

func (w *world) weight() *v1beta2.FairSharing {
	if w.oneIn(3) {
		return &v1beta2.FairSharing{Weight: new(resource.MustParse(pick(w.clock, "0", "0.5", "2", "3")))}
	}
	return nil
}

func (w *world) cohortName(below int) string {
	if below == 0 || w.oneIn(8) {
		return ""
	}
	return fmt.Sprint("c", w.IntN(below))
}

func (w *world) newCohort(i, parents int) *v1beta2.Cohort {
	cohort := &v1beta2.Cohort{ObjectMeta: metav1.ObjectMeta{Name: fmt.Sprint("c", i)}}
	cohort.Spec.ParentName, cohort.Spec.FairSharing = w.cohortName(parents), w.weight()
	if w.oneIn(2) {
		cohort.Spec.ResourceGroups = w.quotas(cohort.Spec.ParentName != "")
	}
	return cohort
}

func (w *world) quotas(hasParent bool) []v1beta2.ResourceGroup {
	quota := func(name corev1.ResourceName) v1beta2.ResourceQuota {
		nominal := pick[int64](w.clock, 0, 1, 2, 3, 4, 6) * 2 / int64(1+len(w.traits.flavors)/2)
		q := v1beta2.ResourceQuota{Name: name, NominalQuota: *resource.NewQuantity(nominal, resource.DecimalSI)}
		if hasParent && w.traits.limits && w.oneIn(3) {
			q.BorrowingLimit = resource.NewQuantity(w.Int64N(5), resource.DecimalSI)
		}
		if hasParent && w.traits.limits && w.oneIn(3) {
			q.LendingLimit = resource.NewQuantity(w.Int64N(nominal+1), resource.DecimalSI)
		}
		return q
	}
	group := func(resources []corev1.ResourceName, flavors []string) v1beta2.ResourceGroup {
		g := v1beta2.ResourceGroup{CoveredResources: resources}
		for _, i := range w.Perm(len(flavors)) {
			f := v1beta2.FlavorQuotas{Name: flavors[i]}
			for _, name := range resources {
				f.Resources = append(f.Resources, quota(name))
			}
			g.Flavors = append(g.Flavors, f)
		}
		return g
	}
	resources, flavors := w.traits.resources, w.traits.flavors
	if len(resources) > 1 && len(flavors) > 1 && w.oneIn(4) && len(w.traits.placing) < 2 {
		return []v1beta2.ResourceGroup{group(resources[:1], flavors[1:]), group(resources[1:], flavors[:1])}
	}
	return []v1beta2.ResourceGroup{group(resources, flavors)}
}

func (w *world) queueSpec() v1beta2.ClusterQueueSpec {
	spec := v1beta2.ClusterQueueSpec{
		CohortName: w.cohortName(w.traits.cohorts), FairSharing: w.weight(), QueueingStrategy: v1beta2.BestEffortFIFO,
		NamespaceSelector: &metav1.LabelSelector{MatchLabels: map[string]string{"tier": "gold"}},
		Preemption: &v1beta2.ClusterQueuePreemption{
			WithinClusterQueue: pick[v1beta2.PreemptionPolicy](
				w.clock,
				"Never",
				"LowerPriority",
				"LowerPriority",
				"LowerOrNewerEqualPriority",
			),
			ReclaimWithinCohort: pick[v1beta2.PreemptionPolicy](w.clock, "Never", "LowerPriority", "Any", "Any"),
		},
		FlavorFungibility: &v1beta2.FlavorFungibility{
			WhenCanBorrow:  pick(w.clock, v1beta2.MayStopSearch, v1beta2.TryNextFlavor),
			WhenCanPreempt: pick(w.clock, v1beta2.MayStopSearch, v1beta2.TryNextFlavor, v1beta2.TryNextFlavor),
		},
	}
	spec.ResourceGroups = w.quotas(spec.CohortName != "")
	w.checkRules(&spec)
	if f := spec.FlavorFungibility; f.WhenCanBorrow == v1beta2.TryNextFlavor && f.WhenCanPreempt == v1beta2.TryNextFlavor && w.oneIn(2) {
		f.Preference = v1beta2.PreemptionOverBorrowing
	}
	if spec.Preemption.ReclaimWithinCohort != "Never" && w.oneIn(3) {
		spec.Preemption.BorrowWithinCohort = &v1beta2.BorrowWithinCohort{
			Policy:               "LowerPriority",
			MaxPriorityThreshold: pick(w.clock, nil, new(int32(0))),
		}
	}
	if w.traits.strict && w.oneIn(2) {
		spec.QueueingStrategy = v1beta2.StrictFIFO
	}
	if w.oneIn(2) {
		spec.AdmissionScope = &v1beta2.AdmissionScope{AdmissionMode: v1beta2.UsageBasedAdmissionFairSharing}
	}
	return spec
}

// editAny edits one object of a kind. The API server may refuse that.
func editAny[T cluster.Object](w *world, kind events.Kind, edit func(T)) {
	if list := cluster.List[T](w.api, kind); len(list) > 0 {
		if err := cluster.Edit(w.api, kind, pick(w.clock, list...), edit); err != nil {
			w.trace("refused: %v", err)
		}
	}
}

func (w *world) deleteAny(kind events.Kind, policy metav1.DeletionPropagation) {
	if list := cluster.List[cluster.Object](w.api, kind); len(list) > 0 {
		w.api.Delete(kind, pick(w.clock, list...), policy)
	}
}

// toggled stops a queue, or resumes it.
func (w *world) toggled(policy v1beta2.StopPolicy) v1beta2.StopPolicy {
	if policy != "" {
		return ""
	}
	return pick(w.clock, v1beta2.StopPolicyHold, v1beta2.StopPolicyHoldAndDrain)
}

var adminActions = []action{
	{"rewrite a ClusterQueue", 2, func(w *world) {
		editAny(w, events.KindClusterQueue, func(cq *v1beta2.ClusterQueue) { cq.Spec = w.queueSpec() })
	}},
	{"stop or resume a ClusterQueue", 2, func(w *world) {
		editAny(w, events.KindClusterQueue, func(cq *v1beta2.ClusterQueue) { cq.Spec.StopPolicy = w.toggled(cq.Spec.StopPolicy) })
	}},
	{"stop or resume a LocalQueue", 1, func(w *world) {
		editAny(w, events.KindLocalQueue, func(lq *v1beta2.LocalQueue) { lq.Spec.StopPolicy = w.toggled(lq.Spec.StopPolicy) })
	}},
	{"move a LocalQueue", 1, func(w *world) {
		lq := &v1beta2.LocalQueue{ObjectMeta: metav1.ObjectMeta{Namespace: pick(w.clock, namespaces...), Name: w.queueName()}}
		if old := w.api.Get(cluster.RefOf(events.KindLocalQueue, lq)); old != nil {
			w.api.Delete(events.KindLocalQueue, old, metav1.DeletePropagationBackground)
		}
		lq.Spec.ClusterQueue = w.queueName()
		w.create(events.KindLocalQueue, lq)
	}},
	{"rewrite a Cohort, perhaps into a cycle", 2, func(w *world) {
		w.create(events.KindCohort, w.newCohort(w.IntN(w.traits.cohorts+1), w.traits.cohorts))
		editAny(w, events.KindCohort, func(c *v1beta2.Cohort) { c.Spec = w.newCohort(0, w.traits.cohorts).Spec })
	}},
	{"delete a queue, cohort or flavor", 1, func(w *world) {
		w.deleteAny(
			pick(w.clock, events.KindClusterQueue, events.KindLocalQueue, events.KindCohort, events.KindResourceFlavor),
			metav1.DeletePropagationBackground,
		)
		w.After(w.upTo(longestFault), w.provide)
	}},
	{"change a priority class", 1, func(w *world) {
		editAny(w, events.KindWorkloadPriorityClass, func(c *v1beta2.WorkloadPriorityClass) { c.Value = w.Int32N(4) })
	}},
	{"relabel a namespace", 1, func(w *world) {
		editAny(w, events.KindNamespace, func(ns *corev1.Namespace) { ns.Labels["tier"] = pick(w.clock, "gold", "gold", "tin") })
	}},
	{"change the configuration", 1, func(w *world) {
		stopAll(w.ingests)
		w.configure()
	}},
}
