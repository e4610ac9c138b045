package dashboard_test

import (
	"context"
	"fmt"
	"io"
	"strings"
	"testing"

	"github.com/docket-queue/docket/events"
	"github.com/docket-queue/docket/internal/log/logtest"
	"github.com/docket-queue/docket/internal/query"
	"github.com/docket-queue/docket/store"
)

const longNamespace = "department-of-computational-neuroscience-and-cognition-staging"

// campus has what an administrator looks for, one step a second from 09:00:00.400.
// In the cohort lab, vision borrows from speech, which has six quotas. The LocalQueue of archive is stopped.
func campus(t *testing.T) []store.Record {
	t.Helper()
	withCPU := func(team []events.Fact) []events.Fact {
		queue := team[1].Object.ClusterQueue
		queue.Preemption.Reclaim = events.AnyPriority
		queue.Groups[0].Resources = append(queue.Groups[0].Resources, "cpu", "memory")
		flavor := &queue.Groups[0].Flavors[0]
		flavor.Quotas = append(
			flavor.Quotas,
			[]events.Quota{{Resource: "cpu", Nominal: 64_000}, {Resource: "memory", Nominal: 512 << 30}}...)
		return team
	}
	mixed := withCPU(team("mixed", "", 8))
	group := &mixed[1].Object.ClusterQueue.Groups[0]
	group.Flavors = append([]events.FlavorQuota{{Flavor: "t4", Quotas: group.Flavors[0].Quotas}}, group.Flavors...)
	archive := team("archive", "", 4)
	archive[2].Object.LocalQueue.Stop = events.Hold
	long := team(longNamespace, "", 1)

	log := logtest.New(t)
	facts := logtest.Opening(log.ID().String(), 1)
	facts = append(facts, fact(events.Object{Kind: events.KindResourceFlavor, Name: "t4", Flavor: &events.Flavor{}}))
	for _, more := range [][]events.Fact{withCPU(team("vision", "lab", 16)), withCPU(team("speech", "lab", 16)), mixed, archive, long} {
		facts = append(facts, more...)
	}
	log.Observe(facts...)
	sweep, transcribe := job("vision", "sweep", 16), job("speech", "transcribe", 8)
	log.Observe(append(sweep, running("vision", "pretrain", 16), running("mixed", "serve", 8))...) // :01
	log.Observe(transcribe...)                                                                     // :02, it preempts one
	log.Observe(gone(sweep[0]), gone(sweep[1]))                                                    // :03
	log.Observe(gone(transcribe[0]), gone(transcribe[1]))                                          // :04
	later := append(job("vision", "sweep-again", 12), job("archive", "compress", 1)...)
	later = append(later, job("archive", "upload", 1)...)
	later = append(later, job(longNamespace, "fit-model-subject-017", 2)...)
	lost := job("lab", "astray", 1)
	lost[0].Object.Job.Spec.Queue = "nowhere"
	log.Observe(append(later, lost...)...) // :05
	return log.Altered(func(c *events.Cycle) { c.Now += 400 })
}

// running is a Workload with no job, which counts as running once it is admitted.
// Its priority keeps it from being a victim.
func running(namespace, name string, gpus int64) events.Fact {
	return fact(events.Object{Kind: events.KindWorkload, Namespace: namespace, Name: name,
		Workload: &events.Workload{Spec: logtest.Job(name, gpus).Object.Job.Spec, Priority: 10}})
}

func seenFrom(a query.Answerer, namespaces ...string) query.Answerer {
	return answerFunc(func(ctx context.Context, _ query.Viewer, r query.Request, w io.Writer) error {
		return a.Answer(ctx, query.Viewer{Namespaces: namespaces}, r, w)
	})
}

func administration(t *testing.T, b browser) {
	a := engine(t, campus(t))
	page := serve(t, a, false)
	t.Run("lending", func(t *testing.T) { lending(b.visit(t, page+"#queue=speech")) })
	t.Run("idle", func(t *testing.T) { idle(b.visit(t, page+"#queue=vision")) })
	t.Run("preemptions", func(t *testing.T) { preemptions(b.visit(t, page+"#queue=vision")) })
	t.Run("scarcest", func(t *testing.T) { scarcest(b.visit(t, page+"#queue=mixed")) })
	t.Run("blocked", func(t *testing.T) { blocked(b.visit(t, page+"#queue=archive")) })
	t.Run("typed times", func(t *testing.T) { typedTimes(b.visit(t, page+"#queue=vision", "status of 400")) })
	t.Run("narrow", func(t *testing.T) { narrow(b.visit(t, page)) })
	t.Run("tenant", func(t *testing.T) { tenant(b.visit(t, serve(t, seenFrom(a, "speech"), false))) })
	t.Run("budget", func(t *testing.T) { budget(t, b) })
	if *pictures != "" {
		takePictures(b.visit(t, page, notFound), map[string]string{
			"cluster": "", "cohort": "cohort=lab", "lender": "queue=speech", "borrower": "queue=vision", "six": "queue=mixed",
			"blocked": "queue=archive", "lists": "match=e", "search": "find=S",
			"job": "queue=vision&namespace=vision&name=sweep&at=2026-03-01T09:00:02Z",
		})
	}
}

