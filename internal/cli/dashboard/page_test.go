package dashboard_test

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net/http/httptest"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/docket-queue/docket/internal/cli/dashboard"
	"github.com/docket-queue/docket/internal/log/logtest"
	"github.com/docket-queue/docket/internal/query"
)

// notFound is Chromium's note on an answer about something that does not exist.
const notFound = "status of 404"

const loaded = `document.querySelector('#panels').ariaBusy === 'false' && !document.querySelector('#slider').disabled`

func serve(t *testing.T, a query.Answerer, live bool) string {
	server := httptest.NewServer(dashboard.Handler(a, dashboard.Source{Name: "story", Live: live}, token))
	t.Cleanup(server.Close)
	return server.URL + "/" + token + "/"
}

// TestPage shares one browser, which is slow to start.
func TestPage(t *testing.T) {
	b, log := newBrowser(t), story(t)
	a := engine(t, log.Records)
	page := serve(t, a, false)
	t.Run("clicks", func(t *testing.T) { clicks(b.visit(t, page)) })
	t.Run("slider", func(t *testing.T) { slider(b.visit(t, page+"#queue=research&namespace=lab&name=train", notFound)) })
	t.Run("paging", func(t *testing.T) { paging(b.visit(t, page+"#queue=batch")) })
	t.Run("search", func(t *testing.T) { search(b.visit(t, page, notFound)) })
	t.Run("keyboard", func(t *testing.T) { keyboard(b.visit(t, page)) })
	t.Run("markup", func(t *testing.T) { markup(b.visit(t, page)) })
	t.Run("mistakes", func(t *testing.T) { mistakes(b.visit(t, page+"#queue=nowhere", notFound)) })
	t.Run("hidden", func(t *testing.T) { hidden(t, b, a) })
	t.Run("slow", func(t *testing.T) { slow(t, b, a) })
	t.Run("live", func(t *testing.T) { live(t, b, a) })
	t.Run("filter", func(t *testing.T) { filter(b.visit(t, page)) })
	t.Run("paused", func(t *testing.T) { paused(t, b, a) })
	t.Run("focus", func(t *testing.T) { focus(t, b) })
	t.Run("wording", func(t *testing.T) { wording(t, b, a) })
	t.Run("administration", func(t *testing.T) { administration(t, b) })
	t.Run("thousand", func(t *testing.T) { thousand(t, b) })
	t.Run("opening", func(t *testing.T) { opening(t, b, page) })
	t.Run("incident", func(t *testing.T) { incident(t, b) })
	t.Run("racks", func(t *testing.T) { racks(t, b) })
	t.Run("schedule", func(t *testing.T) { schedule(t, b) })
	t.Run("usage", func(t *testing.T) { usage(t, b) })
	t.Run("sign-in", func(t *testing.T) { signIn(t, b, a) })
	t.Run("pods", func(t *testing.T) { podCauses(t, b, a) })
	t.Run("empty", func(t *testing.T) {
		b.visit(t, serve(t, engine(t, logtest.New(t).Records), false)).sees("#scope", "There are no ClusterQueues", "Nothing waits")
	})
}

// opening follows the file that the user's browser would be started on.
func opening(t *testing.T, b browser, page string) {
	dir := t.TempDir()
	t.Setenv("PATH", dir)
	if err := dashboard.Open(page, dir); !errors.Is(err, exec.ErrNotFound) {
		t.Fatalf("with nothing on PATH, got %v", err)
	}
	b.t = t
	b.do("/url", object{"url": "file://" + filepath.Join(dir, "docket.html")}, nil)
	b.sees("#line", "In line 48")
}

func clicks(b browser) {
	b.sees("#tree", "Cluster 48 waiting 8 / 12 gpu", "company 2 waiting 6 / 10 gpu", "research 2 waiting 6 / 8 gpu")
	b.click(".node.cohort .name", "lab")
	b.sees("#scope", "company / lab", "research 6 / 8 gpu 6 not running 2 1", "ads 0 / 2 gpu 0 0")
	b.click("#members a", "research")
	b.sees("#line", "lab/tune Waiting 0 8 gpu", "lab/giant NeverFits")
	b.sees("#holding", "lab/train", "6 gpu in a100")
	b.holds(`document.querySelectorAll('#cards .chart').length === 2`)
	b.click("#line a", "tune")
	b.sees("#explanation", "of 2", "Estimated start 2026-03-01 10:00:03", "WHAT WOULD LET IT IN", "WHY IT DOES NOT PREEMPT")
	b.sees(".fit", "gpu 8 4 4 10")
	b.sees("#history", "09:00:04 Waiting")
	b.click(".holders a", "train")
	b.sees("#job", "train", "Holds 6 gpu in a100")
	b.do("/back", object{}, nil)
	b.sees("#job h2", "tune")
	b.do("/refresh", object{}, nil)
	b.sees("#job h2", "tune")
	b.sees("h1", "research")
}

