package terminal

import (
	"cmp"
	"fmt"
	"io"
	"strings"

	"github.com/docket-queue/docket/events"
	"github.com/docket-queue/docket/internal/query"
)

var headlines = map[query.Status]string{
	query.Waiting: "is waiting", query.Preempting: "is preempting others", query.NeverFits: "can never fit as things are configured",
	query.Blocked: "is blocked by its queue", query.Held: "is held out of its queue", query.Deactivated: "is deactivated",
	query.QuotaReserved: "has quota, and waits for admission checks", query.Starting: "is starting", query.Stuck: "is admitted, but stuck",
	query.Running: "is running", query.Stopping: "is stopping", query.Finished: "is finished", query.NotQueued: "is not queued",
}

// Explanation prints why a job stands where it does. The answer comes first: the
// cause, what would let the job in and when it may start. The evidence follows.
func Explanation(w io.Writer, e query.Explanation) error {
	var p Page
	viaPod(&p, e.ViaPod, e.Ref)
	p.Line("%s in namespace %s %s.", e.Ref, e.Namespace, cmp.Or(headlines[e.Status], "is "+string(e.Status)))
	p.Row(e.Message)
	Pods(&p, e.Pods)
	var suggestions []string
	for _, s := range e.Suggestions {
		suggestions = append(suggestions, s.Message)
	}
	if e.PassedBy != nil {
		p.List("Later jobs pass it", []string{e.PassedBy.Message})
	}
	p.List("Any one of these would let it in", suggestions)
	p.Row()
	summary(&p, &e)
	p.List("Notes", e.Notes)
	keptForOthers(&p, e.KeptForOthers)
	flavors(&p, e.Flavors)
	if len(e.Holders) > 0 && e.Status == query.Preempting {
		p.Heading("Whom it waits for")
	} else if len(e.Holders) > 0 {
		p.Heading("Who holds that quota")
	}
	holders(&p, e.Holders)
	for _, placement := range e.Placements {
		p.Heading(fmt.Sprintf("Nodes of flavor %s, for pod set %s", placement.Flavor, placement.PodSet))
		p.Row("  " + placement.Message)
		holders(&p, placement.Occupants)
		if placement.Unqueued != nil {
			p.Row("  Pods that are not queued take " + Amounts(placement.Unqueued))
		}
	}
	p.List("Why it does not borrow", e.Borrowing)
	p.List("Why it does not preempt", e.Preemption)
	return p.Print(w)
}

func summary(p *Page, e *query.Explanation) {
	field := func(name, value string) {
		if value != "" {
			p.Row(name+":", value)
		}
	}
	if e.Position != nil {
		field("Place in line", fmt.Sprintf("%d of %d", e.Position.Place(), e.InLine))
	}
	in := func(t events.Time) string { return Time(t) + ", in " + Span(t.Sub(e.At.Time)) }
	if e.Booking != nil && e.Booking.Start != 0 {
		field("Booked to start by", in(e.Booking.Start))
	}
	if e.Estimate != nil {
		field("Estimated start", in(e.EstimatedStart)+", "+e.Estimate.Message)
		field("Confidence", string(e.Estimate.Confidence))
	} else if e.EstimatedStart != 0 { // the scheduler may be of an earlier release
		field("Estimated start", in(e.EstimatedStart))
	}
	if e.ClusterQueue != "" {
		field("Queue", e.LocalQueue+", of ClusterQueue "+e.ClusterQueue)
	} else {
		field("Queue", e.LocalQueue)
	}
	if e.Workload.Workload != "" {
		text := fmt.Sprintf("%s, with priority %d", e.Workload.Workload, e.Priority)
		if e.Boost != 0 {
			text += fmt.Sprintf(" and a boost of %+d", e.Boost)
		}
		field("Workload", text)
	}
	if e.Quota == nil {
		field("Asks for", Amounts(e.Requests))
	}
	field("Holds", Amounts(e.Quota))
	field("Placed on", e.Nodes)
	field("Worker", e.Worker)
	if e.WaitsFor != "" && e.Since != 0 {
		field("Waits for", e.WaitsFor+", since "+Time(e.Since))
	}
	if e.RunSeconds > 0 {
		field("Admitted for", Span(events.Duration(e.RunSeconds)*events.Second))
	}
	if ev := e.Eviction; ev != nil {
		field("Last evicted", ev.Message)
		if ev.By != nil {
			field("Evicted by", fmt.Sprintf("%s in namespace %s, under the rule %s", ev.By, ev.By.Namespace, ev.Rule))
		} else {
			field("Under the rule", string(ev.Rule))
		}
	}
	if e.At != (query.Moment{}) { // a pod that is not queued is not in the log
		field("As of", fmt.Sprintf("%s, record %d", Time(e.At.Time), e.At.Sequence))
	}
}

func flavors(p *Page, fits []query.Fit) {
	if len(fits) == 0 {
		return
	}
	p.Heading("What it needs")
	p.Row("  POD SET", "FLAVOR", "RESOURCE", "NEEDS", "FREE", "SHORT", "IF NOTHING RAN")
	var obstacles []string
	for _, f := range fits {
		if f.Obstacle != "" {
			obstacles = append(obstacles, fmt.Sprintf("  For pod set %s, %s", f.PodSet, f.Obstacle))
			continue
		}
		for _, n := range f.Needs {
			p.Row(append([]string{"  " + f.PodSet, f.Flavor, n.Resource}, Quantities(n.Resource, n.Needed, n.Free, n.Short, n.Most)...)...)
		}
	}
	for _, line := range obstacles {
		p.Row(line)
	}
}

func holders(p *Page, holders []query.Holder) {
	if len(holders) == 0 {
		return
	}
	p.Row("  NAMESPACE", "JOB", "CLUSTERQUEUE", "PRIORITY", "STATUS", "QUOTA", "ENDS BY")
	for _, h := range holders {
		if h.Job == nil {
			others := fmt.Sprintf("(%d others)", h.Workloads)
			p.Row(
				"  ",
				strings.Replace(others, "(1 others)", "(1 other)", 1),
				cmp.Or(h.ClusterQueue, "(several)"),
				"",
				"",
				Amounts(h.Quota),
				"",
			)
			continue
		}
		var end string
		if h.EndsBy != 0 {
			end = Time(h.EndsBy)
		}
		priority := query.PriorityText(h.Priority, h.Boost)
		p.Row("  "+h.Job.Namespace, h.Job.String(), h.ClusterQueue, priority, string(h.Status), Amounts(h.Quota), end)
	}
}
