package transcripts

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	nodev1 "k8s.io/api/node/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/yaml"

	"github.com/docket-queue/docket/events"
	"github.com/docket-queue/docket/internal/api"
	"github.com/docket-queue/docket/internal/api/v1beta2"
	"github.com/docket-queue/docket/internal/jobs"
	"github.com/docket-queue/docket/test/sim/cluster"
)

// statement is one line of an apply: KIND NAME KEY=VALUE... {YAML}
type statement struct {
	*story
	meta metav1.ObjectMeta
	args []string // those not yet taken
	yaml string
}

func (s *story) apply(line string) {
	head, rest, _ := strings.Cut(line, "{")
	words := strings.Fields(head)
	st := &statement{story: s, meta: metav1.ObjectMeta{Name: words[1]}, args: words[2:], yaml: "{" + cmp.Or(rest, "}")}
	switch words[0] {
	case "flavor":
		flavor := &v1beta2.ResourceFlavor{ObjectMeta: st.meta}
		s.put(events.KindResourceFlavor, flavor, st.into(&flavor.Spec))
	case "cohort":
		cohort := &v1beta2.Cohort{ObjectMeta: st.meta}
		cohort.Spec = v1beta2.CohortSpec{ParentName: st.take("parent"), FairSharing: st.weight(), ResourceGroups: st.quotas()}
		s.put(events.KindCohort, cohort, nil)
	case "clusterqueue":
		st.clusterQueue()
	case "localqueue":
		st.localQueue(st.take("clusterqueue"))
	case "policy":
		st.queuePolicy()
	case "reservation":
		st.reservation()
	case "job":
		st.job()
	case "pod":
		st.pod()
	case "topology":
		st.topology()
	case "node":
		st.node()
	case "foreignpod":
		st.foreignPod()
	case "check":
		st.check()
	case "workload":
		st.meta.Namespace = namespace
		w := &v1beta2.Workload{ObjectMeta: st.meta, Spec: v1beta2.WorkloadSpec{QueueName: st.take("queue")}}
		s.put(events.KindWorkload, w, st.into(&w.Spec))
	case "limitrange":
		st.meta.Namespace = namespace
		limits := &corev1.LimitRange{ObjectMeta: st.meta}
		s.put(events.KindLimitRange, limits, st.into(&limits.Spec))
	case "priorityclass":
		class := &v1beta2.WorkloadPriorityClass{ObjectMeta: st.meta, Value: *st.number("value")}
		if old := s.ensure(events.KindWorkloadPriorityClass, class, nil); old != nil {
			s.must(cluster.Edit(s.api, events.KindWorkloadPriorityClass, old, func(next cluster.Object) {
				next.(*v1beta2.WorkloadPriorityClass).Value = class.Value
			}))
		}
	case "runtimeclass":
		class := &nodev1.RuntimeClass{ObjectMeta: st.meta}
		if old := s.ensure(events.KindRuntimeClass, class, st.into(class)); old != nil {
			s.must(cluster.Edit(s.api, events.KindRuntimeClass, old, func(next cluster.Object) {
				next.(*nodev1.RuntimeClass).Overhead = class.Overhead
			}))
		}
	default:
		if !st.devices(words[0]) {
			s.Fatalf("unknown kind %q", words[0])
		}
	}
}

func (st *statement) into(target any) error { return yaml.UnmarshalStrict([]byte(st.yaml), target) }

// take returns a key's value, "true" for a key alone, or "".
func (st *statement) take(key string) string {
	for i, arg := range st.args {
		if name, value, _ := strings.Cut(arg, "="); name == key {
			st.args = slices.Delete(st.args, i, i+1)
			return cmp.Or(value, "true")
		}
	}
	return ""
}

func (st *statement) number(key string) *int32 {
	text := st.take(key)
	if text == "" {
		return nil
	}
	n, err := strconv.ParseInt(text, 10, 32)
	st.must(err)
	return new(int32(n))
}

func (st *statement) weight() *v1beta2.FairSharing {
	if weight := st.take("weight"); weight != "" {
		return &v1beta2.FairSharing{Weight: new(resource.MustParse(weight))}
	}
	return nil
}

// ensure creates an object unless it exists.
func (s *story) ensure(kind events.Kind, o cluster.Object, err error) (old cluster.Object) {
	s.must(err)
	old = s.api.Get(cluster.RefOf(kind, o))
	if old == nil {
		s.must(s.api.Create(kind, o))
	}
	return old
}

// put creates an object, or replaces its spec.
func (s *story) put(kind events.Kind, o cluster.Object, err error) {
	if old := s.ensure(kind, o, err); old != nil {
		s.must(cluster.Edit(s.api, kind, old, func(next cluster.Object) { cluster.Spec(next).Set(cluster.Spec(o)) }))
	}
}

