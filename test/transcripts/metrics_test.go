package transcripts

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/docket-queue/docket/events"
	"github.com/docket-queue/docket/internal/kube/apiwrite"
	"github.com/docket-queue/docket/internal/metrics"
)

// metrics shows the series that match any line of patterns, without their empty
// labels. A histogram has its sum, and the buckets that are not empty.
func (s *story) metrics(patterns string) {
	wanted := regexp.MustCompile(strings.ReplaceAll(patterns, "\n", "|"))
	var lines []string
	for _, sample := range s.stage.Metrics() {
		line := sample.Name
		for i, value := range sample.Values {
			if value != "" {
				line += " " + sample.Labels[i] + "=" + value
			}
		}
		if wanted.MatchString(line) {
			lines = append(lines, line+": "+reading(sample))
		}
	}
	slices.Sort(lines)
	for _, line := range lines {
		s.say("%s", line)
	}
}

func reading(sample metrics.Sample) string {
	switch {
	case sample.Type == metrics.Histogram:
	case strings.HasSuffix(sample.Name, "_seconds"):
		return fmt.Sprintf("%.0f", sample.Value) // the stage's own milliseconds are no part of a story
	default:
		return fmt.Sprint(sample.Value)
	}
	text := fmt.Sprintf("sum %.0f", sample.Value)
	for i, n := range sample.Counts {
		if n > 0 && i < len(sample.Buckets) {
			text += fmt.Sprintf(", %d up to %v", n, sample.Buckets[i])
		} else if n > 0 {
			text += fmt.Sprintf(", %d above", n)
		}
	}
	return text
}

// deleteQueues deletes one for each line of KIND NAME.
func (s *story) deleteQueues(lines string) {
	for line := range strings.Lines(lines) {
		words := strings.Fields(line)
		ref := apiwrite.Ref{Kind: events.Kind(words[0]), Name: words[1]}
		if ref.Kind == events.KindLocalQueue {
			ref.Namespace = namespace
		}
		s.api.Delete(ref.Kind, s.api.Get(ref), metav1.DeletePropagationBackground)
	}
}
