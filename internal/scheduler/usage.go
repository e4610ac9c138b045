package scheduler

import (
	"context"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/promauto"

	"github.com/docket-queue/docket/events"
	"github.com/docket-queue/docket/internal/query"
	"github.com/docket-queue/docket/internal/query/totals"
	"github.com/docket-queue/docket/internal/service"
)

const (
	// usageEvery is how often the counters of usage rise, each time by a report on the time since the last.
	usageEvery = 30 * time.Second
	// usageLag leaves out the time for which a cycle may be under way.
	usageLag = 5 * events.Second
)

// usageSeries are a ClusterQueue, a flavor and a resource.
type usageSeries [3]string

// usageCounters rise only while this replica leads.
type usageCounters struct {
	used, borrowed, lent, preempted, idle *prometheus.CounterVec

	shown map[usageSeries]bool
}

func newUsageCounters(registry prometheus.Registerer) *usageCounters {
	counter := func(name, help string) *prometheus.CounterVec {
		labels := []string{"cluster_queue", "flavor", "resource"}
		return promauto.With(registry).NewCounterVec(prometheus.CounterOpts{Name: name, Help: help}, labels)
	}
	return &usageCounters{
		used:      counter("docket_cluster_queue_used_seconds_total", "Resource-seconds of admitted work."),
		borrowed:  counter("docket_cluster_queue_borrowed_seconds_total", "Resource-seconds held beyond the nominal quota."),
		lent:      counter("docket_cluster_queue_lent_seconds_total", "Resource-seconds of the nominal quota that other queues held."),
		preempted: counter("docket_cluster_queue_preempted_seconds_total", "Resource-seconds of the runs that a preemption ended."),
		idle:      counter("docket_cluster_queue_idle_seconds_total", "Resource-seconds held by work that did not run."),
	}
}

// add takes a report by ClusterQueue and flavor, and drops the series that it lacks.
func (c *usageCounters) add(report *query.Report) {
	gone := c.shown
	c.shown = map[usageSeries]bool{}
	for i := range report.Rows {
		row := &report.Rows[i]
		series := usageSeries{row.Keys[0], row.Keys[1], row.Resource}
		if series[0] == "" || series[1] == "" { // a cohort's own quota, or jobs that gave up waiting
			continue
		}
		for counter, hours := range map[*prometheus.CounterVec]*float64{
			c.used: &row.Hours, c.borrowed: row.BorrowedHours, c.lent: row.LentHours, c.preempted: &row.PreemptedHours, c.idle: &row.IdleHours,
		} {
			if metric, err := counter.GetMetricWithLabelValues(series[:]...); err == nil && hours != nil {
				metric.Add(totals.Seconds(row, *hours))
			}
		}
		c.shown[series] = true
		delete(gone, series)
	}
	for series := range gone {
		for _, counter := range []*prometheus.CounterVec{c.used, c.borrowed, c.lent, c.preempted, c.idle} {
			counter.DeleteLabelValues(series[:]...)
		}
	}
}

// countUsage keeps the counters up to date until ctx ends.
func (t *term) countUsage(ctx context.Context) {
	since, last := service.Now(), time.Now()
	for {
		select {
		case <-ctx.Done():
			return
		case <-time.After(usageEvery):
		}
		until := service.Now().Add(-usageLag)
		// A clock that is set moves all of the totals with it, so no more may be asked for than the time that has passed.
		since = max(since, until.Add(-events.DurationOf(time.Since(last))-usageLag))
		report, err := t.follower.Usage(ctx, service.Now, query.Request{Topic: query.AboutReport, Report: query.ReportOptions{
			By: "clusterqueue,flavor", Since: (&query.Moment{Time: since}).String(), Until: (&query.Moment{Time: until}).String(),
		}})
		if err == nil && report.Since < report.Until {
			t.usage.add(report)
		}
		since, last = until, time.Now()
	}
}
