// Package podgroup is the adapter for work whose pods Docket gates one by one: single
// pods, pod groups, StatefulSets and the replicas of a LeaderWorkerSet.
//
// The pods that share a Workload are a pod group. The log holds one fact for each
// pod group, of counts only, so a pod group looks to the ledger like any other job.
package podgroup

import (
	"cmp"
	"maps"
	"slices"
	"strconv"
	"strings"

	corev1 "k8s.io/api/core/v1"

	"github.com/docket-queue/docket/events"
	"github.com/docket-queue/docket/internal/api"
	"github.com/docket-queue/docket/internal/api/v1beta2"
	"github.com/docket-queue/docket/internal/jobs"
)

// TerminationTarget is the condition that tells a pod why Docket deletes it.
const TerminationTarget corev1.PodConditionType = "TerminationTarget"

// ConditionQueued is false on a pod that cannot be queued until someone acts.
const ConditionQueued corev1.PodConditionType = "docket-queue.github.io/Queued"

// Member is what is kept of a queued pod.
type Member struct {
	Key     Key
	UID     events.UID
	Name    string
	Created events.Time
	Labels  map[string]string
	Role    string
	shape   string // what its pod set is ordered by
	Stamp   events.Stamp
	Record  string // of its start, not yet verified

	// Total is 0 if the annotation is no count.
	Total                       int32
	Prebuilt, GatedBy, PodClass string
	Fast, Serving, NotRetriable bool
	OfDeployment                bool
	User                        string

	Gated, Finalized, Ready bool
	Phase                   corev1.PodPhase
	Terminating             bool
	// Overdue is when a terminating pod no longer counts as running.
	Overdue events.Time
	// Restored means that it is a gated copy of a pod that had been started, as from a backup.
	Restored bool
	// MarkedForStop means that Docket is stopping it.
	MarkedForStop bool
	// UngatedByHand means that it has lost its gate, and has none of the marks of a start.
	UngatedByHand bool
	// Succeeded means that it did its work, and was not merely deleted.
	Succeeded bool

	// Template is its fact as a pod set, if it is Live and has no parent. StoredBytes is what that takes in a Workload.
	Template    *events.PodSet
	StoredBytes int
	// Annotations has only the index's KeptAnnotations.
	Annotations map[string]string
	// Pod is nil in ingest.
	Pod *corev1.Pod
	// Asks is the fact of its resources. Ingest leaves it out for a pod without claims that is queued by itself.
	Asks events.Pod
}

// MemberOf returns nil for a pod that is no part of a pod group. It leaves Template and Pod unset.
func MemberOf(pod *corev1.Pod) *Member {
	key, role, keyed := keyOf(pod)
	if !keyed || pod.Labels[api.ManagedKey] != "true" {
		return nil
	}
	notes := pod.Annotations
	m := &Member{
		Key:      key,
		UID:      events.UID(pod.UID),
		Name:     pod.Name,
		Created:  events.TimeOf(pod.CreationTimestamp.Time),
		Labels:   pod.Labels,
		Role:     role,
		shape:    cmp.Or(notes[ShapeAnnotation], role),
		Stamp:    jobs.StampOf(pod),
		Record:   notes[jobs.RecordAnnotation],
		Total:    1,
		PodClass: pod.Spec.PriorityClassName,
		Prebuilt: cmp.Or(
			notes[api.PrebuiltWorkloadKey],
			pod.Labels[api.PrebuiltWorkloadKey],
		),
		GatedBy:       notes[api.AdmissionGatedByAnnotation],
		Gated:         IsGated(pod),
		Finalized:     slices.Contains(pod.Finalizers, api.ManagedKey),
		Phase:         pod.Status.Phase,
		Ready:         jobs.PodReady(pod),
		MarkedForStop: jobs.PodIs(pod, TerminationTarget),
		Terminating:   pod.DeletionTimestamp != nil,
	}
	m.OfDeployment, m.User = notes[api.SuspendingParentAnnotation] == api.DeploymentFramework, notes[api.UserAnnotation]
	m.Restored = m.Gated && notes[api.WorkloadAnnotation] != ""
	if key.Kind == NamedGroup {
		total, err := strconv.ParseInt(notes[api.GroupTotalAnnotation], 10, 32)
		m.Total = int32(max(total, 0))
		if err != nil {
			m.Total = 0
		}
		m.Fast, m.Serving = notes[api.FastAdmissionAnnotation] == "true", notes[api.ServingAnnotation] == "true"
		m.NotRetriable = notes[api.RetriableAnnotation] == "false"
	}
	m.UngatedByHand = !m.Gated && !m.Stamp.Start && pod.Labels[api.PodSetLabel] == "" && notes[api.WorkloadAnnotation] == ""
	m.Succeeded = m.Phase == corev1.PodSucceeded && !m.Serving && !key.FromParent()
	if m.Terminating {
		grace := events.Second * events.Duration(min(*cmp.Or(pod.DeletionGracePeriodSeconds, new(int64)), maxGrace))
		due := events.TimeOf(pod.DeletionTimestamp.Time)
		m.Overdue = due.Add(grace)
		m.Succeeded = m.Succeeded && (key.Kind == Pod || m.Finalized) && !endedAfter(pod, due.Add(-grace))
	}
	if key.Kind != Pod && m.Ended() && !m.Finalized && !m.Terminating {
		return nil // it is done with, and must not count toward a later group of this name
	}
	return m
}

