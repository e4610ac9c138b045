package plantest

import (
	"fmt"
	"strconv"

	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/yaml"

	"github.com/docket-queue/docket/internal/api"
	"github.com/docket-queue/docket/internal/api/v1beta2"
)

func clusterQueue() *v1beta2.ClusterQueue {
	cq := &v1beta2.ClusterQueue{ObjectMeta: metav1.ObjectMeta{Name: queue}}
	spec := fmt.Appendf(nil, `
namespaceSelector: {}
resourceGroups:
- coveredResources: [cpu]
  flavors: [{name: default, resources: [{name: cpu, nominalQuota: %d}]}]`, Quota)
	if err := yaml.UnmarshalStrict(spec, &cq.Spec); err != nil {
		panic(err)
	}
	return cq
}

func podSpec(cpus int64) corev1.PodSpec {
	requests := corev1.ResourceList{corev1.ResourceCPU: *resource.NewQuantity(cpus, resource.DecimalSI)}
	return corev1.PodSpec{
		RestartPolicy: corev1.RestartPolicyNever,
		Containers:    []corev1.Container{{Name: "main", Image: "train", Resources: corev1.ResourceRequirements{Requests: requests}}},
	}
}

// Job returns a Job of one pod, as the webhook leaves it.
func Job(cpus int64) *batchv1.Job {
	return &batchv1.Job{
		ObjectMeta: metav1.ObjectMeta{Namespace: namespace, Name: "train", Labels: map[string]string{api.QueueLabel: queue}},
		Spec:       batchv1.JobSpec{Suspend: new(true), Parallelism: new(int32(1)), Template: corev1.PodTemplateSpec{Spec: podSpec(cpus)}},
	}
}

// Pod returns a pod of one CPU, as the webhook leaves it. Unless groupSize is 0, it is part of a named group.
func Pod(name string, groupSize int) *corev1.Pod {
	pod := &corev1.Pod{
		ObjectMeta: metav1.ObjectMeta{
			Namespace: namespace, Name: name, Finalizers: []string{api.ManagedKey},
			Labels:      map[string]string{api.QueueLabel: queue, api.ManagedKey: "true"},
			Annotations: map[string]string{api.RoleHashAnnotation: "main"},
		},
		Spec:   podSpec(1),
		Status: corev1.PodStatus{Phase: corev1.PodPending},
	}
	pod.Spec.SchedulingGates = []corev1.PodSchedulingGate{{Name: api.AdmissionGate}}
	if groupSize > 0 {
		pod.Labels[api.GroupNameKey] = "group"
		pod.Annotations[api.GroupTotalAnnotation] = strconv.Itoa(groupSize)
	}
	return pod
}
