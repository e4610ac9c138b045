package migration

import (
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"time"

	admissionv1 "k8s.io/api/admissionregistration/v1"
	appsv1 "k8s.io/api/apps/v1"
	batchv1 "k8s.io/api/batch/v1"
	coordinationv1 "k8s.io/api/coordination/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/docket-queue/docket/internal/api"
	"github.com/docket-queue/docket/internal/api/v1beta2"
	"github.com/docket-queue/docket/internal/jobs"
	"github.com/docket-queue/docket/internal/jobs/podgroup"
	"github.com/docket-queue/docket/test/e2e/story"
)

// Kueue's field managers. It updates as the first, and applies as the others.
const (
	kueueManager     = "kueue"
	admissionManager = "kueue-admission"
	readinessManager = "kueue-job-controller-PodsReady"
)

// pool is what the flavors add to a pod.
var pool = map[string]string{"pool": "a"}

// kueue writes objects in the form, and under the field managers, that Kueue
// v0.19.2 was seen to leave them in. Docket's webhooks must be out of the way.
type kueue struct{ *story.Story }

// queue makes a flavor and both queues.
func (k kueue) queue(name string, cpu int64, edits ...func(*v1beta2.ClusterQueueSpec)) {
	k.Helper()
	held := k.GlobalMeta(name)
	held.Finalizers = []string{api.InUseFinalizer}
	cq := &v1beta2.ClusterQueue{ObjectMeta: *held.DeepCopy(), Spec: v1beta2.ClusterQueueSpec{
		NamespaceSelector: &metav1.LabelSelector{},
		ResourceGroups: []v1beta2.ResourceGroup{{
			CoveredResources: []corev1.ResourceName{corev1.ResourceCPU}, Flavors: []v1beta2.FlavorQuotas{k.Quota(name, cpu)},
		}},
	}}
	for _, edit := range edits {
		edit(&cq.Spec)
	}
	k.Create(&v1beta2.ResourceFlavor{ObjectMeta: held, Spec: v1beta2.ResourceFlavorSpec{NodeLabels: pool}}, cq,
		&v1beta2.LocalQueue{ObjectMeta: k.Meta(name), Spec: v1beta2.LocalQueueSpec{ClusterQueue: cq.Name}})
}

func (k kueue) create(w *v1beta2.Workload) *v1beta2.Workload {
	k.Helper()
	k.Must(k.Client.Create(k.Context(), w, client.FieldOwner(kueueManager)))
	k.apply(w, readinessManager, v1beta2.WorkloadStatus{Conditions: conditions(condition(api.ConditionPodsReady, false, "WaitForStart"))})
	return w
}

// apply sends the labels and annotations along with a status, as Kueue does.
func (k kueue) apply(w *v1beta2.Workload, manager string, status v1beta2.WorkloadStatus) {
	k.Helper()
	body, err := json.Marshal(map[string]any{
		"apiVersion": v1beta2.GroupVersion.String(), "kind": "Workload", "status": status,
		"metadata": metav1.ObjectMeta{Name: w.Name, Labels: w.Labels, Annotations: w.Annotations},
	})
	k.Must(err)
	w.Status = v1beta2.WorkloadStatus{} // or the reply would be read over it
	k.Must(
		k.Client.Status().Patch(
			k.Context(),
			w,
			client.RawPatch(types.ApplyYAMLPatchType, body),
			client.FieldOwner(manager),
			client.ForceOwnership,
		),
	)
}

func condition(conditionType string, is bool, reason string) metav1.Condition {
	status := map[bool]metav1.ConditionStatus{true: metav1.ConditionTrue, false: metav1.ConditionFalse}[is]
	return metav1.Condition{
		Type:               conditionType,
		Status:             status,
		Reason:             reason,
		Message:            "as found",
		ObservedGeneration: 1,
		LastTransitionTime: metav1.Now(),
	}
}

func conditions(list ...metav1.Condition) []metav1.Condition { return list }

// reservation is the status of a Workload with quota for so many pods.
func (k kueue) reservation(w *v1beta2.Workload, count int32) v1beta2.WorkloadStatus {
	queue := k.Global(w.Spec.QueueName)
	return v1beta2.WorkloadStatus{
		Conditions: conditions(condition(api.ConditionQuotaReserved, true, "QuotaReserved")),
		Admission: &v1beta2.Admission{ClusterQueue: queue, PodSetAssignments: []v1beta2.PodSetAssignment{{
			Name: w.Spec.PodSets[0].Name, Count: &count, Flavors: v1beta2.FlavorsByResource{corev1.ResourceCPU: queue},
			ResourceUsage: corev1.ResourceList{corev1.ResourceCPU: *resource.NewQuantity(int64(count), resource.DecimalSI)},
		}}},
	}
}