// quotas takes the remaining arguments as [FLAVOR:]RESOURCE=NOMINAL[,borrow:N][,lend:N].
// Flavors with the same resources form a group.
func (st *statement) quotas() (groups []v1beta2.ResourceGroup) {
	var flavors []v1beta2.FlavorQuotas
	for _, arg := range st.args {
		key, value, _ := strings.Cut(arg, "=")
		flavor, name, named := strings.Cut(key, ":")
		if !named {
			flavor, name = "any", key
		}
		if len(flavors) == 0 || flavors[len(flavors)-1].Name != flavor {
			flavors = append(flavors, v1beta2.FlavorQuotas{Name: flavor})
			st.ensure(events.KindResourceFlavor, &v1beta2.ResourceFlavor{ObjectMeta: metav1.ObjectMeta{Name: flavor}}, nil)
		}
		parts := strings.Split(value, ",")
		quota := v1beta2.ResourceQuota{Name: corev1.ResourceName(name), NominalQuota: resource.MustParse(parts[0])}
		for _, part := range parts[1:] {
			limit, amount, _ := strings.Cut(part, ":")
			*map[string]**resource.Quantity{"borrow": &quota.BorrowingLimit, "lend": &quota.LendingLimit}[limit] = new(
				resource.MustParse(amount),
			)
		}
		last := &flavors[len(flavors)-1]
		last.Resources = append(last.Resources, quota)
	}
	for _, f := range flavors {
		var covered []corev1.ResourceName
		for _, q := range f.Resources {
			covered = append(covered, q.Name)
		}
		if len(groups) == 0 || !slices.Equal(groups[len(groups)-1].CoveredResources, covered) {
			groups = append(groups, v1beta2.ResourceGroup{CoveredResources: covered})
		}
		groups[len(groups)-1].Flavors = append(groups[len(groups)-1].Flavors, f)
	}
	return groups
}

// clusterQueue also makes a LocalQueue of the same name.
func (st *statement) clusterQueue() {
	policy := func(key string) v1beta2.PreemptionPolicy {
		return v1beta2.PreemptionPolicy(cmp.Or(st.take(key), "Never"))
	}
	checks := st.checkRules()
	cq := &v1beta2.ClusterQueue{ObjectMeta: st.meta, Spec: v1beta2.ClusterQueueSpec{
		CohortName: st.take("cohort"), FairSharing: st.weight(), NamespaceSelector: &metav1.LabelSelector{},
		QueueingStrategy: v1beta2.QueueingStrategy(st.take("queueingStrategy")), StopPolicy: v1beta2.StopPolicy(st.take("stopPolicy")),
		Preemption: &v1beta2.ClusterQueuePreemption{
			WithinClusterQueue:  policy("withinClusterQueue"),
			ReclaimWithinCohort: policy("reclaimWithinCohort"),
			BorrowWithinCohort: &v1beta2.BorrowWithinCohort{
				Policy:               policy("borrowWithinCohort"),
				MaxPriorityThreshold: st.number("maxPriorityThreshold"),
			},
		},
		FlavorFungibility: &v1beta2.FlavorFungibility{
			WhenCanBorrow:  v1beta2.FlavorFungibilityPolicy(cmp.Or(st.take("whenCanBorrow"), "MayStopSearch")),
			WhenCanPreempt: v1beta2.FlavorFungibilityPolicy(cmp.Or(st.take("whenCanPreempt"), "TryNextFlavor")),
			Preference:     v1beta2.FlavorFungibilityPreference(st.take("preference")),
		},
		ResourceGroups: st.quotas(), AdmissionChecksStrategy: checks,
	}}
	st.put(events.KindClusterQueue, cq, st.into(&cq.Spec))
	st.meta.Namespace = namespace
	st.ensure(events.KindLocalQueue, &v1beta2.LocalQueue{ObjectMeta: st.meta, Spec: v1beta2.LocalQueueSpec{ClusterQueue: cq.Name}}, nil)
}

func (st *statement) localQueue(clusterQueue string) {
	st.meta.Namespace = namespace
	st.put(events.KindLocalQueue, &v1beta2.LocalQueue{ObjectMeta: st.meta, Spec: v1beta2.LocalQueueSpec{
		ClusterQueue: clusterQueue, FairSharing: st.weight(), StopPolicy: v1beta2.StopPolicy(st.take("stopPolicy")),
	}}, nil)
}

// job takes the arguments that it does not know as requests, and the YAML as the pod's spec.
func (st *statement) job() {
	job := &batchv1.Job{
		ObjectMeta: st.meta,
		Spec:       batchv1.JobSpec{Suspend: new(true), Parallelism: cmp.Or(st.number("pods"), new(int32(1)))},
	}
	job.Namespace, job.Spec.Completions = namespace, cmp.Or(st.number("completions"), job.Spec.Parallelism)
	job.Labels, job.Annotations = map[string]string{api.QueueLabel: st.take("queue")}, map[string]string{}
	if st.take("delegated") != "" {
		job.Spec.ManagedBy = new(api.MultiKueueManager)
	}
	set := func(entries map[string]string, key, value string) {
		if value != "" {
			entries[key] = value
		}
	}
	set(job.Labels, api.MaxExecTimeLabel, st.take("maxSeconds"))
	set(job.Labels, api.PrebuiltWorkloadKey, st.take("prebuilt"))
	set(job.Annotations, api.MinParallelismAnnotation, st.take("minPods"))
	set(job.Annotations, api.AdmissionGatedByAnnotation, st.take("gatedBy"))
	set(job.Annotations, cluster.NeverReady, st.take("unready"))
	set(job.Annotations, cluster.MostReady, st.take("mostReady"))
	if st.take("slow") != "" {
		job.Annotations[cluster.SlowToStop] = "1000h"
	}
	if priority := st.number("priority"); priority != nil {
		class := &v1beta2.WorkloadPriorityClass{ObjectMeta: metav1.ObjectMeta{Name: "p" + strconv.Itoa(int(*priority))}, Value: *priority}
		st.ensure(events.KindWorkloadPriorityClass, class, nil)
		job.Labels[api.PriorityClassLabel] = class.Name
	}
	st.askForTime(job)
	st.askForPlaces(job)
	pod := &job.Spec.Template.Spec
	st.must(st.into(pod))
	st.askForDevices(pod)
	st.askForSlices(job)
	if pod.Containers == nil {
		pod.Containers = []corev1.Container{{Name: "main", Resources: corev1.ResourceRequirements{Requests: st.resources()}}}
	}
	st.must(st.api.Create(jobs.BatchJob, job))
}
