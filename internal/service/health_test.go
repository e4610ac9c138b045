package service

import (
	"context"
	"errors"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"
)

// expect checks both health checks, what they say, and whether the service would lead.
func expect(t *testing.T, e Env, healthz, readyz int, fit bool, says string) {
	t.Helper()
	for least, want := range map[severity]int{hung: healthz, blocking: readyz} {
		response := httptest.NewRecorder()
		e.process.health.check(least)(response, nil)
		if response.Code != want || !strings.Contains(response.Body.String(), says) {
			t.Errorf("got %d %q, want %d with %q", response.Code, response.Body, want, says)
		}
	}
	if e.fit() != fit {
		t.Errorf("fit is %v", !fit)
	}
}

const pass, fail = http.StatusOK, http.StatusServiceUnavailable

func readyService() Env {
	e := NewProcess(quiet).Service("scheduler")
	e.Ready()
	return e
}

func TestObstaclesAreNamedAndSpareTheWebhooks(t *testing.T) {
	e := readyService()
	e.Obstacle("one", "first reason")
	e.Obstacle("two", "second reason")
	e.Obstacle("one", "")
	expect(t, e, pass, fail, true, "scheduler: second reason")
	e.ServesWebhooks()
	expect(t, e, pass, pass, true, "ok\nscheduler: second reason")
}

func TestOnlyALoopThatIsStuckYieldsTheLead(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		e := readyService()
		go e.watchProgress(t.Context())
		time.Sleep(time.Hour + tick/2)
		expect(t, e, pass, pass, true, "ok")
		for range 100 {
			e.Working("deciding")
			time.Sleep((workTicks - 2) * tick)
			expect(t, e, pass, pass, true, "ok")
		}
		e.Awaiting("the log")
		time.Sleep(time.Hour)
		expect(t, e, pass, fail, false, "has waited 1h0m0s for the log")

		e.Working("deciding")
		time.Sleep(workTicks * tick)
		expect(t, e, pass, fail, false, "has been deciding for 30s")
		e.Working("deciding") // it was only slow, so the next has longer
		time.Sleep(workTicks * tick)
		expect(t, e, pass, pass, true, "ok")
		time.Sleep(time.Hour)
		expect(t, e, fail, fail, false, "has been deciding")
	})
}

func TestALostServerYieldsTheLeadAndCallsForNoRestart(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		e := readyService()
		e.ServesWebhooks()
		var lost atomic.Bool
		go e.Monitor(t.Context(), Probe{Name: "API server", Webhooks: true, Ask: func(context.Context) error {
			if lost.Load() {
				return errors.New("it is gone")
			}
			return nil
		}})
		lost.Store(true)
		time.Sleep(failedTicks * tick / 2)
		expect(t, e, pass, pass, true, "ok")
		time.Sleep(time.Hour)
		expect(t, e, pass, fail, false, "it is gone")
		lost.Store(false)
		time.Sleep(2 * probeTicks * tick)
		expect(t, e, pass, pass, true, "ok")
	})
}
