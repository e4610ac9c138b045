package dashboard_test

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"regexp"
	"slices"
	"sync/atomic"
	"testing"

	"github.com/docket-queue/docket/events"
	"github.com/docket-queue/docket/internal/log/logtest"
	"github.com/docket-queue/docket/internal/query"
)

func typedTimes(b browser) {
	b.holds(loaded)
	for _, c := range []struct{ typed, shown, state, holding, hint string }{
		{"2026-03-01 09:00:02", "09:00:02", "In the past", "sweep Stopping", ""}, // the eviction is at 09:00:02.400
		{"2026-03-01 09:00:00", "09:00:00", "In the past", "Nothing runs", ""},
		{"9:00:01", "09:00:01", "In the past", "sweep Starting", ""},
		{"12:30", "09:00:05", "End of the log", "sweep-again", "The log ends before that"},
		{"08:30", "09:00:00", "In the past", "Nothing runs", "The log begins at 2026-03-01 09:00:00"},
		{"03-01 09:00:02", "09:00:02", "In the past", "sweep Stopping", ""},
		{"99999", "09:00:05", "End of the log", "sweep-again", "The log ends before that"},
		{"4s", "09:00:01", "In the past", "sweep Starting", ""},
		{"2031-01-01", "09:00:05", "End of the log", "sweep-again", "The log ends before that"},
		{"2026-03-01T10:00:02+01:00", "09:00:02", "In the past", "sweep Stopping", ""},
	} {
		b.fill("#moment input", c.typed+enter)
		b.holds(fmt.Sprintf(`document.querySelector('#moment input').value === '2026-03-01 %s'`, c.shown))
		b.sees("#state", c.state)
		b.sees("#holding", c.holding)
		b.sees("#hint", c.hint)
	}
	for _, typed := range []string{"25:00", "2026-02-30", "<b>noon"} {
		b.fill("#moment input", typed+enter)
		b.sees("#hint", typed, "is no time")
		b.sees("#holding", "sweep Stopping")
	}
}

func narrow(b browser) {
	defer b.resize(1440, 900)
	for _, width := range []int{1440, 390} {
		b.resize(width, 800)
		b.sees("#line", "fit-model-subject-017")
		b.holds(`[...document.querySelectorAll('#scope a.job')].every((a) => {
			const name = document.createRange();
			name.selectNode(a.lastChild);
			return name.getBoundingClientRect().right <= Math.min(innerWidth, a.closest('td').getBoundingClientRect().right);
		})`)
		b.holds(`document.querySelector('#slider').offsetWidth > 0.7 * innerWidth && document.documentElement.scrollWidth <= innerWidth`)
		b.holds(`[...document.querySelectorAll('.table')].every((table) => table.scrollWidth <= table.clientWidth)`)
	}
}

// changing is a live Docket whose answers a test replaces.
type changing struct{ atomic.Pointer[query.Answerer] }

func (c *changing) set(a query.Answerer) { c.Store(&a) }

func (c *changing) Answer(ctx context.Context, v query.Viewer, r query.Request, w io.Writer) error {
	return (*c.Load()).Answer(ctx, v, r, w)
}

func failing(err error) query.Answerer {
	return answerFunc(func(context.Context, query.Viewer, query.Request, io.Writer) error { return err })
}

// hurry makes the page's timers run ten times as fast from now on, so that a test need not wait for its refreshes.
func (b browser) hurry() {
	b.eval(`(() => {
		const [set, now, began] = [setTimeout, Date.now, Date.now()];
		window.setTimeout = (task, ms) => set(task, ms / 10);
		Date.now = () => began + 10 * (now() - began);
		document.querySelector('#failure button').click();
	})()`)
}

// paused has Docket take questions without answering, and then refuse them.
func paused(t *testing.T, b browser, a query.Answerer) {
	docket := &changing{}
	docket.set(a)
	b = b.visit(t, serve(t, docket, true)+"#queue=research&namespace=lab&name=train", "status of 503")
	b.sees("#job", "Holds 6 gpu")
	b.hurry()
	b.sees("#state", "Live")
	resumed := make(chan struct{})
	docket.set(answerFunc(func(ctx context.Context, v query.Viewer, r query.Request, w io.Writer) error {
		select {
		case <-resumed:
		case <-ctx.Done():
		}
		return a.Answer(ctx, v, r, w)
	}))
	b.sees("#state", "No answer")
	b.sees("#failure", "out of date")
	close(resumed)
	b.sees("#state", "Live")

	docket.set(failing(query.Unavailable("no scheduler leads")))
	b.sees("#failure", "No scheduler leads")
	b.eval(`new MutationObserver(() => (window.states += document.querySelector('#state').textContent))` +
		`.observe(document.querySelector('#state'), {childList: true})`)
	b.click("#job .close", "")
	b.holds(`document.querySelector('#job').hidden && document.querySelector('#panels').ariaBusy === 'false'`)
	b.sees("#holding", "lab/train")
	b.holds(`!String(window.states).includes('Live') && document.querySelector('#state').textContent === 'No answer'`)
	docket.set(a)
	b.sees("#state", "Live")

	// A connection that has died never answers, so the page must give up its question.
	b.eval(`(window.timeout = AbortSignal.timeout.bind(AbortSignal), AbortSignal.timeout = () => timeout(100))`)
	docket.set(answerFunc(func(ctx context.Context, _ query.Viewer, _ query.Request, _ io.Writer) error {
		<-ctx.Done()
		return ctx.Err()
	}))
	b.sees("#failure", "Docket does not answer")
	docket.set(a)
	b.eval(`AbortSignal.timeout = timeout`)
	b.sees("#state", "Live")
}

