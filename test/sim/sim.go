// Package sim runs Docket's pure code against a model cluster, on a virtual
// clock, while users and faults do their worst. All of a run follows from its seed.
package sim

import (
	"fmt"
	"io"
	"math/rand/v2"
	"runtime/debug"
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/types"

	"github.com/docket-queue/docket/events"
	"github.com/docket-queue/docket/internal/api/config"
	"github.com/docket-queue/docket/internal/explain"
	"github.com/docket-queue/docket/internal/kube/apiwrite"
	"github.com/docket-queue/docket/internal/observe"
	"github.com/docket-queue/docket/store"
	"github.com/docket-queue/docket/test/sim/cluster"
)

const (
	// quiet outlasts the actuator's longest backoff.
	quiet = 20 * time.Second
	// maxSteps is far beyond any healthy run, so reaching it means a livelock.
	maxSteps = 200_000
)

// world is one run.
type world struct {
	// switched means that the switchedGates are set at random.
	switched bool

	*clock
	*docket
	api      *cluster.Server
	watches  map[events.Kind][]*watch
	config   *events.Config
	traits   traits
	racked   bool // it has a Topology
	varied   bool // see variedEvery
	claims   bool // its pods claim devices
	mappings []config.DeviceClassMapping
	faults   faults
	machine  machine
	actions  []action
	workers  []*worker
	// elastic makes the choices about elastic Jobs. It is nil in a seed that has none.
	elastic *clock
	// shrinks means that most of those allow partial preemption.
	shrinks bool
	// timing is nil in a seed that has no QueuePolicies and Reservations.
	timing *timing
	// orchestrates turns preemption gates on.
	orchestrates bool

	dockets []*docket
	logs    []*log
	leases  leases

	mishapUntil time.Time
	unserved    events.Kind
	restores    int
	stops       stops
	// writer is the actuator whose write is landing.
	writer *actuator
	// overlapped means that a write has landed from a log that no longer had the
	// cluster. Docket can only put that right afterwards.
	overlapped bool
	// unguarded has the jobs of which an edit has got past the webhook.
	unguarded map[events.UID]bool

	storming bool
	// settling holds the scheduler's timers back, as they may never run out.
	settling    bool
	lastChange  time.Time
	sent        []*apiwrite.Write
	steps       int
	submitted   int
	groups      []*group
	setTemplate *corev1.PodTemplateSpec
	jobs        map[events.UID]*jobHistory
	attempts    map[types.UID]*attempts
	seen        map[string]int
	tracer      io.Writer
	hashVersion uint32 // see Rehash
	// told is set on a Stage, whose objects may be beyond the reference.
	told      func(explain.DecisionText)
	stepWatch stepWatch
}

// Result is how a run went.
type Result struct {
	// Err is the first invariant that was broken, or nil.
	Err error
	// Seen counts the actions taken and the kinds of decision made.
	Seen map[string]int
	log  *log
}

// Export writes the log that the run failed in, or else its last.
func (r Result) Export(to io.Writer) error {
	_, err := store.Export(to, r.log.all())
	return err
}

// violation ends a run.
type violation struct{ error }

// Run simulates one seed. If trace is set, it is told all that happens.
func Run(seed uint64, trace io.Writer) Result {
	w := newWorld(seed, trace)
	w.racked, w.claims = seed%rackedEvery == 0, claims(seed)
	w.varied = seed%variedEvery == 0
	w.orchestrates = seed%orchestratedEvery == 2
	w.switched = seed%switchedEvery == 0
	w.elastic, w.timing = elasticChance(seed), timingChance(seed)
	w.api.Guard = w.guard
	return w.attempt(w.run)
}

func (w *world) attempt(run func()) (result Result) {
	defer func() {
		result = Result{Seen: w.seen, log: w.log}
		switch cause := recover().(type) {
		case nil:
		case violation:
			result.Err = fmt.Errorf("at %s: %w", w.now.Format(time.TimeOnly), cause.error)
		default:
			result.Err = fmt.Errorf("panic: %v\n%s", cause, debug.Stack())
		}
	}()
	run()
	return result
}

func newWorld(seed uint64, trace io.Writer) *world {
	w := &world{
		clock:   &clock{Rand: rand.New(rand.NewPCG(seed, 0)), now: time.Date(2026, 3, 1, 9, 0, 0, 0, time.UTC)},
		watches: map[events.Kind][]*watch{}, jobs: map[events.UID]*jobHistory{}, seen: map[string]int{}, tracer: trace,
		attempts: map[types.UID]*attempts{}, unguarded: map[events.UID]bool{},
	}
	if budgetChance(seed) != nil {
		w.now = w.now.Add(budgetsBegin)
	}
	w.api = cluster.New(w.clock)
	w.api.Webhook, w.api.Watch = w.webhook, w.changed
	w.stops, w.docket = newStops(), w.addDocket()
	return w
}

func (d *docket) startServices() {
	d.startIngest()
	d.startScheduler()
	d.startActuator()
}

func (w *world) run() {
	w.generate()
	w.startServices()
	for range 2 {
		w.storm()
		w.settle()
		w.checkIdle()
		w.checkTimes()
	}
	w.checkRestart()
	w.cleanUp()
	if len(w.traits.frameworks)+len(w.workers) > 0 {
		w.pass(16 * time.Minute) // the slowest pods are gone by then
	}
	w.settle()
	w.cleanUp() // a Workload may have been created just in time to be orphaned
	w.settle()
	w.checkIdle()
	w.checkEmpty()
	w.checkLogs()
}

// An action is something that a user, an administrator or a fault does.
type action struct {
	name   string
	weight int
	do     func(*world)
}

func (w *world) storm() {
	w.storming = true
	w.tickLeases()
	pace := pick(w.clock, 50*time.Millisecond, time.Second, 10*time.Second)
	for range 10 + w.IntN(25) {
		a := pick(w.clock, w.actions...)
		w.trace("== %s", a.name)
		w.seen[a.name]++
		a.do(w)
		w.pass(w.upTo(pace))
	}
	w.storming = false
}

// settle lets the faults end and the deadlines fire, and then waits until
// nothing changes any more.
func (w *world) settle() {
	w.pass(3*longestFault + pick(w.clock, 0, 0, 0, w.traits.longWait))
	// Chance alone seldom waits long enough for a victim to be overdue.
	if w.traits.longWait > 10*time.Minute && w.draining() {
		w.pass(w.traits.longWait)
	}
	w.settling = true
	w.log.audit.timersRanUntil = w.millis()
	for w.pass(quiet); w.now.Sub(w.lastChange) < quiet; {
		w.pass(quiet)
	}
	w.settling = false
}

func (w *world) draining() bool {
	for _, entry := range w.log.audit.fold.State.Workloads {
		if entry.Stopping() {
			return true
		}
	}
	return false
}

func (w *world) pass(d time.Duration) {
	for until := w.now.Add(d); w.step(until); w.steps++ {
		if w.steps > maxSteps {
			w.fail("the system never comes to rest")
		}
	}
}

func (w *world) changed(c cluster.Change) {
	w.lastChange = w.now
	w.traceChange("api", c)
	w.checkStop(c)
	w.checkChange(c)
	w.noteUnseenEnd(c)
	w.checkNewPods(c)
	w.endInTime(c)
	notify(w.watches, c.Kind)
	if slices.Contains(cluster.PodKinds, c.Kind) {
		notify(w.watches, observe.AnyPod)
	}
}

func (w *world) fail(format string, args ...any) { panic(violation{fmt.Errorf(format, args...)}) }

func (w *world) must(err error) {
	if err != nil {
		panic(violation{err})
	}
}
