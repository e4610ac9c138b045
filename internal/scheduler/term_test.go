package scheduler

import (
	"context"
	"log/slog"
	"testing"
	"time"

	"github.com/docket-queue/docket/events"
	"github.com/docket-queue/docket/internal/jobs"
	"github.com/docket-queue/docket/internal/log/broker"
	"github.com/docket-queue/docket/internal/log/logtest"
	"github.com/docket-queue/docket/internal/service"
)

func TestALeaderAsksForAWatermarkUntilItComes(t *testing.T) {
	t.Parallel()
	log, server := logtest.Embedded(t, t.TempDir())
	log.Begin()
	config := &events.Config{Kinds: []events.Kind{jobs.BatchJob}, PodsReady: &events.PodsReadyPolicy{Timeout: events.Second}}
	log.Observe(events.Fact{Config: config}, logtest.Job("never-ready", 1))
	nc, err := server.Connect("scheduler")
	check(t, err)
	requests, err := nc.SubscribeSync(broker.WatermarkSubject)
	check(t, err)

	ctx, cancel := context.WithCancel(t.Context())
	env := service.NewProcess(slog.New(slog.DiscardHandler)).Service("scheduler")
	dir, ended := t.TempDir(), make(chan error)
	go func() { ended <- Run(ctx, env, nc, dir, Retention{}) }()
	defer func() {
		cancel()
		check(t, <-ended)
	}()

	const asked = 3
	began := time.Now()
	for range asked {
		_, err := requests.NextMsg(2 * time.Minute)
		check(t, err)
	}
	if took := time.Since(began); took < askAgain {
		t.Errorf("it asked %d times in %s", asked, took)
	}
}

func TestTheEarlierAlarmGoesOff(t *testing.T) {
	now := time.Now()
	later := now.Add(time.Hour)
	for _, a := range []alarms{{cycle: now}, {watermark: now}, {cycle: now, watermark: later}, {cycle: later, watermark: now}} {
		select {
		case <-a.next():
		case <-time.After(time.Minute):
			t.Errorf("%+v did not go off", a)
		}
	}
	if new(alarms).next() != nil || passed(time.Time{}) || passed(later) || !passed(now) {
		t.Error("an alarm that is off or ahead counts as passed, or a past one does not")
	}
}
