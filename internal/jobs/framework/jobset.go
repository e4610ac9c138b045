package framework

import (
	"slices"
	"strings"

	"github.com/docket-queue/docket/internal/api/config"
	"github.com/docket-queue/docket/internal/jobs"
)

// completeJobSet reads what the paths in a JobSet's description cannot say. That description is in builtin.go.
func completeJobSet(r *reading) {
	r.countJobs("status.replicatedJobsStatus[*]", mayRestart(r.root.key("spec")) && r.asksForPlaces())
}

// mayRestart reports whether a JobSet's spec lets it make all its Jobs again.
func mayRestart(spec node) bool {
	policy := spec.lenient().key("failurePolicy")
	return policy.key("maxRestarts").count(0) > 0 ||
		slices.ContainsFunc(
			policy.all("rules[*].action"),
			func(action node) bool { return strings.HasSuffix(action.text(), "IgnoreMaxRestarts") },
		)
}

func (r *reading) asksForPlaces() bool {
	return slices.ContainsFunc(r.parts, func(p part) bool {
		return jobs.AsksForPlaces(p.template.Annotations) || slices.Contains(p.template.Spec.SchedulingGates, jobs.TopologyGate)
	})
}

// countJobs reads a status that counts the Jobs of each part. With keep, those that
// have succeeded are still needed: a pod whose place was given back would stay gated.
func (r *reading) countJobs(entries config.Path, keep bool) {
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
	r.progress.Ready = len(r.parts) > 0 && ready >= wanted
	if fewer && !keep {
		r.progress.Needed = needed
	}
}
