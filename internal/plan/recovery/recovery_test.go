package recovery_test

import (
	"encoding/json"
	"strconv"
	"strings"
	"testing"
	"time"

	jsonpatch "gopkg.in/evanphx/json-patch.v4"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/docket-queue/docket/events"
	"github.com/docket-queue/docket/internal/api"
	"github.com/docket-queue/docket/internal/kube/apiwrite"
	"github.com/docket-queue/docket/internal/ledger"
	"github.com/docket-queue/docket/internal/observe"
	"github.com/docket-queue/docket/internal/plan/cache"
	"github.com/docket-queue/docket/internal/plan/writequeue"
)

var deleted = time.Date(2026, 3, 1, 9, 0, 0, 0, time.UTC)

// scene is a write queue that knows a terminating pod.
type scene struct {
	*testing.T
	state   *ledger.State
	queue   *writequeue.Queue
	pod     *corev1.Pod
	version int
}

func newScene(t *testing.T, phase corev1.PodPhase) *scene {
	s := &scene{T: t, state: ledger.New(), pod: &corev1.Pod{
		ObjectMeta: metav1.ObjectMeta{
			Namespace:   "lab",
			Name:        "train",
			UID:         "uid",
			Annotations: map[string]string{api.SafeToForceAnnotation: "true"},
			Finalizers: []string{
				"example.com/keep",
			},
			DeletionTimestamp:          &metav1.Time{Time: deleted},
			DeletionGracePeriodSeconds: new(int64(30)),
		},
		Spec:   corev1.PodSpec{NodeName: "dead"},
		Status: corev1.PodStatus{Phase: phase, Conditions: []corev1.PodCondition{{Type: corev1.PodReady}}},
	}}
	s.state.Observe(&events.Fact{Config: &events.Config{FailureRecovery: true}})
	s.queue = writequeue.New(s.state, cache.New())
	s.queue.Watched(s.read(apiwrite.KindTerminatingPod, s.pod.DeepCopy()), false)
	return s
}

func (s *scene) read(kind events.Kind, o metav1.Object) *cache.Object {
	s.version++
	o.SetResourceVersion(strconv.Itoa(s.version))
	return cache.NewObject(observe.Seen{Kind: kind, Object: o})
}

func (s *scene) node(name string, unreachable bool) {
	s.queue.Watched(s.read(apiwrite.KindUnreachableNode, &corev1.Node{ObjectMeta: metav1.ObjectMeta{Name: name}}), !unreachable)
}

func at(since time.Duration) events.Time { return events.TimeOf(deleted.Add(since)) }

func (s *scene) expectNothing(since time.Duration) {
	s.Helper()
	if r := s.queue.Next(at(since)); r != nil {
		s.Fatalf("after %s, the plan is to %s", since, r.Doing)
	}
}

// serve carries out all writes, and returns them in words.
func (s *scene) serve(since time.Duration) string {
	s.Helper()
	var done []string
	for r := s.queue.Next(at(since)); r != nil && len(done) < 10; r = s.queue.Next(at(since)) {
		if event, ok := r.Body.(*corev1.Event); ok {
			done = append(done, event.Type+" "+event.Reason)
			s.queue.Done(r, writequeue.Outcome{}, at(since))
			continue
		}
		if c := r.Confirm; c == nil || c.Due(at(time.Minute)-1) || !c.Due(at(time.Minute)) || c.Object.Name != "dead" {
			s.Fatalf("the write to %s is confirmed by %+v", r.Doing, c)
		}
		if options, ok := r.Body.(*metav1.DeleteOptions); ok && *options.Preconditions.UID == s.pod.UID {
			s.pod.DeletionGracePeriodSeconds = options.GracePeriodSeconds
			done = append(done, "delete")
		} else {
			s.patch(r.Body)
			done = append(done, "mark "+string(s.pod.Status.Phase))
		}
		s.queue.Done(r, writequeue.Outcome{Object: s.read(apiwrite.KindTerminatingPod, s.pod.DeepCopy())}, at(since))
	}
	return strings.Join(done, ", ")
}

func (s *scene) patch(body any) {
	before, _ := json.Marshal(s.pod)
	change, _ := json.Marshal(body)
	after, err := jsonpatch.MergePatch(before, change)
	if err != nil || json.Unmarshal(after, s.pod) != nil {
		s.Fatalf("cannot apply %s: %v", change, err)
	}
}

func TestAPodThatAFinalizerKeepsIsForcedOutOnce(t *testing.T) {
	for phase, ends := range map[corev1.PodPhase]string{corev1.PodRunning: "Failed", corev1.PodSucceeded: "Succeeded"} {
		s := newScene(t, phase)
		s.node("dead", true)
		s.expectNothing(59 * time.Second)
		if wake := s.queue.Wake(); wake != at(time.Minute) {
			t.Errorf("it looks again at %v", wake.Std())
		}
		if got, want := s.serve(time.Minute), "mark "+ends+", delete, Warning KueueForcefullyDeleted"; got != want {
			t.Errorf("the writes are %q, not %q", got, want)
		}
		if c := s.pod.Status.Conditions; len(c) != 2 || c[1].Type != "KueueFailureRecovery" || c[1].Reason != "KueueForcefullyDeleted" {
			t.Errorf("the conditions are %+v", c)
		}
		s.queue = writequeue.New(s.state, cache.New())
		s.queue.Watched(s.read(apiwrite.KindTerminatingPod, s.pod.DeepCopy()), false)
		s.node("dead", true)
		s.expectNothing(time.Hour)
	}
}

func TestAPodIsLeftAloneUnlessItsNodeIsUnreachable(t *testing.T) {
	s := newScene(t, corev1.PodRunning)
	s.node("other", true)
	s.node("dead", true)
	s.expectNothing(0)
	s.node("dead", false)
	s.expectNothing(time.Hour)
	s.node("dead", true)
	if got := s.serve(time.Hour); !strings.HasPrefix(got, "mark Failed, delete") {
		t.Errorf("the writes are %q", got)
	}
}

func TestAPodMayWithdrawItsConsent(t *testing.T) {
	s := newScene(t, corev1.PodRunning)
	s.node("dead", true)
	s.pod.Annotations[api.SafeToForceAnnotation] = "false"
	s.queue.Watched(s.read(apiwrite.KindTerminatingPod, s.pod), false)
	s.expectNothing(time.Hour)
}
