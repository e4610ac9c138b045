package validation

import (
	"maps"
	"math"
	"slices"
	"time"

	"k8s.io/apimachinery/pkg/util/validation/field"

	"github.com/docket-queue/docket/internal/api/v1alpha1"
)

// The CRDs of Docket's own kinds refuse the usual slips. An object with any other fault
// is stored with a warning, is not in force, and says why in its status.

// longest keeps a duration's seconds within a Workload's maximumExecutionTimeSeconds.
const longest = math.MaxInt32 * time.Second

// QueuePolicy returns what keeps a policy out of force.
func QueuePolicy(obj *v1alpha1.QueuePolicy) (errs field.ErrorList) {
	read := func(text v1alpha1.Duration, least time.Duration, section, name string) time.Duration {
		d, err := text.Parse()
		if text != "" && (err != nil || d < least || d > longest) {
			errs = append(errs, field.Invalid(specPath.Child(section, name), text,
				"must be a duration such as 90s or 1h30m, from "+least.String()+" to 596523h"))
		}
		return d
	}
	if s := obj.Spec.RunTime; s != nil {
		byDefault, most := read(s.Default, time.Second, "runTime", "default"), read(s.Max, time.Second, "runTime", "max")
		if errs == nil && most != 0 && byDefault > most {
			errs = append(errs, field.Invalid(specPath.Child("runTime", "default"), s.Default, "must not be above max"))
		}
	}
	if s := obj.Spec.Backfill; s != nil {
		read(s.BookAfter, 0, "backfill", "bookAfter")
	}
	if s := obj.Spec.Preemption; s != nil {
		read(s.MinRunTime, 0, "preemption", "minRunTime")
		read(s.Notice, 0, "preemption", "notice")
	}
	return sorted(errs)
}

// UnsupportedSections returns a sentence for each section of a policy that Docket does not act on.
func UnsupportedSections(obj *v1alpha1.QueuePolicy) []string {
	var w warnings
	w.add(obj.Spec.Budget != nil, specPath.Child("budget"), "this release of Docket has no budgets, so the section has no effect")
	w.add(obj.Spec.PerUser != nil, specPath.Child("perUser"), "this release of Docket has no limits per user, so the section has no effect")
	return w
}

// Reservation returns what keeps a Reservation out of force, whatever else the cluster holds.
func Reservation(obj *v1alpha1.Reservation) (errs field.ErrorList) {
	spec := &obj.Spec
	if (spec.ClusterQueue == "") == (spec.Cohort == "") {
		errs = append(errs, field.Required(specPath.Child("clusterQueue"),
			"name either the clusterQueue that gets the quota, or a cohort to keep it empty in"))
	}
	if spec.Flavor == "" {
		errs = append(errs, field.Required(specPath.Child("flavor"), "name a ResourceFlavor"))
	}
	if len(spec.Resources) == 0 {
		errs = append(errs, field.Required(specPath.Child("resources"), "say how much is kept"))
	}
	for _, name := range slices.Sorted(maps.Keys(spec.Resources)) {
		if amount := spec.Resources[name]; amount.Sign() <= 0 {
			errs = append(errs, field.Invalid(specPath.Child("resources").Key(string(name)), amount.String(), "must be above 0"))
		}
	}
	if spec.Start.Unix() <= 0 {
		errs = append(errs, field.Required(specPath.Child("start"), "give a time after 1970, such as 2027-03-02T08:00:00Z"))
	}
	if !spec.End.After(spec.Start.Time) {
		errs = append(errs, field.Invalid(specPath.Child("end"), spec.End.UTC().Format(time.RFC3339), "must be after start"))
	}
	return sorted(errs)
}
