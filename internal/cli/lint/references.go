package lint

import (
	"fmt"
	"slices"

	"github.com/docket-queue/docket/events"
	"github.com/docket-queue/docket/internal/explain"
	"github.com/docket-queue/docket/internal/plan/policies"
)

// checkReferences wants each name to be that of an object in the files.
func (l *linter) checkReferences() {
	refer := func(o *events.Object, path string, kind events.Kind, name string) {
		if name != "" && l.s.Named(kind, "", name) == nil {
			l.report(o, path, "%s", l.missing(kind, "", name))
		}
	}
	for _, o := range l.withQuota() {
		for g, group := range groupsOf(o) {
			for f, flavor := range group.Flavors {
				refer(o, flavorPath(g, f)+".name", events.KindResourceFlavor, flavor.Flavor)
			}
		}
	}
	for _, o := range l.byKind[events.KindClusterQueue] {
		for i, check := range o.ClusterQueue.Checks {
			path := fmt.Sprintf("spec.admissionChecksStrategy.admissionChecks[%d]", i)
			if l.set.Writes(o, "spec", "admissionChecks") { // v1beta1
				path = fmt.Sprintf("spec.admissionChecks[%d]", i)
			}
			refer(o, path, events.KindAdmissionCheck, check.Name)
		}
		l.checkActive(o)
	}
	for _, o := range l.byKind[events.KindResourceFlavor] {
		refer(o, "spec.topologyName", events.KindTopology, o.Flavor.Topology)
	}
	for _, o := range l.byKind[events.KindLocalQueue] {
		refer(o, "spec.clusterQueue", events.KindClusterQueue, o.LocalQueue.ClusterQueue)
	}
	for _, o := range l.byKind[events.KindAdmissionCheck] {
		if o.Check.ConfigKind != "" {
			refer(o, "spec.parameters.name", o.Check.ConfigKind, o.Check.Config)
		}
	}
	for _, o := range slices.Concat(l.byKind[events.KindQueuePolicy], l.byKind[events.KindReservation]) {
		if message := policies.Mistake(l.s, l.s.Objects[o.UID]); message != "" {
			l.report(o, "spec", "%s", message)
		}
	}
	for _, o := range l.work {
		if spec := specOf(o); spec != nil && spec.Queue != "" && l.s.Named(events.KindLocalQueue, o.Namespace, spec.Queue) == nil {
			l.reportWork(o, l.missing(events.KindLocalQueue, o.Namespace, spec.Queue))
		}
		if o.Job != nil && o.Job.Class != "" && l.s.Named(events.KindWorkloadPriorityClass, "", o.Job.Class) == nil {
			l.reportWork(o, l.missing(events.KindWorkloadPriorityClass, "", o.Job.Class))
		}
	}
}

// checkActive reports the causes of an inactive ClusterQueue that are not reported where a name is written.
func (l *linter) checkActive(o *events.Object) {
	causes := slices.DeleteFunc(slices.Clone(l.s.ClusterQueues[o.Name].InactiveCauses), func(c events.InactiveCause) bool {
		return slices.Contains([]events.InactiveReason{
			events.InactiveStopped, events.InactiveFlavorNotFound, events.InactiveTopologyNotFound,
			events.InactiveCheckNotFound, events.InactiveCheckInactive,
		}, c.Reason)
	})
	if len(causes) > 0 {
		l.report(o, "spec", "%s", explain.Inactive(o.Name, causes))
	}
}

// withQuota returns the ClusterQueues and Cohorts.
func (l *linter) withQuota() []*events.Object {
	return slices.Concat(l.byKind[events.KindClusterQueue], l.byKind[events.KindCohort])
}

func groupsOf(o *events.Object) []events.ResourceGroup {
	if o.ClusterQueue != nil {
		return o.ClusterQueue.Groups
	}
	return o.Cohort.Groups
}

func flavorPath(group, flavor int) string {
	return fmt.Sprintf("spec.resourceGroups[%d].flavors[%d]", group, flavor)
}

// specOf returns nil for work that cannot be read.
func specOf(o *events.Object) *events.Spec {
	if o.Job != nil {
		return o.Job.Spec
	}
	return o.Workload.Spec
}
