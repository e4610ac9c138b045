package jobrules

import (
	"slices"

	"k8s.io/apimachinery/pkg/util/validation/field"

	"github.com/docket-queue/docket/internal/api"
)

var topologyAnnotations = []string{
	api.RequiredTopologyAnnotation, api.PreferredTopologyAnnotation, api.UnconstrainedTopologyAnnotation,
	api.SliceRequiredTopologyAnnotation, api.SliceSizeAnnotation, api.SliceTopologyConstraintsAnnotation,
	api.PodSetGroupNameAnnotation,
}

// JobWarnings returns a sentence for each thing that a queued Job asks for and
// Docket doesn't do yet, unless old asked for it too. old is nil on create.
func (r Rules) JobWarnings(job, old *Job) []string {
	warnings := r.unhonoured(job)
	if old != nil {
		known := r.unhonoured(old)
		warnings = slices.DeleteFunc(warnings, func(w string) bool { return slices.Contains(known, w) })
	}
	return warnings
}

func (r Rules) unhonoured(job *Job) []string {
	if !r.queued(&job.Metadata) {
		return nil
	}
	var warnings []string
	warn := func(path *field.Path, effect string) {
		warnings = append(warnings, path.String()+": Docket does not honour this yet; "+effect)
	}
	if job.Meta().elastic() {
		warn(annotationPath(api.ElasticJobAnnotation), "a resized Job stops and queues again")
	}
	template := field.NewPath("spec", "template")
	for _, key := range topologyAnnotations {
		if _, ok := job.Spec.Template.Metadata.Annotations[key]; ok {
			warn(template.Child("metadata", "annotations").Key(key), "pods are placed without regard to topology")
		}
	}
	if len(job.Spec.Template.Spec.ResourceClaims) > 0 {
		warn(template.Child("spec", "resourceClaims"), "claimed devices are not charged to any quota")
	}
	return warnings
}