func (k kueue) admit(w *v1beta2.Workload, count int32) {
	k.Helper()
	status := k.reservation(w, count)
	status.Conditions, status.AdmissionChecks = append(
		status.Conditions,
		condition(api.ConditionAdmitted, true, "Admitted"),
	), w.Status.AdmissionChecks
	k.apply(w, admissionManager, status)
}

func (k kueue) ready(w *v1beta2.Workload) {
	k.Helper()
	k.apply(w, readinessManager, v1beta2.WorkloadStatus{Conditions: conditions(condition(api.ConditionPodsReady, true, "Started"))})
}

// preempt leaves the admission on, as it is until the pods have stopped.
func (k kueue) preempt(w *v1beta2.Workload) {
	k.Helper()
	k.apply(w, admissionManager, v1beta2.WorkloadStatus{
		Admission: w.Status.Admission,
		Conditions: append(
			w.Status.Conditions,
			condition(api.ConditionEvicted, true, "Preempted"),
			condition(api.ConditionPreempted, true, "InClusterQueue"),
		),
		SchedulingStats: &v1beta2.SchedulingStats{Evictions: []v1beta2.EvictionCount{{Reason: "Preempted", Count: 1}}},
	})
}

// release takes an admission off by leaving it out, which works only if no other
// field manager has a part in it.
func (k kueue) release(w *v1beta2.Workload) {
	k.Helper()
	carried := slices.DeleteFunc(slices.Clone(w.Status.Conditions), func(c metav1.Condition) bool {
		return c.Type == api.ConditionQuotaReserved || c.Type == api.ConditionAdmitted || c.Type == api.ConditionWaitingForReplacementPods
	})
	k.apply(w, admissionManager, v1beta2.WorkloadStatus{
		Conditions: append(
			carried,
			condition(api.ConditionQuotaReserved, false, "Pending"),
			condition(api.ConditionAdmitted, false, "NoReservation"),
		),
		AdmissionChecks: w.Status.AdmissionChecks,
		SchedulingStats: w.Status.SchedulingStats,
	})
	if w.Status.Admission != nil {
		k.Fatalf("an apply as %s left the admission on %s, whose field managers are %+v", admissionManager, w.Name, w.ManagedFields)
	}
}

// job makes a suspended Job and its Workload.
func (k kueue) job(name, queue string, count, minCount, priority int32) (*batchv1.Job, *v1beta2.Workload) {
	k.Helper()
	job := k.NewJob(name, queue, count)
	podSet := v1beta2.PodSet{
		Name: v1beta2.DefaultPodSetName, Count: count,
		TopologyRequest: &v1beta2.PodSetTopologyRequest{PodIndexLabel: new(batchv1.JobCompletionIndexAnnotation)},
	}
	job.Spec.Suspend = new(true)
	if minCount > 0 {
		job.Annotations, podSet.MinCount = map[string]string{api.MinParallelismAnnotation: fmt.Sprint(minCount)}, &minCount
	}
	k.Create(job)
	podSet.Template = corev1.PodTemplateSpec{
		ObjectMeta: metav1.ObjectMeta{Labels: map[string]string{batchv1.JobNameLabel: name}},
		Spec:       job.Spec.Template.Spec,
	}
	w := &v1beta2.Workload{
		ObjectMeta: k.Meta(jobs.WorkloadName(jobs.Of(job), false)),
		Spec:       v1beta2.WorkloadSpec{QueueName: queue, Priority: &priority, PodSets: []v1beta2.PodSet{*podSet.DeepCopy()}},
	}
	w.Finalizers, w.Labels = []string{api.InUseFinalizer}, map[string]string{api.JobUIDLabel: string(job.UID)}
	w.OwnerReferences = []metav1.OwnerReference{*metav1.NewControllerRef(job, batchv1.SchemeGroupVersion.WithKind("Job"))}
	return job, k.create(w)
}

