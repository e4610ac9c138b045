package plan

import (
	"strings"

	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/docket-queue/docket/events"
	"github.com/docket-queue/docket/internal/api"
	"github.com/docket-queue/docket/internal/api/v1beta2"
	"github.com/docket-queue/docket/internal/explain"
)

// statusEvents returns the Events for the transitions that a write shows.
func (u *unit) statusEvents(have, want *status) []Event {
	var list []Event
	about := workloadReference(u.object)
	for _, c := range want.Conditions {
		old := meta.FindStatusCondition(have.Conditions, c.Type)
		if c.Type == api.ConditionQuotaReserved {
			list = append(list, u.victimEvents(old, &c)...)
		}
		if c.Type == ConditionUnplaced && (old == nil || old.Message != c.Message) {
			list = append(list, Event{About: about, Source: admissionSource, Warning: true, Reason: c.Reason, Message: c.Message})
		}
		if old != nil && old.Status == c.Status && old.Reason == c.Reason && (old.Message != released || c.Message == released) {
			continue
		}
		event := Event{About: about, Source: admissionSource, Reason: c.Reason, Message: c.Message}
		is := c.Status == metav1.ConditionTrue
		switch {
		case c.Type == api.ConditionQuotaReserved:
			if old != nil && old.Reason == explain.Gated {
				list = append(list, Event{About: about, Source: workloadSource, Reason: "AdmissionGateCleared", Message: "Admission is no longer held back"})
			}
			if c.Reason == explain.Gated {
				event.Source = workloadSource
			} else {
				event.Warning = !is
				if !is && (c.Reason != explain.Pending || u.w.Bucket == nil) {
					continue
				}
			}
			event.Routine = c.Reason != explain.Gated
		case c.Type == api.ConditionAdmitted && is:
			event.Routine = u.w.JobUID != "" // its job has the Event Started
		case c.Type == api.ConditionEvicted && is && (have.Admission != nil || want.Admission != nil || u.w.Releasing):
			event.Source, event.Reason = workloadSource, "EvictedDueTo"+c.Reason
		case c.Type == api.ConditionPreempted && is:
			event.Reason = api.ConditionPreempted
		case c.Type == api.ConditionFinished && is:
			list = append(list, routine(u.job.events("FinishedWorkload", "Workload "+u.w.Namespace+"/"+u.w.Name+" is finished"))...)
			continue
		default:
			continue
		}
		list = append(list, event)
	}
	if e := u.live.encoded; e != nil && e.admission == want.Admission {
		list = append(list, e.news...)
	}
	return append(list, u.checkEvents(have, want)...)
}

func routine(list []Event) []Event {
	for i := range list {
		list[i].Routine = true
	}
	return list
}

// checkEvents tells of the entries that Docket itself has changed.
func (u *unit) checkEvents(have, want *status) (list []Event) {
	for _, e := range want.Checks {
		switch old := findEntry(have.Checks, e.Name); {
		case old == nil || !u.State.RunsCheck(u.w, e.Name) || (old.State == e.State && old.Message == e.Message):
		case u.State.Controller(e.Name) != events.ProvisioningController:
			if old.State != e.State {
				list = append(list, u.events(e.State != v1beta2.CheckStateReady, "MultiKueue", e.Message)...)
			}
		case strings.HasPrefix(e.Message, cannot+"create"):
			list = append(list, u.events(true, "FailedCreate", e.Message)...)
		case old.Message != "" || old.State != e.State:
			list = append(list, u.events(false, "AdmissionCheckUpdated", "AdmissionCheck "+e.Name+" is "+string(e.State)+": "+e.Message)...)
		}
	}
	return list
}

// victimEvents tells a preemptor of each victim that its condition newly names.
// The victim's own write cannot, as the preemptor's object may not exist yet.
func (u *unit) victimEvents(old, now *metav1.Condition) (list []Event) {
	told, victims := "", explain.Victims(u.w)
	if old != nil {
		told = old.Message
	}
	if !strings.Contains(now.Message, victims) || strings.Contains(told, victims) {
		return nil
	}
	sight := explain.Beside(u.w)
	for _, victim := range u.w.Victims {
		if !strings.Contains(told, sight.Victim(victim)) {
			list = append(list, Event{About: workloadReference(u.object), Source: admissionSource, Reason: "PreemptedWorkload", Message: "Preempted " + sight.Party(victim)})
		}
	}
	return list
}
