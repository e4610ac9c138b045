// Package v1beta1 holds the deprecated version of the kueue.x-k8s.io API. It is
// served, never stored, and Docket itself reads only v1beta2. A type is defined
// here only where its schema differs from that version's. The types only
// describe the CRDs and JSON, so they have no deepcopy functions and are in no scheme.
//
// +groupName=kueue.x-k8s.io
package v1beta1

import (
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/docket-queue/docket/internal/api"
)

// GroupVersion identifies this version of the API.
var GroupVersion = schema.GroupVersion{Group: api.Group, Version: "v1beta1"}
