package explain

import (
	"fmt"
	"slices"
	"strings"

	"github.com/docket-queue/docket/events"
)

// Inactive says why a ClusterQueue admits nothing.
func Inactive(name string, causes []events.InactiveCause) string {
	parts := make([]string, len(causes))
	for i, c := range causes {
		parts[i] = inactiveCause(c)
	}
	return fmt.Sprintf("ClusterQueue %s is inactive: %s", name, strings.Join(parts, "; "))
}

func inactiveCause(c events.InactiveCause) string {
	names := list(c.Names, ", ")
	switch c.Reason {
	case events.InactiveTerminating:
		return "it is being deleted"
	case events.InactiveInvalid:
		if names == "" {
			return "its spec is too large or holds a malformed value (correct it)"
		}
		return "the quota for " + names + " is negative (correct it)"
	case events.InactiveStopped:
		return "it is stopped (set its spec.stopPolicy to None)"
	case events.InactiveCohortCycle:
		return "the cohorts above it form a cycle, " + list(
			slices.Concat(c.Names, c.Names[:min(len(c.Names), 1)]),
			" -> ",
		) + " (change the spec.parentName of one)"
	case events.InactiveCohortInvalid:
		return "Cohort " + names + " above it is too large, malformed or has a negative quota (correct it)"
	case events.InactiveFlavorNotFound:
		return "ResourceFlavor " + names + " does not exist (create it)"
	case events.InactiveFlavorInvalid:
		return "ResourceFlavor " + names + " is too large or malformed (correct it)"
	case events.InactiveCheckNotFound:
		return "AdmissionCheck " + names + " does not exist (create it)"
	case events.InactiveCheckInactive:
		return "AdmissionCheck " + names + " is not active (see its conditions)"
	case events.InactiveTopologyNotFound:
		return "Topology " + names + " does not exist (create it)"
	case events.InactiveMultipleMultiKueue:
		return "it has several MultiKueue checks, " + names + " (keep one, and list all workers in its MultiKueueConfig)"
	case events.InactiveMultiKueuePerFlavor:
		return "the MultiKueue check " + names + " applies to only some of its flavors (remove that check's onFlavors)"
	case events.InactiveMultiKueueProvisioning:
		return MultiKueueWithProvisioning(c.Names)
	}
	return string(c.Reason)
}

// MultiKueueWithProvisioning names checks that cannot go together, the MultiKueue one first.
func MultiKueueWithProvisioning(checks []string) string {
	first := min(len(checks), 1)
	return "it has both the MultiKueue check " + list(
		checks[:first],
		"",
	) + " and the ProvisioningRequest check " + list(
		checks[first:],
		", ",
	) +
		", which would ask for nodes in a cluster where no pod runs (provisioning belongs on the workers' ClusterQueues; remove it here)"
}
