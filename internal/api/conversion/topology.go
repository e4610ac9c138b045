package conversion

import (
	"math"
	"slices"

	"github.com/docket-queue/docket/internal/api/v1beta1"
	"github.com/docket-queue/docket/internal/api/v1beta2"
)

const (
	// maxSliceDomains is the schema's limit on a slice's columns. Further
	// domains start another slice.
	maxSliceDomains = 100_000

	// maxRepeats bounds the expansion of a slice without any individual column.
	// Such a slice names one domain domainCount times, which may be two billion
	// for a few bytes. Beyond the bound it becomes one domain with all the pods.
	maxRepeats = 16
)

func domainsToSlices(domains []object) []v1beta2.TopologyAssignmentSlice {
	out := []v1beta2.TopologyAssignmentSlice{}
	for len(domains) > 0 {
		// v1beta1 lets domains differ in their number of values; a slice cannot.
		width, n := len(domains[0].list("values")), 1
		for n < min(len(domains), maxSliceDomains) && len(domains[n].list("values")) == width {
			n++
		}
		out = append(out, encodeSlice(domains[:n], width))
		domains = domains[n:]
	}
	return out
}

func encodeSlice(domains []object, width int) v1beta2.TopologyAssignmentSlice {
	slice := v1beta2.TopologyAssignmentSlice{
		DomainCount:    int32(len(domains)),
		ValuesPerLevel: make([]v1beta2.TopologyLevelValues, width),
	}
	oneDomain := true
	for level := range width {
		values := make([]string, len(domains))
		for i, domain := range domains {
			values[i], _ = domain.list("values")[level].(string)
		}
		if allEqual(values) {
			slice.ValuesPerLevel[level].Universal = &values[0]
		} else {
			slice.ValuesPerLevel[level].Individual = &v1beta2.TopologyIndividualValues{Roots: values}
			oneDomain = false
		}
	}
	counts := make([]int32, len(domains))
	for i, domain := range domains {
		counts[i] = int32(count(domain["count"]))
	}
	mergedOnReturn := oneDomain && len(domains) > maxRepeats
	if allEqual(counts) && !mergedOnReturn {
		slice.PodCounts.Universal = &counts[0]
	} else {
		slice.PodCounts.Individual = counts
	}
	return slice
}

func allEqual[T comparable](items []T) bool {
	return !slices.ContainsFunc(items, func(item T) bool { return item != items[0] })
}

func slicesToDomains(encoded []object) []v1beta1.TopologyDomainAssignment {
	out := []v1beta1.TopologyDomainAssignment{}
	for _, slice := range encoded {
		levels, podCounts := slice.children("valuesPerLevel"), slice.child("podCounts")
		rows, repeats := expansion(slice)
		for i := range rows {
			pods := count(podCounts["universal"])
			if individual := podCounts.list("individual"); i < len(individual) {
				pods = count(individual[i])
			}
			out = append(out, v1beta1.TopologyDomainAssignment{
				Values: domainValues(levels, i),
				Count:  int32(min(pods*repeats, math.MaxInt32)),
			})
		}
	}
	return out
}

// expansion says how many domains to list for a slice, and how many of the
// slice's own domains each stands for.
func expansion(slice object) (rows int, repeats int64) {
	longest := len(slice.child("podCounts").list("individual"))
	for _, level := range slice.children("valuesPerLevel") {
		longest = max(longest, len(level.child("individual").list("roots")))
	}
	switch stated := count(slice["domainCount"]); {
	case longest > 0:
		return longest, 1
	case stated > maxRepeats:
		return 1, stated
	default:
		return int(stated), 1
	}
}

func domainValues(levels []object, domain int) []string {
	values := make([]string, len(levels))
	for i, level := range levels {
		values[i] = level.text("universal")
		individual := level.child("individual")
		if roots := individual.list("roots"); domain < len(roots) {
			root, _ := roots[domain].(string)
			values[i] = individual.text("prefix") + root + individual.text("suffix")
		}
	}
	return values
}
