package traces

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"

	"github.com/docket-queue/docket/events"
	"github.com/docket-queue/docket/internal/query/whatif"
)

const (
	defaultName = "default"
	cpu, memory = "cpu", "memory"
	nvidiaGPU   = "nvidia.com/gpu"
)

// queueName names a LocalQueue.
type queueName struct{ namespace, name string }

// queues is what the manifests offer a trace's jobs.
type queues struct {
	local     map[queueName]string // with its ClusterQueue
	covered   map[string][]string  // the resources that jobs may ask of a ClusterQueue
	resources []string             // of all ClusterQueues, sorted
	flavors   map[string]*events.Flavor
	classes   map[string]int32
}

func queuesOf(config *events.Config, objects []*events.Object) queues {
	q := queues{
		local: map[queueName]string{}, covered: map[string][]string{}, flavors: map[string]*events.Flavor{}, classes: map[string]int32{},
	}
	for _, o := range objects {
		switch {
		case o.LocalQueue != nil:
			q.local[queueName{o.Namespace, o.Name}] = o.LocalQueue.ClusterQueue
		case o.ClusterQueue != nil:
			q.covered[o.Name] = coveredBy(config, o.ClusterQueue)
			q.resources = append(q.resources, q.covered[o.Name]...)
		case o.Flavor != nil:
			q.flavors[o.Name] = o.Flavor
		case o.Kind == events.KindWorkloadPriorityClass && o.Priority != nil:
			q.classes[o.Name] = o.Priority.Value
		}
	}
	slices.Sort(q.resources)
	q.resources = slices.Compact(q.resources)
	return q
}

func coveredBy(config *events.Config, cq *events.ClusterQueue) (names []string) {
	for _, g := range cq.Groups {
		names = append(names, g.Resources...)
	}
	for _, t := range config.Transformations {
		if slices.ContainsFunc(t.Outputs, func(q events.Quantity) bool { return slices.Contains(names, q.Resource) }) {
			names = append(names, t.Input)
		}
	}
	return names
}

func (q queues) allResources() string {
	return cmp.Or(strings.Join(atMost(q.resources, maxNames), ", "), "the manifests have no ClusterQueue with quota")
}

// gpuOf returns the resource that stands for a GPU among some.
func gpuOf(resources []string) string {
	if i := slices.IndexFunc(resources, whatif.IsGPU); i >= 0 && !slices.Contains(resources, nvidiaGPU) {
		return resources[i]
	}
	return nvidiaGPU
}

// podOn returns a pod that selects a flavor's nodes, or any for "".
func (q queues) podOn(name string) (pod corev1.PodSpec) {
	flavor := q.flavors[name]
	if flavor == nil {
		return pod
	}
	pod.NodeSelector = map[string]string{}
	for _, label := range flavor.NodeLabels {
		pod.NodeSelector[label.Key] = label.Value
	}
	for _, taint := range flavor.Taints {
		pod.Tolerations = append(pod.Tolerations, corev1.Toleration{Key: taint.Key, Operator: corev1.TolerationOpExists})
	}
	return pod
}

// objectName returns the name that Kubernetes would allow for one of Slurm's.
func objectName(name string) string { return strings.ReplaceAll(strings.ToLower(name), "_", "-") }

// route is the jobs that go to one LocalQueue, or to none.
type route struct {
	jobs                 int
	accounts, partitions map[string]bool
}

// route finds the LocalQueue for a job of another scheduler, and reports whether there is one.
// The account is its namespace, and a partition its name. Either falls back on the default.
func (r *reader) route(j *job, account string, partitions ...string) bool {
	partitions = slices.DeleteFunc(partitions, func(name string) bool { return name == "" })
	j.queue = r.localQueue(account, partitions)
	to := r.routes[j.queue]
	if to == nil {
		to = &route{accounts: map[string]bool{}, partitions: map[string]bool{}}
		r.routes[j.queue] = to
	}
	to.jobs++
	if account != "" {
		to.accounts[account] = true
	}
	for _, name := range partitions {
		to.partitions[name] = true
	}
	return j.queue != queueName{}
}

