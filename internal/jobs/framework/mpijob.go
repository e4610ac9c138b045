package framework

import "github.com/docket-queue/docket/internal/api"

// completeMPIJob numbers the workers from 1 if the launcher is worker 0, unless
// the two are placed as one group.
func completeMPIJob(r *reading) {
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
