package migrate

import (
	"cmp"
	"errors"
	"io"
	"testing"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/client-go/dynamic/fake"
	clienttesting "k8s.io/client-go/testing"

	"github.com/docket-queue/docket/internal/api"
)

// The client is a fake, since Kueue has to write just between the list and the deletion.
func TestKueueWritesToAVacantWorkloadMeanwhile(t *testing.T) {
	for name, c := range map[string]struct {
		write func(*object)
		stays bool
	}{
		"it is still vacant": {func(w *object) { w.SetResourceVersion("2") }, false},
		"its pods have come": {func(w *object) { w.SetOwnerReferences([]metav1.OwnerReference{{Kind: "Pod", Name: "group-0"}}) }, true},
		"it is another":      {func(w *object) { w.SetUID("another") }, true},
	} {
		t.Run(name, func(t *testing.T) {
			w := &object{
				Object: map[string]any{
					"status": map[string]any{"conditions": []any{map[string]any{"type": api.ConditionEvicted, "status": "True"}}},
				},
			}
			w.SetGroupVersionKind(workloadResource.GroupVersion().WithKind("Workload"))
			w.SetName("group")
			w.SetLabels(map[string]string{api.JobUIDLabel: "group"})
			w.SetAnnotations(map[string]string{api.GroupWorkloadAnnotation: "true"})
			client, written := fake.NewSimpleDynamicClient(runtime.NewScheme(), w), false
			client.PrependReactor("delete", "*", func(clienttesting.Action) (bool, runtime.Object, error) {
				if written {
					return false, nil, nil
				}
				written = true
				c.write(w)
				conflict := apierrors.NewConflict(workloadResource.GroupResource(), "group", errors.New("it was modified"))
				return true, nil, cmp.Or[error](client.Tracker().Update(workloadResource, w, ""), conflict)
			})
			u := &uninstaller{Cluster: &Cluster{objects: client}, out: io.Discard}
			if err := u.removeVacant(t.Context()); err != nil || !written {
				t.Fatalf("tried to delete it: %t, with the error %v", written, err)
			}
			if _, err := client.Tracker().Get(workloadResource, "", "group"); (err == nil) != c.stays {
				t.Errorf("it should stay: %t, but reading it gives the error %v", c.stays, err)
			}
		})
	}
}
