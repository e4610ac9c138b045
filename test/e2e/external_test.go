package e2e

import (
	"cmp"
	"errors"
	"testing"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/docket-queue/docket/events"
	"github.com/docket-queue/docket/internal/api"
	"github.com/docket-queue/docket/test/e2e/story"
)

const flowAccess = `
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata: {name: flows}
rules: [{apiGroups: [example.com], resources: [flows], verbs: [get, list, watch, create, patch, delete]}]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata: {name: flows}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: flows}
subjects: [{kind: ServiceAccount, name: multikueue, namespace: kueue-system}]
`

// The story plays the kind's controller on both clusters.
func TestAnExternalKindsResultOutlastsItsWorkload(t *testing.T) {
	f := story.WholeFleet(t)
	installKind(f.Story, story.ExternalKind)
	installKind(f.East.Story, story.ExternalKind)
	f.East.Apply(flowAccess)
	f.Connect(1)
	f.Queue("q", 1, f.Checked(story.DispatchCheck))
	f.Steer(f.East)

	flow := &unstructured.Unstructured{Object: map[string]any{"spec": map[string]any{"managedBy": events.MultiKueueController}}}
	flow.SetGroupVersionKind(story.ExternalKind)
	flow.SetName("etl")
	submitCustom(f.Story, flow)
	workload := newWorkload(f.Story, "etl", 1)
	workload.OwnerReferences = []metav1.OwnerReference{*metav1.NewControllerRef(flow, story.ExternalKind)}
	f.Create(workload)
	f.Placed("etl")
	key, clone := client.ObjectKeyFromObject(flow), flow.DeepCopy()
	cloneExists := func() error { return f.East.Client.Get(f.Context(), key, clone) }
	f.Eventually("the worker has the job", cloneExists)

	obstacle := refuseStatus(f.Story, flow)
	f.East.PatchStatus(clone, `{"status": {"phase": "Done"}}`)
	f.East.SetCondition(
		f.East.Workload("etl"),
		metav1.Condition{Type: api.ConditionFinished, Status: metav1.ConditionTrue, Reason: "Succeeded"},
	)
	f.Shows("etl", "Finished=True/Succeeded")
	f.Uses("q", 0)
	f.Stays("the worker keeps the result", cloneExists)

	f.Delete(obstacle)
	f.Eventually("the manager's job shows the result", func() error {
		f.Must(f.Client.Get(f.Context(), key, flow))
		phase, _, err := unstructured.NestedString(flow.Object, "status", "phase")
		return cmp.Or(err, story.Equal("its phase", phase, "Done"))
	})
	f.East.Gone(clone)
}

// refuseStatus has writes of an object's status refused until the result is deleted.
func refuseStatus(s *story.Story, o *unstructured.Unstructured) client.Object {
	s.Helper()
	rule := jobUpdates
	rule.APIGroups, rule.Resources = []string{o.GroupVersionKind().Group}, []string{"*/status"}
	binding := refuse(s, rule, "false", "no status now")
	s.Eventually("the API server has loaded the policy", func() error {
		err := s.Client.Status().Patch(
			s.Context(),
			o.DeepCopy(),
			client.RawPatch(types.MergePatchType, []byte(`{"status": {}}`)),
			client.DryRunAll,
		)
		if err == nil {
			return errors.New("a dry run succeeded")
		}
		return story.Contains(err.Error(), "no status now")
	})
	return binding
}
