package explain

import (
	"fmt"
	"strings"

	"github.com/docket-queue/docket/events"
	"github.com/docket-queue/docket/internal/api"
	"github.com/docket-queue/docket/internal/ledger"
)

// Duration writes a duration as a QueuePolicy does: 90s as 1m30s, and two days as 48h.
func Duration(d events.Duration) string {
	text := d.Std().String()
	if strings.HasSuffix(text, "m0s") {
		text = strings.TrimSuffix(text, "0s")
	}
	if strings.HasSuffix(text, "h0m") {
		text = strings.TrimSuffix(text, "0m")
	}
	return text
}

// TimeLimited returns the reason and message of the condition TimeLimited. Both are empty for no limit.
func TimeLimited(limit events.TimeLimit) (reason, message string) {
	switch {
	case limit.Seconds == 0:
		return "", ""
	case limit.Deadline:
		return api.ReasonActiveDeadline, api.TimeLimitMessage(limit.Seconds) +
			" for this run, by the job's activeDeadlineSeconds when it got quota"
	}
	return api.ReasonQueueDefault, api.TimeLimitMessage(limit.Seconds) + " for all runs together, by the queue's default when it got quota"
}

func overMaxRunTime(w *ledger.Workload) Wait {
	cq := w.Queue.ClusterQueue
	most := cq.Policies.RunTime.Spec.Max
	field := "the label " + api.MaxExecTimeLabel
	switch {
	case w.DeclaredLimit() != events.Duration(w.Spec.MaxSeconds)*events.Second:
		field = "the job's activeDeadlineSeconds"
	case w.JobUID == "":
		field = "spec.maximumExecutionTimeSeconds"
	}
	return Wait{Reason: Pending, Stuck: true, Message: fmt.Sprintf(
		"Its time limit of %s is above the maximum of %s that QueuePolicy %s sets for ClusterQueue %s; lower %s to %d or less",
		Duration(w.DeclaredLimit()), Duration(most), cq.Policies.RunTime.Policy, cq.Name, field, most/events.Second)}
}

// timeExceeded says at which limit a Workload was deactivated.
func timeExceeded(w *ledger.Workload) string {
	var given events.TimeLimit
	if w.Status != nil {
		given = w.Status.Limit
	}
	switch {
	case given.Deadline && (w.Spec.MaxSeconds == 0 || given.Seconds < w.Spec.MaxSeconds):
		return "after the activeDeadlineSeconds that it was admitted with"
	case w.Spec.MaxSeconds != 0:
		return fmt.Sprintf("at its maximum execution time of %ds", w.Spec.MaxSeconds)
	case given.Seconds != 0:
		limit := Duration(events.Duration(given.Seconds) * events.Second)
		return "at its time limit of " + limit + ", from its queue's default (a job can declare its own with the label " +
			api.MaxExecTimeLabel + ")"
	}
	return "at its maximum execution time" // its job was edited since
}
