package topology

import (
	"cmp"
	"strconv"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/utils/ptr"

	"github.com/docket-queue/docket/events"
	"github.com/docket-queue/docket/internal/api"
	"github.com/docket-queue/docket/internal/plan/reconcile"
)

const noRank = -1

// ranking says how to read a pod's rank: its position in its pod set, from 0.
type ranking struct {
	indexLabel, subGroupLabel string
	pods, subGroups           int64
	// leaders is how many indexes go to another pod set of the same group.
	leaders int64
}

func rankingOf(wl *reconcile.Workload, a *events.PodSetAssignment) ranking {
	r := ranking{pods: int64(a.Count)}
	var group string
	for i := range wl.Object.Spec.PodSets {
		podSet := &wl.Object.Spec.PodSets[i]
		if request := podSet.TopologyRequest; podSet.Name == a.Name && request != nil {
			r.indexLabel = ptr.Deref(request.PodIndexLabel, "")
			r.subGroupLabel = ptr.Deref(request.SubGroupIndexLabel, "")
			r.subGroups = int64(ptr.Deref(request.SubGroupCount, 0))
			group = ptr.Deref(request.PodSetGroupName, "")
		}
	}
	// Each Job of a JobSet numbers its pods from 0, with or without a leader.
	if r.subGroupLabel != "" || group == "" {
		return r
	}
	for i := range wl.Desired.Spec.PodSets {
		if other := &wl.Desired.Spec.PodSets[i]; other.Group == group && other.Name != a.Name && other.Count < a.Count {
			r.leaders = int64(other.Count)
		}
	}
	return r
}

// of returns a pod's rank, or noRank.
func (r ranking) of(pod *corev1.Pod) int64 {
	number := func(text string) (int64, bool) {
		n, err := strconv.ParseInt(text, 10, 32)
		return n, err == nil && n >= 0
	}
	rank, indexed := number(pod.Labels[r.indexLabel])
	offset, valid := number(cmp.Or(pod.Annotations[api.PodIndexOffsetAnnotation], "0"))
	if !indexed || !valid {
		return noRank
	}
	if r.subGroupLabel != "" {
		group, valid := number(pod.Labels[r.subGroupLabel])
		if !valid || group >= r.subGroups || rank >= r.pods/r.subGroups {
			return noRank
		}
		rank += group * (r.pods / r.subGroups)
	}
	rank -= offset + r.leaders
	if rank < 0 || rank >= r.pods {
		return noRank
	}
	return rank
}
