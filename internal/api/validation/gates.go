package validation

import (
	"strings"

	"k8s.io/apimachinery/pkg/util/sets"
	k8svalidation "k8s.io/apimachinery/pkg/util/validation"
	"k8s.io/apimachinery/pkg/util/validation/field"
)

const maxGateLength = 63

// AdmissionGatedBy validates the value of the admission-gated-by annotation,
// whose own path is path. A new object may list distinct domain-prefixed paths,
// with commas. An update may only remove some of oldValue's.
func AdmissionGatedBy(value, oldValue string, update bool, path *field.Path) field.ErrorList {
	if update {
		return addedGates(value, oldValue, path)
	}
	var errs field.ErrorList
	seen := sets.New[string]()
	for _, gate := range splitGates(value) {
		switch {
		case gate == "":
			errs = append(errs, field.Invalid(path, value, "has an empty entry; remove the extra comma"))
		case len(gate) > maxGateLength:
			errs = append(errs, field.TooLong(path, gate, maxGateLength))
		case seen.Has(gate):
			errs = append(errs, field.Duplicate(path, gate))
		default:
			errs = append(errs, k8svalidation.IsDomainPrefixedPath(path, gate)...)
		}
		seen.Insert(gate)
	}
	return errs
}

func addedGates(value, oldValue string, path *field.Path) field.ErrorList {
	left := map[string]int{}
	for _, gate := range splitGates(oldValue) {
		left[gate]++
	}
	var errs field.ErrorList
	for _, gate := range splitGates(value) {
		left[gate]--
		if left[gate] < 0 {
			errs = append(errs, field.Invalid(path, gate, "cannot be added after creation; entries can only be removed"))
		}
	}
	return errs
}

func splitGates(value string) []string {
	if value == "" {
		return nil
	}
	gates := strings.Split(value, ",")
	for i := range gates {
		gates[i] = strings.TrimSpace(gates[i])
	}
	return gates
}
