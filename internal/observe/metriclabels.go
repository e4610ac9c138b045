package observe

import (
	"cmp"
	"slices"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/docket-queue/docket/events"
	"github.com/docket-queue/docket/internal/api/config"
)

func customLabels(c *config.Configuration) *events.CustomLabels {
	if !c.Gate("CustomMetricLabels") || len(c.Metrics.CustomLabels) == 0 {
		return nil
	}
	return &events.CustomLabels{Labels: each(c.Metrics.CustomLabels, func(l config.CustomLabel) events.CustomLabel {
		return events.CustomLabel{
			Name: "custom_" + l.Name, Source: events.Kind(l.Source()), Tracked: each(l.TrackedValues, text),
			Key: cmp.Or(l.SourceAnnotationKey, l.SourceLabelKey, l.Name), Annotation: l.SourceAnnotationKey != "",
		}
	})}
}

// metricLabels returns an object's values of the custom labels of a source, sorted by name. A value
// that is not tracked is left out, so the log holds no text of a job's that the configuration lacks.
// For jobs and Workloads it adds the labels of labelKeysToCopy.
func (ob Observer) metricLabels(source events.Kind, o metav1.Object) (values []events.Label) {
	for _, label := range ob.CustomLabels.Of(source) {
		value := o.GetLabels()[label.Key]
		if label.Annotation {
			value = o.GetAnnotations()[label.Key]
		}
		if len(label.Tracked) == 0 {
			// An annotation may be long, and Prometheus refuses a character that is cut in two.
			values = append(values, events.Label{Key: label.Name, Value: strings.ToValidUTF8(clip(value), "")})
		} else if slices.Contains(label.Tracked, value) {
			values = append(values, events.Label{Key: label.Name, Value: value})
		}
	}
	slices.SortFunc(values, func(a, b events.Label) int { return cmp.Compare(a.Key, b.Key) })
	if source == events.KindWorkload {
		return ob.withCopiedLabels(values, o)
	}
	return values
}

// metricAnnotations returns the keys of the annotations that the custom labels take from jobs.
func metricAnnotations(custom *events.CustomLabels) (keys []string) {
	for _, label := range custom.Of(events.KindWorkload) {
		if label.Annotation {
			keys = append(keys, label.Key)
		}
	}
	return keys
}

// only returns the entries that have one of the keys, or nil if there are no keys.
func only(entries map[string]string, keys []string) map[string]string {
	if len(keys) == 0 {
		return nil
	}
	kept := make(map[string]string, len(keys))
	for _, key := range keys {
		kept[key] = entries[key]
	}
	return kept
}
