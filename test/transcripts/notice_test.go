package transcripts

import (
	"github.com/cockroachdb/datadriven"
	corev1 "k8s.io/api/core/v1"

	"github.com/docket-queue/docket/events"
	"github.com/docket-queue/docket/internal/jobs"
	"github.com/docket-queue/docket/internal/jobs/podgroup"
	"github.com/docket-queue/docket/internal/kube/apiwrite"
	"github.com/docket-queue/docket/test/sim/cluster"
)

// showMarks shows the jobs and live pods that bear the time of a notice: those of a worker, if one is named.
func (s *story) showMarks(args []datadriven.CmdArg) {
	server := s.api
	if len(args) > 0 {
		server = s.stage.Worker(args[0].Key)
	}
	for _, kind := range []events.Kind{jobs.BatchJob, podgroup.Pod, apiwrite.KindJobPod} {
		for _, o := range cluster.List[cluster.Object](server, kind) {
			at := o.GetAnnotations()[jobs.StopAtAnnotation]
			switch pod, isPod := o.(*corev1.Pod); {
			case at == "" || o.GetDeletionTimestamp() != nil:
			case !isPod:
				s.say("Job %s: %s", o.GetName(), at)
			case kind == podgroup.Pod:
				s.say("Pod %s: %s", pod.Name, at)
			default:
				s.say("Pod %s of a Job: %s", pod.Annotations[cluster.IndexAnnotation], at)
			}
		}
	}
}
