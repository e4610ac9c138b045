package story

import (
	"errors"
	"fmt"
	"maps"
	"slices"

	appsv1 "k8s.io/api/apps/v1"
	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	schedulingv1 "k8s.io/api/scheduling/v1"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/docket-queue/docket/internal/api"
	"github.com/docket-queue/docket/internal/api/v1beta2"
)

// CheckInvariants waits until the story's objects are as they must be once
// Docket is idle. It counts for itself, with none of Docket's logic.
func (s *Story) CheckInvariants() {
	s.Helper()
	s.Eventually("the invariants hold", func() error {
		var (
			jobs     batchv1.JobList
			pods     corev1.PodList
			notices  corev1.EventList
			locals   v1beta2.LocalQueueList
			clusters v1beta2.ClusterQueueList
			errs     []error
		)
		s.List(&jobs)
		s.List(&pods, client.MatchingLabels{api.ManagedKey: "true"})
		s.List(&notices, client.MatchingFields{"reason": "Waiting"})
		s.List(&locals)
		s.Must(s.Client.List(s.Context(), &clusters, client.MatchingLabels{storyLabel: s.Namespace}))
		workloads := s.Workloads()
		for _, w := range workloads {
			done := Is(&w, api.ConditionFinished) || w.DeletionTimestamp != nil
			errs = append(
				errs,
				Want(!done || !slices.Contains(w.Finalizers, api.InUseFinalizer), "Workload %s is done, but has our finalizer", w.Name),
			)
		}
		for _, job := range jobs.Items {
			errs = append(errs, checkJob(&job, workloads, notices.Items))
		}
		for _, pod := range pods.Items {
			errs = append(errs, checkPod(&pod, workloads))
		}
		for _, lq := range locals.Items {
			errs = append(errs, checkLocalQueue(&lq, workloads))
		}
		for _, cq := range clusters.Items {
			errs = append(errs, checkClusterQueue(&cq, locals.Items, workloads))
		}
		return errors.Join(append(errs, checkOwners(workloads, jobs.Items))...)
	})
}

func live(w *v1beta2.Workload) bool {
	return !Is(w, api.ConditionFinished) && (w.Spec.Active == nil || *w.Spec.Active)
}

// onHold is a set that is scaled to 0, and so waits for nothing.
func onHold(w *v1beta2.Workload) bool {
	reserved := meta.FindStatusCondition(w.Status.Conditions, api.ConditionQuotaReserved)
	return reserved != nil && reserved.Reason == "OnHold"
}

func holdsQuota(w *v1beta2.Workload) bool { return live(w) && w.Status.Admission != nil }

func checkJob(job *batchv1.Job, workloads []v1beta2.Workload, notices []corev1.Event) error {
	if job.Labels[api.QueueLabel] == "" {
		return nil
	}
	var admitted, blocked bool
	for _, w := range workloads {
		if metav1.IsControlledBy(&w, job) && holdsQuota(&w) {
			admitted, blocked = Is(&w, api.ConditionAdmitted), Is(&w, "WriteBlocked") || !Is(&w, api.ConditionAdmitted)
		}
	}
	switch {
	case Ended(job):
		return Want(!admitted, "Job %s has ended, but holds quota", job.Name)
	case !Suspended(job):
		return Want(admitted, "Job %s runs without an admission", job.Name)
	case admitted || blocked:
		return Want(blocked, "Job %s is admitted and suspended, and its Workload does not say why", job.Name)
	}
	return Want(slices.ContainsFunc(notices, func(e corev1.Event) bool { return e.InvolvedObject.UID == job.UID }),
		"Job %s waits, and no Event says why", job.Name)
}

func checkPod(pod *corev1.Pod, workloads []v1beta2.Workload) error {
	if pod.DeletionTimestamp != nil {
		return Want(pod.Status.Phase == corev1.PodSucceeded || !slices.Contains(pod.Finalizers, api.ManagedKey),
			"pod %s is deleted, but has our finalizer", pod.Name)
	}
	covers := func(w v1beta2.Workload) bool {
		return holdsQuota(&w) && slices.ContainsFunc(w.OwnerReferences, func(owner metav1.OwnerReference) bool {
			return owner.UID == pod.UID || metav1.IsControlledBy(pod, &metav1.ObjectMeta{UID: owner.UID})
		})
	}
	return Want(!Occupies(pod) || slices.ContainsFunc(workloads, covers), "pod %s runs without an admission", pod.Name)
}

