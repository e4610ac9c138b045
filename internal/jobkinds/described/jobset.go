package described

import "github.com/docket-queue/docket/internal/api/config"

func finishJobSet(r *reading) { r.countJobs("status.replicatedJobsStatus[*]") }

// countJobs reads a status that counts the Jobs of each part.
func (r *reading) countJobs(entries config.Path) {
	var ready, wanted int64
	succeeded := map[string]int32{}
	for _, entry := range r.root.lenient().all(entries) {
		done := entry.key("succeeded").count(0)
		succeeded[entry.key("name").text()] = done
		ready += int64(entry.key("ready").count(0)) + int64(done)
	}
	needed, fewer := make([]int32, len(r.parts)), false
	for i, p := range r.parts {
		wanted += int64(p.replicas)
		needed[i] = max(p.replicas-succeeded[p.name], 0) * p.perReplica
		fewer = fewer || succeeded[p.name] > 0
	}
	if r.progress.Ready = len(r.parts) > 0 && ready >= wanted; fewer {
		r.progress.Needed = needed
	}
}
