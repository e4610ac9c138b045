package e2e

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"testing"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/docket-queue/docket/internal/api"
	"github.com/docket-queue/docket/internal/api/v1beta2"
	"github.com/docket-queue/docket/test/e2e/story"
)

const (
	poolLabel                               = "example.com/pool"
	queuedCondition corev1.PodConditionType = "docket-queue.github.io/Queued"
)

// poolQueue creates a queue whose flavor selects the pool of the same name.
func poolQueue(s *story.Story, name string, cpu int64) {
	s.Helper()
	s.Flavor(name, v1beta2.ResourceFlavorSpec{NodeLabels: map[string]string{poolLabel: name}})
	s.QueueOf(name, []v1beta2.FlavorQuotas{s.Quota(name, cpu)})
}

// lingers returns an error unless the pod is terminating on a node of the pool.
func lingers(pod *corev1.Pod, pool string) error {
	return cmp.Or(
		story.Want(pod.DeletionTimestamp != nil, "pod %s is not deleted", pod.Name),
		story.Want(
			pod.Spec.NodeName != "",
			"pod %s has no node",
			pod.Name,
		),
		story.Equal("its pool", pod.Spec.NodeSelector[poolLabel], pool),
	)
}

// Kueue builds the new Workload from the dying pods, and it can never fit.
func TestGroupIsRebuiltFromNewPodsOnly(t *testing.T) {
	s := story.Shared(t)
	poolQueue(s, "old", 2)
	poolQueue(s, "new", 2)
	old := s.Join(story.Group{Name: "train", Queue: "old", Size: 2, Slow: true}, "old-0", "old-1")
	s.PodsRun(old...)
	first := s.Shows("train", "Admitted=True")
	oldPodsLinger := func() error { return cmp.Or(lingers(s.Pod("old-0"), "old"), lingers(s.Pod("old-1"), "old")) }

	s.Delete(first)
	s.Eventually("the old pods terminate", oldPodsLinger)
	again := story.Group{Name: "train", Queue: "new", Size: 2}
	fresh := s.Join(again, "new-0")
	s.Event(fresh[0], "ErrWorkloadCompose", "all its 2 pods", "terminating ones do not count")
	s.Gone(first)
	s.Must(story.Equal("the number of Workloads", len(s.Workloads()), 0))

	fresh = append(fresh, s.Join(again, "new-1")...)
	s.PodsRun(fresh...)
	second := s.Shows("train", "Admitted=True")
	s.Must(oldPodsLinger())
	var owners []string
	for _, owner := range second.OwnerReferences {
		owners = append(owners, owner.Name)
	}
	slices.Sort(owners)
	template := second.Spec.PodSets[0].Template.Spec
	s.Must(cmp.Or(
		story.Equal("the list of owners", strings.Join(owners, " "), "new-0 new-1"),
		story.Equal("the queue", second.Spec.QueueName, "new"),
		story.Equal("the number of pod sets", len(second.Spec.PodSets), 1),
		story.Equal("the count", second.Spec.PodSets[0].Count, 2),
		story.Equal("the template's node", template.NodeName, ""),
		story.Equal("the number of the template's selectors", len(template.NodeSelector), 0),
		story.Equal("a new pod's pool", s.Pod("new-0").Spec.NodeSelector[poolLabel], "new"),
	))

	s.LetStop(old...)
	s.Uses("old", 0)
	s.Uses("new", 2)
	s.PodsRun(fresh...)
	s.Must(story.Equal("the Workload's UID", s.Workload("train").UID, second.UID))
}

// Kueue deletes the replacement as an excess pod.
func TestReplacementWaitsForTheOldPod(t *testing.T) {
	s := story.Shared(t)
	poolQueue(s, "q", 2)
	group := story.Group{Name: "train", Queue: "q", Size: 2}
	slow := group
	slow.Slow = true
	stays, goes := s.Join(group, "stays")[0], s.Join(slow, "goes")[0]
	s.PodsRun(stays, goes)
	admitted := s.Shows("train", "Admitted=True")

	s.Delete(goes)
	replacement := s.Join(group, "replacement")[0]
	s.WorkloadWhen("train", "has the replacement for an owner", func(w *v1beta2.Workload) error {
		return story.Want(slices.ContainsFunc(w.OwnerReferences, func(o metav1.OwnerReference) bool { return o.UID == replacement.UID }),
			"its owners are %v", w.OwnerReferences)
	})
	s.StayGated(replacement)
	s.Must(lingers(s.Pod("goes"), "q"))

	s.LetStop(goes)
	s.PodsRun(stays, replacement)
	s.Must(story.Equal("the Workload's UID", s.Shows("train", "Admitted=True").UID, admitted.UID))
}

