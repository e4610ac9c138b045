package metrics

import (
	"maps"
	"reflect"
	"slices"
	"strings"

	"github.com/docket-queue/docket/events"
	"github.com/docket-queue/docket/internal/ledger"
	"github.com/docket-queue/docket/internal/ledger/requests"
)

// This file adds the labels of metrics.customLabels. Series are counted without those of the
// queue or cohort that they are about, which are added at the end of a scrape.

// untracked stands for any value that is not among a label's tracked ones.
const untracked = "kueue.x-k8s.io/_UNTRACKED_VALUE_"

// countedBy has the families whose samples end in the values of another object than the one that they are about.
var countedBy = map[*Family]events.Kind{
	pending.cluster:     events.KindWorkload,
	admitted.cluster:    events.KindWorkload,
	admitted.local:      events.KindWorkload,
	admittedTotal.local: events.KindWorkload,
	admissionWait.local: events.KindWorkload,
	creationLatency:     events.KindLocalQueue,
}

// customLabels is the setting, arranged for counting. Its zero value adds no labels.
type customLabels struct {
	config   *events.CustomLabels
	bySource map[events.Kind][]events.CustomLabel
	workload []events.CustomLabel
	families map[*Family]*labelledFamily
}

// labelledFamily is a Family with its custom labels.
type labelledFamily struct {
	*Family
	about events.Kind // empty if it is about no queue or cohort
	name  int         // which label has that object's name; a LocalQueue's namespace is the next
}

func newCustomLabels(config *events.CustomLabels) customLabels {
	if config == nil {
		return customLabels{}
	}
	c := customLabels{config, map[events.Kind][]events.CustomLabel{}, config.Of(events.KindWorkload), map[*Family]*labelledFamily{}}
	for _, label := range config.Labels {
		c.bySource[label.Source] = append(c.bySource[label.Source], label)
	}
	for _, f := range Families {
		kind, name := about(f)
		added := slices.Concat(c.bySource[countedBy[f]], c.bySource[kind])
		if len(added) == 0 {
			continue
		}
		labelled := *f
		labelled.Labels = slices.Clone(f.Labels)
		for _, label := range added {
			labelled.Labels = append(labelled.Labels, label.Name)
		}
		c.families[f] = &labelledFamily{&labelled, kind, name}
	}
	return c
}

// about returns the kind of object whose custom labels a family gets, and which of its labels names that object.
func about(f *Family) (kind events.Kind, name int) {
	switch {
	case strings.HasPrefix(f.Name, "kueue_local_queue_"):
		return events.KindLocalQueue, 0
	case strings.HasPrefix(f.Name, "kueue_cohort_"):
		return events.KindCohort, 0
	case strings.HasPrefix(f.Name, "kueue_"):
		if i := slices.IndexFunc(f.Labels, func(label string) bool { return strings.HasSuffix(label, queueLabel) }); i >= 0 {
			return events.KindClusterQueue, i
		}
	}
	return "", 0
}

// labelsOf returns the custom labels in an object's fact. o may be nil, as for a cohort that is only named.
func labelsOf(o *ledger.Object) []events.Label {
	if o == nil {
		return nil
	}
	return o.Labels
}

func valueOf(label *events.CustomLabel, have []events.Label) string {
	value, found := requests.Lookup(have, label.Name)
	if len(label.Tracked) > 0 && (!found || !slices.Contains(label.Tracked, value)) {
		return untracked
	}
	return value
}

// appendValues appends an object's value for each of the labels.
func appendValues(values []string, labels []events.CustomLabel, have []events.Label) []string {
	for i := range labels {
		values = append(values, valueOf(&labels[i], have))
	}
	return values
}

// followCustomLabels takes up a new setting, and ends the series that were counted by the old one's labels.
func (r *Recorder) followCustomLabels() {
	config := r.state.Config.Metrics.Custom
	if config == r.custom.config {
		return
	}
	old := r.custom
	r.custom = newCustomLabels(config)
	for _, set := range r.sets {
		maps.DeleteFunc(set.series, func(key seriesKey, _ *Sample) bool {
			source := countedBy[key.family]
			return !reflect.DeepEqual(old.bySource[source], r.custom.bySource[source])
		})
	}
}

// pruneCreationLatency ends the series whose custom labels no LocalQueue has any more.
func (r *Recorder) pruneCreationLatency() {
	labels, set := r.custom.bySource[events.KindLocalQueue], r.sets[owner{}]
	if len(labels) == 0 || set == nil {
		return
	}
	inUse := map[labelValues]bool{}
	for _, lq := range r.state.LocalQueues {
		inUse[keyOf(appendValues(nil, labels, labelsOf(lq.Object)))] = true
	}
	maps.DeleteFunc(set.series, func(key seriesKey, _ *Sample) bool {
		return key.family == creationLatency && !inUse[keyOf(key.values[len(creationLatency.Labels):])]
	})
}

// addCustomLabels gives each sample the labels of the queue or cohort that it is about.
func (s *scrape) addCustomLabels() {
	if s.custom.config == nil {
		return
	}
	for i := range s.samples {
		sample := &s.samples[i]
		f := s.custom.families[sample.Family]
		if f == nil {
			continue
		}
		sample.Family = f.Family
		if labels := s.custom.bySource[f.about]; len(labels) > 0 {
			namespace := ""
			if f.about == events.KindLocalQueue {
				namespace = sample.Values[f.name+1]
			}
			object := s.state.Named(f.about, namespace, sample.Values[f.name])
			sample.Values = appendValues(slices.Clip(sample.Values), labels, labelsOf(object))
		}
	}
}

// breakdown counts Workloads by their custom labels, of which few combinations are in use. It is nil while they have none.
type breakdown []labelledCount

type labelledCount struct {
	labels ledger.MetricLabels
	count  int
}

func (b *breakdown) add(labels ledger.MetricLabels) {
	for i := range *b {
		if (*b)[i].labels == labels {
			(*b)[i].count++
			return
		}
	}
	*b = append(*b, labelledCount{labels, 1})
}

// setByWorkload is set for a gauge that has the custom labels of Workloads. With no Workloads
// to count it has one series of 0, so that a sum over the queue is never absent.
func (s *scrape) setByWorkload(f *Family, total int, counts breakdown, values ...string) {
	n := len(s.custom.workload)
	if len(counts) == 0 {
		s.set(f, float64(total), append(values, make([]string, n)...)...)
	}
	for _, c := range counts {
		all := append(make([]string, 0, len(values)+n), values...)
		for i, label := range s.custom.workload {
			if at := int(c.labels[i]); at > 0 {
				all = append(all, label.Tracked[at-1])
			} else {
				all = append(all, untracked)
			}
		}
		s.set(f, float64(c.count), all...)
	}
}
