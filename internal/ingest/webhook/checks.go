package webhook

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"time"

	admissionv1 "k8s.io/api/admission/v1"
	"k8s.io/apimachinery/pkg/util/sets"
	"k8s.io/client-go/tools/cache"

	"github.com/docket-queue/docket/events"
	"github.com/docket-queue/docket/internal/api/v1beta2"
	"github.com/docket-queue/docket/internal/api/validation"
	"github.com/docket-queue/docket/internal/explain"
	"github.com/docket-queue/docket/internal/ledger"
)

const (
	// adviceTimeout keeps reads for a warning within a fail-open webhook's time.
	adviceTimeout = time.Second
	// maxChecks is the length of a Workload's status.admissionChecks.
	maxChecks = 8
	// maxQueuesNamed keeps the warnings within what the API server passes on.
	maxQueuesNamed = 5

	strategyPath = "spec.admissionChecksStrategy: "
)

// advise returns the warnings that depend on more than the object, for a write
// that is admitted. It also tells the caches of links what to expect.
func (h *handlers) advise(ctx context.Context, req *request) []string {
	if req.Kind.Kind == "MultiKueueCluster" {
		if obj, _, refusal := decodePair[v1beta2.MultiKueueCluster](req); refusal == nil {
			return validation.DeprecatedPath(obj, h.config.Gate("MultiKueueKubeConfigPathValidation"))
		}
	}
	known := h.cluster.linksOf(req.Kind.Kind)
	if known == nil {
		return nil
	}
	obj, _, refusal := decodePair[link](req)
	if refusal != nil {
		return nil
	}
	known.expect(cache.NewObjectName(req.Namespace, obj.Name), &obj.Spec)

	ctx, cancel := context.WithTimeout(ctx, adviceTimeout)
	defer cancel()
	switch {
	case known == h.cluster.clusterQueues:
		return h.cluster.queueWarnings(ctx, obj)
	case known == h.cluster.checks && req.Operation == admissionv1.Create:
		return h.cluster.checkWarnings(ctx, obj)
	}
	return nil
}

func (l *lookups) linksOf(kind string) *links {
	switch kind {
	case "LocalQueue":
		return l.localQueues
	case "ClusterQueue":
		return l.clusterQueues
	case "AdmissionCheck":
		return l.checks
	}
	return nil
}

// controllerOf is empty for a check that cannot be read: a warning is not worth a refusal.
func (l *lookups) controllerOf(ctx context.Context, check string) string {
	spec, err := l.checks.get(ctx, "", check)
	if err != nil {
		return ""
	}
	return spec.ControllerName
}

func (l *lookups) queueWarnings(ctx context.Context, queue *link) (warnings []string) {
	for _, fault := range queue.Spec.checkFaults(func(check string) string { return l.controllerOf(ctx, check) }) {
		warnings = append(warnings, strategyPath+explain.Inactive(queue.Name, []events.InactiveCause{fault}))
	}
	return append(warnings, queue.Spec.tooManyChecks()...)
}

// checkWarnings names the existing queues that a new check leaves inactive.
func (l *lookups) checkWarnings(ctx context.Context, check *link) (warnings []string) {
	controller := check.Spec.ControllerName
	if controller != events.MultiKueueController && controller != events.ProvisioningController {
		return nil
	}
	controllerOf := func(name string) string {
		if name == check.Name {
			return controller
		}
		return l.controllerOf(ctx, name)
	}
	queues := l.clusterQueues.all(ctx)
	slices.SortFunc(queues, func(a, b *link) int { return cmp.Compare(a.Name, b.Name) })
	for _, queue := range queues {
		if !slices.ContainsFunc(
			queue.Spec.Strategy.AdmissionChecks,
			func(r v1beta2.AdmissionCheckStrategyRule) bool { return r.Name == check.Name },
		) {
			continue
		}
		faults := slices.DeleteFunc(
			queue.Spec.checkFaults(controllerOf),
			func(f events.InactiveCause) bool { return !slices.Contains(f.Names, check.Name) },
		)
		if len(faults) > 0 {
			warnings = append(warnings, "spec.controllerName: "+explain.Inactive(queue.Name, faults))
		}
	}
	if more := len(warnings) - maxQueuesNamed; more > 0 {
		warnings = append(
			warnings[:maxQueuesNamed],
			fmt.Sprintf(
				"spec.controllerName: this check leaves more ClusterQueues inactive, %d in all; see their conditions",
				len(warnings),
			),
		)
	}
	return warnings
}

func (queue *linkSpec) flavors() sets.Set[string] {
	names := sets.New[string]()
	for _, group := range queue.ResourceGroups {
		for _, flavor := range group.Flavors {
			names.Insert(flavor.Name)
		}
	}
	return names
}

// checkFaults returns the combinations of checks that make a ClusterQueue inactive.
func (queue *linkSpec) checkFaults(controllerOf func(check string) string) []events.InactiveCause {
	var dispatching, partial, provisioning []string
	for _, rule := range queue.Strategy.AdmissionChecks {
		switch controllerOf(rule.Name) {
		case events.ProvisioningController:
			provisioning = append(provisioning, rule.Name)
		case events.MultiKueueController:
			dispatching = append(dispatching, rule.Name)
			if len(rule.OnFlavors) > 0 && !queue.flavors().Equal(sets.New(rule.OnFlavors...)) {
				partial = append(partial, rule.Name)
			}
		}
	}
	return ledger.DispatchFaults(dispatching, partial, provisioning)
}

// tooManyChecks counts the checks of all flavors together, since each pod set
// of a Workload may get another flavor.
func (queue *linkSpec) tooManyChecks() []string {
	flavors, byFlavor := queue.flavors(), map[string]int{}
	var everywhere, somewhere, mostOnOne int
	for _, rule := range queue.Strategy.AdmissionChecks {
		if len(rule.OnFlavors) == 0 {
			everywhere++
		} else if flavors.HasAny(rule.OnFlavors...) {
			somewhere++
			for _, flavor := range rule.OnFlavors {
				byFlavor[flavor]++
				mostOnOne = max(mostOnOne, byFlavor[flavor])
			}
		}
	}
	if everywhere+somewhere <= maxChecks {
		return nil
	}
	whom := "one Workload"
	if everywhere+mostOnOne <= maxChecks {
		whom = "a Workload that gets several flavors"
	}
	return []string{fmt.Sprintf("%sup to %d checks can apply to %s, but its status holds only %d; remove some, or split the ClusterQueue",
		strategyPath, everywhere+somewhere, whom, maxChecks)}
}
