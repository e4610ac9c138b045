package dashboard_test

import (
	"flag"
	"testing"

	"github.com/docket-queue/docket/events"
	"github.com/docket-queue/docket/internal/log/logtest"
)

var schedulePicture = flag.String("schedule", "", "save a picture of the time line in this file")

// schedule has a booked job, one that waits for the booking, and three Reservations, of which one names nothing.
func schedule(t *testing.T, b browser) {
	reservation := func(name, queue, cohort string, from, until events.Duration) events.Fact {
		return fact(events.Object{Kind: events.KindReservation, Name: name, Reservation: &events.Reservation{
			ClusterQueue: queue, Cohort: cohort, Flavor: logtest.Flavor, Resources: []events.Quantity{{Resource: logtest.GPU, Value: 8}},
			Start: logtest.Start.Add(from * events.Hour), End: logtest.Start.Add(until * events.Hour),
		}})
	}
	log := logtest.New(t)
	log.Observe(append(append(logtest.Opening(log.ID().String(), 1), team("llm", "lab", 8)...),
		fact(events.Object{Kind: events.KindQueuePolicy, Name: "llm", QueuePolicy: &events.QueuePolicy{
			ClusterQueues: []string{"llm"}, Backfill: &events.BackfillPolicy{BookAfter: new(events.Duration(0))},
		}}),
		reservation("deadline", "llm", "", 3, 5), reservation("upgrade", "", "lab", 6, 7), reservation("typo", "lmm", "", 1, 2),
	)...)
	log.Observe(job("llm", "prepare", 4)...)
	log.Observe(job("llm", "pretrain", 8)...)
	log.Observe(job("llm", "ablate", 2)...)
	page := serve(t, engine(t, log.Records), false)

	b = b.visit(t, page+"#queue=llm&namespace=llm&name=ablate")
	b.sees("#schedule", "llm/pretrain", "starts within 59m", "Reservation deadline", "starts in 2h", "Reservation upgrade", "empty in lab")
	b.holds(`[...document.querySelectorAll('#schedule rect')].map((bar) => bar.getBoundingClientRect())` +
		`.every((box, i, all) => all.length >= 3 && box.width > 0 && (i === 0 || all[i - 1].left <= box.left))`)
	b.sees("#explanation", "KEPT FOR OTHERS", "llm/pretrain", "maximum execution time to 2700 seconds")
	if *schedulePicture != "" {
		b.screenshot(*schedulePicture)
	}
	b.click("#schedule a.job", "pretrain")
	b.sees("#explanation", "Booked to start by", "Confidence High")
	b.click("h1 a", "Cluster")
	b.sees("#schedule", "Reservation typo", "not in force", "ClusterQueue lmm does not exist")
}
