package ledger

import (
	"slices"

	"github.com/docket-queue/docket/events"
)

// At format level 1 a spec says only whether its pods have claims, and such work gets no quota. What has
// quota all the same was admitted by Kueue or by an earlier release, and runs on.

// devicesChanged follows a ResourceClaimTemplate or a DeviceClass that was put or removed.
func (s *State) devicesChanged(o *Object) {
	if o.Kind == events.KindClaimTemplate {
		sameClaim := s.Objects[o.UID] != nil && s.Requests.SameClaim(o.Namespace, o.Name, o.ClaimTemplate)
		s.setDevices(o)
		s.templateChanged(o, sameClaim)
		return
	}
	s.setDevices(o)
	s.markQueues()
	s.demandsChanged(o)
	s.nodeRoomChanged()
}

func (s *State) setDevices(o *Object) {
	now := &events.Object{}
	if s.Objects[o.UID] != nil {
		now = o.Object
	}
	if o.Kind == events.KindClaimTemplate {
		s.Requests.SetClaimTemplate(o.Namespace, o.Name, now.ClaimTemplate)
	} else {
		s.Requests.SetDeviceClass(o.Name, now)
	}
}

func (s *State) restoreDevices() {
	for _, kind := range events.DeviceKinds {
		for o := range s.members[scope{kind: kind}] {
			s.setDevices(o)
		}
	}
	s.noteTemplatesServed()
}

// noteTemplatesServed follows a change of the kinds that are Unserved.
func (s *State) noteTemplatesServed() {
	if unwatched := slices.Contains(s.Unserved, events.KindClaimTemplate); unwatched != s.Requests.Unwatched {
		s.Requests.Unwatched = unwatched
		s.demandsChanged(nil)
		s.markQueues()
	}
}

// TooFewDevices returns why the cluster's devices could never serve so many of a Workload's pods, or nil.
// Behind an admission check the present devices say nothing: an autoscaler may add some, and a worker has its own.
func (s *State) TooFewDevices(w *Workload, count func(podSet int) int32) *events.Reason {
	if spec := w.Queue.ClusterQueue.Spec; !s.Config.Devices.Watched() || len(spec.Checks) > 0 || spec.ChecksLeftOut {
		return nil
	}
	return s.Requests.TooFewDevices(w.Namespace, w.Spec, count)
}

// UnchargedDevices returns a resource of which a running Workload's pods hold devices that its queue has no
// quota for, or events.UnmappedDevices, or "". Their template has been replaced, or the configuration has changed.
func (s *State) UnchargedDevices(w *Workload) string {
	for _, usage := range s.LargerPods(w) {
		for _, q := range usage.Total {
			uncovered := s.Config.Devices.Charges(q.Resource) && s.flavorBeside(w.Admission().ClusterQueue, nil, q.Resource) == ""
			if q.Resource == events.UnmappedDevices || (uncovered && !s.Config.IgnoreUncovered) {
				return q.Resource
			}
		}
	}
	return ""
}

// FewestPods returns with how few pods of a pod set the Workload can be admitted.
func (w *Workload) FewestPods(podSet int) int32 {
	if least := w.Spec.PodSets[podSet].MinCount; least > 0 {
		return min(least, w.Count(podSet))
	}
	return w.Count(podSet)
}

// specs returns what the Workload has asked for. An earlier release left claims out of its spec, so its object's counts too.
func (w *Workload) specs() []*events.Spec {
	if w.Object == nil || w.Object.Workload.Spec == nil {
		return []*events.Spec{w.Spec}
	}
	return []*events.Spec{w.Spec, w.Object.Workload.Spec}
}

// MayClaim reports whether a pod's claims were part of what the Workload asked for in a pod set, which may be -1.
func (w *Workload) MayClaim(podSet int, claims []string) bool {
	if len(claims) == 0 || (w.Object != nil && w.Object.DecodeError != "") {
		return true
	}
	return slices.ContainsFunc(w.specs(), func(spec *events.Spec) bool {
		return spec.InvalidField == events.ClaimsField ||
			(podSet >= 0 && podSet < len(spec.PodSets) && among(claims, spec.PodSets[podSet].Pod.Claims))
	})
}

// among reports whether no name is more often in some than in all.
func among(some, all []string) bool {
	left := slices.Clone(all)
	for _, name := range some {
		i := slices.Index(left, name)
		if i < 0 {
			return false
		}
		left = slices.Delete(left, i, i+1)
	}
	return true
}

// gainsClaims reports whether a job claims devices that its Workload knows nothing of. If the
// job runs, only a Workload that was built from its templates shows that they are new.
func (w *Workload) gainsClaims(job *events.Job) bool {
	switch {
	case !job.Spec.ClaimsDevices() || (!job.Suspended && (!w.Generated || job.PodGroup != nil)):
		return false
	case job.Spec.InvalidField == events.ClaimsField:
		return (w.Object == nil || w.Object.DecodeError == "") && !slices.ContainsFunc(w.specs(), (*events.Spec).ClaimsDevices)
	}
	return !every(len(job.Spec.PodSets), func(i int) bool {
		asked, own := &job.Spec.PodSets[i], i
		if w.MultiPod && !w.FromParent {
			own = w.PodSet(asked.Name) // a group's pods may be fewer than its pod sets
		}
		return own < 0 || w.MayClaim(own, asked.Pod.Claims)
	})
}

// sameClaims reports whether two specs with equally many pod sets claim the same.
func sameClaims(a, b *events.Spec) bool {
	return a.ClaimsDevices() == b.ClaimsDevices() &&
		every(len(a.PodSets), func(i int) bool { return slices.Equal(a.PodSets[i].Pod.Claims, b.PodSets[i].Pod.Claims) })
}

// claimsReplaced reports whether a pod set names other templates in b than it did in a.
func claimsReplaced(a, b *events.Spec, podSet int) bool {
	was := a.PodSets[podSet].Pod.Claims
	return was != nil && !among(b.PodSets[podSet].Pod.Claims, was)
}