// focus takes jobs from a live list while the keyboard is on it.
func focus(t *testing.T, b browser) {
	log := logtest.New(t).Begin()
	jobs := [][]events.Fact{job("lab", "a", 8), job("lab", "b", 8), job("lab", "c", 8), job("lab", "d", 8), job("lab", "e", 8)}
	log.Observe(slices.Concat(jobs...)...)
	docket := &changing{}
	docket.set(engine(t, log.Records))
	remove := func(i int) {
		log.Observe(gone(jobs[i][0]), gone(jobs[i][1]))
		docket.set(engine(t, log.Records))
	}
	b = b.visit(t, serve(t, docket, true)+"#queue=research")
	b.sees("#line", "In line 4")
	b.hurry()
	b.act("#line a", "lab/c", "value", object{"text": ""})
	remove(1)
	b.sees("#line", "In line 3")
	b.holds(`document.activeElement.matches('#line a') && document.activeElement.textContent === 'lab/c'`)
	b.press(":focus", enter)
	b.sees("#job h2", "c")
	b.press("#job .close", enter)
	b.holds(`document.querySelector('#job').hidden && document.activeElement.textContent === 'lab/c'`)
	remove(0) // so that c is admitted
	b.holds(`document.activeElement.matches('#holding a') && document.activeElement.textContent === 'lab/c'`)
	remove(2)
	b.sees("#holding", "lab/d")
	b.holds(`document.activeElement.id === 'holding'`)

	b.eval(`location.hash = 'queue=research&namespace=lab&kind=Job.batch&name=e'`) // nothing on the page has opened it
	b.holds(`document.activeElement.id === 'job'`)
	b.press(":focus", escape)
	b.holds(`document.querySelector('#job').hidden && document.activeElement.closest('#scope') !== null`)
}

// wording gives the page the errors that a terminal would print.
func wording(t *testing.T, b browser, a query.Answerer) {
	docket := &changing{}
	docket.set(a)
	b = b.visit(t, serve(t, docket, false)+"#namespace=lab&name=nothing", "Failed to load resource")
	forTerminal := regexp.MustCompile(`(?i)\s--?[a-z]|dial|tcp|[{}]|kubectl|kubeconfig|EOF|http|docket-queue`)
	reads := func(selector, want string) {
		t.Helper()
		b.sees(selector, want)
		if text := b.text(selector); forTerminal.MatchString(text) {
			t.Errorf("the page says %q", text)
		}
	}
	reads("#job", "Docket knows no such job")
	const status = `{"kind":"Status","code":503}`
	for _, c := range []struct {
		error
		want string
	}{
		{query.Unavailable("cannot reach Docket: dial tcp 127.0.0.1:1: connection refused; check --server"), "Cannot reach Docket"},
		{errors.New("the answer broke off: unexpected EOF"), "Docket could not answer"},
		{query.Unavailable(status + "; is Docket's ingest running? See: kubectl describe apiservice"), "Cannot reach Docket"},
		{query.Unavailable("the scheduler stopped answering; ask again"), "The scheduler stopped answering."},
		{&query.Error{Code: http.StatusUnauthorized, Message: "Unauthorized"}, "does not accept your credentials"},
		{query.Viewer{}.MayAskAbout("ads"), "You may not read Workloads in the namespace ads"},
		{query.Forbidden(`queues.query.docket-queue.github.io is forbidden: User "ann" cannot list`), "You do not have the right"},
		{&query.Error{Code: http.StatusTooManyRequests, Message: status}, "Docket is busy"},
		{query.BadRequest(status), "Docket cannot answer this"},
		{query.NotFound(`there is no topic "search"`), "different releases"},
	} {
		docket.set(failing(c.error))
		b.eval(`document.querySelector('#failure button').click()`)
		reads("#failure", c.want)
	}
	docket.set(a)
	b.eval(`location.hash = 'at=noon'`)
	reads("#failure", "a time that the page cannot read")
	b.click("#scope a", "Go to the log’s end")
	b.sees("#line", "In line 48")
	b.eval(`(window.fetch = () => Promise.reject(new TypeError('Failed to fetch')), location.hash = 'queue=ads')`)
	reads("#failure", "Cannot reach “docket ui”")
	b.sees("#tree", "research")
}

func filter(b browser) {
	b.fill("#match", "EM-4")
	b.sees("#line", "In line 6 matching", "40 batch/item-40")
	b.sees("#holding", "No job here matches")
	b.holds(`document.activeElement.id === 'match' && location.hash.includes('match=EM-4')`)
	b.do("/refresh", object{}, nil)
	b.holds(`document.querySelector('#match')?.value === 'EM-4'`)
	b.click(".node .name", "research")
	b.sees("#line", "In line 2", "lab/tune")
	b.holds(`document.querySelector('#match').value === ''`)
}
