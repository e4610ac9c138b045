package validation

import (
	"cmp"
	"maps"
	"math"
	"slices"
	"time"
	_ "time/tzdata" // the image has no time zones

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/util/validation/field"

	"github.com/docket-queue/docket/internal/api/v1alpha1"
)

// The CRDs of Docket's own kinds refuse the usual slips. An object with any other fault
// is created with a warning, is not in force, and says why in its status.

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
	if s := obj.Spec.PerUser; s != nil {
		errs = append(errs, perUser(s, specPath.Child("perUser"))...)
	}
	if s := obj.Spec.Budget; s != nil {
		errs = append(errs, budget(s, specPath.Child("budget"))...)
	}
	return sorted(errs)
}

func perUser(s *v1alpha1.PerUser, path *field.Path) field.ErrorList {
	errs := notNegative(s.Resources, path.Child("resources"))
	if s.Waiting != nil && *s.Waiting < 1 {
		errs = append(errs, field.Invalid(path.Child("waiting"), *s.Waiting, "must be at least 1; leave it out for no limit"))
	}
	return errs
}

func budget(s *v1alpha1.Budget, path *field.Path) field.ErrorList {
	errs := notNegative(s.Hours, path.Child("hours"))
	if len(s.Hours) == 0 {
		errs = append(errs, field.Required(path.Child("hours"), "give the hours of some resource"))
	}
	oneOf := func(name, value string, values ...string) {
		if !slices.Contains(values, value) {
			errs = append(errs, field.NotSupported(path.Child(name), value, values))
		}
	}
	oneOf("period", s.Period, "Day", "Week", "Month")
	oneOf("whenSpent", cmp.Or(s.WhenSpent, "Hold"), "Hold", "Scavenge")
	// Local would differ from one replica to the next.
	if _, err := time.LoadLocation(s.TimeZone); err != nil || s.TimeZone == "Local" {
		errs = append(errs, field.Invalid(path.Child("timeZone"), s.TimeZone, "must be the name of a time zone, such as Europe/Berlin"))
	}
	return errs
}

func notNegative(list corev1.ResourceList, path *field.Path) (errs field.ErrorList) {
	for _, name := range slices.Sorted(maps.Keys(list)) {
		if amount := list[name]; amount.Sign() < 0 {
			errs = append(errs, field.Invalid(path.Key(string(name)), amount.String(), "must not be negative"))
		}
	}
	return errs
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
