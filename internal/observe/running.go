package observe

import (
	"cmp"
	"slices"

	"github.com/docket-queue/docket/events"
	"github.com/docket-queue/docket/internal/jobs/podgroup"
)

// maxVerified bounds the work for a large group whose records are all invalid.
const maxVerified = 8

// podGroupStart returns the record of the youngest pod that runs, and is not being stopped.
func (ob Observer) podGroupStart(c *podgroup.Snapshot) *events.Start {
	tried := 0
	for _, m := range slices.Backward(c.Members) {
		if !m.Active() || m.MarkedForStop || m.Record == "" {
			continue
		}
		tried++
		if start := ob.Key.Verify(m.UID, m.Record); start != nil || tried == maxVerified {
			return start
		}
	}
	return nil
}

// runningPodSets describes a group or single pod that runs. Each pod set asks for
// the most that one of its running pods does, so that a resize shows.
func runningPodSets(c *podgroup.Snapshot, start *events.Start) (podSets []events.PodSet) {
	for _, place := range c.Running() {
		podSet := *place.Model.Template
		podSet.Count = place.Count
		for _, m := range c.Members {
			if m.Active() && m.Role == podSet.Name && !sameAmounts(&m.Template.Pod, &podSet.Pod) {
				podSet.Pod = mostOf(podSet.Pod, &m.Template.Pod)
			}
		}
		podSets = append(podSets, podSet)
	}
	if start == nil {
		return podSets
	}
	for _, a := range start.Admission.PodSets { // some of its pods may have failed since
		if i := slices.IndexFunc(podSets, func(p events.PodSet) bool { return p.Name == a.Name }); i >= 0 {
			podSets[i].Count = max(podSets[i].Count, a.Count)
		}
	}
	return podSets
}

func sameAmounts(a, b *events.Pod) bool {
	same := func(a, b events.Container) bool {
		return slices.Equal(a.Requests, b.Requests) && slices.Equal(a.Limits, b.Limits)
	}
	sameOwn := (a.Resources == nil) == (b.Resources == nil) && (a.Resources == nil || same(*a.Resources, *b.Resources))
	return sameOwn && slices.EqualFunc(a.Containers, b.Containers, same) && slices.EqualFunc(a.InitContainers, b.InitContainers, same)
}

func mostOf(pod events.Pod, other *events.Pod) events.Pod {
	pod.Containers, pod.InitContainers = mostOfEach(pod.Containers, other.Containers), mostOfEach(pod.InitContainers, other.InitContainers)
	if other.Resources != nil {
		pod.Resources = &mostOfEach([]events.Container{*cmp.Or(pod.Resources, other.Resources)}, []events.Container{*other.Resources})[0]
	}
	return pod
}

func mostOfEach(containers, others []events.Container) []events.Container {
	containers = slices.Clone(containers)
	for i, other := range others {
		if i == len(containers) {
			containers = append(containers, other)
		}
		c := &containers[i]
		c.Requests, c.Limits = greater(c.Requests, other.Requests), greater(c.Limits, other.Limits)
	}
	return containers
}

func greater(a, b []events.Quantity) []events.Quantity {
	both := slices.Concat(a, b)
	slices.SortFunc(both, func(x, y events.Quantity) int {
		return cmp.Or(cmp.Compare(x.Resource, y.Resource), cmp.Compare(y.Value, x.Value), cmp.Compare(y.Nanos, x.Nanos))
	})
	return slices.CompactFunc(both, func(x, y events.Quantity) bool { return x.Resource == y.Resource })
}
