package kueuectl

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/docket-queue/docket/internal/query"
)

// TreeFilter is the argument and the flags of tree.
type TreeFilter struct {
	At query.Moment
	// Name is NAME or TYPE/NAME, of a cohort, a ClusterQueue or a LocalQueue.
	Name      string
	Resources []string
}

// shown is the names of what a tree keeps.
type shown struct{ cohorts, clusterQueues map[string]bool }

// narrow leaves what lies below the name, and of that what has quota of the resources.
func (f TreeFilter) narrow(q *query.Queues, namespace string) error {
	if f.Name != "" {
		keep, err := below(q, f.Name, namespace)
		if err != nil {
			return err
		}
		keep.only(q)
	}
	if len(f.Resources) > 0 {
		return onlyResources(q, f.Resources)
	}
	return nil
}

// lines returns what gives a cohort and those above it.
func lines(q *query.Queues) func(cohort string) []string {
	parents := map[string]string{}
	for _, c := range q.Cohorts {
		parents[c.Name] = c.Parent
	}
	return func(cohort string) (line []string) {
		for ; cohort != "" && !slices.Contains(line, cohort); cohort = parents[cohort] {
			line = append(line, cohort)
		}
		return line
	}
}

// below takes a name with no type for a cohort's and a ClusterQueue's, and only then for a LocalQueue's.
func below(q *query.Queues, given, namespace string) (shown, error) {
	kind, name, typed := strings.Cut(given, "/")
	if !typed {
		name = given
	}
	keep, lineOf := shown{map[string]bool{}, map[string]bool{}}, lines(q)
	for _, c := range q.Cohorts {
		if slices.Contains(lineOf(c.Name), name) && (!typed || query.Means(kind, "Cohort.kueue.x-k8s.io")) {
			keep.cohorts[c.Name] = true
		}
	}
	for _, cq := range q.ClusterQueues {
		if keep.cohorts[cq.Cohort] || (cq.Name == name && (!typed || ClusterQueue.Is(kind))) {
			keep.clusterQueues[cq.Name] = true
		}
	}
	if len(keep.cohorts)+len(keep.clusterQueues) > 0 {
		return keep, nil
	}
	for _, lq := range q.LocalQueues {
		if lq.Namespace == namespace && lq.Name == name && (!typed || LocalQueue.Is(kind)) {
			keep.clusterQueues[lq.ClusterQueue] = true
			return keep, nil
		}
	}
	return keep, fmt.Errorf("%q is no cohort, no ClusterQueue, and no LocalQueue of namespace %q; tree with no name shows all",
		given, namespace)
}

func (keep shown) only(q *query.Queues) {
	// A Reservation for a cohort further up keeps quota of these queues too.
	above, lineOf := maps.Clone(keep.cohorts), lines(q)
	for _, cq := range q.ClusterQueues {
		for _, name := range lineOf(cq.Cohort) {
			above[name] = above[name] || keep.clusterQueues[cq.Name]
		}
	}
	q.Cohorts = slices.DeleteFunc(q.Cohorts, func(c query.Cohort) bool { return !keep.cohorts[c.Name] })
	q.ClusterQueues = slices.DeleteFunc(q.ClusterQueues, func(cq query.ClusterQueue) bool { return !keep.clusterQueues[cq.Name] })
	q.LocalQueues = slices.DeleteFunc(q.LocalQueues, func(lq query.LocalQueue) bool { return !keep.clusterQueues[lq.ClusterQueue] })
	q.Bookings = slices.DeleteFunc(q.Bookings, func(b query.Booking) bool { return !keep.clusterQueues[b.ClusterQueue] })
	q.Reservations = slices.DeleteFunc(q.Reservations, func(r query.Reservation) bool {
		return !keep.clusterQueues[r.ClusterQueue] && !above[r.Cohort]
	})
}

// onlyResources takes gpu for nvidia.com/gpu, too.
func onlyResources(q *query.Queues, words []string) error {
	means := func(word, resource string) bool { return resource == word || strings.HasSuffix(resource, "/"+word) }
	wanted := func(resource string) bool {
		return slices.ContainsFunc(words, func(word string) bool { return means(word, resource) })
	}
	all := map[string]bool{}
	narrow := func(quotas *[]query.Quota) bool {
		*quotas = slices.DeleteFunc(*quotas, func(q query.Quota) bool {
			all[q.Resource] = true
			return !wanted(q.Resource)
		})
		return len(*quotas) > 0
	}
	keep := shown{map[string]bool{}, map[string]bool{}}
	for i := range q.Cohorts {
		if narrow(&q.Cohorts[i].Quotas) {
			keep.cohorts[q.Cohorts[i].Name] = true
		}
	}
	for i := range q.ClusterQueues {
		keep.clusterQueues[q.ClusterQueues[i].Name] = narrow(&q.ClusterQueues[i].Quotas)
	}
	known := slices.Sorted(maps.Keys(all))
	for _, word := range words {
		if !slices.ContainsFunc(known, func(resource string) bool { return means(word, resource) }) {
			return fmt.Errorf("--resource is %q, of which nothing here has quota; there is quota of [%s]",
				word, clean(strings.Join(known, " ")))
		}
	}
	keep.only(q)
	lacks := func(amounts []query.Amount) bool {
		return !slices.ContainsFunc(amounts, func(a query.Amount) bool { return wanted(a.Resource) })
	}
	q.Bookings = slices.DeleteFunc(q.Bookings, func(b query.Booking) bool { return lacks(b.Quota) })
	q.Reservations = slices.DeleteFunc(q.Reservations, func(r query.Reservation) bool { return lacks(r.Quota) })
	return nil
}
