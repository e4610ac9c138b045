package migration

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/docket-queue/docket/internal/api"
	"github.com/docket-queue/docket/internal/api/v1beta2"
	"github.com/docket-queue/docket/internal/jobs/podgroup"
	"github.com/docket-queue/docket/test/e2e/story"
)

func TestTakeOverAndGoBack(t *testing.T) {
	s := story.Alone(t, story.Options{Config: withPods})
	s.Docket.Kill()
	docket(s, 0, uninstall("--webhooks-only"))
	unhooked(s)

	k := kueue{s}
	running := slices.Concat(k.leaveRunning(), k.leaveChecks())
	k.leaveLine()
	evicted := k.leaveEvictions()
	docket(s, 0, []string{"check", "--config", configFile(s, withPods)}, "Nothing stands in the way", "honours all")
	before, history := versions(s, running), s.History()
	startAfresh(s)

	// What Kueue had begun is completed.
	s.Runs("boss", "admitted")
	s.Waits("told")
	s.Waits("stopped")
	for _, name := range []string{"boss", "admitted"} {
		s.Must(story.Want(maps.Equal(s.Job(name).Spec.Template.Spec.NodeSelector, pool), "%s was started off its flavor", name))
	}
	s.Must(story.Want(s.Job("told").Spec.Template.Spec.NodeSelector == nil, "the evicted Job keeps its flavor's node selector"))
	for _, pod := range evicted {
		s.Gone(pod)
	}
	s.Shows("evicted", "WaitingForReplacementPods=True")
	s.Must(story.Want(story.Suspended(s.Job("unchecked")), "a Job was started before its check had passed"))
	k.answer(s.Workload("unchecked"))
	s.Runs("unchecked")

	// The order is by priority, then by age, and not by name.
	line := []string{"urgent", "zulu", "mike", "alpha"}
	for i, last := range append([]string{"head"}, line[:3]...) {
		s.Succeed(last)
		s.Runs(line[i])
	}
	var started []string
	for _, event := range history.Switches() {
		if verb, name, _ := strings.Cut(event, " "); verb == "stop" && name != "told" {
			t.Errorf("Job %s was stopped", name)
		} else if slices.Contains(line, name) {
			started = append(started, name)
		}
	}
	s.Must(story.Want(slices.Equal(started, line), "the waiting Jobs started in the order %q, want %q", started, line))
	s.Uses("main", 7)
	s.Uses("part", 3)
	s.Eventually("Docket has nothing left to write", s.Docket.Idle)
	after := versions(s, running)
	s.Must(story.Want(maps.Equal(before, after), "running work was written to: its versions went from\n%v to\n%v", before, after))

	// Docket can take off what Kueue put on.
	s.Patch(s.Workload("partial"), `{"spec": {"active": false}}`)
	s.WorkloadWhen("partial", "is released", func(w *v1beta2.Workload) error {
		return cmp.Or(
			story.Want(w.Status.Admission == nil, "it has its admission"),
			story.Equal("the parallelism", *s.Job("partial").Spec.Parallelism, 5),
		)
	})
	s.Patch(s.Workload("partial"), `{"spec": {"active": true}}`)
	s.Runs("partial")

	// And Kueue can take off what either put on.
	s.Eventually("Docket has nothing left to write", s.Docket.Idle)
	s.Must(s.Docket.Ingest.Stop())
	docket(s, 0, uninstall("--for-kueue"), "Removed Workload "+s.Namespace+"/evicted", "keep their quota under Kueue")
	unhooked(s)
	for _, name := range []string{"train", "group", "mended", "checked", "unchecked", "partial", "alpha", "boss"} {
		w := s.Workload(name)
		s.Must(
			story.Want(
				w.Status.Admission != nil && slices.Contains(w.Finalizers, api.InUseFinalizer),
				"%s has lost its admission or finalizer",
				name,
			),
		)
		k.release(w)
	}
	for _, name := range []string{"train", "checked", "unchecked", "partial", "alpha", "boss", "told", "stopped"} {
		s.Delete(s.Job(name))
	}
	for _, name := range []string{"group-0", "group-1", "mended-0"} {
		s.Delete(s.Pod(name))
	}
	startAfresh(s)
	s.Delete(&v1beta2.AdmissionCheck{ObjectMeta: s.GlobalMeta("budget")})
}

// versions returns those of some Jobs and their pods, of other pods, and of the
// Workloads of them all.
func versions(s *story.Story, names []string) map[string]string {
	s.Helper()
	found := map[string]string{}
	for _, name := range names {
		w := s.Workload(name)
		found["Workload "+w.Name] = w.ResourceVersion
		var list corev1.PodList
		s.List(&list, client.HasLabels{api.PodSetLabel})
		for _, pod := range list.Items {
			if pod.Annotations[api.WorkloadAnnotation] == w.Name {
				found["Pod "+pod.Name] = pod.ResourceVersion
			}
		}
		if metav1.GetControllerOf(w) != nil { // its controller may still be writing its status
			job := s.Job(name)
			found["Job "+name] = fmt.Sprint(job.Generation, job.Labels, job.Annotations)
		}
	}
	return found
}

