package query

import (
	"errors"
	"maps"
	"net/url"
	"slices"
	"strconv"

	"github.com/docket-queue/docket/events"
)

// Topic is a kind of question.
type Topic string

// The topics, each with the type of its answer.
const (
	AboutExplanation Topic = "explanation" // Explanation
	AboutHistory     Topic = "history"     // History
	AboutWorkloads   Topic = "workloads"   // Workloads
	AboutQueues      Topic = "queues"      // Queues
	AboutTimeline    Topic = "timeline"    // Timeline
	AboutPreemptions Topic = "preemptions" // Preemptions
	AboutSearch      Topic = "search"      // Workloads, by name, with those that are gone
	AboutReport      Topic = "report"      // Report, or its CSV
	AboutDomains     Topic = "domains"     // Domains
	AboutNamespaces  Topic = "namespaces"  // Namespaces
	AboutDecisions   Topic = "decisions"   // a stream of Decision, one a line
	AboutLog         Topic = "log"         // a stream: an exported log. Only for a Viewer who sees all
)

// AboutBacklog is answered with a Backlog. It is for the webhooks, and is not among the Topics that users may ask about.
const AboutBacklog Topic = "backlog"

// parameters lists what each topic takes.
var parameters = map[Topic][]string{
	AboutExplanation: {"namespace", "kind", "name", "at"},
	AboutHistory:     {"namespace", "kind", "name", "at"},
	AboutWorkloads:   {"namespace", "kind", "name", "clusterQueue", "localQueue", "pending", "stage", "match", "offset", "limit", "at"},
	AboutQueues:      {"at"},
	AboutTimeline:    {"clusterQueue", "cohort"},
	AboutPreemptions: {"clusterQueue", "cohort", "match", "offset", "limit", "at"},
	AboutSearch:      {"match", "offset", "limit", "at"},
	AboutReport:      {"by", "since", "until", "timeZone", "namespace", "clusterQueue", "resource", "format"},
	AboutDomains:     {"clusterQueue", "at"},
	AboutNamespaces:  {},
	AboutDecisions:   {"namespace", "kind", "name", "clusterQueue", "localQueue", "since", "until", "follow"},
	AboutLog:         {},
}

// Topics returns all topics, sorted.
func Topics() []Topic { return slices.Sorted(maps.Keys(parameters)) }

// Streams reports whether an answer may take longer than a request usually does.
func (t Topic) Streams() bool { return t == AboutDecisions || t == AboutLog }

// Request is a question. An empty field selects everything.
type Request struct {
	Topic     Topic  `json:"topic"`
	Namespace string `json:"namespace,omitzero"`
	// Kind is as a user writes it: job, jobs, Job.batch, workload, kwl, ...
	Kind         string `json:"kind,omitzero"`
	Name         string `json:"name,omitzero"`
	Cohort       string `json:"cohort,omitzero"`
	ClusterQueue string `json:"clusterQueue,omitzero"`
	LocalQueue   string `json:"localQueue,omitzero"`
	// Match is a part of a job's name; see Matcher. What it finds in hidden namespaces is not even counted.
	Match string `json:"match,omitzero"`
	Stage Stage  `json:"stage,omitzero"`
	// User is only for a Backlog.
	User string `json:"user,omitzero"`
	// Pending selects the Workloads that have a Position, in that order. A queue
	// that it names must exist.
	Pending bool `json:"pending,omitzero"`
	Offset  int  `json:"offset,omitzero"`
	Limit   int  `json:"limit,omitzero"` // 0 for none

	At     Moment `json:"at,omitzero"`
	Since  Moment `json:"since,omitzero"`
	Until  Moment `json:"until,omitzero"`
	Follow bool   `json:"follow,omitzero"`

	Report ReportOptions `json:"report,omitzero"`
}

// Moment is a point in the log, by time or by sequence. The zero Moment is the
// present. In an answer it has both.
type Moment struct {
	Time     events.Time `json:"time,omitzero"`
	Sequence uint64      `json:"sequence,omitzero"`
}

