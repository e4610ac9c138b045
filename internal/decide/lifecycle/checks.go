package lifecycle

import (
	"slices"

	"github.com/docket-queue/docket/events"
	"github.com/docket-queue/docket/internal/ledger"
)

// followChecks admits, evicts or deactivates a Workload by its checks' check states.
func (l *life) followChecks() *events.Decision {
	if !l.Charged() {
		return nil
	}
	checks := l.s.Checks(l.Workload)
	retry := events.Evict{Reason: events.EvictedAdmissionCheck}
	for _, check := range checks {
		switch v := l.s.CheckState(l.Workload, check); v.State {
		case events.CheckRejected:
			return &events.Decision{Deactivate: &events.Deactivate{Cause: events.RejectedByCheck, Check: check}}
		case events.CheckRetry:
			if !l.s.Runs(l.Workload, check) {
				v.RetryAt = l.s.FromCluster(v.RetryAt)
			}
			retry.Checks = append(retry.Checks, check)
			if v.RetryAt > l.s.Now {
				retry.RequeueAt = max(retry.RequeueAt, v.RetryAt)
			}
		}
	}
	switch {
	case l.Evicted.True:
	case retry.Checks != nil:
		return &events.Decision{Evict: &retry}
	case l.Admitted.True || (ledger.Delayed(l.Admission) && !l.Remote()):
	case l.lacksPlaces():
		return &events.Decision{Release: &events.Release{Requeue: true}}
	case l.passed(checks, ""):
		return &events.Decision{Admit: &events.Step{}}
	}
	return nil
}

// passed reports whether all checks but one are Ready.
func (l *life) passed(checks []string, except string) bool {
	return !slices.ContainsFunc(checks, func(check string) bool { return check != except && !l.s.Passed(l.Workload, check) })
}

func judge(v events.AdmissionCheckState) *events.Decision { return &events.Decision{SetCheckState: &v} }

// wholeSeconds rounds a time up, so that a status can show it exactly.
func wholeSeconds(t events.Time) events.Time { return (t + 999) / 1000 * 1000 }
