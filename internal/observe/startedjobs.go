package observe

import "github.com/docket-queue/docket/events"

// startedJob is a job that runs under the record of a start.
type startedJob struct {
	fact *events.Object
	// risen has the resources whose defaults have been above its admission. Pods outlast a default that falls again.
	risen []string
	// due means that its pods may have changed since they were listed.
	due bool
}

// startedJobs holds those of one kind.
type startedJobs struct {
	byUID    map[events.UID]*startedJob
	claiming map[defaultsKey]map[*startedJob]bool // by claim template
	// allocatedIn has the namespaces where pods have got devices since sizes were last due.
	allocatedIn map[string]bool
}

func newStartedJobs() startedJobs {
	return startedJobs{map[events.UID]*startedJob{}, map[defaultsKey]map[*startedJob]bool{}, map[string]bool{}}
}

func (j *startedJob) templates() (keys []defaultsKey) {
	for i := range j.fact.Job.Spec.PodSets {
		for _, name := range j.fact.Job.Spec.PodSets[i].Pod.Claims {
			keys = append(keys, defaultsKey{events.KindClaimTemplate, j.fact.Namespace, name})
		}
	}
	return keys
}

func (s *startedJobs) put(j *startedJob) {
	s.remove(j.fact.UID)
	s.byUID[j.fact.UID] = j
	for _, key := range j.templates() {
		if s.claiming[key] == nil {
			s.claiming[key] = map[*startedJob]bool{}
		}
		s.claiming[key][j] = true
	}
}

func (s *startedJobs) remove(uid events.UID) {
	j := s.byUID[uid]
	if j == nil {
		return
	}
	delete(s.byUID, uid)
	for _, key := range j.templates() {
		delete(s.claiming[key], j)
		if len(s.claiming[key]) == 0 {
			delete(s.claiming, key)
		}
	}
}
