package sim

import "github.com/docket-queue/docket/events"

// Rehash restarts ingest as a release with another version of the hashes. The
// actuator keeps to the real one, which is 0.
func (s *Stage) Rehash(version uint32) {
	s.w.hashVersion = version
	stopAll(s.w.ingests)
	s.w.startIngest()
}

// rehashed returns a record of facts with the hashes of the world's version.
func (w *world) rehashed(record []byte) []byte {
	if w.hashVersion == 0 {
		return record
	}
	facts, err := events.DecodeFacts(record)
	w.must(err)
	for _, fact := range facts {
		var spec *events.Spec
		switch o := fact.Object; {
		case o != nil && o.Job != nil:
			spec = o.Job.Spec
		case o != nil && o.Workload != nil:
			spec = o.Workload.Spec
		}
		if spec == nil {
			continue
		}
		salt := byte(w.hashVersion)
		spec.HashVersion = w.hashVersion
		spec.SchedulingHash[0] ^= salt
		for i := range spec.PodSets {
			spec.PodSets[i].Content[0] ^= salt
			spec.PodSets[i].Placement[0] ^= salt
		}
	}
	return events.EncodeFactsAt(events.FormatOf(record), facts)
}
