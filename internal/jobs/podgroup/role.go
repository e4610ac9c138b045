package podgroup

import (
	"crypto/sha256"
	"encoding/hex"

	corev1 "k8s.io/api/core/v1"

	"github.com/docket-queue/docket/internal/log/frozen"
)

// The fields are in alphabetical order, since the hash must equal Kueue's.
type (
	roleTemplate struct {
		Spec roleShape `json:"spec"`
	}
	roleShape struct {
		Affinity       *corev1.Affinity                  `json:"affinity"`
		Containers     []containerShape                  `json:"containers"`
		InitContainers []containerShape                  `json:"initContainers"`
		NodeSelector   map[string]string                 `json:"nodeSelector"`
		Overhead       corev1.ResourceList               `json:"overhead"`
		Priority       *int32                            `json:"priority"`
		ResourceClaims []corev1.PodResourceClaim         `json:"resourceClaims"`
		Resources      *corev1.ResourceList              `json:"resources,omitempty"`
		RuntimeClass   *string                           `json:"runtimeClassName"`
		Tolerations    []corev1.Toleration               `json:"tolerations"`
		Spread         []corev1.TopologySpreadConstraint `json:"topologySpreadConstraints"`
	}
	containerShape struct {
		Ports     []corev1.ContainerPort `json:"ports"`
		Resources struct {
			Requests corev1.ResourceList `json:"requests"`
		} `json:"resources"`
	}
)

var roleForm = frozen.For[roleTemplate]()

// RoleHash is equal for pods that are scheduled alike.
func RoleHash(spec *corev1.PodSpec) string {
	shape := roleShape{
		Affinity: spec.Affinity, Containers: shapes(spec.Containers), InitContainers: shapes(spec.InitContainers),
		NodeSelector: spec.NodeSelector, Overhead: spec.Overhead, Priority: spec.Priority, ResourceClaims: spec.ResourceClaims,
		RuntimeClass: spec.RuntimeClassName, Tolerations: spec.Tolerations, Spread: spec.TopologySpreadConstraints,
	}
	if spec.Resources != nil {
		shape.Resources = &spec.Resources.Requests
	}
	sum := sha256.Sum256(roleForm.JSON(roleTemplate{shape}))
	return hex.EncodeToString(sum[:4])
}

func shapes(containers []corev1.Container) (list []containerShape) {
	for _, c := range containers {
		shape := containerShape{Ports: c.Ports}
		shape.Resources.Requests = c.Resources.Requests
		list = append(list, shape)
	}
	return list
}
