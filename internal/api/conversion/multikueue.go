package conversion

func workerClusterUp(cluster object) {
	spec, source := cluster.child("spec"), object{}
	if spec.child("kubeConfig").text("location") == "" {
		delete(spec, "kubeConfig")
	}
	spec.move("kubeConfig", source, "kubeConfig")
	spec.move("clusterProfileRef", source, "clusterProfileRef")
	if spec != nil {
		spec["clusterSource"] = source
	}
}

func workerClusterDown(cluster object) {
	spec := cluster.child("spec")
	source := spec.child("clusterSource")
	if source == nil {
		return
	}
	delete(spec, "clusterSource")
	// v1beta1 requires a kubeConfig even beside a profile.
	spec["kubeConfig"] = object{"location": "", "locationType": ""}
	source.move("kubeConfig", spec, "kubeConfig")
	source.move("clusterProfileRef", spec, "clusterProfileRef")
}
