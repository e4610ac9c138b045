package ledger

import (
	"slices"

	"github.com/docket-queue/docket/events"
)

// The reasons of the condition Active on a check that Docket runs.
const (
	CheckActive        = "Active"
	SomeActiveClusters = "SomeActiveClusters"
	NoUsableClusters   = "NoUsableClusters"
	BadConfig          = "BadConfig"
	MultiKueueDisabled = "MultiKueueDisabled"
	BadParametersRef   = "BadParametersRef"
	NotServed          = "ProvisioningRequestsNotServed"
)

// CheckStatus says whether an admission check works.
type CheckStatus struct {
	Active bool
	// Reason is empty if that is not for Docket to say, or not known yet.
	Reason string
	// Unusable are the workers that are missing or not connected.
	Unusable []string
}

// CheckStatus derives the status of an AdmissionCheck.
func (s *State) CheckStatus(o *Object) CheckStatus {
	switch {
	case o.Check == nil:
		return CheckStatus{}
	case s.Config.Observing:
		return CheckStatus{Active: o.Check.Active}
	case o.Check.Controller == events.MultiKueueController && s.Config.MultiKueue.Off:
		return CheckStatus{Reason: MultiKueueDisabled}
	case o.Check.Controller == events.MultiKueueController:
		return s.configStatus(o)
	case o.Check.Controller != events.ProvisioningController:
		return CheckStatus{Active: o.Check.Active}
	case s.Provisioning(o.Name) == nil:
		return CheckStatus{Reason: BadParametersRef}
	case slices.Contains(s.Unserved, events.KindProvisioningRequest):
		return CheckStatus{Reason: NotServed}
	}
	return CheckStatus{Active: true, Reason: CheckActive}
}

func (s *State) configStatus(o *Object) CheckStatus {
	config := s.MultiKueueConfig(o.Name)
	if config == nil {
		return CheckStatus{Reason: BadConfig}
	}
	status, untried := CheckStatus{Reason: NoUsableClusters}, false
	for _, name := range config.Workers {
		worker := s.Worker(name)
		untried = untried || (worker != nil && worker.Connection == nil)
		if worker.Connected() {
			status.Active, status.Reason = true, SomeActiveClusters
		} else {
			status.Unusable = append(status.Unusable, name)
		}
	}
	switch {
	case untried && (o.Check.Active || !status.Active): // what it shows stands until each has been tried
		return CheckStatus{Active: o.Check.Active}
	case status.Active && len(status.Unusable) == 0:
		status.Reason = CheckActive
	}
	return status
}

// Parameters returns the object that configures a check, if it exists and is of a kind.
func (s *State) Parameters(check string, kind events.Kind) *Object {
	if o := s.Named(events.KindAdmissionCheck, "", check); o != nil && o.Check != nil && o.Check.ConfigKind == kind {
		return s.Named(kind, "", o.Check.Config)
	}
	return nil
}

// checksChanged handles what a check's status depends on.
func (s *State) checksChanged() {
	s.SpecVersion++
	for o := range s.members[scope{kind: events.KindAdmissionCheck}] {
		s.markObject(o)
	}
	for _, cq := range s.ClusterQueues {
		if len(cq.Spec.Checks) > 0 {
			s.recheck(cq)
		}
	}
	for _, namesakes := range s.remote {
		for w := range namesakes {
			s.markWorkload(w)
		}
	}
}

// CheckFaults returns the ways in which a queue's checks do not go together.
// controller gives that of a check.
func CheckFaults(spec *events.ClusterQueue, controller func(string) string) []events.InactiveCause {
	var dispatching, partial, provisioning []string
	for _, rule := range spec.Checks {
		switch controller(rule.Name) {
		case events.ProvisioningController:
			provisioning = append(provisioning, rule.Name)
		case events.MultiKueueController:
			dispatching = append(dispatching, rule.Name)
			if !coversAll(spec, rule) {
				partial = append(partial, rule.Name)
			}
		}
	}
	return DispatchFaults(dispatching, partial, provisioning)
}

// DispatchFaults judges a queue by its MultiKueue checks, those of them that
// cover only some flavors, and its provisioning checks.
func DispatchFaults(dispatching, partial, provisioning []string) (faults []events.InactiveCause) {
	if len(dispatching) > 1 {
		faults = append(faults, events.InactiveCause{Reason: events.InactiveMultipleMultiKueue, Names: dispatching})
	}
	if len(partial) > 0 {
		faults = append(faults, events.InactiveCause{Reason: events.InactiveMultiKueuePerFlavor, Names: partial})
	}
	if len(dispatching) > 0 && len(provisioning) > 0 {
		faults = append(
			faults,
			events.InactiveCause{Reason: events.InactiveMultiKueueProvisioning, Names: slices.Concat(dispatching[:1], provisioning)},
		)
	}
	return faults
}
