package ledger

import "github.com/docket-queue/docket/events"

// templateUsers finds the Workloads whose pods name a ResourceClaimTemplate. Each job
// may have a template of its own, so a template's fact must not cost a look at all Workloads.
type templateUsers struct {
	byTemplate map[objectName]set[*Workload]
	specs      map[*Workload]*events.Spec // by which each is in byTemplate
}

func newTemplateUsers() templateUsers {
	return templateUsers{map[objectName]set[*Workload]{}, map[*Workload]*events.Spec{}}
}

func (u *templateUsers) reindex(w *Workload) {
	was, now := u.specs[w], w.Spec
	if w.Ended() || !now.ClaimsDevices() {
		now = nil
	}
	if was == now {
		return
	}
	delete(u.specs, w)
	for _, template := range templatesOf(w.Namespace, was) {
		delete(u.byTemplate[template], w)
		if len(u.byTemplate[template]) == 0 {
			delete(u.byTemplate, template)
		}
	}
	for _, template := range templatesOf(w.Namespace, now) {
		if u.byTemplate[template] == nil {
			u.byTemplate[template] = set[*Workload]{}
		}
		u.byTemplate[template].add(w)
		u.specs[w] = now
	}
}

func templatesOf(namespace string, spec *events.Spec) (names []objectName) {
	for i := 0; spec != nil && i < len(spec.PodSets); i++ {
		for _, name := range spec.PodSets[i].Pod.Claims {
			names = append(names, objectName{events.KindClaimTemplate, namespace, name})
		}
	}
	return names
}

// templateChanged follows a ResourceClaimTemplate that was put or removed. Unless its claims
// come to something else, only the number has changed that the devices could serve.
func (s *State) templateChanged(o *Object, sameClaim bool) {
	for w := range s.templateUsers.byTemplate[objectName{o.Kind, o.Namespace, o.Name}] {
		_, unplaced := s.unplaced[w]
		switch bucket := w.Bucket; {
		case bucket == nil:
			if !sameClaim && w.KeepsQuota() && (unplaced || w.podsToCome()) {
				s.markWorkload(w)
			}
		case bucket.Head().Workload == w:
			bucket.demand = nil
			if s.Changes != nil && !sameClaim {
				s.Changes.Buckets.add(bucket.Key)
			}
			if s.Listener != nil {
				s.Listener.WaitChanged(bucket)
			}
			s.markQueue(bucket.Queue.ClusterQueue)
		}
	}
}
