package lifecycle

import (
	"github.com/docket-queue/docket/events"
	"github.com/docket-queue/docket/internal/ledger/requests"
)

// provision turns the autoscaler's answers into check states.
func (e *examination) provision() *events.Decision {
	if !e.KeepsQuota() {
		return nil
	}
	for _, check := range e.s.Checks(e.Workload) {
		config, have := e.s.Provisioning(check), e.s.CheckState(e.Workload, check).State
		if config == nil || (have != "" && have != events.CheckReady) {
			continue
		}
		if v := e.provisioned(check, config); v.State != "" && v.State != have {
			return setCheckState(v)
		}
	}
	return nil
}

func (e *examination) provisioned(check string, config *events.Provisioning) events.AdmissionCheckState {
	request := e.s.Request(e.Workload, check)
	switch {
	case request == nil && len(e.Covered(config)) == 0:
		return events.AdmissionCheckState{Check: check, State: events.CheckReady, Cause: events.NothingToProvision}
	case request == nil:
		return events.AdmissionCheckState{}
	}
	v, retries := events.AdmissionCheckState{Check: check, Cause: request.Answer, Name: request.Class}, e.Retries(check)
	switch failed := request.Answer == events.ProvisioningFailed || (request.Answer == events.BookingExpired && !e.Admitted().True); {
	case failed && retries < config.MaxRetries:
		v.State, v.RetryAt = events.CheckRetry, wholeSeconds(e.s.Now.Add(backoff(config.BackoffBase, config.BackoffMax, retries)))
	case failed, request.Answer == events.CapacityRevoked:
		v.State = events.CheckRejected
	case request.Answer == events.Provisioned:
		v.State = events.CheckReady
		var selector []events.Label
		for _, wanted := range config.NodeSelector {
			if value, found := requests.Lookup(request.Details, wanted.Value); found {
				selector = append(selector, events.Label{Key: wanted.Key, Value: value})
			}
		}
		if selector != nil {
			v.NodeSelectors = []events.PodSetLabels{{Labels: selector}}
		}
	}
	return v
}