func checkOwners(workloads []v1beta2.Workload, jobs []batchv1.Job) error {
	for _, w := range workloads {
		if w.Annotations[api.GroupWorkloadAnnotation] == "true" {
			continue // it has no controller, and no Job
		}
		owner := metav1.GetControllerOf(&w)
		if uid := w.Labels[api.JobUIDLabel]; uid != "" && holdsQuota(&w) && (owner == nil || owner.Kind == "Job") &&
			!slices.ContainsFunc(jobs, func(job batchv1.Job) bool { return string(job.UID) == uid }) {
			return fmt.Errorf("the Job of Workload %s is gone, but its quota is held", w.Name)
		}
	}
	return nil
}

type pair struct {
	flavor   string
	resource corev1.ResourceName
}

// usage is in thousandths, and has no zeros.
type usage map[pair]int64

func (u usage) add(flavor string, resource corev1.ResourceName, milli int64) {
	if milli != 0 {
		u[pair{flavor, resource}] += milli
	}
}

// charge adds a Workload's admission, less the pods that it has given back.
func (u usage) charge(w *v1beta2.Workload) {
	for i, a := range w.Status.Admission.PodSetAssignments {
		needed := w.Spec.PodSets[i].Count
		for _, r := range w.Status.ReclaimablePods {
			if r.Name == a.Name {
				needed -= r.Count
			}
		}
		for resource, total := range a.ResourceUsage {
			u.add(a.Flavors[resource], resource, total.MilliValue()/int64(max(*a.Count, 1))*int64(min(needed, *a.Count)))
		}
	}
}

func clusterUsage(flavors []v1beta2.FlavorUsage) usage {
	u := usage{}
	for _, f := range flavors {
		for _, r := range f.Resources {
			u.add(f.Name, r.Name, r.Total.MilliValue())
		}
	}
	return u
}

func localUsage(flavors []v1beta2.LocalQueueFlavorUsage) usage {
	u := usage{}
	for _, f := range flavors {
		for _, r := range f.Resources {
			u.add(f.Name, r.Name, r.Total.MilliValue())
		}
	}
	return u
}

// tally is the numbers in a queue's status.
type tally struct {
	pending, reserving, admitted int32
	reserved, used               usage
}

func recount(workloads []v1beta2.Workload, belongs func(*v1beta2.Workload) bool) tally {
	t := tally{reserved: usage{}, used: usage{}}
	for _, w := range workloads {
		switch {
		case !live(&w) || !belongs(&w):
		case w.Status.Admission != nil:
			t.reserving++
			t.reserved.charge(&w)
			if Is(&w, api.ConditionAdmitted) {
				t.admitted++
				t.used.charge(&w)
			}
		case !onHold(&w):
			t.pending++
		}
	}
	return t
}

func (t tally) check(queue string, want tally) error {
	same := t.pending == want.pending && t.reserving == want.reserving && t.admitted == want.admitted &&
		maps.Equal(t.reserved, want.reserved) && maps.Equal(t.used, want.used)
	return Want(same, "%s shows %+v, but a recount gives %+v", queue, t, want)
}

func checkLocalQueue(lq *v1beta2.LocalQueue, workloads []v1beta2.Workload) error {
	s := lq.Status
	shown := tally{
		s.PendingWorkloads,
		s.ReservingWorkloads,
		s.AdmittedWorkloads,
		localUsage(s.FlavorsReservation),
		localUsage(s.FlavorsUsage),
	}
	return shown.check("LocalQueue "+lq.Name, recount(workloads, func(w *v1beta2.Workload) bool { return w.Spec.QueueName == lq.Name }))
}

