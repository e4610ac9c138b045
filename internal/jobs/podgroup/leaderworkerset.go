package podgroup

import (
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

// Keys that the LeaderWorkerSet operator puts on its StatefulSets and pods.
const (
	LWSNameLabel        = "leaderworkerset.sigs.k8s.io/name"
	LWSIndexLabel       = "leaderworkerset.sigs.k8s.io/group-index"
	LWSWorkerLabel      = "leaderworkerset.sigs.k8s.io/worker-index"
	LWSLeaderAnnotation = "leaderworkerset.sigs.k8s.io/leader-name"
)

// LeaderWorkerSet is what Docket reads of that kind.
type LeaderWorkerSet struct {
	metav1.TypeMeta   `json:",inline"`
	metav1.ObjectMeta `json:"metadata"`
	Spec              struct {
		Replicas *int32 `json:"replicas,omitempty"`
		Template struct {
			Size   *int32                  `json:"size,omitempty"`
			Leader *corev1.PodTemplateSpec `json:"leaderTemplate,omitempty"`
			Worker corev1.PodTemplateSpec  `json:"workerTemplate"`
		} `json:"leaderWorkerTemplate"`
	} `json:"spec"`
	Status struct {
		ReadyReplicas int32 `json:"readyReplicas,omitempty"`
	} `json:"status,omitzero"`
}
