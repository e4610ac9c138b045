package framework

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/util/validation"

	"github.com/docket-queue/docket/internal/api/config"
	"github.com/docket-queue/docket/internal/jobs"
)

// wrapped holds the pod sets that AppWrapper's controller infers for a
// component. It applies podSetInfos by position, so their order must agree with what
// it later writes to the status. That is why a wrapped RayJob has no submitter here.
var wrapped = map[string][]config.PodSetDescription{
	"v1 Pod":              {{Template: "template"}},
	"apps/v1 Deployment":  {{At: "template.spec", Template: "template", Replicas: "replicas"}},
	"apps/v1 StatefulSet": {{At: "template.spec", Template: "template", Replicas: "replicas"}},
	"batch/v1 Job": {
		{
			At:                "template.spec",
			Template:          "template",
			PodsPerReplica:    "parallelism",
			MaxPodsPerReplica: "completions",
			PodIndexLabel:     jobs.JobRanks.Index,
		},
	},

	"jobset.x-k8s.io/v1alpha2 JobSet": {replicatedJobs("template.spec")},
	"kubeflow.org/v1 PyTorchJob":      replicaSpecs("template.spec.pytorchReplicaSpecs", "Master", "Worker"),
	"ray.io/v1 RayCluster":            wrappedRay("template.spec"),
	"ray.io/v1 RayJob":                wrappedRay("template.spec.rayClusterSpec"),
}

func wrappedRay(cluster config.Path) []config.PodSetDescription {
	groups := rayGroups(cluster)
	groups[1].PodsPerReplica = ""
	return groups
}

func completeAppWrapper(r *reading) {
	list := r.root.at("spec.components")
	components, statuses := list.items(), r.root.lenient().all("status.componentStatus[*]")
	if r.progress.Delegated { // its status is a worker's, which comes only after dispatch
		statuses = nil
	}
	earlier := r.startedEarlier("spec.components[*].podSetInfos[*].annotations")
	var infos podSetInfos
	for i, c := range components {
		listed := c.key("podSets").items()
		if len(listed) == 0 && len(statuses) == len(components) {
			listed = statuses[i].key("podSets").items()
		}
		parts := listedParts(c, listed)
		if len(listed) == 0 {
			parts = findParts(c, wrapped[c.at("template.apiVersion").text()+" "+c.at("template.kind").text()])
		}
		if !earlier {
			parts = r.recounted(c.key("template"), parts)
		}
		r.progress.Injected = r.progress.Injected || len(c.lenient().key("podSetInfos").items()) > 0
		written := c.key("podSetInfos")
		for _, info := range c.lenient().key("podSetInfos").items() {
			r.progress.Additions = append(r.progress.Additions, as[podOverlay](info).addition())
		}
		r.parts, infos = append(r.parts, parts...), append(infos, component{written.place, written.value, len(parts)})
	}
	if len(r.parts) == 0 {
		list.amiss()
	}
	for i := range r.parts {
		r.parts[i].name = numbered(r.Name, i)
	}
	r.injector = infos
}

// recounted reads a component as its own operator does, if Docket knows the kind. AppWrapper's
// counts leave out such things as Ray's hosts. The pod sets that it does not list come last.
func (r *reading) recounted(object node, listed []part) []part {
	object = object.lenient()
	i := slices.IndexFunc(withTemplates, func(k *Kind) bool {
		return object.key("apiVersion").value == k.description.APIVersion && object.key("kind").value == k.GVK.Kind
	})
	if i < 0 {
		return listed
	}
	kind := withTemplates[i]
	inner := &reading{Object: &Object{kind: kind}, root: object, wrapped: true}
	inner.Annotations = as[map[string]string](object.lenient().at("metadata.annotations"))
	inner.parts = findParts(object, kind.description.PodSets)
	kind.complete(inner)
	r.refusals = append(r.refusals, inner.growth...)
	if inner.progress.Exempt {
		return listed
	}
	*r.root.fault = cmp.Or(*r.root.fault, *object.fault)
	for _, actual := range inner.parts {
		at := slices.IndexFunc(listed, func(p part) bool { return p.annotationsAt == actual.annotationsAt })
		if at < 0 {
			listed = append(listed, actual)
			continue
		}
		actual.ranks = listed[at].ranks
		listed[at] = actual
	}
	return listed
}

func listedParts(component node, listed []node) (parts []part) {
	for _, entry := range listed {
		entry.fault = component.fault
		path := config.Path(entry.key("path").text())
		if !path.Single() || !component.lenient().at(path).present {
			entry.key("path").amiss()
			continue
		}
		p := readPart(component, config.PodSetDescription{Template: path})
		p.replicas = entry.key("replicas").count(1)
		p.ranks = listedRanks(entry.lenient().key("annotations"))
		parts = append(parts, p)
	}
	return parts
}

func listedRanks(annotations node) jobs.Ranks {
	const prefix = "workload.codeflare.dev.appwrapper/tas-"
	ranks := jobs.Ranks{Index: annotations.key(prefix + "pod-index-label").text()}
	if count, err := strconv.ParseUint(annotations.key(prefix+"sub-group-count").text(), 10, 31); err == nil {
		ranks.Subgroup, ranks.Subgroups = annotations.key(prefix+"sub-group-index-label").text(), int32(count)
	}
	return ranks
}

// numbered returns NAME-INDEX, made to fit a pod set's name.
func numbered(name string, index int) string {
	suffix := "-" + strconv.Itoa(index)
	name = cmp.Or(strings.ReplaceAll(name, ".", "-"), "appwrapper") // a generated name is not yet there on create
	return name[:min(len(name), validation.DNS1123LabelMaxLength-len(suffix))] + suffix
}

// podSetInfos is AppWrapper's injector. Its controller applies them.
type podSetInfos []component

type component struct {
	infos   place
	written any // what is there, as JSON
	podSets int
}

func (all podSetInfos) start(p *patch, _ []*corev1.PodTemplateSpec, additions []jobs.Addition) {
	for _, c := range all {
		var infos []podOverlay
		for _, add := range additions[:c.podSets] {
			infos = append(infos, podOverlay{add.Labels, add.Annotations, add.NodeSelector, add.Tolerations, add.Gates})
		}
		additions = additions[c.podSets:]
		if len(infos) > 0 {
			p.put(c.infos, infos)
		}
	}
}

func (all podSetInfos) restore(p *patch, _ []*corev1.PodTemplateSpec) {
	for _, c := range all {
		p.remove(c.infos)
	}
}
