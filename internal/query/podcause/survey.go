// Package podcause says why a job's pods do not run, or do not stop, from their statuses and Events.
//
// Give a Survey all pods first, and then the Events that it asks for. It keeps a
// few words of each pod, so the caller can drop each page that it has read.
package podcause

import (
	"cmp"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/types"

	"github.com/docket-queue/docket/internal/explain"
	"github.com/docket-queue/docket/internal/query"
)

const (
	// maxCauses fit on a screen. The pods of any others are counted in a note.
	maxCauses   = 8
	maxExamples = 3
	// maxText has room for kube-scheduler's message about a large cluster.
	maxText = 1000
)

// finding is the cause of one pod, or of the pods that were not created.
type finding struct {
	query.PodCause
	pod string
	uid types.UID
	// vague means that the status does not have the cause, and an Event may.
	vague bool
	// anyDetail means that pods with this message have one cause, whatever their details.
	anyDetail bool
}

func because(reason query.PodReason, message, detail, advice string) *finding {
	detail = explain.Clean(strings.Join(strings.Fields(detail), " "), maxText)
	return &finding{PodCause: query.PodCause{Reason: reason, Message: explain.Clean(message, maxText), Detail: detail, Advice: advice}}
}

// Survey gathers the causes of one job.
type Survey struct {
	job *query.Explanation

	live, ready, succeeded int
	found                  []*finding
	// leaving has the pods that have failed or are terminating in time. They matter only while nothing has replaced them.
	leaving []*finding
	vague   map[types.UID]*finding
	refusal *finding
	partial bool
}

// NewSurvey begins with what the log says of the job.
func NewSurvey(job *query.Explanation) *Survey {
	return &Survey{job: job, vague: map[types.UID]*finding{}}
}

func (s *Survey) stopping() bool {
	return s.job.Status == query.Stopping || s.job.Status == query.Deactivated
}

// AddPod takes one of the job's pods.
func (s *Survey) AddPod(pod *corev1.Pod) {
	var f *finding
	list := &s.found
	switch {
	case pod.DeletionTimestamp != nil:
		f = terminating(pod, s.job.At.Time)
		if f.Reason == query.PodTerminating && !s.stopping() {
			list = &s.leaving
		}
	case pod.Status.Phase == corev1.PodSucceeded:
		s.succeeded++
	case pod.Status.Phase == corev1.PodFailed:
		f, list = failed(pod), &s.leaving
	case s.stopping() && len(pod.Spec.SchedulingGates) > 0: // it waits for the next admission
	case s.stopping():
		f = notDeleted(pod)
	case condition(pod, corev1.PodReady).Status == corev1.ConditionTrue:
		s.live++
		s.ready++
	default:
		s.live++
		f = notReady(pod)
	}
	if f == nil {
		return
	}
	f.pod, f.uid = pod.Name, pod.UID
	*list = append(*list, f)
	if f.vague {
		s.vague[pod.UID] = f
	}
}

// Partial tells the Survey that it has not been given all pods.
func (s *Survey) Partial() { s.partial = true }

// missing is how many more pods the job has quota for. The quota of those that have succeeded may or may not have been given back.
func (s *Survey) missing() int {
	if s.stopping() || s.partial {
		return 0
	}
	return max(s.job.PodCount-s.live, 0)
}

// WantsPodEvents reports whether the Events of some pod may say more than its status.
func (s *Survey) WantsPodEvents() bool { return len(s.vague) > 0 }

// WantsRefusals reports whether pods may be missing because their creation was refused.
func (s *Survey) WantsRefusals() bool {
	return s.missing() > 0 || (s.partial && s.job.Status != query.Running && !s.stopping())
}

// Result groups the pods that have the same cause.
func (s *Survey) Result() query.Pods {
	found, absent := s.found, s.missing()
	if absent > 0 {
		found = slices.Concat(found, s.leaving)
	}
	causes := group(found)
	pods := query.Pods{Ready: s.ready, Total: s.ready + len(found)}
	switch {
	case s.refusal != nil:
		s.refusal.Pods = absent
		pods.Total += absent
		causes = append(causes, s.refusal.PodCause)
	case absent > 0 && len(causes) == 0 && s.job.Status != query.Running && s.job.WaitsFor != waitsForStart:
		c := notCreated(s.job).PodCause
		c.Pods = max(absent-s.succeeded, 1)
		pods.Ready += absent - c.Pods
		causes = append(causes, c)
	}
	if !s.stopping() && !s.partial {
		pods.Total = max(pods.Total, s.job.PodCount)
	}
	slices.SortStableFunc(causes, func(a, b query.PodCause) int { return cmp.Compare(b.Pods, a.Pods) })
	pods.Causes = causes[:min(len(causes), maxCauses)]
	if rest := causes[len(pods.Causes):]; len(rest) > 0 {
		count := 0
		for _, c := range rest {
			count += c.Pods
		}
		pods.Notes = []string{fmt.Sprintf("Pods with other causes, which are not shown: %d", count)}
	}
	return pods
}

// waitsForStart is the WaitsFor of a job that Docket has yet to start, which rightly has no pods.
const waitsForStart = "Start"

// numbers are counts of nodes, ordinals, times and hashes, in which the texts of one cause differ.
var numbers = regexp.MustCompile(`[0-9a-f]*[0-9][0-9a-f]*`)

func group(found []*finding) (causes []query.PodCause) {
	groups := map[string]*query.PodCause{}
	for _, f := range slices.SortedFunc(slices.Values(found), func(a, b *finding) int { return cmp.Compare(a.pod, b.pod) }) {
		key := string(f.Reason) + " " + f.Message
		if !f.anyDetail {
			key += " " + numbers.ReplaceAllString(strings.NewReplacer(f.pod, "", string(f.uid), "").Replace(f.Detail), "")
		}
		c := groups[key]
		if c == nil {
			c = new(f.PodCause)
			groups[key] = c
		}
		c.Pods++
		c.LastSeen = max(c.LastSeen, f.LastSeen)
		if f.anyDetail && len(f.Detail) > len(c.Detail) { // a back-off's text may lack the error
			c.Detail = f.Detail
		}
		if len(c.Examples) < maxExamples {
			c.Examples = append(c.Examples, f.pod)
		}
	}
	for _, key := range slices.Sorted(maps.Keys(groups)) {
		causes = append(causes, *groups[key])
	}
	return causes
}

func condition(pod *corev1.Pod, kind corev1.PodConditionType) corev1.PodCondition {
	for _, c := range pod.Status.Conditions {
		if c.Type == kind {
			return c
		}
	}
	return corev1.PodCondition{}
}

func describe(pod *corev1.Pod) string {
	return "kubectl describe pod " + pod.Name + " -n " + pod.Namespace
}

func notCreated(job *query.Explanation) *finding {
	return because(query.PodNotCreated, "not created yet", "",
		"If that lasts, check that the job's controller runs, and read the status and Events of "+job.String())
}
