package framework

import (
	"cmp"
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"

	"github.com/docket-queue/docket/internal/jobs"
)

const sparkState = "status.applicationState.state"

func completeSpark(r *reading) {
	spec := r.root.key("spec")
	r.refusePrebuilt()
	if mode := spec.key("mode"); mode.text() != "" && mode.text() != "cluster" {
		r.refuse(mode, "only a driver that the operator starts can be queued; set it to cluster")
	}
	const grows = "dynamic allocation would add executors that have no quota; turn it off, and set spec.executor.instances"
	if dynamic := spec.at("dynamicAllocation.enabled"); dynamic.flag() {
		r.refuse(dynamic, grows)
	}
	if dynamic := spec.key("sparkConf").key("spark.dynamicAllocation.enabled"); strings.EqualFold(dynamic.text(), "true") {
		r.refuse(dynamic, grows)
	}
	executors := spec.at("executor.instances").count(0)
	r.parts = []part{sparkRole(spec, "driver", 1), sparkRole(spec, "executor", executors)}
	for _, state := range r.root.lenient().all("status.executorState.*") {
		if state.value == "RUNNING" || state.value == "COMPLETED" {
			executors--
		}
	}
	r.progress.Ready = r.progress.Ready && executors <= 0
}

// sparkRole lays a role's fields over its template, if it has one.
func sparkRole(spec node, name string, count int32) part {
	role := spec.key(name)
	t := *jobs.Extended(as[corev1.PodTemplateSpec](role.key("template")), jobs.Addition{
		Labels: as[map[string]string](role.key("labels")), Annotations: as[map[string]string](role.key("annotations")),
		NodeSelector: overlaid(as[map[string]string](spec.key("nodeSelector")), as[map[string]string](role.key("nodeSelector"))),
		Tolerations:  as[[]corev1.Toleration](role.key("tolerations")),
	})
	pod, mainName := &t.Spec, "spark-kubernetes-"+name
	if len(pod.Containers) == 0 {
		pod.Containers = []corev1.Container{{Name: mainName}}
	}
	main := &pod.Containers[max(slices.IndexFunc(pod.Containers, func(c corev1.Container) bool { return c.Name == mainName }), 0)]
	main.Image = cmp.Or(role.key("image").text(), spec.key("image").text(), main.Image)
	overlayResources(&main.Resources, sparkResources(role))
	pod.Containers = upserted(pod.Containers, as[[]corev1.Container](role.key("sidecars")), containerName)
	pod.InitContainers = upserted(pod.InitContainers, as[[]corev1.Container](role.key("initContainers")), containerName)
	pod.Volumes = upserted(pod.Volumes, as[[]corev1.Volume](spec.key("volumes")), volumeName)
	pod.Affinity = cmp.Or(as[*corev1.Affinity](role.key("affinity")), pod.Affinity)
	pod.PriorityClassName = cmp.Or(role.key("priorityClassName").text(), pod.PriorityClassName)
	return part{name: name, nameAt: role, at: role, replicas: count, perReplica: 1, annotationsAt: role.path + ".annotations", slot: slot{
		labels: role.key("labels").place, annotations: role.key("annotations").place,
		nodeSelector: role.key("nodeSelector").place, tolerations: role.key("tolerations").place,
		gates: role.at("template.spec.schedulingGates").place, shared: spec.key("nodeSelector").place, template: t,
	}}
}

func sparkResources(role node) corev1.ResourceRequirements {
	requests, limits := corev1.ResourceList{}, corev1.ResourceList{}
	read := func(list corev1.ResourceList, name corev1.ResourceName, key string, amount func(node) resource.Quantity) {
		if n := role.key(key); n.present {
			list[name] = amount(n)
		}
	}
	read(requests, corev1.ResourceCPU, "coreRequest", as[resource.Quantity])
	read(limits, corev1.ResourceCPU, "coreLimit", as[resource.Quantity])
	read(requests, corev1.ResourceMemory, "memory", jvmMemory)
	read(limits, corev1.ResourceMemory, "memoryLimit", jvmMemory)
	name := corev1.ResourceName(role.at("gpu.name").text())
	if gpus := role.at("gpu.quantity").count(0); name != "" && gpus > 0 {
		requests[name] = *resource.NewQuantity(int64(gpus), resource.DecimalSI)
		limits[name] = requests[name]
	}
	return corev1.ResourceRequirements{Requests: requests, Limits: limits}
}

var jvmSize = regexp.MustCompile(`^(\d{1,18})(b|[kmgtp][bi]?)?$`)

// jvmMemory reads a size such as 512m, whose units are powers of 1024. Spark
// takes a bare number for mebibytes.
func jvmMemory(n node) resource.Quantity {
	if match := jvmSize.FindStringSubmatch(strings.ToLower(n.text())); match != nil {
		number, _ := strconv.ParseInt(match[1], 10, 64) // 18 digits fit
		shift := 10 * strings.IndexByte("bkmgtp", cmp.Or(match[2], "m")[0])
		if number <= math.MaxInt64>>shift {
			return *resource.NewQuantity(number<<shift, resource.BinarySI)
		}
	}
	n.amiss()
	return resource.Quantity{}
}
