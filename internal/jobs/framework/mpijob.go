package framework

import "github.com/docket-queue/docket/internal/api"

func completeMPIJob(r *reading) {
	r.cleanPods()
	r.readDeadline("spec.runPolicy")
	r.offsetWorkers()
	r.shrinksInPlace()
	// The eviction of a worker fails the job, but the operator cleans up only once the launcher has ended.
	evicted := r.condition("Failed").key("reason").text() == "MPIJobEvicted"
	if evicted && !r.root.lenient().at("status.completionTime").present {
		r.linger(0, func(p *patch) { r.setSuspend(p, true) })
	}
}

// offsetWorkers numbers the workers from 1 if the launcher is worker 0, unless
// the two are placed as one group.
func (r *reading) offsetWorkers() {
	worker := r.root.at("spec.mpiReplicaSpecs.Worker.template")
	if !r.root.at("spec.runLauncherAsWorker").flag() || !worker.present {
		return
	}
	for _, p := range r.parts {
		if p.template.Annotations[api.PodSetGroupNameAnnotation] != "" {
			return
		}
	}
	if offset := worker.at("metadata.annotations").key(api.PodIndexOffsetAnnotation); offset.value != "1" {
		var p patch
		p.put(offset.place, "1")
		r.defaults = p.Ops
	}
}
