package api

import (
	"fmt"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

// UserAnnotation names whoever created a job. The webhook sets it, and nobody can change it.
const UserAnnotation = "docket-queue.github.io/user"

// ConditionNotice is true on a victim from its notice until it is stopped or spared. Its reason is the rule.
const ConditionNotice = "PreemptionNotice"

// ConditionTimeLimited is true on a Workload that has quota, and that a QueuePolicy holds to a time limit.
// A new log reads the limit back from it, so the beginning of its message must not change.
const ConditionTimeLimited = "TimeLimited"

// The reasons of ConditionTimeLimited.
const (
	ReasonQueueDefault   = "QueueDefault"
	ReasonActiveDeadline = "ActiveDeadline"
)

const timeLimitFormat = "The time limit is %ds"

// TimeLimitMessage begins the message of ConditionTimeLimited.
func TimeLimitMessage(seconds int32) string { return fmt.Sprintf(timeLimitFormat, seconds) }

// TimeLimitSeconds returns the limit that a ConditionTimeLimited shows, or 0.
func TimeLimitSeconds(c *metav1.Condition) (seconds int32) {
	if _, err := fmt.Sscanf(c.Message, timeLimitFormat, &seconds); err != nil || c.Status != metav1.ConditionTrue {
		return 0
	}
	return max(seconds, 0)
}