func takePictures(b browser, views map[string]string) {
	defer b.resize(1440, 900)
	for name, fragment := range views {
		b.eval(`location.hash = arguments[0]`, fragment)
		b.do("/refresh", object{}, nil)
		b.holds(loaded)
		for width, height := range map[int]int{1440: 1000, 390: 2000} {
			b.resize(width, height)
			for _, scheme := range []string{"light", "dark"} {
				b.prefer(scheme)
				b.picture(fmt.Sprintf("%s-%d-%s", name, width, scheme))
			}
		}
	}
}

func lending(b browser) {
	b.sees("#tree", "speech 0 / 16 gpu 12 lent", "vision 28 / 16 gpu 12 borrowed")
	b.sees("#cards", "0 of 16 12 lent")
	b.sees("#loans", "gpu a100 in lab speech 12 vision 12")
	b.click(".node.cohort .twist", "")
	b.holds(`!document.querySelector('#tree').textContent.includes('vision')`)
	b.sees("#tree", "lab 28 / 32 gpu 12 borrowed")
}

func idle(b browser) {
	b.sees(`.node[aria-selected=true]`, "12 not running")
	b.sees("#cards", "2 with quota 1 not running", "28 of 16 12 borrowed 12 not running")
	b.sees("#holding", "vision/pretrain Running")
	b.click("#holding .toggle", "1 not running")
	b.sees("#holding", "Holding quota, not running 1", "vision/sweep-again It is admitted, and its job has not been started")
}

func preemptions(b browser) {
	b.sees("#preemptions", "Preemptions 1", "09:00:02", "vision/sweep in vision speech/transcribe in speech, takes back lent quota 16 gpu")
	b.holds(`document.querySelectorAll('.marker').length === 2`) // of the jobs and of the GPUs, but not of cpu or memory
	b.click(".marker", "")
	b.sees("#holding", "vision/sweep Stopping")
	b.sees("#preemptions", "Preemptions 1 up to this moment")
	b.fill("#moment input", "09:00:01"+enter)
	b.sees("#holding", "vision/sweep Starting")
	b.holds(`!document.querySelector('#preemptions')`)
}

func scarcest(b browser) {
	b.sees("#cards .card:nth-child(2)", "nvidia.com/gpu t4 8 of 8")
	b.sees("#cards .card:nth-child(3)", "nvidia.com/gpu a100 0 of 8")
	b.sees("#tree", "mixed 8 / 8 gpu t4")
	b.sees("#cards", "Show all 6 quotas")
	b.fill("#moment input", "09:00:00"+enter)
	b.sees("#tree", "mixed 0 / 8 gpu", "speech 0 / 16 gpu")
}

func blocked(b browser) {
	b.sees(`.node[aria-selected=true]`, "2 jobs blocked")
	b.sees("#cards", "2 blocked")
	b.sees("#line", "2 jobs that cannot join it")
	b.sees("#other", "Not in line 2", "archive/compress", "Blocked")
	b.click(".node .name", "Cluster")
	b.sees("#cards", "3 blocked")
	b.sees("#other", "lab/astray")
}

// budget has a queue that runs 8 GPUs on 16 hours a month, and may use no cpu at all.
func budget(t *testing.T, b browser) {
	log := logtest.New(t).Begin()
	log.Observe(running("lab", "train", 8))
	hours := []events.Quantity{{Resource: "cpu"}, {Resource: logtest.GPU, Value: 16}}
	log.Observe(fact(events.Object{Kind: events.KindQueuePolicy, Name: "monthly", QueuePolicy: &events.QueuePolicy{
		ClusterQueues: []string{logtest.ClusterQueue},
		Budget:        &events.BudgetPolicy{Period: events.PeriodMonth, Hours: hours},
	}}))
	b = b.visit(t, serve(t, engine(t, log.Records), false)+"#queue=research")
	b.sees("#cards", "Budget this month nvidia.com/gpu", "of 16 hours Runs out in 1h 59m", "at 2026-04-01 00:00 UTC")
	b.sees("#cards", "Budget this month cpu 0 of 0 hours Spent")
	b.sees("#tree", "research 8 / 8 gpu budget spent")
	b.picture("budget")
}

// tenant may read only speech, which has preempted a job of vision's.
func tenant(b browser) {
	b.sees("#preemptions", "a job that you may not see in vision speech/transcribe")
	b.fill("#find input", "s"+enter)
	b.sees("#job", "speech/transcribe Job Deleted")
	for _, name := range []string{"sweep", "pretrain", "serve", "compress", "astray"} {
		if strings.Contains(b.eval(`document.body.outerHTML`), "name="+name) || strings.Contains(b.text("body"), "/"+name) {
			b.t.Errorf("the page names %s", name)
		}
	}
	b.fill("#match", "sweep")
	b.sees("#holding", "Holding quota 0 matching")
	b.holds(`!document.querySelector('#preemptions, p.hidden')`)
}
