package framework

import (
	"cmp"
	"math"
	"slices"

	corev1 "k8s.io/api/core/v1"

	"github.com/docket-queue/docket/internal/api"
	"github.com/docket-queue/docket/internal/jobs"
)

// PatchManager names Docket's entry in a TrainJob's runtimePatches.
const PatchManager = api.Prefix + "manager"

const (
	patchedJobs = "trainingRuntimeSpec.template.spec.replicatedJobs"
	// trainerNode names the trainer's container, and under MPI the workers' Job.
	trainerNode = "node"
)

// completeTrainJob renders the runtime's Jobs as Trainer would. Docket's own
// patch is left out, so a start does not change the pod sets.
func completeTrainJob(r *reading) {
	r.readDeadline("spec")
	list := r.root.at("spec.runtimePatches")
	entries := list.items()
	own := &runtimePatch{list: list.place}
	if i := slices.IndexFunc(entries, func(e node) bool { return e.key("manager").text() == PatchManager }); i >= 0 {
		jobs := entries[i].at(patchedJobs)
		own.jobs, own.filled = &jobs.place, len(jobs.items()) > 0
		for _, job := range jobs.lenient().items() {
			r.progress.Additions = append(r.progress.Additions, as[podOverlay](job.at("template.spec.template.spec")).addition())
		}
		entries = slices.Delete(entries, i, i+1)
	} else if _, isList := list.value.([]any); isList || (!list.present && len(list.missing) == 0) {
		var p patch
		own.add(&p, patchEntry{Manager: PatchManager})
		r.defaults = p.Ops
	}
	r.defaults = append(r.defaults, canonicalQuantities(r.root)...)
	r.injector, r.progress.Injected = own, own.filled
	r.progress.Stopping = own.filled && r.progress.Suspended && !jobs.StampOf(r).Start

	if !r.progress.Suspended {
		r.progress.Detached = "spec.runtimeRef" // Trainer leaves the JobSet of a running TrainJob as it is
	}

	ref, settings := r.root.at("spec.runtimeRef"), r.root.at("spec.trainer")
	runtime := r.runtime(ref)
	if runtime == nil || len(runtime.jobs) == 0 {
		ref.amiss()
		return
	}
	for _, job := range runtime.jobs {
		p := part{name: job.name, nameAt: ref, at: ref, replicas: job.replicas, perReplica: job.pods, dependsOn: job.dependsOn}
		p.ranks = jobs.Ranks{Index: jobs.JobRanks.Index, Subgroup: jobIndexLabel, Subgroups: job.replicas}
		p.template = *job.template.DeepCopy()
		for _, entry := range entries {
			for _, patched := range entry.at(patchedJobs).items() {
				if patched.key("name").text() == job.name {
					overlayPod(&p.template, as[corev1.PodTemplateSpec](patched.at("template.spec.template")))
				}
			}
		}
		if pods := runtime.pods(job, settings.key("numNodes")); pods >= 0 {
			p.perReplica = int32(min((int64(pods)+int64(job.replicas)-1)/int64(job.replicas), math.MaxInt32))
		}
		runtime.applyTrainer(job, settings, &p.template.Spec)
		r.parts = append(r.parts, p)
	}
	r.followMadeJobSet(ref)
	for _, p := range r.parts {
		own.names = append(own.names, p.name)
	}
	r.countJobs("status.jobsStatus[*]", runtime.remakesJobs)
}

func (r *reading) runtime(ref node) *Runtime {
	if r.runtimes == nil || cmp.Or(ref.key("apiGroup").text(), trainer.Group) != trainer.Group {
		return nil
	}
	switch name := ref.key("name").text(); ref.key("kind").text() {
	case TrainingRuntime.Kind:
		return r.runtimes(r.Namespace, name)
	case ClusterTrainingRuntime.Kind, "":
		return r.runtimes("", name)
	}
	return nil
}

// pods returns how many pods a Job's replicas have in all, or -1 if its
// template says.
func (b *blueprint) pods(job runtimeJob, numNodes node) int32 {
	switch {
	case numNodes.present && b.mpi && job.name == trainerNode && b.launcherIsNode:
		return max(numNodes.count(1)-1, 1)
	case numNodes.present && b.mpi && job.name == trainerNode, numNodes.present && !b.mpi && job.trainer:
		return numNodes.count(1)
	case job.trainer:
		return b.nodes
	}
	return -1
}