func (k kueue) leaveRunning() []string {
	k.queue("main", 7)
	job, w := k.job("train", "main", 2, 0, 0)
	k.run(job, w, 2)
	k.runPods(k.group(story.Group{Name: "group", Queue: "main", Size: 2}))
	k.runPods(k.statefulSet("serve", "main", 2))

	// Docket rewords this condition, so the Workload is written to.
	members, w := k.group(story.Group{Name: "mended", Queue: "main", Size: 1})
	k.runPods(members, w)
	k.apply(
		w,
		"kueue-job-controller",
		v1beta2.WorkloadStatus{Conditions: conditions(condition(api.ConditionWaitingForReplacementPods, false, "PodsReady"))},
	)

	k.queue("part", 3)
	job, w = k.job("partial", "part", 5, 2, 0)
	k.run(job, w, 3)
	return []string{"train", "group", "serve", "partial"}
}

// leaveChecks leaves a Job that has passed its check, and one that waits for it.
func (k kueue) leaveChecks() []string {
	check := &v1beta2.AdmissionCheck{
		ObjectMeta: k.GlobalMeta("budget"),
		Spec:       v1beta2.AdmissionCheckSpec{ControllerName: "example.com/budget"},
	}
	k.Create(check)
	check.Status.Conditions = conditions(condition(api.ConditionActive, true, "Active"))
	k.Must(k.Client.Status().Update(k.Context(), check))
	k.queue("paid", 2, func(spec *v1beta2.ClusterQueueSpec) {
		spec.AdmissionChecksStrategy = &v1beta2.AdmissionChecksStrategy{
			AdmissionChecks: []v1beta2.AdmissionCheckStrategyRule{{Name: check.Name}},
		}
	})
	for _, name := range []string{"checked", "unchecked"} {
		job, w := k.job(name, "paid", 1, 0, 0)
		w.Status.AdmissionChecks = []v1beta2.AdmissionCheckState{
			{Name: check.Name, State: v1beta2.CheckStatePending, LastTransitionTime: metav1.Now()},
		}
		k.Must(k.Client.Status().Update(k.Context(), w, client.FieldOwner(kueueManager)))
		k.apply(w, admissionManager, k.reservation(w, 1))
		if name == "checked" {
			k.answer(w)
			k.run(job, w, 1)
		}
	}
	return []string{"checked"}
}

// answer plays the check's own controller.
func (k kueue) answer(w *v1beta2.Workload) {
	k.apply(w, "budget", v1beta2.WorkloadStatus{AdmissionChecks: []v1beta2.AdmissionCheckState{{
		Name: k.Global("budget"), State: v1beta2.CheckStateReady, LastTransitionTime: metav1.Now(),
		PodSetUpdates: []v1beta2.PodSetUpdate{{Name: v1beta2.DefaultPodSetName, NodeSelector: map[string]string{"zone": "z"}}},
	}}})
}

// leaveLine leaves Jobs waiting behind one that runs. Only those that Kueue has
// tried say why.
func (k kueue) leaveLine() {
	k.queue("line", 1, story.StrictFIFO)
	job, w := k.job("head", "line", 1, 0, 0)
	k.run(job, w, 1)
	_, w = k.job("zulu", "line", 1, 0, 0)
	k.apply(w, admissionManager, v1beta2.WorkloadStatus{Conditions: conditions(condition(api.ConditionQuotaReserved, false, "Pending"))})
	for _, name := range []string{"mike", "alpha"} {
		k.nextSecond(w)
		_, w = k.job(name, "line", 1, 0, 0)
	}
	k.job("urgent", "line", 1, 0, 5)
}

// leaveEvictions leaves each step of a preemption, and an admission whose Job
// has yet to be started. It returns the evicted pods.
func (k kueue) leaveEvictions() []*corev1.Pod {
	k.queue("tight", 5, story.StrictFIFO) // or a victim could slip back in
	told, w := k.job("told", "tight", 1, 0, 0)
	k.run(told, w, 1)
	k.preempt(w)

	_, w = k.job("stopped", "tight", 1, 0, 0)
	k.admit(w, 1)
	k.preempt(w)

	members, w := k.group(story.Group{Name: "evicted", Queue: "tight", Size: 2})
	k.runPods(members, w)
	k.preempt(w)
	for _, member := range members {
		pod := k.Pod(member.Name)
		pod.Status.Conditions = append(pod.Status.Conditions, corev1.PodCondition{
			Type: podgroup.TerminationTarget, Status: corev1.ConditionTrue, Reason: "WorkloadEvictedDueToPreempted",
		})
		pod.Status.Phase = corev1.PodFailed // the stand-in for the nodes would drop that condition as it ends the pod
		k.Must(k.Client.Status().Update(k.Context(), pod, client.FieldOwner(kueueManager)))
		k.Delete(pod)
	}

	_, w = k.job("admitted", "tight", 1, 0, 0)
	k.admit(w, 1)
	k.job("boss", "tight", 4, 0, 9)
	return members
}
