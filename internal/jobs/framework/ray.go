package framework

import (
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/docket-queue/docket/internal/api/config"
)

const (
	rayHead           = "head"
	rayJobCluster     = "spec.rayClusterSpec"
	rayServiceCluster = "spec.rayClusterConfig"
	rayJobState       = "status.jobDeploymentStatus"
	rayJobInvalid     = "ValidationFailed"
)

func cpuAndMemory(cpu, memory string) corev1.ResourceList {
	return corev1.ResourceList{corev1.ResourceCPU: resource.MustParse(cpu), corev1.ResourceMemory: resource.MustParse(memory)}
}

// head returns the head's pod, which is a spare one if the object lacks it.
func (r *reading) head() *corev1.PodSpec {
	if len(r.parts) == 0 || len(r.parts[0].template.Spec.Containers) == 0 {
		return &corev1.PodSpec{Containers: make([]corev1.Container, 1)}
	}
	return &r.parts[0].template.Spec
}

func completeRayCluster(r *reading) { r.rayCluster(r.root.key("spec")) }

// rayCluster charges the head for what KubeRay runs beside or after it.
func (r *reading) rayCluster(cluster node) {
	for _, name := range cluster.all("workerGroupSpecs[*].groupName") {
		if strings.EqualFold(name.text(), rayHead) {
			r.refuse(name, "head is the name of the head's pod set; rename this group")
		}
	}
	head := r.head()
	if r.faultTolerant(cluster) {
		atLeast(&head.Containers[0].Resources, cpuAndMemory("200m", "256Mi"))
	}
	if scales := cluster.key("enableInTreeAutoscaling"); scales.flag() {
		r.refuse(scales, "the autoscaler would add workers that have no quota; turn it off, and set each group's replicas")
		resources := corev1.ResourceRequirements{Requests: cpuAndMemory("500m", "512Mi"), Limits: cpuAndMemory("500m", "512Mi")}
		if own := cluster.at("autoscalerOptions.resources"); own.present {
			resources = as[corev1.ResourceRequirements](own)
		}
		head.Containers = upserted(head.Containers, []corev1.Container{{Name: "autoscaler", Resources: resources}}, containerName)
	}
}

// faultTolerant reports whether a pod will clean up Redis after the head.
func (r *reading) faultTolerant(cluster node) bool {
	return cluster.key("gcsFaultToleranceOptions").present || strings.EqualFold(r.Annotations["ray.io/ft-enabled"], "true")
}

func atLeast(resources *corev1.ResourceRequirements, floor corev1.ResourceList) {
	for name, least := range floor {
		limit, limited := resources.Limits[name]
		if limited && limit.Cmp(least) < 0 {
			resources.Limits[name] = least
		}
		if request := overlaid(resources.Limits, resources.Requests)[name]; request.Cmp(least) < 0 {
			resources.Requests = overlaid(resources.Requests, corev1.ResourceList{name: least})
		}
	}
}

func completeRayService(r *reading) {
	cluster := r.root.at(rayServiceCluster)
	r.rayCluster(cluster)
	// The cleanup of Redis runs on the service's quota while its operator holds
	// the deletion up, so it counts as deleted only once it is gone. Not so if
	// the garbage collector waits for the Workload, or takes it from its owner.
	collected := slices.Contains(r.Finalizers, metav1.FinalizerDeleteDependents) ||
		slices.Contains(r.Finalizers, metav1.FinalizerOrphanDependents)
	if r.faultTolerant(cluster) && len(r.Finalizers) > 0 && !collected && !r.progress.Suspended {
		r.DeletionTimestamp = nil
	}
}

func completeRayJob(r *reading) {
	cluster := r.root.at(rayJobCluster)
	if selector := r.root.at("spec.clusterSelector"); len(typed[map[string]any](selector)) > 0 {
		r.progress.Exempt = true
		if cluster.present {
			r.refuse(selector, "cannot be combined with rayClusterSpec; remove one of the two")
		}
		return
	}
	r.rayCluster(cluster)
	if shutdown := r.root.at("spec.shutdownAfterJobFinishes"); !shutdown.flag() {
		r.refuse(shutdown, "the cluster would run on after its quota is freed; set it to true")
	}
	r.progress.Paused = r.root.lenient().at(rayJobState).text() == rayJobInvalid

	head := r.head()
	submitter := corev1.Container{
		Name: "ray-job-submitter", Image: head.Containers[0].Image,
		Resources: corev1.ResourceRequirements{Requests: cpuAndMemory("500m", "200Mi"), Limits: cpuAndMemory("1", "1Gi")},
	}
	switch r.root.at("spec.submissionMode").text() {
	case "SidecarMode":
		head.Containers = upserted(head.Containers, []corev1.Container{submitter}, containerName)
	case "K8sJobMode", "":
		r.parts = append(r.parts, r.submitter(submitter))
	}
}

func (r *reading) submitter(standard corev1.Container) part {
	own := r.root.at("spec.submitterPodTemplate")
	p := part{name: "submitter", replicas: 1, perReplica: 1}
	if own.present {
		p = readPart(r.root, config.PodSetDescription{Name: p.name, Template: "spec.submitterPodTemplate"})
	} else {
		p.whole = new(own.place)
		p.template.Spec = corev1.PodSpec{Containers: []corev1.Container{standard}, RestartPolicy: corev1.RestartPolicyNever}
	}
	p.at, p.nameAt = own, own
	if i := slices.IndexFunc(r.parts, func(group part) bool { return strings.EqualFold(group.name, p.name) }); i >= 0 {
		p.nameAt = r.parts[i].nameAt
		r.refuse(p.nameAt, "submitter is the name of the submitter's pod set; rename this group")
	}
	return p
}
