package e2e

import (
	"cmp"
	"fmt"
	"testing"
	"time"

	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/docket-queue/docket/internal/api/v1beta2"
	"github.com/docket-queue/docket/test/e2e/story"
)

// sayReady applies one entry, as an external controller does. It adds a label and
// a node selector of this key.
func sayReady(s *story.Story, job, check, key string) {
	s.Helper()
	entry := customObject(s, fmt.Sprintf(`
apiVersion: kueue.x-k8s.io/v1beta2
kind: Workload
metadata: {namespace: %s, name: %s}
status:
  admissionChecks:
  - {name: %s, state: Ready, message: granted, lastTransitionTime: %q, podSetUpdates: [{name: main, labels: {%[5]s: x}, nodeSelector: {%[5]s: x}}]}
`, s.Namespace, s.Workload(job).Name, check, time.Now().UTC().Format(time.RFC3339), key))
	s.Must(
		s.Client.Status().Apply(
			s.Context(),
			client.ApplyConfigurationFromUnstructured(entry),
			client.FieldOwner("budget-controller"),
			client.ForceOwnership,
		),
	)
}

func TestLateReadyAdmitsNoLaterAttempt(t *testing.T) {
	s := story.Shared(t)
	check := s.Check("budget", "example.com/budget", "")
	s.PatchStatus(
		check,
		`{"status": {"conditions": [{"type": "Active", "status": "True", "reason": "Active", "message": "", "lastTransitionTime": "2026-01-01T00:00:00Z"}]}}`,
	)
	s.Queue("q", 1, s.Checked("budget"))
	history := s.History()
	s.Submit("train", "q", 1)
	s.Shows("train", "QuotaReserved=True")

	// The controller answers only once the attempt is over.
	s.SetStopPolicy("q", v1beta2.StopPolicyHoldAndDrain)
	s.Shows("train", "QuotaReserved=False")
	sayReady(s, "train", check.Name, "late")
	s.SetStopPolicy("q", v1beta2.StopPolicyNone)
	s.Shows("train", "QuotaReserved=True")
	entry := s.Entry("train", v1beta2.CheckStatePending, "Previously Ready: granted")
	s.Must(story.Equal("the number of its podSetUpdates", len(entry.PodSetUpdates), 0))
	s.Stays("the Job waits", func() error { return story.Want(story.Suspended(s.Job("train")), "it runs") })
	history.Expect()

	sayReady(s, "train", check.Name, "timely")
	s.Runs("train")
	pod := s.Pods("train")[0]
	s.Must(cmp.Or(story.Equal("the pod's selector", fmt.Sprint(pod.Spec.NodeSelector), "map[timely:x]"),
		story.Want(pod.Labels["timely"] == "x" && pod.Labels["late"] == "", "its labels are %v", pod.Labels)))

	// Nor does a Ready that was used outlast its attempt.
	s.SetStopPolicy("q", v1beta2.StopPolicyHoldAndDrain)
	s.Shows("train", "QuotaReserved=False")
	s.SetStopPolicy("q", v1beta2.StopPolicyNone)
	s.Shows("train", "QuotaReserved=True")
	s.Must(cmp.Or(story.Equal("the number of its podSetUpdates", len(s.Entry("train", v1beta2.CheckStatePending).PodSetUpdates), 0),
		story.Equal("the number of the Job's selectors", len(s.Job("train").Spec.Template.Spec.NodeSelector), 0)))
	history.Expect("start train", "stop train")
}
