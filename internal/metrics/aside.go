package metrics

import (
	"maps"
	"slices"

	"github.com/docket-queue/docket/events"
)

func (s *scrape) setAside() {
	counts := map[events.Kind]int{events.KindWorkload: len(s.state.AsideWorkloads())}
	for _, o := range s.state.AsideObjects() {
		counts[o.Kind]++
	}
	for _, kind := range slices.Sorted(maps.Keys(counts)) {
		s.set(setAside, float64(counts[kind]), string(kind))
	}
}
