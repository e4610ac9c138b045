package lint

import (
	"maps"
	"slices"
	"strings"
	"unicode"

	"github.com/docket-queue/docket/events"
	"github.com/docket-queue/docket/internal/api/config"
)

// checkCohorts looks for misspelt names. A cohort exists by being named, so a slip silently makes another.
func (l *linter) checkCohorts() {
	members := map[string][]*events.Object{}
	for _, o := range l.withQuota() {
		if _, name := l.cohortOf(o); name != "" {
			members[name] = append(members[name], o)
		}
	}
	declared := func(name string) bool { return l.s.Named(events.KindCohort, "", name) != nil }
	all, meant := slices.Sorted(maps.Keys(l.s.Quota.Cohorts)), map[string]bool{}
	for _, name := range slices.DeleteFunc(slices.Clone(all), declared) {
		alone, near := len(members[name]) == 1, ""
		if len(all) <= maxSuggestions || (alone && len(l.problems) < maxSuggestions) {
			near = config.Nearest(name, slices.DeleteFunc(slices.Clone(all), func(other string) bool {
				likelier := declared(other) || len(members[other]) >= len(members[name])
				return other == name || !likelier || (!alone && ofOneSeries(name, other))
			}))
		}
		for _, o := range members[name] {
			switch path, _ := l.cohortOf(o); {
			case near != "":
				l.report(o, path, "cohort %s has no Cohort in the files; did you mean %s? If not, add a Cohort named %[1]s", name, near)
				meant[near] = true
			case alone && len(all) > 1:
				l.report(
					o,
					path,
					"nothing else is in cohort %s, so no quota is shared there; correct the name, or add a Cohort named %[1]s",
					name,
				)
			}
		}
	}
	for _, o := range l.byKind[events.KindCohort] {
		if members[o.Name] == nil && !meant[o.Name] && (o.Cohort.Parent == "" || o.Cohort.Groups == nil) {
			l.report(o, "metadata.name", "no ClusterQueue or cohort is in it; name it in a cohortName or parentName, or remove it")
		}
	}
}

// cohortOf returns the cohort above a ClusterQueue or Cohort, and the field that names it.
func (l *linter) cohortOf(o *events.Object) (path, name string) {
	switch {
	case o.Cohort != nil:
		return "spec.parentName", o.Cohort.Parent
	case l.set.Writes(o, "spec", "cohort"): // v1beta1
		return "spec.cohort", o.ClusterQueue.Cohort
	}
	return "spec.cohortName", o.ClusterQueue.Cohort
}

// ofOneSeries reports whether two names differ as team-a and team-b, pool1 and pool2, or gpu and cpu do.
func ofOneSeries(a, b string) bool {
	const short = 3
	words := func(name string) []string {
		return slices.DeleteFunc(strings.FieldsFunc(name, func(r rune) bool { return !unicode.IsLetter(r) }),
			func(word string) bool { return len(word) <= short })
	}
	return slices.Equal(words(a), words(b))
}
