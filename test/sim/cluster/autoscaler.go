package cluster

import (
	"k8s.io/apimachinery/pkg/runtime"

	"github.com/docket-queue/docket/internal/api/autoscaling"
)

// Request is a ProvisioningRequest as an API object.
type Request struct {
	autoscaling.ProvisioningRequest
}

// DeepCopyObject makes it an Object.
func (r *Request) DeepCopyObject() runtime.Object { return decodeLike(r, encode(r)) }
