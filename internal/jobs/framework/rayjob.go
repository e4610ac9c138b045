package framework

import (
	"cmp"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/docket-queue/docket/events"
	"github.com/docket-queue/docket/internal/api/config"
	"github.com/docket-queue/docket/internal/jobs"
)

const (
	rayJobCluster    = "spec.rayClusterSpec"
	rayJobState      = "status.jobDeploymentStatus"
	rayJobInvalid    = "ValidationFailed"
	rayJobWaiting    = "Waiting"
	rayJobSuspending = "Suspending"

	// rayDeletionDelay covers the 2 seconds by which KubeRay is late after a time to live, and the rounding of endTime.
	rayDeletionDelay = 4 * events.Second
)

func completeRayJob(r *reading) {
	cluster := r.root.at(rayJobCluster)
	if selector := r.root.at("spec.clusterSelector"); len(typed[map[string]any](selector)) > 0 {
		r.progress.Exempt = true
		if cluster.present {
			r.refuse(selector, "cannot be combined with rayClusterSpec; remove one of the two")
		}
		return
	}
	r.rayCluster(rayJobCluster)
	if shutdown := r.root.at("spec.shutdownAfterJobFinishes"); !shutdown.flag() {
		r.refuse(shutdown, "the cluster would run on after its quota is freed; set it to true")
	}
	r.refuseInvalidEdits()
	r.readDeadline("spec")
	r.readRayJobState()
	r.readClusterDeletion()
	r.followClusters("status.rayClusterName")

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
	r.resizes("status.rayClusterStatus")
}

// readRayJobState deals with the states in which KubeRay ignores spec.suspend.
func (r *reading) readRayJobState() {
	root, p := r.root.lenient(), &r.progress
	state := root.at(rayJobState)
	interactive := root.at("spec.submissionMode").text() == "InteractiveMode"
	// KubeRay waits for the user once the cluster is ready, but copies the cluster's status again only when it has found the Ray job.
	awaitsUser := state.text() == rayJobWaiting || (interactive && state.text() == "Running" && root.at("status.jobStatus").text() == "")
	p.Ready = p.Ready || (awaitsUser && !p.Suspended)
	switch state.text() {
	case rayJobInvalid: // KubeRay leaves it as it is for good, with its cluster
		p.Active = root.at("status.rayClusterName").text() != "" || p.Ready
		p.Paused = !p.Active || p.Suspended
		p.PodsIn = jobs.RayCluster
	case rayJobWaiting:
		if p.Suspended && !jobs.StampOf(r).Start && !p.Delegated {
			p.Stopping = true
			r.unblock = []jobs.Op{
				{Op: "test", Path: state.pointer, Value: rayJobWaiting},
				{Op: "add", Path: state.pointer, Value: rayJobSuspending},
			}
		}
	case rayJobSuspending:
		if interactive { // it has no submitter
			p.PodsIn = jobs.RayCluster
		}
	}
}

// readClusterDeletion finds how long the cluster outlives the job.
func (r *reading) readClusterDeletion() {
	root := r.root.lenient()
	strategy, ttl := root.at("spec.deletionStrategy"), root.at("spec.ttlSecondsAfterFinished")
	deletes := false
	for _, end := range []struct{ key, jobStatus string }{{"onSuccess", "SUCCEEDED"}, {"onFailure", "FAILED"}} {
		policy := strategy.key(end.key).key("policy")
		if policy.value == "DeleteCluster" || policy.value == "DeleteSelf" {
			deletes = deletes || root.at("status.jobStatus").text() == end.jobStatus
		} else if policy.present {
			r.warn(policy, "Docket has the whole cluster deleted, since a pod that stays would have no quota")
		}
	}
	switch seconds := ttl.count(0); {
	case strategy.present && !deletes: // it overrides shutdownAfterJobFinishes, and does nothing for a job that was stopped or timed out
		r.linger(0, func(p *patch) { p.remove(strategy.place) })
	case seconds > 0:
		ended := cmp.Or(as[*metav1.Time](root.at("status.endTime")), &r.CreationTimestamp)
		until := events.TimeOf(ended.Time).Add(events.Duration(seconds)*events.Second + rayDeletionDelay)
		r.linger(until, func(p *patch) { p.put(ttl.place, 0) })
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
