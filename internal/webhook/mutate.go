package webhook

import (
	"context"
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	admissionv1 "k8s.io/api/admission/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	kubejson "k8s.io/apimachinery/pkg/util/json"
	"k8s.io/apimachinery/pkg/util/validation/field"

	"github.com/docket-queue/docket/internal/api"
	"github.com/docket-queue/docket/internal/api/decode"
	"github.com/docket-queue/docket/internal/jobrules"
)

// A patch is a JSON patch. It names only what changes, so fields that this
// version of Docket doesn't know stay as they are.
type patch []operation

type operation struct {
	Op    string `json:"op"`
	Path  string `json:"path"`
	Value any    `json:"value,omitempty"`
}

var pointerEscaper = strings.NewReplacer("~", "~0", "/", "~1")

func (p *patch) add(path string, value any) { *p = append(*p, operation{"add", path, value}) }

// setLabel updates meta too, so that a second label joins the first.
func (p *patch) setLabel(meta *metav1.ObjectMeta, key, value string) {
	if meta.Labels == nil {
		meta.Labels = map[string]string{}
		p.add("/metadata/labels", struct{}{})
	}
	p.add("/metadata/labels/"+pointerEscaper.Replace(key), value)
}

// mutable holds what the mutations read of a job or of one of Docket's kinds.
type mutable struct {
	Metadata metav1.ObjectMeta `json:"metadata"`
	Spec     struct {
		Suspend bool `json:"suspend"`
		PodSets []struct {
			MinCount json.RawMessage `json:"minCount"`
		} `json:"podSets"`
	} `json:"spec"`
}

func (h *handlers) mutate(ctx context.Context, req *request) (*response, error) {
	if req.Operation != admissionv1.Create {
		return &response{Allowed: true}, nil
	}
	var obj mutable
	if err := kubejson.Unmarshal(req.Object.Raw, &obj); err != nil {
		return verdict(req, field.ErrorList{decode.Unreadable(err)}, nil), nil
	}
	var p patch
	var err error
	switch req.Kind.Kind {
	case "ClusterQueue", "ResourceFlavor":
		p = protect(&obj.Metadata)
	case "Workload":
		if !h.config.Gate("PartialAdmission") {
			p = dropMinCounts(&obj)
		}
	case "Job":
		p, err = h.defaultJob(&obj, surroundings{h.cluster, ctx, req.Namespace})
	}
	if err != nil || len(p) == 0 {
		return &response{Allowed: true}, err
	}
	encoded, err := json.Marshal(p)
	return &response{Allowed: true, Patch: encoded, PatchType: new(admissionv1.PatchTypeJSONPatch)}, err
}

func protect(meta *metav1.ObjectMeta) (p patch) {
	if len(meta.Finalizers) == 0 {
		p.add("/metadata/finalizers", []string{api.InUseFinalizer})
	} else if !slices.Contains(meta.Finalizers, api.InUseFinalizer) {
		p.add("/metadata/finalizers/-", api.InUseFinalizer)
	}
	return p
}

func dropMinCounts(workload *mutable) (p patch) {
	for i, set := range workload.Spec.PodSets {
		if set.MinCount != nil {
			p = append(p, operation{Op: "remove", Path: fmt.Sprintf("/spec/podSets/%d/minCount", i)})
		}
	}
	return p
}

func (h *handlers) defaultJob(job *mutable, cluster jobrules.Cluster) (p patch, err error) {
	if !h.config.Manages("batch/job") {
		return nil, nil
	}
	defaults, err := h.rules.Default(jobrules.Meta{ObjectMeta: &job.Metadata, Suspended: job.Spec.Suspend}, cluster)
	if defaults.Queue != "" {
		p.setLabel(&job.Metadata, api.QueueLabel, defaults.Queue)
	}
	if defaults.PriorityClass != "" {
		p.setLabel(&job.Metadata, api.PriorityClassLabel, defaults.PriorityClass)
	}
	if defaults.Suspend {
		p.add("/spec/suspend", true)
	}
	return p, err
}