func slider(b browser) {
	b.holds(loaded)
	b.click("#slider", "") // its middle, while train preempts
	b.sees("#state", "In the past")
	b.holds(`location.hash.includes('at=2026-03-01T09%3A00%3A02')`)
	b.sees("#tree", "ads 8 / 2 gpu", "research 1 waiting 0 / 8 gpu")
	b.sees("#cards", "1 waiting 0 with quota", "0 of 8")
	b.holds(`Math.abs(document.querySelector('.cursor').getBBox().x - 500) < 20`)
	b.sees("#line", "lab/train Preempting")
	b.sees("#holding", "Nothing runs here")
	b.sees("#explanation", "Preempting")
	b.sees("#history .later", "Admitted")

	b.click(".node .name", "ads")
	b.sees("#cards", "8 of 2 6 borrowed")
	b.click("#holding a", "sweep")
	b.sees("#explanation", "Stopping", "InCohortReclamation", "For lab/train in research")
	b.press("#slider", home)
	b.sees("#job", "does not exist yet")
	b.click("#history a", "09:00:01")
	b.sees("#holding", "ads/sweep")
	b.holds(`document.querySelector('#moment input').value === '2026-03-01 09:00:01'`)
	b.press("#slider", end)
	b.sees("#state", "End of the log")
	b.sees("#job", "is gone")
	b.click(".chart", "")
	b.sees("#explanation", "Stopping")
	b.fill("#moment input", "2026-03-01 09:00:03"+enter)
	b.sees("#tree", "ads 0 / 2 gpu", "research 6 / 8 gpu")
}

func paging(b browser) {
	b.sees("#line", "In line 45", "1–20 of 45")
	b.click(`#line [aria-label="Next page"]`, "")
	b.sees("#line", "21–40 of 45", "21 batch/item-")
	b.click(`#line [aria-label="Last page"]`, "")
	b.sees("#line", "41–45 of 45", "45 batch/item-")
	b.holds(`document.querySelectorAll('#line tbody tr').length === 5 && document.querySelectorAll('#holding tbody tr').length === 1`)
	b.eval(`location.hash = 'queue=research&line=3'`) // as when a line has shrunk
	b.sees("#line", "lab/tune")
}

func search(b browser) {
	b.press("body", "/giant"+enter)
	b.click("#job a", "lab/giant")
	b.sees("#explanation", "NeverFits")
	b.fill("#find input", "sweep"+enter)
	b.sees("#job", "Deleted")
	b.click("#job a", "ads/sweep")
	b.sees("#history", "Admitted", "Evicted")
	b.fill("#find input", "ads/nothing"+enter)
	b.sees("#job", "no such job")
	b.fill("#find input", "Job/E"+enter)
	b.sees("#job", "1–20 of 50", "batch/item-00")
	b.click(`#job [aria-label="Last page"]`, "")
	b.sees("#job", "ads/sweep Job Deleted lab/tune Job Waiting")
	b.holds(`document.activeElement.ariaLabel === 'Last page'`)
}

func keyboard(b browser) {
	b.press(`.node[tabindex="0"]`, down)
	b.press("#filter", "LAB")
	b.holds(`[...document.querySelectorAll('.node .name')].map((e) => e.textContent).join() === 'Cluster,company,lab,ads,research'`)
	b.press(`.node[tabindex="0"]`, end+up+enter)
	b.sees("h1", "lab / ads")
	b.fill("#filter", "\ue003")
	b.press(`.node[tabindex="0"]`, left+left)
	b.holds(`!document.querySelector('#tree').textContent.includes('research')`)
	b.press(":focus", right+down+down+enter)
	b.sees("h1", "lab / research")
	b.press("#holding a.job", enter)
	b.holds(`document.activeElement.id === 'job'`)
	b.press(":focus", escape)
	b.holds(`document.querySelector('#job').hidden && document.activeElement.textContent === 'lab/train'`)
}

