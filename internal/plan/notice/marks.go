package notice

import (
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/docket-queue/docket/events"
	"github.com/docket-queue/docket/internal/jobs"
	"github.com/docket-queue/docket/internal/kube/apiwrite"
	"github.com/docket-queue/docket/internal/observe"
	"github.com/docket-queue/docket/internal/plan/cache"
	"github.com/docket-queue/docket/internal/plan/patch"
)

// marks are an object's two annotations. Each is empty if it is absent.
type marks struct{ stopAt, origin string }

func marksOf(o metav1.Object) marks {
	annotations := o.GetAnnotations()
	return marks{annotations[jobs.StopAtAnnotation], annotations[jobs.OriginStopAtAnnotation]}
}

// earlier relies on times in UTC sorting as their texts do.
func earlier(a, b string) string {
	if a == "" || (b != "" && b < a) {
		return b
	}
	return a
}

// after returns the marks that an object should have, if this cluster's log stops it at a time, or at none for 0.
func (m *Marker) after(have marks, at events.Time) marks {
	var own string
	if at != 0 {
		own = m.State.ToCluster(at).Std().UTC().Format(time.RFC3339)
	}
	switch {
	case !m.onWorker:
		return marks{earlier(own, have.origin), have.origin}
	case have.stopAt == have.origin:
		return marks{own, own}
	}
	return marks{earlier(own, have.stopAt), own} // the worker has given notice too
}

// marked reports whether an object has a mark that is this Marker's to remove.
func (m *Marker) marked(o metav1.Object) bool {
	have := marksOf(o)
	return m.after(have, 0) != have
}

// write returns the patch that gives an object its marks, or nil. Those of one that is going no longer matter.
func (m *Marker) write(live *cache.Object, at events.Time) *apiwrite.Write {
	have := marksOf(live.Object)
	want := m.after(have, at)
	if want == have || going(live.Object) {
		return nil
	}
	orNull := func(text string) *string {
		if text == "" {
			return nil
		}
		return &text
	}
	metadata := patch.Guard(live.Object)
	metadata.Annotations = map[string]*string{jobs.StopAtAnnotation: orNull(want.stopAt), jobs.OriginStopAtAnnotation: orNull(want.origin)}
	write := &apiwrite.Write{
		Class: apiwrite.ClassStart, Purpose: apiwrite.ForNotice, Goal: string(live.UID()) + want.stopAt,
		Doing: "set the annotation " + jobs.StopAtAnnotation,
		Verb:  apiwrite.MergePatch, Target: live.Ref(), Body: patch.Metadata(metadata),
		Took: func(reply observe.Seen) bool { return marksOf(reply.Object) == want },
	}
	if at == 0 {
		write.Class, write.Doing = apiwrite.ClassWorkload, "remove the annotation "+jobs.StopAtAnnotation
	}
	return write
}

func going(o metav1.Object) bool {
	pod, isPod := o.(*corev1.Pod)
	return o.GetDeletionTimestamp() != nil || (isPod && (pod.Status.Phase == corev1.PodSucceeded || pod.Status.Phase == corev1.PodFailed))
}
