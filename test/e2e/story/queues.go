package story

import (
	"fmt"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/docket-queue/docket/internal/api/v1beta2"
)

// Queue creates a LocalQueue, and a ClusterQueue and an empty flavor whose
// names are Global(name). The edits apply to the ClusterQueue.
func (s *Story) Queue(name string, cpu int64, edits ...func(*v1beta2.ClusterQueueSpec)) {
	s.Helper()
	s.Flavor(name, v1beta2.ResourceFlavorSpec{})
	s.QueueOf(name, []v1beta2.FlavorQuotas{s.Quota(name, cpu)}, edits...)
}

// QueueOf is Queue for flavors that the story creates itself.
func (s *Story) QueueOf(name string, flavors []v1beta2.FlavorQuotas, edits ...func(*v1beta2.ClusterQueueSpec)) {
	s.Helper()
	cq := &v1beta2.ClusterQueue{ObjectMeta: s.GlobalMeta(name), Spec: v1beta2.ClusterQueueSpec{
		NamespaceSelector: &metav1.LabelSelector{},
		ResourceGroups:    []v1beta2.ResourceGroup{{CoveredResources: []corev1.ResourceName{corev1.ResourceCPU}, Flavors: flavors}},
	}}
	for _, edit := range edits {
		edit(&cq.Spec)
	}
	s.Create(cq, &v1beta2.LocalQueue{ObjectMeta: s.Meta(name), Spec: v1beta2.LocalQueueSpec{ClusterQueue: cq.Name}})
	// Kinds reach the log in no common order, so a job could overtake its queue.
	s.Eventually("Docket has seen the queue "+name, func() error {
		return Want(len(s.LocalQueue(name).Status.Conditions) > 0 && len(s.ClusterQueue(name).Status.Conditions) > 0, "it has no status")
	})
}

// StrictFIFO is an edit for Queue.
func StrictFIFO(spec *v1beta2.ClusterQueueSpec) { spec.QueueingStrategy = v1beta2.StrictFIFO }

// Flavor creates the flavor Global(name).
func (s *Story) Flavor(name string, spec v1beta2.ResourceFlavorSpec) *v1beta2.ResourceFlavor {
	s.Helper()
	flavor := &v1beta2.ResourceFlavor{ObjectMeta: s.GlobalMeta(name), Spec: spec}
	s.Create(flavor)
	return flavor
}

// Quota is a number of CPUs of the flavor Global(flavor).
func (s *Story) Quota(flavor string, cpu int64) v1beta2.FlavorQuotas {
	return v1beta2.FlavorQuotas{Name: s.Global(flavor), Resources: []v1beta2.ResourceQuota{
		{Name: corev1.ResourceCPU, NominalQuota: *resource.NewQuantity(cpu, resource.DecimalSI)},
	}}
}

// ClusterQueue reads the ClusterQueue Global(name).
func (s *Story) ClusterQueue(name string) *v1beta2.ClusterQueue {
	s.Helper()
	return get[v1beta2.ClusterQueue](s, s.GlobalMeta(name))
}

// LocalQueue reads a LocalQueue.
func (s *Story) LocalQueue(name string) *v1beta2.LocalQueue {
	s.Helper()
	return get[v1beta2.LocalQueue](s, s.Meta(name))
}

// SetStopPolicy stops or resumes the ClusterQueue Global(name), and waits until
// its status says so.
func (s *Story) SetStopPolicy(name string, policy v1beta2.StopPolicy) {
	s.Helper()
	cq := s.ClusterQueue(name)
	s.Patch(cq, fmt.Sprintf(`{"spec": {"stopPolicy": %q}}`, policy))
	s.Eventually("Docket has seen the stop policy", func() error {
		return Equal("the observed generation", s.ClusterQueue(name).Status.Conditions[0].ObservedGeneration, cq.Generation)
	})
}

// Uses waits until the ClusterQueue Global(name) shows that many CPUs in use.
func (s *Story) Uses(name string, cpu int64) {
	s.Helper()
	s.Eventually("the queue "+name+" shows its usage", func() error {
		var sum int64
		for key, milli := range clusterUsage(s.ClusterQueue(name).Status.FlavorsUsage) {
			if key.resource == corev1.ResourceCPU {
				sum += milli
			}
		}
		return Equal("the number of CPUs in use", float64(sum)/1000, float64(cpu))
	})
}
