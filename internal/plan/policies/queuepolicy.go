package policies

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/validation/field"

	"github.com/docket-queue/docket/events"
	"github.com/docket-queue/docket/internal/api/v1alpha1"
	"github.com/docket-queue/docket/internal/api/validation"
	"github.com/docket-queue/docket/internal/kube/apiwrite"
	"github.com/docket-queue/docket/internal/ledger"
	"github.com/docket-queue/docket/internal/ledger/quota"
	"github.com/docket-queue/docket/internal/observe"
	"github.com/docket-queue/docket/internal/plan/cache"
	"github.com/docket-queue/docket/internal/plan/patch"
	"github.com/docket-queue/docket/internal/plan/reconcile"
)

const (
	// maxListed keeps a status far below the size that the API server takes. The count covers the other queues too.
	maxListed = 1000
	// maxNamed is how many names a sentence has. It counts the others.
	maxNamed = 5
)

type policyStatus struct {
	verdict
	count  int32
	queues []v1alpha1.CoveredQueue
}

func policyGeneration(o *ledger.Object, live *v1alpha1.QueuePolicy) (int64, field.ErrorList) {
	if o.QueuePolicy == nil {
		return 0, validation.QueuePolicy(live)
	}
	return o.QueuePolicy.Generation, nil
}

func policyWrite(env *reconcile.Env, live *cache.Object, s policyStatus) *apiwrite.Write {
	type status struct { // with no omitempty, so that a merge patch clears the fields
		Conditions []metav1.Condition      `json:"conditions"`
		Count      int32                   `json:"clusterQueueCount"`
		Queues     []v1alpha1.CoveredQueue `json:"clusterQueues"`
	}
	of := func(l observe.Seen) *status {
		have := &l.Object.(*v1alpha1.QueuePolicy).Status
		return &status{have.Conditions, have.ClusterQueueCount, have.ClusterQueues}
	}
	conditions := env.WithActiveCondition(of(live.Seen).Conditions, live.Object.GetGeneration(), s.active, s.reason, s.message)
	write := patch.StatusIfChanged(live, &status{conditions, s.count, s.queues}, of)
	if write != nil {
		write.Events = spentEvents(env.State, of(live.Seen).Queues, s.queues)
	}
	return write
}

// source is where a section comes from.
type source struct{ section, policy, cohort string }

func sources(p ledger.Policies) []source {
	return []source{
		{"runTime", p.RunTime.Policy, p.RunTime.Cohort},
		{"backfill", p.Backfill.Policy, p.Backfill.Cohort},
		{"preemption", p.Preemption.Policy, p.Preemption.Cohort},
		{"perUser", p.PerUser.Policy, p.PerUser.Cohort},
		{"budget", p.Budget.Policy, p.Budget.Cohort},
	}
}

// coverage is what a policy's names stand for.
type coverage struct {
	queues  map[string]*ledger.ClusterQueue
	missing []string
	// uncovered has a sentence for each section with resources that none of its queues has quota for.
	uncovered []string
	// betweenQueues means that its preemption section counts on some cohort, whatever that cohort's queues have.
	betweenQueues bool
}

func coverageOf(s *ledger.State, o *ledger.Object) coverage {
	c := coverage{queues: map[string]*ledger.ClusterQueue{}}
	for _, name := range o.QueuePolicy.ClusterQueues {
		if cq := s.ClusterQueues[name]; cq != nil && cq.Object != nil {
			c.queues[name] = cq
		} else {
			c.missing = append(c.missing, "ClusterQueue "+name)
		}
	}
	for _, name := range o.QueuePolicy.Cohorts {
		cohort := s.Quota.Cohorts[name]
		if cohort == nil {
			c.missing = append(c.missing, "cohort "+name)
			continue
		}
		c.betweenQueues = c.betweenQueues || (len(cohort.Children) > 1 && s.CohortPolicies(cohort).Preemption.Policy == o.Name)
		for nodes := []*quota.Node{cohort}; len(nodes) > 0; nodes = nodes[1:] {
			nodes = append(nodes, nodes[0].Children...)
			if cq := ledger.QueueAt(nodes[0]); cq != nil {
				c.queues[cq.Name] = cq
			}
		}
	}
	return c
}

