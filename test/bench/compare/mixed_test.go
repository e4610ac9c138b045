package main

import (
	"fmt"
	"math/rand/v2"
	"net/http"
	"slices"
	"strconv"
	"strings"

	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/client-go/kubernetes"

	"github.com/docket-queue/docket/internal/api"
	"github.com/docket-queue/docket/test/e2e/story"
)

const (
	mixedNamespace = "mixed"
	// loadLabel names the job that a pod belongs to.
	loadLabel = "load"
)

// The queues a to d are in one tree with two flavors. The queues e and f share nodes that have a topology.
var mixedQueues = []struct{ name, cohort, strategy, preemption, quotas string }{
	{"a", "left", "BestEffortFIFO", "withinClusterQueue: LowerPriority, reclaimWithinCohort: Any",
		"fast: nominalQuota: 4, borrowingLimit: 4; slow: nominalQuota: 2"},
	{"b", "left", "StrictFIFO", "withinClusterQueue: LowerPriority, reclaimWithinCohort: LowerPriority",
		"fast: nominalQuota: 3, lendingLimit: 2; slow: nominalQuota: 3"},
	{"c", "right", "BestEffortFIFO",
		"withinClusterQueue: LowerPriority, reclaimWithinCohort: Any, borrowWithinCohort: {policy: LowerPriority}",
		"fast: nominalQuota: 2; slow: nominalQuota: 4, lendingLimit: 3"},
	{"d", "right", "BestEffortFIFO", "withinClusterQueue: Never", "slow: nominalQuota: 2, borrowingLimit: 5"},
	{"e", "racks", "BestEffortFIFO", "withinClusterQueue: LowerPriority, reclaimWithinCohort: Any", "racked: nominalQuota: 10"},
	{"f", "racks", "StrictFIFO", "withinClusterQueue: LowerPriority, reclaimWithinCohort: LowerPriority", "racked: nominalQuota: 8"},
}

// mixedLoad submits random jobs, and ends them. A seed fixes the jobs, and not the timing.
type mixedLoad struct {
	beside
	client    *kubernetes.Clientset
	random    *rand.Rand
	submitted int
	live      []*mixedJob
}

type mixedJob struct {
	name           string
	group, elastic bool
	// steps is for how many more it runs, and deleteIn after how many it is deleted, whether it runs or not.
	steps, deleteIn int
}

func newMixedLoad(b beside, seed uint64) *mixedLoad {
	client, err := kubernetes.NewForConfig(b.plane.Config)
	b.must(err)
	l := &mixedLoad{beside: b, client: client, random: rand.New(rand.NewPCG(seed, 0))}
	b.must(b.createYAML(b.Context(), "/api/v1/namespaces", "metadata: {name: %s}", mixedNamespace))
	l.createNodes()
	l.createQueues()
	return l
}

func (l *mixedLoad) createKueues(plural, kind, name, rest string) {
	l.Helper()
	l.must(l.createYAML(l.Context(), kueueAPI+"/"+plural, "{apiVersion: kueue.x-k8s.io/v1beta2, kind: %s, metadata: {name: %s}, %s}",
		kind, name, rest))
}

func (l *mixedLoad) createNodes() {
	for i, cpu := range []int{3, 2, 2, 2, 4, 1, 2} {
		l.must(l.createYAML(l.Context(), "/api/v1/nodes", `
metadata: {name: n%[1]d, labels: {pool: racked, block: b%d, rack: r%d, kubernetes.io/hostname: n%[1]d}}
status: {capacity: {cpu: %[4]d, pods: 110}, conditions: [{type: Ready, status: "True"}]}`, i, i/4, i/2, cpu))
	}
	l.createKueues("topologies", "Topology", "racks",
		"spec: {levels: [{nodeLabel: block}, {nodeLabel: rack}, {nodeLabel: kubernetes.io/hostname}]}")
	l.createKueues("resourceflavors", "ResourceFlavor", "racked", "spec: {nodeLabels: {pool: racked}, topologyName: racks}")
}

func (l *mixedLoad) createQueues() {
	for _, name := range []string{"fast", "slow"} {
		l.createKueues("resourceflavors", "ResourceFlavor", name, "spec: {nodeLabels: {pool: "+name+"}}")
	}
	for i := range 3 {
		l.createKueues("workloadpriorityclasses", "WorkloadPriorityClass", fmt.Sprint("p", i), fmt.Sprint("value: ", i*100))
	}
	l.createKueues("cohorts", "Cohort", "all", "spec: {}")
	l.createKueues("cohorts", "Cohort", "left", "spec: {parentName: all}")
	l.createKueues("cohorts", "Cohort", "right", `spec: {parentName: all, resourceGroups: [{coveredResources: [cpu],
flavors: [{name: fast, resources: [{name: cpu, nominalQuota: 1, borrowingLimit: 3}]}]}]}`)
	for _, q := range mixedQueues {
		var flavors []string
		for quota := range strings.SplitSeq(q.quotas, "; ") {
			flavor, amounts, _ := strings.Cut(quota, ": ")
			flavors = append(flavors, fmt.Sprintf("{name: %s, resources: [{name: cpu, %s}]}", flavor, amounts))
		}
		l.createKueues("clusterqueues", "ClusterQueue", q.name, fmt.Sprintf(`spec: {namespaceSelector: {}, cohortName: %s,
queueingStrategy: %s, preemption: {%s}, resourceGroups: [{coveredResources: [cpu], flavors: [%s]}]}`,
			q.cohort, q.strategy, q.preemption, strings.Join(flavors, ", ")))
		l.createKueues("namespaces/"+mixedNamespace+"/localqueues", "LocalQueue", q.name, "spec: {clusterQueue: "+q.name+"}")
	}
}