func (b *blueprint) applyTrainer(job runtimeJob, settings node, pod *corev1.PodSpec) {
	i := slices.IndexFunc(pod.Containers, func(c corev1.Container) bool { return c.Name == trainerNode })
	mpiWorker := b.mpi && job.name == trainerNode
	if job.trainer || mpiWorker {
		pod.ResourceClaims = upserted(pod.ResourceClaims, as[[]corev1.PodResourceClaim](settings.key("resourceClaimsPerNode")), claimName)
	}
	if i < 0 || (!job.trainer && !mpiWorker) {
		return
	}
	c := &pod.Containers[i]
	c.Image = cmp.Or(settings.key("image").text(), c.Image)
	c.Env = upserted(c.Env, as[[]corev1.EnvVar](settings.key("env")), envName)
	if mpiWorker || !b.mpi || b.launcherIsNode {
		overlayResources(&c.Resources, as[corev1.ResourceRequirements](settings.key("resourcesPerNode")))
	}
	if command := settings.key("command"); job.trainer && command.present {
		c.Command = as[[]string](command)
	}
	if args := settings.key("args"); job.trainer && args.present {
		c.Args = as[[]string](args)
	}
}

// overlayPod applies what a runtime patch says of a pod's size and place.
func overlayPod(t *corev1.PodTemplateSpec, top corev1.PodTemplateSpec) {
	t.Labels, t.Annotations = overlaid(t.Labels, top.Labels), overlaid(t.Annotations, top.Annotations)
	pod, patched := &t.Spec, &top.Spec
	pod.NodeSelector = overlaid(pod.NodeSelector, patched.NodeSelector)
	if len(patched.Tolerations) > 0 {
		pod.Tolerations = patched.Tolerations
	}
	if a := patched.Affinity; a != nil {
		have := cmp.Or(pod.Affinity, a)
		pod.Affinity = &corev1.Affinity{
			NodeAffinity: cmp.Or(a.NodeAffinity, have.NodeAffinity), PodAffinity: cmp.Or(a.PodAffinity, have.PodAffinity),
			PodAntiAffinity: cmp.Or(a.PodAntiAffinity, have.PodAntiAffinity),
		}
	}
	pod.SchedulingGates = upserted(pod.SchedulingGates, patched.SchedulingGates, func(g corev1.PodSchedulingGate) string { return g.Name })
	pod.Volumes = upserted(pod.Volumes, patched.Volumes, volumeName)
	pod.ResourceClaims = upserted(pod.ResourceClaims, patched.ResourceClaims, claimName)
	pod.ServiceAccountName = cmp.Or(patched.ServiceAccountName, pod.ServiceAccountName)
	overlayContainers(pod.Containers, patched.Containers)
	overlayContainers(pod.InitContainers, patched.InitContainers)
}

func overlayContainers(containers, patches []corev1.Container) {
	for _, patched := range patches {
		if i := slices.IndexFunc(containers, func(c corev1.Container) bool { return c.Name == patched.Name }); i >= 0 {
			containers[i].Env = upserted(containers[i].Env, patched.Env, envName)
			overlayResources(&containers[i].Resources, patched.Resources)
		}
	}
}

// runtimePatch is TrainJob's injector: Docket's entry in its runtimePatches.
type runtimePatch struct {
	list   place
	jobs   *place // the entry's list of Jobs; nil if there is no entry
	filled bool
	names  []string
}

type patchEntry struct {
	Manager string                `json:"manager"`
	Runtime *templated[jobsPatch] `json:"trainingRuntimeSpec,omitempty"`
}

type jobsPatch struct {
	Spec struct {
		Jobs []jobPatch `json:"replicatedJobs"`
	} `json:"spec"`
}

type templated[T any] struct {
	Template T `json:"template"`
}

type jobPatch struct {
	Name     string `json:"name"`
	Template struct {
		Spec templated[podPatch] `json:"spec"`
	} `json:"template"`
}

type podPatch struct {
	Metadata podOverlay `json:"metadata"`
	Spec     podOverlay `json:"spec"`
}

func (own *runtimePatch) add(p *patch, entry patchEntry) {
	if own.list.present {
		p.put(place{pointer: own.list.pointer + "/-"}, entry)
	} else {
		p.put(own.list, []patchEntry{entry})
	}
}

func (own *runtimePatch) start(p *patch, templates []*corev1.PodTemplateSpec, additions []jobs.Addition) {
	var all jobsPatch
	for i, add := range additions {
		job := jobPatch{Name: own.names[i]}
		job.Template.Spec.Template = podPatch{
			Metadata: podOverlay{Labels: add.Labels, Annotations: add.Annotations},
			// A patch's tolerations replace the runtime's, where its maps merge.
			Spec: podOverlay{NodeSelector: add.NodeSelector, Tolerations: templates[i].Spec.Tolerations, Gates: add.Gates},
		}
		all.Spec.Jobs = append(all.Spec.Jobs, job)
	}
	if own.jobs == nil {
		own.add(p, patchEntry{PatchManager, &templated[jobsPatch]{all}})
	} else {
		p.put(*own.jobs, all.Spec.Jobs)
	}
}

func (own *runtimePatch) restore(p *patch, _ []*corev1.PodTemplateSpec) {
	if own.filled {
		p.remove(*own.jobs)
	}
}