func policyStatusOf(s *ledger.State, o *ledger.Object) policyStatus {
	var status policyStatus
	var overruled []string
	covers := coverageOf(s, o)
	if spec := o.QueuePolicy.PerUser; spec != nil {
		covers.findUncovered("perUser.resources", spec.Resources, func(p *ledger.Policies) bool { return p.PerUser.Policy == o.Name })
	}
	if spec := o.QueuePolicy.Budget; spec != nil {
		covers.findUncovered("budget.hours", spec.Hours, func(p *ledger.Policies) bool { return p.Budget.Policy == o.Name })
	}
	own := sources(ledger.SectionsOf(o, ""))
	for _, name := range slices.Sorted(maps.Keys(covers.queues)) {
		entry := v1alpha1.CoveredQueue{Name: name}
		for i, from := range sources(covers.queues[name].Policies) {
			switch {
			case own[i].policy == "":
			case from.policy == o.Name:
				entry.Sections = append(entry.Sections, from.section)
			default:
				entry.Overruled = append(entry.Overruled, v1alpha1.OverruledSection{Section: from.section, By: from.policy})
				overruled = append(overruled, from.section+" by the "+advantage(o, name, from)+" QueuePolicy "+from.policy)
			}
		}
		if entry.Sections != nil {
			status.count++
		}
		if len(status.queues) < maxListed {
			status.queues = append(status.queues, entry)
		}
	}
	hasSection := slices.ContainsFunc(own, func(from source) bool { return from.policy != "" })
	status.verdict = covers.verdict(status.count, hasSection, overruled)
	return status
}

// findUncovered finds the slips among a field's resources. Only what a queue has quota for is counted.
func (c *coverage) findUncovered(field string, limits []events.Quantity, applies func(*ledger.Policies) bool) {
	queues := slices.DeleteFunc(slices.Collect(maps.Values(c.queues)), func(cq *ledger.ClusterQueue) bool { return !applies(&cq.Policies) })
	var names []string
	for _, limit := range limits {
		if !slices.ContainsFunc(queues, func(cq *ledger.ClusterQueue) bool { return cq.Covers(limit.Resource) }) {
			names = append(names, limit.Resource)
		}
	}
	if len(queues) > 0 && names != nil {
		c.uncovered = append(
			c.uncovered,
			"spec."+field+" has no effect on "+some(names)+", which none of its queues has in coveredResources",
		)
	}
}

// advantage says why a queue takes a section from another policy.
func advantage(loser *ledger.Object, queue string, winner source) string {
	spec := loser.QueuePolicy
	if slices.Contains(spec.ClusterQueues, queue) || slices.Contains(spec.Cohorts, winner.cohort) {
		return "older"
	}
	return "nearer"
}

// verdict has a sentence for each thing that the policy asks for in vain.
func (c coverage) verdict(count int32, hasSection bool, overruled []string) verdict {
	v := verdict{active: count > 0 || c.betweenQueues}
	var sentences []string
	add := func(reason, sentence string) {
		v.reason, sentences = cmp.Or(v.reason, reason), append(sentences, sentence)
	}
	switch {
	case count == 1:
		sentences = append(sentences, "In force on 1 ClusterQueue")
	case count > 0:
		sentences = append(sentences, fmt.Sprintf("In force on %d ClusterQueues", count))
	case c.betweenQueues:
		sentences = append(sentences, "In force against preemption by other queues of its cohort")
	case len(c.queues) == 0 && c.missing == nil:
		add("NoQueues", "It covers no ClusterQueue; name some in spec.clusterQueues, or their cohort in spec.cohorts")
	case !hasSection:
		add("NoSections", "It has no section; add runTime, backfill, preemption, perUser or budget")
	}
	if overruled != nil {
		add("Overruled", "Overruled: "+some(overruled))
	}
	if c.missing != nil {
		add(notFound, "Not found: "+some(c.missing))
	}
	for _, sentence := range c.uncovered {
		add("NotCovered", sentence)
	}
	if v.active && v.reason == "" {
		v.reason = inForce
	} else if v.active {
		v.reason = "PartlyInForce"
	}
	v.message = strings.Join(sentences, ". ")
	return v
}

func some(items []string) string {
	items = slices.Compact(slices.Sorted(slices.Values(items)))
	if rest := len(items) - maxNamed; rest > 0 {
		return fmt.Sprintf("%s and %d more", strings.Join(items[:maxNamed], ", "), rest)
	}
	return strings.Join(items, ", ")
}
