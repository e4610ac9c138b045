package plan

import (
	"cmp"
	"fmt"
	"strings"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/docket-queue/docket/events"
	"github.com/docket-queue/docket/internal/explain"
)

// NoticeLabel marks the Events that say why a job waits.
const NoticeLabel = "docket-queue.github.io/notice"

// maxEventMessage is just below the most that the Events API takes.
const maxEventMessage = 1000

// notice keeps one Event on a waiting job that says why, for kubectl describe.
// It is watched like any object, so it is made again when it expires.
func (p *Planner) notice(j *liveJob, news explain.Wait) *Write {
	if j.over() || news.Message == "" {
		return nil
	}
	event := j.events("Waiting", news.Message)[0]
	event.Warning = news.Stuck
	switch j.logged.Hold.Cause {
	case events.HoldNestingTooDeep, events.HoldNameTaken:
		event.Reason = string(j.logged.Hold.Cause)
	case events.HoldTooFewPods, events.HoldPodsDisagree, events.HoldBadSize, events.HoldTooManyRoles:
		event.Reason, event.Warning = misfitReason, true
	}
	if news.Reason == misfitReason || news.Reason == checksReason {
		event.Reason = news.Reason
	}
	want := event.Object(p.Now, string(j.GetUID()))
	want.Labels = map[string]string{NoticeLabel: "true"}
	write := &Write{
		Class: ClassEvent, Purpose: ForEvent, Doing: "say why the job waits",
		Verb: Create, Target: Ref{KindEvent, want.Namespace, want.Name}, Body: want,
	}
	live := p.Live.Get(write.Target)
	if live == nil {
		return write
	}
	have := live.Object.(*corev1.Event)
	if have.Message == want.Message && have.Type == want.Type && have.Reason == want.Reason {
		return nil
	}
	write.Verb, write.Body = MergePatch, struct {
		Metadata guardedMeta `json:"metadata"`
		Type     string      `json:"type"`
		Reason   string      `json:"reason"`
		Message  string      `json:"message"`
		First    metav1.Time `json:"firstTimestamp"`
		Last     metav1.Time `json:"lastTimestamp"`
	}{guard(have), want.Type, want.Reason, want.Message, want.FirstTimestamp, want.LastTimestamp}
	write.Took = func(reply *Live) bool { return reply.Object.(*corev1.Event).Message == want.Message }
	return write
}

// Object returns the Event to create. Its name ends in suffix, which must set
// it apart from the object's other Events.
func (e Event) Object(now events.Time, suffix string) *corev1.Event {
	const maxPrefix = 200
	prefix := strings.TrimRight(e.About.Name[:min(len(e.About.Name), maxPrefix)], ".-")
	object := &corev1.Event{
		TypeMeta:       metav1.TypeMeta{APIVersion: "v1", Kind: "Event"},
		ObjectMeta:     metav1.ObjectMeta{Namespace: cmp.Or(e.About.Namespace, metav1.NamespaceDefault), Name: fmt.Sprintf("%s.%s", prefix, suffix)},
		InvolvedObject: e.About, Type: corev1.EventTypeNormal, Reason: e.Reason, Message: explain.Clean(e.Message, maxEventMessage),
		Source: corev1.EventSource{Component: e.Source}, ReportingController: e.Source,
		FirstTimestamp: timeOf(now), LastTimestamp: timeOf(now), Count: 1,
	}
	if e.Warning {
		object.Type = corev1.EventTypeWarning
	}
	return object
}
