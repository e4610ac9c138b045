package whatif

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/docket-queue/docket/events"
	"github.com/docket-queue/docket/internal/decide"
	"github.com/docket-queue/docket/internal/ledger"
	"github.com/docket-queue/docket/internal/query"
	"github.com/docket-queue/docket/internal/query/answer"
	"github.com/docket-queue/docket/internal/query/sandbox"
	"github.com/docket-queue/docket/internal/query/terminal"
)

// Simulation is what becomes of some manifests. Its JSON names are a promise to users.
type Simulation struct {
	Jobs          []Simulated          `json:"jobs"` // in the order of the files
	ClusterQueues []query.ClusterQueue `json:"clusterQueues"`
	Notes         []string             `json:"notes,omitempty"`
}

// Simulated is one job at the end.
type Simulated struct {
	query.Workload
	// PreemptedBy is the later job that evicted it.
	PreemptedBy *query.Ref `json:"preemptedBy,omitempty"`
}

// Simulate creates the queues and all else, and then the jobs one after another.
// None of them ends, and everything happens at one instant.
func Simulate(
	ctx context.Context,
	config *events.Config,
	objects []*events.Object,
	instant events.Time,
	progress func(done, total int),
) (Simulation, error) {
	setting, work := split(objects)
	intake := open(config, setting, work, instant)
	world := newRunner(instant)
	world.Configure(*config)
	for _, o := range setting {
		world.Put(o)
	}
	refs := map[events.UID]query.Ref{} // by stand-in
	for i, o := range work {
		if err := ctx.Err(); err != nil {
			return Simulation{}, err
		}
		if w := entryOf(intake, o); w != nil {
			standIn := sandbox.StandIn(w)
			standIn.Name, standIn.Workload.Inactive, refs[standIn.UID] = o.Name, w.Inactive(), refOf(o)
			if world.State.Named(events.KindWorkload, o.Namespace, o.Name) != nil {
				standIn.Name = refOf(o).String()
			}
			world.Submit(standIn, &sandbox.Behavior{Runs: sandbox.Forever, Supposed: w.ToSuppose()})
			world.Settle()
		}
		progress(i, len(work))
	}
	world.settle()
	sim := outcomeOf(intake, world.State, work, refs)
	sim.Notes = slices.Concat(troubleNotes(world.troubles), checkNotes(setting), waitingNotes(setting))
	return sim, nil
}

func checkNotes(setting []*events.Object) (notes []string) {
	for _, o := range setting {
		if o.ClusterQueue != nil && len(o.ClusterQueue.Checks) > 0 {
			notes = append(notes, fmt.Sprintf("The admission checks of ClusterQueue %s are taken to exist and to pass", o.Name))
		}
	}
	return notes
}

// waitingNotes names the limits that only a webhook applies.
func waitingNotes(objects []*events.Object) (notes []string) {
	for _, o := range objects {
		if p := o.QueuePolicy; p != nil && p.PerUser != nil && p.PerUser.Waiting > 0 {
			notes = append(notes, fmt.Sprintf("No work is refused for the perUser.waiting of QueuePolicy %s: all of it arrives", o.Name))
		}
	}
	return notes
}

// split puts work apart, and adds the namespaces that no manifest creates: those of the objects, and some more.
func split(objects []*events.Object, more ...string) (setting, work []*events.Object) {
	namespaces := map[string]bool{"": true}
	for _, o := range objects {
		if o.Kind == events.KindNamespace {
			namespaces[o.Name] = true
		}
	}
	create := func(name string) {
		if !namespaces[name] {
			namespaces[name] = true
			setting = append(setting, &events.Object{
				Kind: events.KindNamespace, UID: events.UID("namespace/" + name), Name: name,
				Labels: []events.Label{{Key: "kubernetes.io/metadata.name", Value: name}},
			})
		}
	}
	for _, name := range more {
		create(name)
	}
	for _, o := range objects {
		create(o.Namespace)
		if o.Job != nil || o.Workload != nil {
			work = append(work, o)
		} else {
			setting = append(setting, o)
		}
	}
	return setting, work
}

// open has the scheduler give each job its Workload, with no ClusterQueue to admit any.
func open(config *events.Config, setting, work []*events.Object, instant events.Time) *ledger.State {
	s := ledger.New()
	s.Observe(&events.Fact{IngestStarted: &events.IngestStarted{Log: "simulated"}})
	s.Observe(&events.Fact{Config: config})
	for _, o := range slices.Concat(setting, work) {
		if o.Kind != events.KindClusterQueue {
			s.Observe(&events.Fact{Object: o})
		}
	}
	for decider := decide.New(s); decider.Cycle(instant, 0).More; {
		continue
	}
	return s
}