// placed adds what a start adds to a pod.
func (k kueue) placed(meta *metav1.ObjectMeta, spec *corev1.PodSpec, w *v1beta2.Workload) {
	metav1.SetMetaDataAnnotation(meta, api.WorkloadAnnotation, w.Name)
	metav1.SetMetaDataLabel(meta, api.PodSetLabel, w.Spec.PodSets[0].Name)
	metav1.SetMetaDataLabel(meta, api.LocalQueueLabel, w.Spec.QueueName)
	metav1.SetMetaDataLabel(meta, api.ClusterQueueLabel, k.Global(w.Spec.QueueName))
	spec.NodeSelector, spec.SchedulingGates = maps.Clone(pool), nil
	for _, check := range w.Status.AdmissionChecks {
		for _, update := range check.PodSetUpdates {
			maps.Copy(spec.NodeSelector, update.NodeSelector)
		}
	}
}

func edit[T client.Object](k kueue, o T, change func()) {
	k.Helper()
	before := client.MergeFrom(o.DeepCopyObject().(T))
	change()
	k.Must(k.Client.Patch(k.Context(), o, before, client.FieldOwner(kueueManager)))
}

// run admits so many of a Job's pods, and starts it.
func (k kueue) run(job *batchv1.Job, w *v1beta2.Workload, count int32) {
	k.Helper()
	k.admit(w, count)
	edit(k, job, func() {
		job.Spec.Suspend, job.Spec.Parallelism = new(false), &count
		k.placed(&job.Spec.Template.ObjectMeta, &job.Spec.Template.Spec, w)
	})
	k.Runs(job.Name)
	k.ready(w)
}

var gates = []corev1.PodSchedulingGate{{Name: api.AdmissionGate}, {Name: api.TopologyGate}}

func ownerOf(kind, apiVersion string, o client.Object) metav1.OwnerReference {
	return metav1.OwnerReference{APIVersion: apiVersion, Kind: kind, Name: o.GetName(), UID: o.GetUID()}
}

// group makes gated pods and their Workload, which has no job-uid label.
func (k kueue) group(g story.Group) (members []*corev1.Pod, w *v1beta2.Workload) {
	k.Helper()
	w = &v1beta2.Workload{ObjectMeta: k.Meta(g.Name), Spec: v1beta2.WorkloadSpec{QueueName: g.Queue, Priority: new(int32(0))}}
	w.Finalizers, w.Annotations = []string{api.InUseFinalizer}, map[string]string{api.GroupWorkloadAnnotation: "true"}
	for i := range g.Size {
		pod := g.Pod(k.Meta(fmt.Sprint(g.Name, "-", i)))
		pod.Labels[api.ManagedKey], pod.Finalizers, pod.Spec.SchedulingGates = "true", []string{api.ManagedKey}, slices.Clone(gates)
		defaulted := pod.DeepCopy()
		k.Must(k.Client.Create(k.Context(), defaulted, client.DryRunAll))
		pod.Annotations[api.RoleHashAnnotation] = podgroup.RoleHash(&defaulted.Spec)
		k.Create(pod)
		members, w.OwnerReferences = append(members, pod), append(w.OwnerReferences, ownerOf("Pod", "v1", pod))
	}
	w.Spec.PodSets = []v1beta2.PodSet{
		{
			Name:            members[0].Annotations[api.RoleHashAnnotation],
			Count:           int32(g.Size),
			Template:        corev1.PodTemplateSpec{Spec: *members[0].Spec.DeepCopy()},
			TopologyRequest: &v1beta2.PodSetTopologyRequest{PodIndexLabel: new(api.Prefix + "pod-group-pod-index")},
		},
	}
	return members, k.create(w)
}

func (k kueue) runPods(members []*corev1.Pod, w *v1beta2.Workload) {
	k.Helper()
	k.admit(w, int32(len(members)))
	for _, pod := range members {
		edit(k, pod, func() { k.placed(&pod.ObjectMeta, &pod.Spec, w) })
	}
	k.PodsRun(members...)
	k.ready(w)
}