// run takes a step for each job that it submits, and then some more.
func (l *mixedLoad) run(jobs, more int) {
	for i := range jobs + more {
		if i < jobs {
			l.submit()
		}
		l.must(sleep(l.Context(), *besidePace/2))
		l.advance(jobs > 0)
		l.must(sleep(l.Context(), *besidePace/2))
	}
}

func (l *mixedLoad) submit() {
	l.submitted++
	q, pods := mixedQueues[l.random.IntN(len(mixedQueues))], int32(1+l.random.IntN(4))
	j := &mixedJob{name: fmt.Sprint(q.name, l.submitted), steps: 5 + l.random.IntN(20), deleteIn: 5 + l.random.IntN(150)}
	l.live = append(l.live, j)
	meta := metav1.ObjectMeta{Name: j.name, Annotations: map[string]string{}, Labels: map[string]string{
		api.QueueLabel: q.name, api.PriorityClassLabel: fmt.Sprint("p", l.random.IntN(3)), loadLabel: j.name,
	}}
	template := story.Template()
	template.Labels, template.Spec.TerminationGracePeriodSeconds = map[string]string{loadLabel: j.name}, new(int64(1))
	if pods < 3 && l.random.IntN(2) == 0 {
		template.Spec.Containers[0].Resources.Requests[corev1.ResourceCPU] = resource.MustParse("2")
	}
	completions := pods
	switch sort := l.random.IntN(10); {
	case q.cohort == "racks" && sort < 8:
		key := []string{api.RequiredTopologyAnnotation, api.PreferredTopologyAnnotation}[sort%2]
		template.Annotations = map[string]string{key: []string{"rack", "block"}[sort/6]}
	case q.cohort == "racks":
	case sort < 2 && pods > 1:
		meta.Annotations[api.MinParallelismAnnotation] = "1"
	case sort == 2:
		j.group = true
		l.submitGroup(meta, template.Spec, pods)
		return
	case sort == 3:
		j.elastic, meta.Annotations[api.ElasticJobAnnotation], completions = true, "true", 5
	}
	_, err := l.batch.Jobs(mixedNamespace).Create(l.Context(), &batchv1.Job{
		ObjectMeta: meta, Spec: batchv1.JobSpec{Parallelism: &pods, Completions: &completions, Template: template},
	}, metav1.CreateOptions{})
	l.must(err)
}

func (l *mixedLoad) submitGroup(meta metav1.ObjectMeta, spec corev1.PodSpec, pods int32) {
	meta.Labels[api.GroupNameKey], meta.Annotations[api.GroupTotalAnnotation] = meta.Name, strconv.Itoa(int(pods))
	for i := range pods {
		pod := &corev1.Pod{ObjectMeta: meta, Spec: spec}
		pod.Name = fmt.Sprint(meta.Name, "-", i)
		_, err := l.client.CoreV1().Pods(mixedNamespace).Create(l.Context(), pod, metav1.CreateOptions{})
		l.must(err)
	}
}

// advance ends the jobs whose time is up. Edits need Kueue's webhooks.
func (l *mixedLoad) advance(mayEdit bool) {
	pods := l.client.CoreV1().Pods(mixedNamespace)
	list, err := pods.List(l.Context(), metav1.ListOptions{FieldSelector: "status.phase=Running"})
	l.must(err)
	running := map[string][]string{}
	for _, pod := range list.Items {
		running[pod.Labels[loadLabel]] = append(running[pod.Labels[loadLabel]], pod.Name)
	}
	l.live = slices.DeleteFunc(l.live, func(j *mixedJob) bool {
		j.deleteIn--
		if j.deleteIn <= 0 {
			l.delete(j)
			return true
		}
		if running[j.name] != nil {
			j.steps--
		}
		if j.elastic && j.steps == 3 && mayEdit {
			_, err := l.batch.Jobs(mixedNamespace).Patch(l.Context(), j.name, types.MergePatchType,
				[]byte(`{"spec": {"parallelism": 5}}`), metav1.PatchOptions{})
			l.must(err)
		}
		for i := 0; j.steps <= 0 && i < len(running[j.name]); i++ {
			_, err := pods.Patch(l.Context(), running[j.name][i], types.MergePatchType,
				[]byte(`{"status": {"phase": "Succeeded"}}`), metav1.PatchOptions{}, "status")
			if !apierrors.IsNotFound(err) {
				l.must(err)
			}
		}
		return false
	})
}

func (l *mixedLoad) delete(j *mixedJob) {
	path := "/apis/batch/v1/namespaces/" + mixedNamespace + "/jobs"
	if j.group {
		path = "/api/v1/namespaces/" + mixedNamespace + "/pods"
	}
	l.must(l.request(http.MethodDelete, path).Param("labelSelector", loadLabel+"="+j.name).
		Param("propagationPolicy", string(metav1.DeletePropagationBackground)).Do(l.Context()).Error())
}