func TestDeletedGroupFreesItsQuota(t *testing.T) {
	story.Parallel(t)
	for _, policy := range []metav1.DeletionPropagation{
		metav1.DeletePropagationBackground, metav1.DeletePropagationForeground, metav1.DeletePropagationOrphan,
	} {
		t.Run(string(policy), func(t *testing.T) {
			s := story.Shared(t)
			s.Queue("q", 2)
			remove := func(group string, pods []*corev1.Pod) {
				workload := s.Workload(group)
				for _, pod := range pods {
					s.Delete(pod, policy)
				}
				for _, pod := range pods {
					s.Gone(pod)
				}
				s.Gone(workload)
			}
			running := s.Join(story.Group{Name: "running", Queue: "q", Size: 2}, "running-0", "running-1")
			s.PodsRun(running...)
			waiting := s.Join(story.Group{Name: "waiting", Queue: "q", Size: 2}, "waiting-0", "waiting-1")
			s.Shows("waiting", "QuotaReserved=False")
			next := s.Join(story.Group{Name: "next", Queue: "q", Size: 2}, "next-0", "next-1")
			s.Shows("next", "QuotaReserved=False")

			remove("waiting", waiting)
			remove("running", running)
			s.PodsRun(next...)
			s.Uses("q", 2)
		})
	}
}

// Kubernetes deletes a namespace's pods before its Workloads, so their
// finalizers must not wait for those.
func TestNamespaceWithGroupsCanBeDeleted(t *testing.T) {
	s := story.Shared(t)
	s.Queue("q", 3)
	running := s.Join(story.Group{Name: "running", Queue: "q", Size: 3}, "running-0", "running-1", "done")
	s.PodsRun(running...)
	s.EndPods([]corev1.Pod{*running[2]}, corev1.PodSucceeded)
	s.Uses("q", 2)
	s.Join(story.Group{Name: "waiting", Queue: "q", Size: 2}, "waiting-0", "waiting-1")
	s.Shows("waiting", "QuotaReserved=False")
	s.Event(s.Join(story.Group{Name: "incomplete", Queue: "q", Size: 2}, "incomplete-0")[0], "ErrWorkloadCompose")

	namespace := &corev1.Namespace{ObjectMeta: metav1.ObjectMeta{Name: s.Namespace}}
	s.Patch(namespace, "{}") // for its UID
	s.Delete(namespace)
	s.Gone(namespace)
	s.Uses("q", 0)
}

// complaint returns a pod's condition Queued as "Status: message", or "".
func complaint(pod *corev1.Pod) string {
	for _, c := range pod.Status.Conditions {
		if c.Type == queuedCondition {
			return fmt.Sprintf("%s: %s", c.Status, c.Message)
		}
	}
	return ""
}

func complainsOf(s *story.Story, pod *corev1.Pod, field string) {
	s.Helper()
	event := s.Event(pod, "ErrWorkloadCompose", "disagree on "+field)
	s.Must(story.Equal("the Event's type", event.Type, corev1.EventTypeWarning))
	s.Eventually("pod "+pod.Name+" names the field", func() error {
		return story.Contains(complaint(s.Pod(pod.Name)), "False: ", "disagree on "+field)
	})
}

func TestMembersDisagree(t *testing.T) {
	story.Parallel(t)
	group := story.Group{Name: "train", Queue: "q", Size: 2}
	for _, c := range []struct {
		name, field string
		odd         story.Group
	}{
		{"size", api.GroupTotalAnnotation, story.Group{Name: "train", Queue: "q", Size: 3}},
		{"queue", api.QueueLabel, story.Group{Name: "train", Queue: "other", Size: 2}},
	} {
		t.Run(c.name, func(t *testing.T) {
			s := story.Shared(t)
			s.Queue("q", 2, story.StrictFIFO)
			first, odd := s.Join(group, "first")[0], s.Join(c.odd, "odd")[0]
			complainsOf(s, first, c.field)
			complainsOf(s, odd, c.field)
			s.Must(story.Equal("the number of Workloads", len(s.Workloads()), 0))

			s.Submit("later", "q", 2)
			s.Succeed("later")
			s.Must(story.Want(story.Gated(s.Pod("first")) && story.Gated(s.Pod("odd")), "a pod of the group is ungated"))

			s.Delete(odd)
			s.Gone(odd)
			second := s.Join(group, "second")[0]
			s.PodsRun(first, second)
			s.Eventually("the condition goes", func() error { return story.Equal("it", complaint(s.Pod("first")), "") })

			// Nor does a latecomer that differs disturb a group that runs.
			late := s.Join(c.odd, "late")[0]
			complainsOf(s, late, c.field)
			s.StayGated(late)
			s.PodsRun(first, second)
		})
	}
}
