package story

import (
	"fmt"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"

	"github.com/docket-queue/docket/internal/api/conversion"
	"github.com/docket-queue/docket/internal/api/v1beta2"
)

// The levels of a story's Topology, above the hostname.
const (
	Block = "example.com/block"
	Rack  = "example.com/rack"
)

// PlacingQueue is Queue with a flavor that places pods on the story's Nodes.
func (s *Story) PlacingQueue(name string, edits ...func(*v1beta2.ClusterQueueSpec)) {
	s.Helper()
	topology := &v1beta2.Topology{ObjectMeta: s.GlobalMeta(name), Spec: v1beta2.TopologySpec{
		Levels: []v1beta2.TopologyLevel{{NodeLabel: Block}, {NodeLabel: Rack}, {NodeLabel: corev1.LabelHostname}},
	}}
	s.Create(topology)
	s.Flavor(name, v1beta2.ResourceFlavorSpec{NodeLabels: map[string]string{storyLabel: s.Namespace}, TopologyName: topology.Name})
	s.QueueOf(name, []v1beta2.FlavorQuotas{s.Quota(name, 1000)}, edits...)
}

// Node creates the ready Node Global(HOST) for a path BLOCK/RACK/HOST. The labels
// are further keys and values.
func (s *Story) Node(path string, cpu int64, labels ...string) *corev1.Node {
	s.Helper()
	values := strings.Split(path, "/")
	node := &corev1.Node{ObjectMeta: s.GlobalMeta(values[2]), Status: corev1.NodeStatus{
		Capacity: corev1.ResourceList{
			corev1.ResourceCPU:  *resource.NewQuantity(cpu, resource.DecimalSI),
			corev1.ResourcePods: resource.MustParse("110"),
		},
		Conditions: []corev1.NodeCondition{{Type: corev1.NodeReady, Status: corev1.ConditionTrue}},
	}}
	node.Labels[Block], node.Labels[Rack], node.Labels[corev1.LabelHostname] = values[0], values[1], node.Name
	for i := 0; i < len(labels); i += 2 {
		node.Labels[labels[i]] = labels[i+1]
	}
	s.Create(node)
	return node
}

// Host returns the HOST to which a pod is pinned, or "".
func (s *Story) Host(pod *corev1.Pod) string {
	return strings.TrimPrefix(pod.Spec.NodeSelector[corev1.LabelHostname], s.Global(""))
}

// Placed is Workload, once its pod sets show the places "HOST:PODS ...", in that order.
func (s *Story) Placed(name, want string) *v1beta2.Workload {
	s.Helper()
	return s.WorkloadWhen(name, "shows its places", func(w *v1beta2.Workload) error {
		var places []string
		for i := 0; w.Status.Admission != nil && i < len(w.Status.Admission.PodSetAssignments); i++ {
			layout := conversion.ReadTopologyAssignment(w.Status.Admission.PodSetAssignments[i].TopologyAssignment)
			for j := 0; layout != nil && j < len(layout.Domains); j++ {
				places = append(places, fmt.Sprint(strings.TrimPrefix(layout.Domains[j].Path, s.Global("")), ":", layout.Domains[j].Count))
			}
		}
		return Equal("the list", strings.Join(places, " "), want)
	})
}