// statefulSet makes one whose pods are marked as a group. Its Workload has no
// finalizer, and the pods among its owners. The gates are in the template,
// since no webhook is there to add them.
func (k kueue) statefulSet(name, queue string, replicas int32) (members []*corev1.Pod, w *v1beta2.Workload) {
	k.Helper()
	template := story.Template()
	template.Labels, template.Annotations = map[string]string{
		"app": name,
	}, map[string]string{
		api.SuspendingParentAnnotation: api.StatefulSetFramework,
	}
	template.Spec.RestartPolicy, template.Spec.TerminationGracePeriodSeconds, template.Spec.SchedulingGates = corev1.RestartPolicyAlways, new(
		int64(1),
	), slices.Clone(
		gates,
	)
	set := &appsv1.StatefulSet{ObjectMeta: k.Meta(name), Spec: appsv1.StatefulSetSpec{
		Replicas:            &replicas,
		Selector:            &metav1.LabelSelector{MatchLabels: template.Labels},
		Template:            template,
		PodManagementPolicy: appsv1.ParallelPodManagement,
	}}
	set.Labels = map[string]string{api.QueueLabel: queue}
	k.Create(set)
	snapshot := podgroup.Snapshot{
		Group: &podgroup.Group{Key: podgroup.Key{Kind: podgroup.StatefulSet, Name: name}, Parent: podgroup.ParentOf(set)},
	}
	w = &v1beta2.Workload{
		ObjectMeta: k.Meta(snapshot.WorkloadName(false)),
		Spec: v1beta2.WorkloadSpec{QueueName: queue, Priority: new(int32(0)), PodSets: []v1beta2.PodSet{{
			Name: v1beta2.DefaultPodSetName, Count: replicas, Template: corev1.PodTemplateSpec{Spec: set.Spec.Template.Spec},
			TopologyRequest: &v1beta2.PodSetTopologyRequest{PodIndexLabel: new(appsv1.PodIndexLabel)},
		}}},
	}
	w.Labels, w.OwnerReferences = map[string]string{
		api.JobUIDLabel: string(set.UID),
	}, []metav1.OwnerReference{
		ownerOf("StatefulSet", "apps/v1", set),
	}
	w.Annotations = map[string]string{
		api.GroupWorkloadAnnotation: "true",
		api.OwnerGVKAnnotation:      podgroup.StatefulSetGVK.String(),
		api.OwnerNameAnnotation:     name,
	}
	for i := range replicas {
		pod := &corev1.Pod{ObjectMeta: k.Meta(fmt.Sprint(name, "-", i))}
		k.Eventually(pod.Name+" exists", func() error { return k.Client.Get(k.Context(), client.ObjectKeyFromObject(pod), pod) })
		edit(k, pod, func() {
			maps.Copy(pod.Labels, map[string]string{api.ManagedKey: "true", api.QueueLabel: queue})
			maps.Copy(pod.Annotations, map[string]string{
				api.GroupNameKey: w.Name, api.PrebuiltWorkloadKey: w.Name, api.GroupTotalAnnotation: fmt.Sprint(replicas),
				api.FastAdmissionAnnotation: "true", api.ServingAnnotation: "true", api.RoleHashAnnotation: v1beta2.DefaultPodSetName,
			})
		})
		members, w.OwnerReferences = append(members, pod), append(w.OwnerReferences, ownerOf("Pod", "v1", pod))
	}
	return members, k.create(w)
}

// nextSecond waits until whatever is created is younger than the object.
func (k kueue) nextSecond(o client.Object) {
	time.Sleep(time.Until(o.GetCreationTimestamp().Add(time.Second)))
}

func (k kueue) lease() *coordinationv1.Lease {
	k.Helper()
	lease := &coordinationv1.Lease{
		ObjectMeta: metav1.ObjectMeta{Namespace: "kueue-system", Name: "c1f6bfd2.kueue.x-k8s.io"},
		Spec: coordinationv1.LeaseSpec{
			HolderIdentity:       new("kueue-0"),
			LeaseDurationSeconds: new(int32(3600)),
			RenewTime:            new(metav1.NowMicro()),
		},
	}
	k.Create(lease)
	return lease
}

// webhooks makes a configuration whose one webhook has no rules, so is never called.
func (k kueue) webhooks() *admissionv1.ValidatingWebhookConfiguration {
	k.Helper()
	hooks := &admissionv1.ValidatingWebhookConfiguration{
		ObjectMeta: metav1.ObjectMeta{Name: "renamed-webhooks"},
		Webhooks: []admissionv1.ValidatingWebhook{{
			Name: "vworkload.kb.io", SideEffects: new(admissionv1.SideEffectClassNone), AdmissionReviewVersions: []string{"v1"},
			ClientConfig: admissionv1.WebhookClientConfig{Service: &admissionv1.ServiceReference{
				Namespace: "kueue-system", Name: "kueue-webhook-service", Path: new("/validate-kueue-x-k8s-io-v1beta2-workload"),
			}},
		}},
	}
	k.Create(hooks)
	return hooks
}

// unhooked waits until the API server has noticed that Docket's webhooks are gone.
func unhooked(s *story.Story) {
	s.Helper()
	s.Eventually("the webhooks are no longer called", func() error {
		return s.Client.Create(s.Context(), &v1beta2.ResourceFlavor{ObjectMeta: s.GlobalMeta("probe")}, client.DryRunAll)
	})
}
