package traces

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"

	"github.com/docket-queue/docket/events"
	"github.com/docket-queue/docket/internal/api/v1beta2"
	"github.com/docket-queue/docket/internal/ledger/quota"
	"github.com/docket-queue/docket/internal/observe"
	"github.com/docket-queue/docket/internal/query/whatif"
)

// job is one row, in whichever format.
type job struct {
	name                     string
	submit, duration, waited events.Duration
	queue                    queueName
	user                     string
	limit, priority, pods    int32
	// requests are sorted by resource. They are those of each pod, unless they are inAll.
	requests []events.Quantity
	inAll    bool
	flavor   string // the one that it asks for, if any
}

// shape is equal for jobs that can share a Workload's fact.
type shape struct {
	queue, user, flavor, requests string
	limit, priority, pods         int32
}

func itoa(n int) string { return strconv.Itoa(n) }

func (r *reader) add(j *job) {
	if len(r.trace.Jobs) == maxJobs {
		r.fail("the trace has more than %d million jobs; %s", maxJobs/1_000_000, useAPart)
	}
	if r.mistakes != nil && len(r.trace.Jobs) < maxJobs {
		return
	}
	var requests []byte
	for _, q := range j.requests {
		requests = strconv.AppendInt(append(append(requests, q.Resource...), '='), q.Value, 10)
	}
	key := shape{j.queue.name, j.user, j.flavor, string(requests), j.limit, j.priority, j.pods}
	if r.workloads[key] == nil {
		r.workloads[key] = r.workload(j)
	}
	r.trace.Jobs = append(r.trace.Jobs, whatif.TraceJob{
		Name: j.name, Namespace: j.queue.namespace, Submit: j.submit, Duration: j.duration, Waited: j.waited, Workload: r.workloads[key],
	})
}

// workload returns the fact that ingest would log for a job's Workload.
func (r *reader) workload(j *job) *events.Workload {
	w := &v1beta2.Workload{Spec: v1beta2.WorkloadSpec{QueueName: j.queue.name, Priority: &j.priority, PodSets: r.podSets(j)}}
	if j.limit > 0 {
		w.Spec.MaximumExecutionTimeSeconds = &j.limit
	}
	fact := r.observer.Object(observe.Seen{Kind: events.KindWorkload, Object: w}).Workload
	fact.Spec.User = j.user
	return fact
}

// divisible reports whether a pod may ask for a part of a core, or of a resource's usual unit.
func divisible(name string) bool { return name == cpu || quota.InBytes(name) }

// podSets spreads a job's requests over its pods. Where devices do not divide evenly, the first pods get one more.
func (r *reader) podSets(j *job) (podSets []v1beta2.PodSet) {
	pods := int64(j.pods)
	ends := []int64{pods}
	for _, q := range j.requests {
		if j.inAll && !divisible(q.Resource) && q.Value%pods != 0 {
			ends = append(ends, q.Value%pods)
		}
	}
	slices.Sort(ends)
	var from int64
	for i, end := range slices.Compact(ends) {
		requests := corev1.ResourceList{}
		for _, q := range j.requests {
			each := q.Value
			if j.inAll {
				each /= pods
			}
			if j.inAll && !divisible(q.Resource) && from < q.Value%pods {
				each++
			}
			requests[corev1.ResourceName(q.Resource)] = quantityOf(q.Resource, each)
		}
		podSet := v1beta2.PodSet{Name: strings.TrimSuffix(fmt.Sprintf("main-%d", i), "-0"), Count: int32(end - from)}
		podSet.Template.Spec = r.queues.podOn(j.flavor)
		podSet.Template.Spec.Containers = []corev1.Container{{Name: "main", Resources: corev1.ResourceRequirements{Requests: requests}}}
		podSets, from = append(podSets, podSet), end
	}
	return podSets
}

func quantityOf(name string, amount int64) resource.Quantity {
	if name == cpu {
		return *resource.NewMilliQuantity(amount, resource.DecimalSI)
	}
	return *resource.NewQuantity(amount, resource.DecimalSI)
}
