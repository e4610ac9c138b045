package framework

import (
	"slices"
	"strings"

	"github.com/docket-queue/docket/internal/api/config"
)

// completeKubeflow adds the roles that the description does not list. The Training
// Operator takes a role's key in any case, so their pods would run uncharged.
func completeKubeflow(r *reading) {
	listed := r.kind.description.PodSets
	roles := listed[0].At[:strings.LastIndex(string(listed[0].At), ".")]
	prefix := string(roles) + "."
	for _, at := range r.root.all(roles + ".*") {
		if at.present && !slices.ContainsFunc(listed, func(d config.PodSetDescription) bool { return string(d.At) == at.path }) {
			p := readPart(at, replicaSpec(strings.TrimPrefix(at.path, prefix)))
			p.nameAt = at
			r.parts = append(r.parts, p)
		}
	}
	r.cleanPods()
	r.readDeadline("spec.runPolicy")
	r.shrinksInPlace()
}

// cleanPods has the operator delete the pods that still run when the job ends. By default it
// leaves them, and parameter servers and MPI workers never exit. Its status cannot tell of them,
// as the Training Operator counts them as succeeded.
func (r *reading) cleanPods() {
	const running = "Running" // it keeps the pods that have ended, and so their logs
	policy := r.root.at("spec.runPolicy").lenient().key("cleanPodPolicy")
	if policy.value == running || policy.value == "All" {
		return
	}
	if policy.present {
		r.warn(policy, "Docket sets this to Running, since pods that outlive the job would have no quota; pods that have ended are kept")
	}
	r.overrides = append(r.overrides, setting{policy.place, running})
	r.linger(0, func(p *patch) { p.put(policy.place, running) })
}