// entryOf returns the Workload that an object speaks for: a prebuilt one is its job's.
func entryOf(intake *ledger.State, o *events.Object) *ledger.Workload {
	known := intake.Objects[o.UID]
	if known == nil || known.Bound == nil || known.Bound.Ended() || (o.Workload != nil && known.Bound.Job != nil) {
		return nil
	}
	return known.Bound
}

func outcomeOf(intake, s *ledger.State, work []*events.Object, refs map[events.UID]query.Ref) Simulation {
	at := query.Moment{Time: s.Now}
	end := answer.Reader{State: s, At: at, Viewer: query.Everything}
	sim := Simulation{Jobs: []Simulated{}, ClusterQueues: end.Queues().ClusterQueues}
	listed, _ := end.Workloads(query.Request{}) // nothing is refused to who sees all
	items := map[query.Ref]query.Workload{}
	for _, item := range listed.Items {
		items[item.Ref] = item
	}
	for _, o := range work {
		var job Simulated
		if w := entryOf(intake, o); w != nil {
			w = s.Objects[sandbox.UIDOf(w.ID)].Bound
			job.Workload = items[answer.RefOf(w)]
			if w.Evicted().True && s.Workloads[w.Eviction().By] != nil {
				job.PreemptedBy = new(refs[s.Workloads[w.Eviction().By].ObjectUID])
			}
		} else if o.Job != nil {
			e, _ := answer.Reader{
				State:  intake,
				At:     at,
				Viewer: query.Everything,
			}.Explain(
				query.Request{Kind: string(o.Kind), Namespace: o.Namespace, Name: o.Name},
			)
			job.Workload = e.Workload
			job.Status, job.Message = cmp.Or(job.Status, query.NotQueued), cmp.Or(job.Message, "The Configuration does not enable its kind")
		} else {
			continue
		}
		job.Ref, job.Workload.Workload, job.Created = refOf(o), "", 0
		sim.Jobs = append(sim.Jobs, job)
	}
	return sim
}

// WriteSimulation prints a simulation.
func WriteSimulation(w io.Writer, sim Simulation) error {
	var p terminal.Page
	starts := func(j Simulated) bool { return j.Quota != nil || j.Status == query.Running }
	started := slices.DeleteFunc(slices.Clone(sim.Jobs), func(j Simulated) bool { return !starts(j) })
	p.Line("%d of %d would start.", len(started), len(sim.Jobs))
	if len(started) > 0 {
		p.Heading("Would start")
		p.Row("  NAMESPACE", "JOB", "CLUSTERQUEUE", "PRIORITY", "QUOTA")
	}
	for _, j := range started {
		p.Row(
			"  "+j.Namespace,
			j.String(),
			j.ClusterQueue,
			query.PriorityText(j.Priority, j.Boost),
			strings.TrimSuffix(terminal.Amounts(j.Quota)+" on "+j.Nodes, " on "),
		)
	}
	if len(started) < len(sim.Jobs) {
		p.Heading("Would not get quota")
		p.Row("  NAMESPACE", "JOB", "STATUS", "PLACE", "WHY")
	}
	for _, j := range slices.DeleteFunc(slices.Clone(sim.Jobs), starts) {
		var place string
		if j.Position != nil {
			place = fmt.Sprint(j.Position.Place())
		}
		if j.PreemptedBy != nil {
			j.Message = fmt.Sprintf(
				"Starts, and is preempted for %s of namespace %s. %s",
				j.PreemptedBy,
				j.PreemptedBy.Namespace,
				j.Message,
			)
		}
		p.Row("  "+j.Namespace, j.String(), string(j.Status), place, j.Message)
	}
	if len(sim.ClusterQueues) > 0 {
		p.Heading("Quota")
		p.Row("  CLUSTERQUEUE", "FLAVOR", "RESOURCE", "USED", "NOMINAL", "BORROWED")
	}
	for _, cq := range sim.ClusterQueues {
		for _, q := range cq.Quotas {
			figures := terminal.Quantities(q.Resource, q.Used, q.Nominal, q.Borrowed)
			p.Row(append([]string{"  " + cq.Name, q.Flavor, q.Resource}, figures...)...)
		}
	}
	if budgets := terminal.BudgetRows(sim.ClusterQueues); budgets != nil {
		p.Heading("Budgets")
		for _, row := range append([][]string{terminal.BudgetHeader}, budgets...) {
			p.Row(append([]string{"  " + row[0]}, row[1:]...)...)
		}
	}
	p.List("Notes", sim.Notes)
	return p.Print(w)
}
