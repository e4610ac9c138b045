package observe

import (
	"cmp"
	"slices"
	"strconv"

	corev1 "k8s.io/api/core/v1"

	"github.com/docket-queue/docket/events"
	"github.com/docket-queue/docket/internal/api"
	"github.com/docket-queue/docket/internal/jobs"
	"github.com/docket-queue/docket/internal/jobs/podgroup"
)

// IndexItem enters a pod, StatefulSet or LeaderWorkerSet in an index, and returns
// the pod groups that may have changed. The pod itself is kept only if whole is set.
func IndexItem(index *podgroup.Index, item Seen, gone, whole bool) []events.UID {
	o := item.Object
	if item.Kind != podgroup.Pod {
		var parent *podgroup.Parent
		if !gone && !item.Unreadable {
			parent = podgroup.ParentOf(o)
		}
		if parent != nil {
			parent.Templates, parent.StoredBytes = each(parent.PodSets, podSet), jobs.StoredBytes(parent.PodSets...)
		}
		return index.SetParent(item.Kind, o.GetNamespace(), o.GetName(), parent)
	}
	pod := o.(*corev1.Pod)
	m := podgroup.MemberOf(pod)
	if gone || m == nil {
		return index.SetMember(events.UID(pod.UID), nil)
	}
	if !m.Key.FromParent() && m.Live() {
		described := podgroup.PodSetOf(pod, m.Role)
		m.Template, m.StoredBytes = new(podSet(described)), jobs.StoredBytes(described)
	}
	if whole {
		m.Pod = pod
	}
	m.Annotations = only(pod.Annotations, index.KeptAnnotations)
	if whole || m.Key.Kind != podgroup.Pod || pod.Spec.ResourceClaims != nil {
		m.Asks = resourcesOf(&pod.Spec)
	}
	return index.SetMember(m.UID, m)
}

// PodGroup returns a pod group's fact.
func (ob Observer) PodGroup(c *podgroup.Snapshot) *events.Object {
	work := c.Work()
	progress, labels := work.Progress(), work.GetLabels()
	podGroup := &events.PodGroup{MultiPod: c.Kind != podgroup.Pod, FromParent: c.FromParent()}
	job := &events.Job{
		PodGroup: podGroup, Suspended: progress.Suspended, Active: progress.Active, Ready: progress.Ready, Outcome: progress.Outcome,
		WorkloadName: c.WorkloadName(ob.ShortNames), Class: labels[api.PriorityClassLabel],
		Spec: &events.Spec{Queue: labels[api.QueueLabel], MaxSeconds: maxSeconds(labels)},
	}
	tally(c, job)
	job.Start = ob.podGroupStart(c)
	describe := ob.fromPods
	if c.FromParent() {
		describe = ob.fromParent
	}
	storedBytes := describe(c, job)
	job.Spec.PodSets = ob.heeded(job.Spec.PodSets)
	ob.setHashes(job.Spec)
	job.Spec.User = ob.user(c.User(), labels)
	ob.addTimeFields(job.Spec, 0, c.Serves())
	if ob.IgnoreGates {
		job.Spec.GatedBy = ""
	}
	fact := &events.Object{Kind: c.Kind, UID: c.UID, Namespace: c.Namespace, Name: c.Name, Deleting: c.Deleting(), Job: job}
	fact.Labels = ob.metricLabels(events.KindWorkload, work)
	if c.Kind == podgroup.Pod {
		fact.Created = c.Lead.Created
	}
	if needsWorkload(job) && storedBytes > jobs.MaxStoredBytes {
		fact.DecodeError = events.ObjectTooLarge
	}
	return fact
}

// tally notes what a release has to wait for.
func tally(c *podgroup.Snapshot, job *events.Job) {
	for _, m := range c.Members {
		if m.Active() && m.UngatedByHand {
			job.PodGroup.Disputed = api.AdmissionGate
		}
		if m.Lingering() && c.Kind != podgroup.Pod {
			job.PodGroup.Lingers = max(job.PodGroup.Lingers, m.Overdue)
		}
		switch {
		case !m.Waiting():
		case !job.PodGroup.Gated && !m.Stamp.Start:
			job.PodGroup.Gated, job.Stamp = true, m.Stamp
		case m.Stamp != job.Stamp:
			job.PodGroup.Gated, job.Stamp = true, events.Stamp{}
		}
	}
}

// fromParent completes the fact of a set's pod group, and returns the size of its pod sets in a Workload.
func (ob Observer) fromParent(c *podgroup.Snapshot, job *events.Job) (storedBytes int) {
	if c.Parent == nil {
		job.Spec, job.Class, job.PodGroup.Obstacle = &events.Spec{}, "", events.HoldParentMissing
		return 0
	}
	job.PodGroup.Parent, job.Paused = events.UID(c.Parent.UID), c.Total() == 0 || c.Remnant()
	job.PodGroup.Settled = !job.Paused
	job.PodGroup.Resizable = ob.GroupResize && c.Kind == podgroup.Replica
	if c.Parent.Labels[api.OriginLabel] != "" { // its manager has sent the Workload
		job.Prebuilt = job.WorkloadName
	}
	job.Spec.PodSets, job.Spec.GatedBy = c.Parent.Templates, c.Parent.Annotations[api.AdmissionGatedByAnnotation]
	for _, podSet := range c.Parent.PodSets {
		job.PodClass = cmp.Or(job.PodClass, podSet.Template.Spec.PriorityClassName)
	}
	return c.Parent.StoredBytes
}

// fromPods is fromParent for a named group or a single pod.
func (ob Observer) fromPods(c *podgroup.Snapshot, job *events.Job) (storedBytes int) {
	podGroup := job.PodGroup
	job.Prebuilt, job.Spec.GatedBy = clip(c.Lead.Prebuilt), c.Lead.GatedBy
	if c.Kind == podgroup.NamedGroup {
		podGroup.PodSets, podGroup.Fast = c.Roles(), c.Lead.Fast || job.Prebuilt != ""
		podGroup.Renewed = podGroup.Gated && !c.Any(func(m *podgroup.Member) bool { return m.Ended() && m.Finalized })
	}
	if job.Active {
		job.Spec.PodSets = runningPodSets(c, job.Start)
		job.PodClass = c.Lead.PodClass
		return 0
	}
	places, owners, obstacle := c.Assemble()
	podGroup.Obstacle = obstacle
	switch obstacle {
	case events.HoldPodsDisagree:
		podGroup.Disputed = c.Disputed
	case events.HoldTooFewPods:
		podGroup.Disputed = strconv.Itoa(int(c.Total()))
	}
	for _, place := range places {
		podSet := *place.Model.Template
		podSet.Count = place.Count
		job.Spec.PodSets, job.PodClass = append(job.Spec.PodSets, podSet), cmp.Or(job.PodClass, place.Model.PodClass)
		storedBytes += place.Model.StoredBytes
	}
	podGroup.Settled = obstacle == "" && len(owners) == len(c.Live) &&
		!slices.ContainsFunc(owners, func(m *podgroup.Member) bool { return !m.Gated })
	return storedBytes
}
