// Package validation holds the rules of the kueue.x-k8s.io API that the CRDs'
// schemas and CEL rules leave to the webhook.
//
// An update is refused only for the faults that it adds. An object can get in
// while the webhook is not registered, and must then still accept a status and
// lose its finalizers, or it could never be explained or deleted.
//
// No function changes its arguments, and errors come ordered by field.
package validation

import (
	"cmp"
	"slices"

	"k8s.io/apimachinery/pkg/util/sets"
	"k8s.io/apimachinery/pkg/util/validation/field"
)

var (
	specPath   = field.NewPath("spec")
	statusPath = field.NewPath("status")
)

// newFaults returns the errors that check finds in obj but not in old, which is
// nil on create. An error holds its path and value, so one bad value cannot be
// swapped for another.
func newFaults[T any](obj, old *T, check func(*T) field.ErrorList) field.ErrorList {
	errs := check(obj)
	if old == nil || len(errs) == 0 {
		return errs
	}
	known := sets.New[string]()
	for _, err := range check(old) {
		known.Insert(err.Error())
	}
	return slices.DeleteFunc(errs, func(err *field.Error) bool { return known.Has(err.Error()) })
}

// sorted hides the map order that some checks run in.
func sorted(errs field.ErrorList) field.ErrorList {
	slices.SortFunc(errs, func(a, b *field.Error) int {
		if byField := cmp.Compare(a.Field, b.Field); byField != 0 {
			return byField
		}
		return cmp.Compare(a.Error(), b.Error())
	})
	return errs
}
