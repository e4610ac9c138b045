package e2e

import (
	"encoding/json"
	"encoding/pem"
	"errors"
	"net/http"
	"net/http/httptest"
	"testing"

	admissionv1 "k8s.io/api/admission/v1"
	registrationv1 "k8s.io/api/admissionregistration/v1"
	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/docket-queue/docket/internal/api/v1beta2"
	"github.com/docket-queue/docket/test/e2e/story"
)

var jobUpdates = registrationv1.RuleWithOperations{
	Operations: []registrationv1.OperationType{registrationv1.Update},
	Rule:       registrationv1.Rule{APIGroups: []string{"batch"}, APIVersions: []string{"v1"}, Resources: []string{"jobs"}},
}

func ownNamespace(s *story.Story) *metav1.LabelSelector {
	return &metav1.LabelSelector{MatchLabels: map[string]string{corev1.LabelMetadataName: s.Namespace}}
}

// refuse has a policy deny the story's writes that fail an expression, and returns its binding.
func refuse(s *story.Story, rule registrationv1.RuleWithOperations, expression, message string) client.Object {
	s.Helper()
	policy := &registrationv1.ValidatingAdmissionPolicy{
		ObjectMeta: s.GlobalMeta("freeze"),
		Spec: registrationv1.ValidatingAdmissionPolicySpec{
			MatchConstraints: &registrationv1.MatchResources{
				NamespaceSelector: ownNamespace(s), ResourceRules: []registrationv1.NamedRuleWithOperations{{RuleWithOperations: rule}},
			},
			Validations: []registrationv1.Validation{{Expression: expression, Message: message}},
		},
	}
	binding := &registrationv1.ValidatingAdmissionPolicyBinding{
		ObjectMeta: s.GlobalMeta("freeze"),
		Spec: registrationv1.ValidatingAdmissionPolicyBindingSpec{
			PolicyName: policy.Name, ValidationActions: []registrationv1.ValidationAction{registrationv1.Deny},
		},
	}
	s.Create(policy, binding)
	return binding
}

func TestPolicyRefusesTheStart(t *testing.T) {
	s := story.Shared(t)
	const refusal = "change freeze until Monday"
	startIsBlocked(s, refuse(s, jobUpdates, "object.spec.suspend == true", refusal), "Refused", refusal)
	s.Must(story.Want(story.Contains(rawLog(s), refusal) != nil, "the log quotes the API server's answer"))
}

func TestWebhookUndoesTheStart(t *testing.T) {
	s := story.Shared(t)
	server := httptest.NewTLSServer(http.HandlerFunc(keepSuspended))
	defer server.Close()
	hook := &registrationv1.MutatingWebhookConfiguration{ObjectMeta: s.GlobalMeta("meddler"), Webhooks: []registrationv1.MutatingWebhook{{
		Name: "meddler.example.com", Rules: []registrationv1.RuleWithOperations{jobUpdates}, NamespaceSelector: ownNamespace(s),
		AdmissionReviewVersions: []string{"v1"}, SideEffects: new(registrationv1.SideEffectClassNone),
		ClientConfig: registrationv1.WebhookClientConfig{
			URL: &server.URL, CABundle: pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: server.Certificate().Raw}),
		},
	}}}
	s.Create(hook)
	startIsBlocked(s, hook, "Undone", "the job stays suspended")
}

func keepSuspended(w http.ResponseWriter, r *http.Request) {
	var review admissionv1.AdmissionReview
	if err := json.NewDecoder(r.Body).Decode(&review); err != nil {
		http.Error(w, err.Error(), http.StatusBadRequest)
		return
	}
	review.Response = &admissionv1.AdmissionResponse{
		UID: review.Request.UID, Allowed: true, PatchType: new(admissionv1.PatchTypeJSONPatch),
		Patch: []byte(`[{"op": "replace", "path": "/spec/suspend", "value": true}]`),
	}
	_ = json.NewEncoder(w).Encode(review)
}

// startIsBlocked admits a Job that cannot start until the obstacle is deleted.
func startIsBlocked(s *story.Story, obstacle client.Object, reason, words string) {
	s.Helper()
	awaitObstacle(s)
	s.Queue("q", 1)
	job := s.Submit("train", "q", 1)
	s.Shows("train", "Admitted=True")
	s.Shows("train", "WriteBlocked=True/"+reason, "start the job", words)
	s.Held("train", words)
	s.Must(story.Equal("the Event's type", s.Event(job, "Waiting", words).Type, corev1.EventTypeWarning))
	s.CheckInvariants()

	// By the fourth try, the pauses are as long as Stays looks. Without backoff,
	// it would see many tries.
	tries := func() int {
		return len(s.Docket.Actuator.Logged("tried to start the job", "namespace="+s.Namespace+" "))
	}
	s.Eventually("Docket tries again", func() error { return story.Want(tries() >= 4, "it has tried %d times", tries()) })
	before := tries()
	s.Stays("the retries back off", func() error { return story.Want(tries() <= before+2, "%d tries followed %d", tries()-before, before) })

	s.Delete(obstacle)
	s.Runs("train")
	s.WorkloadWhen("train", "is no longer blocked", func(w *v1beta2.Workload) error {
		return story.Want(meta.FindStatusCondition(w.Status.Conditions, "WriteBlocked") == nil, "it shows %v", w.Status.Conditions)
	})
}

// awaitObstacle waits for the API server, which loads it in the background.
func awaitObstacle(s *story.Story) {
	s.Helper()
	probe := s.Submit("probe", "", 1, func(job *batchv1.Job) { job.Labels, job.Spec.Suspend = nil, new(true) })
	s.Eventually("no Job can be resumed", func() error {
		resume := client.RawPatch(types.MergePatchType, []byte(`{"spec": {"suspend": false}}`))
		if err := s.Client.Patch(s.Context(), probe, resume, client.DryRunAll); err == nil && !story.Suspended(probe) {
			return errors.New("a dry run succeeded")
		}
		return nil
	})
	s.Delete(probe)
}