func (m *Moment) String() string {
	switch {
	case m.Sequence != 0:
		return strconv.FormatUint(m.Sequence, 10)
	case m.Time != 0:
		text, _ := m.Time.MarshalText() // it cannot fail
		return string(text)
	}
	return ""
}

// Before reports whether the moment comes before a cycle. The present never does.
func (m Moment) Before(cycle Moment) bool {
	return (m.Sequence != 0 && m.Sequence < cycle.Sequence) || (m.Sequence == 0 && m.Time != 0 && m.Time < cycle.Time)
}

// After reports whether the moment is set, and comes after a cycle.
func (m Moment) After(cycle Moment) bool {
	return m.Sequence > cycle.Sequence || (m.Sequence == 0 && m.Time > cycle.Time)
}

// field is a parameter's place in a Request.
type field interface {
	Set(string) error
	String() string // empty if it is not set
}

func (r *Request) fields() map[string]field {
	if o := &r.Report; r.Topic == AboutReport { // its times are read once its zone is known
		return map[string]field{
			"by": (*text)(&o.By), "since": (*text)(&o.Since), "until": (*text)(&o.Until), "timeZone": (*text)(&o.TimeZone),
			"namespace": (*text)(&r.Namespace), "clusterQueue": (*text)(&r.ClusterQueue), "resource": (*text)(&o.Resource),
			"format": (*text)(&o.Format),
		}
	}
	return map[string]field{
		"namespace": (*text)(&r.Namespace), "kind": (*text)(&r.Kind), "name": (*text)(&r.Name), "cohort": (*text)(&r.Cohort),
		"clusterQueue": (*text)(&r.ClusterQueue), "localQueue": (*text)(&r.LocalQueue), "pending": (*flag)(&r.Pending),
		"offset": (*count)(&r.Offset), "limit": (*count)(&r.Limit), "at": &r.At, "since": &r.Since, "until": &r.Until,
		"follow": (*flag)(&r.Follow), "match": (*text)(&r.Match), "stage": &r.Stage,
	}
}

// Values returns the request's URL parameters.
func (r Request) Values() url.Values {
	values := url.Values{}
	for name, f := range r.fields() {
		if value := f.String(); value != "" {
			values.Set(name, value)
		}
	}
	return values
}

// Parse reads what Values wrote.
func Parse(topic Topic, values url.Values) (Request, error) {
	r := Request{Topic: topic}
	known, exists := parameters[topic]
	if !exists {
		return r, NotFound("there is no topic %q; ask about one of %v", topic, Topics())
	}
	fields := r.fields()
	for _, name := range slices.Sorted(maps.Keys(values)) {
		switch {
		case name == "watch" || name == "timeout": // these are for the API server
		case !slices.Contains(known, name):
			return r, BadRequest("%s has no parameter %q; it takes %v", topic, name, known)
		default:
			if err := fields[name].Set(values.Get(name)); err != nil {
				return r, BadRequest("the parameter %s is %q; %v", name, values.Get(name), err)
			}
		}
	}
	return r, nil
}

type text string

func (t *text) String() string { return string(*t) }
func (t *text) Set(value string) error {
	*t = text(value)
	if len(value) > 512 {
		return errors.New("no name is that long")
	}
	return nil
}

type flag bool

func (f *flag) String() string {
	if *f {
		return "true"
	}
	return ""
}

func (f *flag) Set(value string) error {
	*f = value == "true"
	if !bool(*f) && value != "false" {
		return errors.New("write true or false")
	}
	return nil
}

type count int

func (c *count) String() string {
	if *c == 0 {
		return ""
	}
	return strconv.Itoa(int(*c))
}

func (c *count) Set(value string) error {
	n, err := strconv.ParseUint(value, 10, 31)
	*c = count(n)
	if err != nil {
		return errors.New("write a whole number from 0")
	}
	return nil
}
