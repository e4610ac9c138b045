package explain

import (
	"cmp"
	"maps"
)

// actionLabels has plain words for each action. An action is the keyword of a
// decision, which scripts match in JSON and in replay, so it never changes. A
// label is for people, and reads on into the decision's detail.
var actionLabels = map[string]string{
	// Before a Workload has quota:
	"hold":      "Held",
	"unhold":    "No longer held",
	"open":      "Submitted",
	"bind":      "Linked",
	"unbind":    "Unlinked",
	"wait":      "Waiting",
	"block":     "Holding up others",
	"uncreated": "Skipped",
	"claim":     "Preempting",
	"unclaim":   "Quota claim lost",
	"book":      "Booked",
	"unbook":    "Booking ended",
	"deadline":  "Deadline",

	// While it has quota:
	"reserve":  "Quota reserved",
	"check":    "Admission check",
	"unplaced": "Waiting for nodes",
	"admit":    "Admitted",
	"grow":     "Quota raised",
	"resize":   "Resized",
	"shrink":   "Shrinking for a preemptor",
	"shrunk":   "Shrunk",
	"notice":   "Given notice",
	"spare":    "Spared",
	"ready":    "Pods ready",
	"unready":  "Pods not ready",
	"relocate": "Nodes changed",
	"reclaim":  "Pods done",
	"calm":     "Preemptible again",

	// On a MultiKueue worker:
	"nominate": "Offered to workers",
	"permit":   "May preempt",
	"place":    "Dispatched",
	"unplace":  "Left its worker",
	"lost":     "Worker lost",
	"found":    "Worker back",
	"ended":    "Ended",
	"recall":   "Recalled",

	// When it stops:
	"evict":   "Evicted",
	"overdue": "Slow to stop",
	"release": "Quota released",
	"requeue": "Requeued",
	"finish":  "Finished",
	"discard": "Withdrawn",
	"expire":  "Expired",
	"close":   "Workload removed",

	// At any time:
	"update":     "Updated",
	"prioritize": "Priority changed",
	"deactivate": "Deactivated",
	"reactivate": "Reactivated",
	"adopt":      "Adopted",
	"readopt":    "To be adopted again",
	"adopting":   "Adopting",
	"aside":      "Set aside",
	"retry":      "Tried again",
	"sample":     "Usage sampled",
	"budget":     "Budget changed",
	"meter":      "Budget read",
}

// ActionLabel returns plain words for an action. An action of a newer release stays as it is.
func ActionLabel(action string) string { return cmp.Or(actionLabels[action], action) }

// ActionLabels returns the label of every action.
func ActionLabels() map[string]string { return maps.Clone(actionLabels) }
