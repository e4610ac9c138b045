package anonymize

import (
	"bytes"
	"testing"

	"github.com/docket-queue/docket/events"
	"github.com/docket-queue/docket/internal/log/logtest"
)

func TestBudgets(t *testing.T) {
	hours := []events.Quantity{{Resource: logtest.GPU, Value: 5}}
	policy := &events.QueuePolicy{
		ClusterQueues: []string{logtest.ClusterQueue},
		Budget:        &events.BudgetPolicy{Period: events.PeriodDay, Hours: []events.Quantity{{Resource: logtest.GPU}}},
		Readings: []events.BudgetReading{
			{ClusterQueue: logtest.ClusterQueue, Start: logtest.Start - 1000, At: logtest.Start, End: logtest.Start + 1000, Used: hours},
		},
	}
	log := logtest.New(t).Begin()
	log.Observe(logtest.Job("running", 4))
	log.Observe(events.Fact{Object: &events.Object{Kind: events.KindQueuePolicy, UID: "policy-uid", Name: "thrift", QueuePolicy: policy}})
	cut := len(log.Records)
	log.Observe(logtest.Job("held", 1))
	for _, record := range append(anonymized(t, log.Records), anonymized(t, trimmed(log.Records, cut))...) {
		if bytes.Contains(record.Data, []byte(logtest.ClusterQueue)) {
			t.Errorf("record %d keeps the queue's name", record.Seq)
		}
	}
}