func markup(b browser) {
	b.click(".node.queue .name", hostile)
	b.sees("h1", hostile+" / "+hostile)
	b.click("#line a", hostile)
	b.sees("#job h2", hostile+"2")
	b.sees("#explanation", "ClusterQueue "+hostile, hostile+"/"+hostile)
	b.sees("#history", hostile)
	b.sees("#state", "End of the log")
	b.fill("#match", "<img")
	b.sees("#line", "1 matching", hostile+"2")
	b.fill("#find input", hostile+enter)
	b.sees("#job", "Search for "+hostile, hostile+"/"+hostile+"2")
	b.holds(`document.querySelector('#panels img') === null`)
}

func mistakes(b browser) {
	b.sees("#scope", "no such ClusterQueue")
	b.click("#scope a", "Show the cluster")
	b.sees("#line", "In line 48")
	b.holds(`document.querySelector('#failure').hidden`)
}

func hidden(t *testing.T, b browser, a query.Answerer) {
	b = b.visit(t, serve(t, seenFrom(a, "lab"), false))
	b.sees("#line", "In line 48", "lab/tune", "46 are hidden")
	b.sees("#holding", "Holding quota 3", "lab/train", "2 are hidden")
	b.click(".node .name", "batch")
	b.sees("#line", "In line 45 45 are hidden")
	b.fill("#find input", "tune"+enter)
	b.sees("#job", "lab/tune Job Waiting")
	b.fill("#find input", "batch/item-01"+enter)
	b.sees("#job .empty", "no such job in the namespaces that you may read")
}

// slow holds the first question about the past back while the slider moves on.
func slow(t *testing.T, b browser, a query.Answerer) {
	var lock sync.Mutex
	var asked []query.Request
	past := func() []query.Request {
		lock.Lock()
		defer lock.Unlock()
		return slices.Clone(asked)
	}
	gate := make(chan struct{})
	b = b.visit(t, serve(t, answerFunc(func(ctx context.Context, v query.Viewer, r query.Request, w io.Writer) error {
		if r.At != (query.Moment{}) {
			lock.Lock()
			asked = append(asked, r)
			lock.Unlock()
			select {
			case <-gate:
			case <-ctx.Done():
			}
		}
		return a.Answer(ctx, v, r, w)
	}), false))
	b.holds(loaded)
	b.press("#slider", home+strings.Repeat(right, 5))
	b.click("#slider", "")
	b.sees("#state", "Loading")
	close(gate)
	b.sees("#line", "lab/train Preempting")
	all := past()
	for _, r := range all[1:] {
		if r.At != all[len(all)-1].At {
			t.Errorf("asked about a moment that the slider had left: %+v", r)
		}
	}
}

// live lets the present move on, fail, and come back.
func live(t *testing.T, b browser, a query.Answerer) {
	var second atomic.Int64
	second.Store(1)
	b = b.visit(t, serve(t, answerFunc(func(ctx context.Context, v query.Viewer, r query.Request, w io.Writer) error {
		if second.Load() == 0 {
			return query.Unavailable("no scheduler leads")
		}
		if r.Topic != query.AboutTimeline {
			if err := r.At.Set(fmt.Sprint("2026-03-01T09:00:0", second.Load())); err != nil {
				return err
			}
		}
		return a.Answer(ctx, v, r, w)
	}), true), "status of 503")
	b.hurry()
	b.sees("#state", "Live")
	b.press(`.node[tabindex="0"]`, end)
	second.Store(0)
	b.sees("#failure", "No scheduler leads", "out of date")
	b.sees("#holding", "ads/sweep")
	second.Store(3)
	b.sees("#holding", "lab/train")
	b.holds(`document.querySelector('#failure').hidden && document.activeElement.matches('.node')`)
}

func thousand(t *testing.T, b browser) {
	log := logtest.New(t)
	facts := logtest.Opening(log.ID().String(), 8)
	for i := range 999 {
		facts = append(facts, team(fmt.Sprintf("team-%03d", i), fmt.Sprint("division-", i/100), 4)...)
	}
	log.Observe(facts...)
	b = b.visit(t, serve(t, engine(t, log.Records), false))
	b.sees("#scope", "1,000 ClusterQueues", "0 of 4,004", "1–20 of 1,000")
	b.holds(`document.querySelectorAll('.node').length === 12`)
	b.click(".node.cohort .twist", "")
	b.holds(`document.querySelectorAll('.node').length === 112`)
	b.press("#filter", "m-731")
	b.click(".node .name", "team-731")
	b.sees("h1", "division-7 / team-731")
}
