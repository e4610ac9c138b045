package observe

import (
	"regexp"

	"k8s.io/apimachinery/pkg/api/meta"

	"github.com/docket-queue/docket/events"
	"github.com/docket-queue/docket/internal/api"
	"github.com/docket-queue/docket/internal/api/v1beta2"
)

// preemptorUID finds the preemptor in the message of the condition Preempted, which is the only place where Kueue names it.
var preemptorUID = regexp.MustCompile(`\(UID: ([\w-]{1,64})[,)]`)

func preemptor(w *v1beta2.Workload) events.UID {
	if c := meta.FindStatusCondition(w.Status.Conditions, api.ConditionPreempted); c != nil {
		if match := preemptorUID.FindStringSubmatch(c.Message); match != nil {
			return events.UID(match[1])
		}
	}
	return ""
}
