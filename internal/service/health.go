package service

import (
	"errors"
	"fmt"
	"net/http"
	"slices"
	"sync"
)

// severity says what a trouble does to the health checks. Both name every trouble.
type severity int

const (
	// blocking fails /readyz, except in a process that is there to serve webhooks.
	blocking severity = iota
	// unready fails /readyz.
	unready
	// hung fails /healthz too. It is only for what a restart can cure.
	hung
)

// trouble is one reason for which a service does not do its work.
type trouble struct {
	why      string
	severity severity
	// own means that another replica may do better, so this one yields the lead.
	own bool
}

type troubleKey struct{ service, name string }

// health holds the troubles of a process's services.
type health struct {
	mu       sync.Mutex
	troubles map[troubleKey]trouble
	webhooks bool
}

// set replaces a trouble, or removes it if it has no why. It reports whether it came or went.
func (h *health) set(key troubleKey, t trouble) (changed bool) {
	h.mu.Lock()
	defer h.mu.Unlock()
	_, had := h.troubles[key]
	if t.why == "" {
		delete(h.troubles, key)
		return had
	}
	h.troubles[key] = t
	return !had
}

// report returns a line for each trouble, and whether one is at least so severe.
func (h *health) report(least severity) (lines []string, failing bool) {
	h.mu.Lock()
	defer h.mu.Unlock()
	if h.webhooks {
		least = max(least, unready)
	}
	for key, t := range h.troubles {
		lines = append(lines, key.service+": "+t.why)
		failing = failing || t.severity >= least
	}
	slices.Sort(lines)
	return slices.Compact(lines), failing
}

// check serves a health check that fails for troubles of at least some severity.
func (h *health) check(least severity) http.HandlerFunc {
	return func(w http.ResponseWriter, _ *http.Request) {
		lines, failing := h.report(least)
		w.Header().Set("Content-Type", "text/plain; charset=utf-8")
		if failing {
			w.WriteHeader(http.StatusServiceUnavailable)
		} else {
			lines = slices.Insert(lines, 0, "ok")
		}
		for _, line := range lines {
			_, _ = fmt.Fprintln(w, line)
		}
	}
}

// Ready returns nil if /readyz passes, and else why it does not.
func (p *Process) Ready() error {
	lines, failing := p.health.report(blocking)
	if !failing {
		return nil
	}
	var reasons []error
	for _, line := range lines {
		reasons = append(reasons, errors.New(line))
	}
	return errors.Join(reasons...)
}

func (e Env) set(name string, t trouble) (changed bool) {
	return e.process.health.set(troubleKey{e.name, name}, t)
}

// Ready takes back NotReady.
func (e Env) Ready() { e.NotReady("") }

// NotReady says why the service has not begun its work yet.
func (e Env) NotReady(why string) { e.set("", trouble{why: why, severity: unready}) }

// Obstacle says why the service cannot do its work, until it is called again
// with the same name and an empty why. It fails /readyz, unless ServesWebhooks
// was called, and has no effect on who leads. Anyone may read why.
func (e Env) Obstacle(name, why string) { e.set(name, trouble{why: why}) }

// Broken is Obstacle for what the webhooks need too, so it always fails /readyz.
func (e Env) Broken(name, why string) { e.set(name, trouble{why: why, severity: unready}) }

// ServesWebhooks keeps the process ready in spite of obstacles and of trouble
// with the log, as the webhooks work all the same.
func (e Env) ServesWebhooks() {
	h := &e.process.health
	h.mu.Lock()
	defer h.mu.Unlock()
	h.webhooks = true
}

// fit reports whether the service has no trouble that another replica may be free of.
func (e Env) fit() bool {
	h := &e.process.health
	h.mu.Lock()
	defer h.mu.Unlock()
	for key, t := range h.troubles {
		if key.service == e.name && t.own {
			return false
		}
	}
	return true
}