func (r *reader) localQueue(account string, partitions []string) queueName {
	for _, namespace := range []string{objectName(account), r.Namespace} {
		for _, name := range slices.Concat(partitions, []string{defaultName}) {
			if queue := (queueName{namespace, objectName(name)}); r.queues.local[queue] != "" {
				return queue
			}
		}
	}
	return queueName{}
}

const maxNames = 8

func (r *reader) routeNotes() (notes []string) {
	for queue, to := range r.routes {
		whose := whatif.Count(to.jobs, "job")
		names := func(set map[string]bool) string {
			return strings.Join(atMost(slices.Sorted(maps.Keys(set)), maxNames), ", ")
		}
		if len(to.partitions) > 0 {
			whose += "; partitions: " + names(to.partitions)
		}
		if len(to.accounts) > 0 {
			whose += "; accounts: " + names(to.accounts)
		}
		if queue == (queueName{}) {
			notes = append(notes, fmt.Sprintf("Left out, for want of a LocalQueue that is named after the partition or is named default, "+
				"in the account's namespace or in namespace %s (%s)", r.Namespace, whose))
		} else {
			notes = append(notes, fmt.Sprintf("Submitted to LocalQueue %s in namespace %s (%s)", queue.name, queue.namespace, whose))
		}
	}
	slices.Sort(notes)
	return notes
}

// mapped returns the resource that --resource gives for a name in the trace, or "".
func (r *reader) mapped(from string) string { return r.Resources[from] }

// checkResources also spells the trace's names as they are read.
func (r *reader) checkResources() {
	lower := map[string]string{}
	for _, from := range slices.Sorted(maps.Keys(r.Resources)) {
		lower[keyOf(from)] = r.Resources[from]
		if !slices.Contains(r.queues.resources, r.Resources[from]) {
			r.fail("--resource names %.60q, which no ClusterQueue covers; use one of: %s", r.Resources[from], r.queues.allResources())
		}
	}
	r.Resources = lower
}

func (r *reader) checkMapped(found func(from string) bool) {
	for from := range r.Resources {
		if !found(from) {
			r.note("--resource has no effect for %.60q, which the trace does not have", from)
		}
	}
}

// request adds what a routed job held of one of its scheduler's resources, in whole units or bytes.
// Slurm counts cores and memory for every job, so what the queue does not cover is left out, and not refused.
func (r *reader) request(j *job, from, resource string, amount float64) {
	cq := r.queues.local[j.queue]
	resource = cmp.Or(r.mapped(from), resource)
	covered, exists := r.queues.covered[cq]
	switch {
	case amount <= 0:
		return
	case amount > maxAmount:
		r.fail("the job asks for %g %s; check the row", amount, from)
		return
	case resource == "":
		r.noteJob(fmt.Sprintf("Not counted: %.60s; to count it, give --resource %.60s=RESOURCE", from, from))
		return
	case exists && !slices.Contains(covered, resource):
		r.noteJob(fmt.Sprintf("Not counted: %.60s, as ClusterQueue %s does not cover %s", from, cq, resource))
		return
	case resource == cpu:
		amount *= 1000
	}
	byName := func(q events.Quantity, name string) int { return cmp.Compare(q.Resource, name) }
	i, found := slices.BinarySearchFunc(j.requests, resource, byName)
	if !found {
		j.requests = slices.Insert(j.requests, i, events.Quantity{Resource: resource})
	}
	j.requests[i].Value += int64(amount)
}

// addRouted leaves out a job that would take no quota. It would start at once, and flatter the waits.
func (r *reader) addRouted(j *job) {
	if j.requests == nil && !slices.Contains(r.coveredFor(j), "pods") {
		r.noteJob("Left out, as they ask for nothing that ClusterQueue " + r.queues.local[j.queue] + " covers")
		return
	}
	j.inAll = true
	r.add(j)
}

func (r *reader) coveredFor(j *job) []string { return r.queues.covered[r.queues.local[j.queue]] }
