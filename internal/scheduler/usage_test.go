package scheduler

import (
	"testing"

	"github.com/prometheus/client_golang/prometheus"

	"github.com/docket-queue/docket/internal/query"
)

func TestUsageCountersAreInSecondsOfCoresAndBytes(t *testing.T) {
	registry := prometheus.NewRegistry()
	counters := newUsageCounters(registry)
	row := func(queue, resource string) query.ReportRow {
		return query.ReportRow{Keys: []string{queue, "a100"}, Resource: resource, Hours: 2}
	}
	counters.add(&query.Report{Rows: []query.ReportRow{row("kept", "cpu"), row("deleted", "cpu")}})
	counters.add(&query.Report{Rows: []query.ReportRow{row("kept", "cpu"), row("kept", "memory"), row("", "cpu")}})
	families, err := registry.Gather()
	if err != nil {
		t.Fatal(err)
	}
	used := families[len(families)-1]
	if m := used.GetMetric(); len(m) != 2 || m[0].GetCounter().GetValue() != 4*3600 || m[1].GetCounter().GetValue() != 2*3600<<30 {
		t.Errorf("got %v", used)
	}
}
