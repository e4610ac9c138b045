package podcause

import (
	"cmp"
	"strings"

	corev1 "k8s.io/api/core/v1"

	"github.com/docket-queue/docket/events"
	"github.com/docket-queue/docket/internal/query"
)

// stale is the age at which a pod's Event is taken to be about something that has passed.
// The kubelet repeats an Event at least every five minutes.
const stale = 15 * events.Minute

// LastSeen is when an Event last occurred, in either form of the API.
func LastSeen(e *corev1.Event) events.Time {
	seen := max(events.TimeOf(e.LastTimestamp.Time), events.TimeOf(e.EventTime.Time))
	if e.Series != nil {
		seen = max(seen, events.TimeOf(e.Series.LastObservedTime.Time))
	}
	return cmp.Or(seen, events.TimeOf(e.CreationTimestamp.Time))
}

func text(e *corev1.Event) string {
	return strings.TrimPrefix(e.Message, "(combined from similar events): ")
}

// AddPodEvent takes a warning about any pod. The latest that bears on a pod's state becomes its cause.
func (s *Survey) AddPodEvent(e *corev1.Event) {
	f, seen := s.vague[e.InvolvedObject.UID], LastSeen(e)
	if f == nil || seen < f.LastSeen || seen.Add(stale) < s.job.At.Time {
		return
	}
	// The kubelet's summary of a wait for volumes does not say what is wrong with them.
	if f.Reason == query.PodVolume && strings.HasPrefix(text(e), "Unable to attach or mount volumes") {
		return
	}
	if better := f.explainedBy(e); better != nil {
		f.PodCause, f.LastSeen = better.PodCause, seen
	}
}

func (f *finding) explainedBy(e *corev1.Event) *finding {
	switch {
	case f.Reason == query.PodNotReady && e.Reason == "Unhealthy", f.Reason == query.PodNotTerminating && e.Reason == "FailedKillPod":
		return because(f.Reason, f.Message, text(e), f.Advice)
	case f.Reason == query.PodNotReady, f.Reason == query.PodNotTerminating: // its start is over
		return nil
	}
	switch e.Reason {
	case "FailedMount", "FailedAttachVolume", "FailedMapVolume":
		return because(query.PodVolume, "a volume cannot be mounted", text(e),
			"Create the Secret or ConfigMap if it is missing in namespace "+e.InvolvedObject.Namespace+
				", or else check the volume and its driver")
	case "FailedCreatePodSandBox", "NetworkNotReady", "FailedCreatePodContainer", "FailedPrepareDynamicResources", "FailedSync":
		return because(query.PodCannotStart, "the kubelet cannot set up the pod", text(e),
			"Ask an administrator to check the node's network plugin, container runtime and device drivers")
	}
	return nil
}

// IsRefusal reports whether a warning says that a controller could not create something. Kubernetes'
// own say FailedCreate; operators say FailedCreatePod, FailedToCreateWorkerPod, JobCreationFailed, or only what the API server said.
func IsRefusal(e *corev1.Event) bool {
	if strings.HasPrefix(e.ReportingController, "kueue") { // Docket's own are about Workloads
		return false
	}
	return (strings.Contains(e.Reason, "Creat") && strings.Contains(e.Reason, "Fail")) ||
		(strings.Contains(e.Message, `pods "`) && strings.Contains(e.Message, " is forbidden: "))
}

// AddRefusal takes a refusal of the job or of one of its descendants. The latest is the cause.
func (s *Survey) AddRefusal(e *corev1.Event) {
	if s.refusal == nil || LastSeen(e) > s.refusal.LastSeen {
		s.refusal = &finding{PodCause: Refusal(e)}
	}
}

// Refusal puts a refused creation into words.
func Refusal(e *corev1.Event) query.PodCause {
	about := e.InvolvedObject
	who := strings.ToLower(about.Kind) + "/" + about.Name
	message, advice := who+" cannot create them", "Correct what the message names; the controller then tries again"
	has := func(words string) bool { return strings.Contains(e.Message, words) }
	switch {
	case has("exceeded quota"), has("failed quota"):
		message = "a ResourceQuota does not let " + who + " create them"
		advice = "That is the namespace's own quota, not the queue's. Raise it, or ask for what it allows: " +
			"kubectl describe resourcequota -n " + about.Namespace
	case has("violates PodSecurity"):
		message = "Pod Security does not let " + who + " create them"
		advice = "Submit the job again with a pod template that meets the namespace's Pod Security level"
	case has("failed calling webhook"):
		message = "a webhook does not answer, so " + who + " cannot create them"
		advice = "Ask an administrator to repair that webhook; the controller then tries again"
	case has("admission webhook"), has("ValidatingAdmissionPolicy"):
		message = "a webhook or policy does not let " + who + " create them"
		advice = "Submit the job again with a pod template that it accepts, or ask its administrator"
	}
	c := because(query.PodCreationRefused, message, text(e), advice).PodCause
	c.LastSeen = LastSeen(e)
	return c
}