func checkClusterQueue(cq *v1beta2.ClusterQueue, locals []v1beta2.LocalQueue, workloads []v1beta2.Workload) error {
	counted := recount(workloads, func(w *v1beta2.Workload) bool {
		if w.Status.Admission != nil {
			return w.Status.Admission.ClusterQueue == cq.Name
		}
		return slices.ContainsFunc(locals, func(lq v1beta2.LocalQueue) bool {
			return lq.Name == w.Spec.QueueName && lq.Spec.ClusterQueue == cq.Name
		})
	})
	s := cq.Status
	shown := tally{
		s.PendingWorkloads,
		s.ReservingWorkloads,
		s.AdmittedWorkloads,
		clusterUsage(s.FlavorsReservation),
		clusterUsage(s.FlavorsUsage),
	}
	return errors.Join(shown.check("ClusterQueue "+cq.Name, counted), checkLimits(cq, counted.reserved),
		Want(cq.DeletionTimestamp == nil || counted.reserving > 0, "ClusterQueue %s is deleted and unused, but still there", cq.Name))
}

// checkLimits checks a queue's own limits, and not its cohort's. A story that
// lowers a quota below its use has to raise it again.
func checkLimits(cq *v1beta2.ClusterQueue, reserved usage) error {
	for _, group := range cq.Spec.ResourceGroups {
		for _, f := range group.Flavors {
			for _, r := range f.Resources {
				limit := r.NominalQuota.MilliValue()
				if r.BorrowingLimit != nil {
					limit += r.BorrowingLimit.MilliValue()
				} else if cq.Spec.CohortName != "" {
					continue
				}
				if have := reserved[pair{f.Name, r.Name}]; have > limit {
					return fmt.Errorf("ClusterQueue %s holds %dm of %s in %s, over its limit of %dm", cq.Name, have, r.Name, f.Name, limit)
				}
			}
		}
	}
	return nil
}

// sweep deletes the story's objects and waits until they are gone, which shows
// that no finalizer is left. The namespace stays, as deleting one is slow.
func (s *Story) sweep() {
	s.Helper()
	inNamespace := &client.ListOptions{Namespace: s.Namespace}
	labelled := new(client.ListOptions).ApplyOptions([]client.ListOption{client.MatchingLabels{storyLabel: s.Namespace}})
	for _, kind := range []struct {
		list  client.ObjectList
		which *client.ListOptions
	}{
		{&batchv1.CronJobList{}, inNamespace},
		{&v1beta2.LocalQueueList{}, inNamespace}, // early, so that nothing more is admitted
		{&batchv1.JobList{}, inNamespace},
		{&appsv1.StatefulSetList{}, inNamespace},
		{&v1beta2.WorkloadList{}, inNamespace},
		{&corev1.PodList{}, inNamespace},
		{&v1beta2.ClusterQueueList{}, labelled},
		{&v1beta2.CohortList{}, labelled},
		{&v1beta2.AdmissionCheckList{}, labelled},
		{&v1beta2.ProvisioningRequestConfigList{}, labelled},
		{&v1beta2.MultiKueueConfigList{}, labelled},
		{&v1beta2.ResourceFlavorList{}, labelled},
		{&v1beta2.TopologyList{}, labelled},
		{&corev1.NodeList{}, labelled},
		{&v1beta2.WorkloadPriorityClassList{}, labelled},
		{&schedulingv1.PriorityClassList{}, labelled},
	} {
		s.Eventually(fmt.Sprintf("the %T is empty", kind.list), func() error {
			s.Must(s.Client.List(s.Context(), kind.list, kind.which))
			items, err := meta.ExtractList(kind.list)
			for _, item := range items {
				o := item.(client.Object)
				err = fmt.Errorf("%s remains, with the finalizers %q", o.GetName(), o.GetFinalizers())
				if o.GetDeletionTimestamp() == nil {
					s.Must(
						client.IgnoreNotFound(
							s.Client.Delete(s.Context(), o, client.PropagationPolicy(metav1.DeletePropagationBackground)),
						),
					)
				}
			}
			return err
		})
	}
}
