package jobs

import (
	"fmt"
	"strconv"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/docket-queue/docket/events"
)

// StampAnnotation holds a job's last start or stop, as LOG/CYCLE/start or
// LOG/CYCLE/stop.
const StampAnnotation = "docket-queue.github.io/stamp"

// maxStamp keeps text that someone else put in the annotation out of the log.
const maxStamp = 64

// StampOf returns a job's stamp, which is zero if it has no readable one.
func StampOf(job metav1.Object) events.Stamp {
	return parseStamp(job.GetAnnotations()[StampAnnotation])
}

// AttemptAnnotation is on what Docket makes for one reservation of a Workload:
// a ProvisioningRequest, its templates, and the objects on a worker.
const AttemptAnnotation = "docket-queue.github.io/attempt"

// AttemptOf is StampOf for that annotation.
func AttemptOf(o metav1.Object) events.Stamp {
	return parseStamp(o.GetAnnotations()[AttemptAnnotation])
}

func parseStamp(text string) events.Stamp {
	parts := strings.Split(text, "/")
	if len(parts) != 3 || len(text) > maxStamp {
		return events.Stamp{}
	}
	cycle, err := strconv.ParseUint(parts[1], 10, 64)
	if err != nil {
		return events.Stamp{}
	}
	return events.Stamp{Log: parts[0], Cycle: cycle, Start: parts[2] == "start"}
}

// Stamp makes the patch replace the job's stamp.
func (p *Patch) Stamp(job metav1.Object, stamp events.Stamp) {
	p.annotate(job, map[string]string{StampAnnotation: FormatStamp(stamp)})
}

// FormatStamp returns the annotation's value.
func FormatStamp(s events.Stamp) string {
	verb := "stop"
	if s.Start {
		verb = "start"
	}
	return fmt.Sprintf("%s/%d/%s", s.Log, s.Cycle, verb)
}
