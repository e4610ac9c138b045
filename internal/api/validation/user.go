package validation

import (
	"k8s.io/apimachinery/pkg/util/validation/field"

	"github.com/docket-queue/docket/internal/api"
)

// User refuses a change of the annotation that names a job's or Workload's user.
func User(annotations, old map[string]string) field.ErrorList {
	if annotations[api.UserAnnotation] == old[api.UserAnnotation] {
		return nil
	}
	return field.ErrorList{field.Forbidden(field.NewPath("metadata", "annotations").Key(api.UserAnnotation),
		"is set by Docket to whoever creates the object, and cannot change; leave it out, or as it was")}
}