// maxGrace, in seconds, keeps a deadline from overflowing.
const maxGrace = 1 << 32

// endedAfter tells a pod that exited cleanly on SIGTERM from one that was
// deleted once it had succeeded.
func endedAfter(pod *corev1.Pod, deletion events.Time) bool {
	return slices.ContainsFunc(pod.Status.ContainerStatuses, func(c corev1.ContainerStatus) bool {
		ended := c.State.Terminated
		return ended != nil && (events.TimeOf(ended.FinishedAt.Time) > deletion || jobs.PodIs(pod, TerminationTarget))
	})
}

// IsGated reports whether a pod waits for its admission.
func IsGated(pod *corev1.Pod) bool {
	return slices.Contains(pod.Spec.SchedulingGates, corev1.PodSchedulingGate{Name: api.AdmissionGate})
}

// Ended reports whether the pod's containers are done.
func (m *Member) Ended() bool { return m.Phase == corev1.PodSucceeded || m.Phase == corev1.PodFailed }

// Waiting reports whether the pod is gated and may yet run.
func (m *Member) Waiting() bool { return m.Gated && !m.Ended() && !m.Terminating }

// Active reports whether the pod has been let run, and has not begun to stop.
func (m *Member) Active() bool { return !m.Gated && !m.Ended() && !m.Terminating }

// Lingering reports whether the pod is terminating but still runs.
func (m *Member) Lingering() bool { return m.Terminating && m.Phase == corev1.PodRunning }

// Live reports whether the pod fills a place in its pod group.
func (m *Member) Live() bool { return m.Succeeded || m.Waiting() || m.Active() }

// OtherGates returns a pod's scheduling gates without Docket's.
func OtherGates(spec *corev1.PodSpec) (gates []corev1.PodSchedulingGate) {
	for _, gate := range spec.SchedulingGates {
		if gate.Name != api.AdmissionGate && gate.Name != api.TopologyGate {
			gates = append(gates, gate)
		}
	}
	return gates
}

// PodSetOf describes one pod.
func PodSetOf(pod *corev1.Pod, role string) v1beta2.PodSet {
	set := podSet(role, 1, corev1.PodTemplateSpec{Spec: pod.Spec}, "")
	if jobs.Placed(pod.Annotations) && !IsGated(pod) { // it has run, and its node is not that of the next run
		set.Template.Spec.NodeSelector = maps.Clone(pod.Spec.NodeSelector)
		delete(set.Template.Spec.NodeSelector, corev1.LabelHostname)
	}
	set.TopologyRequest = jobs.TopologyRequest(pod.Annotations, jobs.Ranks{Index: api.PodIndexLabel})
	return set
}

func podSet(name string, count int32, template corev1.PodTemplateSpec, indexLabel string) v1beta2.PodSet {
	template.Spec = jobs.WithUniqueKeys(template.Spec)
	spec := &template.Spec
	spec.SchedulingGates, spec.NodeName, spec.EphemeralContainers = OtherGates(spec), "", nil
	return v1beta2.PodSet{
		Name:            name,
		Count:           count,
		Template:        template,
		TopologyRequest: jobs.TopologyRequest(template.Annotations, jobs.Ranks{Index: indexLabel}),
	}
}

// keyOf finds a set's pods by their own names and labels, so that they stay
// its pod group after they are orphaned.
func keyOf(pod *corev1.Pod) (key Key, role string, found bool) {
	switch pod.Annotations[api.SuspendingParentAnnotation] {
	case api.StatefulSetFramework:
		set := pod.Name[:max(strings.LastIndex(pod.Name, "-"), 0)]
		return setKey(pod.Namespace, cmp.Or(set, pod.Name)), v1beta2.DefaultPodSetName, true
	case api.LeaderWorkerSetFramework:
		index, err := strconv.ParseUint(pod.Labels[LWSIndexLabel], 10, 31)
		role = leaderRole
		if pod.Annotations[LWSLeaderAnnotation] != "" {
			role = workerRole
		}
		return replicaKey(pod.Namespace, pod.Labels[LWSNameLabel], int32(index)), role, err == nil
	}
	if group := cmp.Or(pod.Annotations[api.GroupNameKey], pod.Labels[api.GroupNameKey]); group != "" {
		role = pod.Annotations[api.RoleHashAnnotation]
		if role == "" {
			role = RoleHash(&pod.Spec)
		}
		return groupKey(pod.Namespace, group[:min(len(group), maxName+1)]), role[:min(len(role), maxName+1)], true
	}
	return Key{Kind: Pod, Namespace: pod.Namespace, Name: pod.Name, UID: events.UID(pod.UID)}, v1beta2.DefaultPodSetName, true
}

// maxName is the length of the longest name that an object can have.
const maxName = 253
