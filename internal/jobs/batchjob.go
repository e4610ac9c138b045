package jobs

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/utils/ptr"

	"github.com/docket-queue/docket/events"
	"github.com/docket-queue/docket/internal/api"
	"github.com/docket-queue/docket/internal/api/v1beta2"
)

// BatchJob is the log's name for batch/v1 Jobs.
const BatchJob events.Kind = "Job.batch"

const templatePath = "/spec/template"

type batchJob struct{ *batchv1.Job }

func (batchJob) GVK() schema.GroupVersionKind { return batchv1.SchemeGroupVersion.WithKind("Job") }

func (batchJob) Framework() string { return "batch/job" }

func (j batchJob) count() int32 {
	parallelism := j.parallelism()
	return min(parallelism, ptr.Deref(j.Spec.Completions, parallelism))
}

func (j batchJob) PodSets() []v1beta2.PodSet {
	podSet := v1beta2.PodSet{Name: v1beta2.DefaultPodSetName, Count: j.count(), Template: j.Spec.Template}
	podSet.TopologyRequest = TopologyRequest(podSet.Template.Annotations, JobRanks)
	podSet.Template.Labels = without(podSet.Template.Labels, "job-name", "controller-uid", batchv1.ControllerUidLabel)
	podSet.Template.Spec = WithUniqueKeys(podSet.Template.Spec)
	if least, err := strconv.ParseInt(j.Annotations[api.MinParallelismAnnotation], 10, 32); err == nil && least > 0 {
		podSet.MinCount = new(min(int32(least), podSet.Count))
	}
	if podSet.Count == 0 || MarkedShrinkable(j) { // its minimum is for a preemptor, and it starts whole
		podSet.MinCount = nil
	}
	return []v1beta2.PodSet{podSet}
}

func (j batchJob) suspended() bool { return ptr.Deref(j.Spec.Suspend, false) }

func (j batchJob) owesRestore() bool { return j.Annotations[api.StoppingAnnotation] != "" }

func (j batchJob) Progress() Progress {
	needed := j.needed()
	p := Progress{
		Suspended: j.suspended(),
		// With a start time its template is frozen, so it could not be started.
		Stopping: j.owesRestore() || (j.suspended() && j.Status.StartTime != nil && !StampOf(j).Start),
		Active:   j.Status.Active > 0,
		Ready:    j.ready(needed),
		Needed:   j.atWork(needed),
		Elastic:  j.elastic(),

		Cleanup:  CleansUpRedis(&j.ObjectMeta),
		Portable: true, Delegated: j.delegated(),
	}
	if deadline := j.Spec.ActiveDeadlineSeconds; deadline != nil {
		p.DeadlineSeconds = DeadlineSeconds(*deadline)
	}
	for _, c := range j.Status.Conditions {
		if c.Status == corev1.ConditionTrue && c.Type == batchv1.JobComplete {
			p.Outcome, p.Message = events.Succeeded, c.Message
		} else if c.Status == corev1.ConditionTrue && c.Type == batchv1.JobFailed {
			p.Outcome, p.Message = events.Failed, c.Message
		}
	}
	return p
}

func (j batchJob) succeeded() int64 {
	pods := int64(j.Status.Succeeded)
	if uncounted := j.Status.UncountedTerminatedPods; uncounted != nil {
		pods += int64(len(uncounted.Succeeded))
	}
	return pods
}

// ready reports whether the Job waits for no pod to get ready.
func (j batchJob) ready(needed []int32) bool {
	ready, succeeded := ptr.Deref(j.Status.Ready, 0), j.succeeded()
	ending := slices.ContainsFunc(j.Status.Conditions, func(c batchv1.JobCondition) bool {
		return c.Status == corev1.ConditionTrue && (c.Type == batchv1.JobSuccessCriteriaMet || c.Type == batchv1.JobFailureTarget)
	})
	switch {
	case ending: // its controller is stopping the pods that are left
		return true
	case j.Spec.Completions == nil && succeeded > 0 && ready >= j.Status.Active: // a work queue gets no new pod after a success
		return true
	case needed != nil && ready >= needed[0]: // an index that has failed for good will never have a ready pod
		return true
	}
	return succeeded+int64(ready) >= int64(j.count())
}

// needed counts the completions to come, once they are fewer than the pods.
func (j batchJob) needed() []int32 {
	parallelism := j.parallelism()
	completions, done := ptr.Deref(j.Spec.Completions, parallelism), j.Status.Succeeded
	if ptr.Deref(j.Spec.CompletionMode, "") == batchv1.IndexedCompletion {
		done = countIndexes(j.Status.CompletedIndexes+","+ptr.Deref(j.Status.FailedIndexes, ""), completions)
	}
	if left := max(completions-done, 0); parallelism > 1 && left < j.count() {
		return []int32{left}
	}
	return nil
}

// atWork is needed for a Job that runs here, which always says how many pods it has use for.
// After its parallelism is lowered, those are the pods that its controller has yet to delete.
func (j batchJob) atWork(needed []int32) []int32 {
	switch {
	case j.suspended() && !j.delegated() && MarkedElastic(j) && j.Status.Active > j.count(): // its user may resume it before they go
		return []int32{j.Status.Active}
	case j.suspended() || j.delegated():
		return needed
	case j.Spec.Completions == nil && j.Status.Succeeded > 0: // a work queue gets no new pod after a success
		return []int32{j.Status.Active}
	case needed != nil:
		return needed
	}
	return []int32{max(j.count(), j.Status.Active)}
}

func (j batchJob) delegated() bool {
	return ptr.Deref(j.Spec.ManagedBy, "") == events.MultiKueueController
}

// countIndexes counts the distinct indexes below limit in a list such as "1,3-5".
func countIndexes(list string, limit int32) int32 {
	type span struct{ from, until int64 }
	var spans []span
	for item := range strings.SplitSeq(list, ",") {
		first, last, _ := strings.Cut(item, "-")
		from, errFrom := strconv.ParseInt(first, 10, 32)
		to, errTo := strconv.ParseInt(cmp.Or(last, first), 10, 32)
		if errFrom == nil && errTo == nil {
			spans = append(spans, span{from, min(to+1, int64(limit))})
		}
	}
	slices.SortFunc(spans, func(a, b span) int { return cmp.Compare(a.from, b.from) })
	var count, covered int64
	for _, s := range spans {
		count += max(s.until-max(s.from, covered), 0)
		covered = max(covered, s.until)
	}
	return int32(count)
}

func (j batchJob) Start(stamp events.Stamp, additions []Addition) Patch {
	p := Patch{Step: StepStart, Ops: append(Guards(j), Op{"add", "/spec/suspend", false})}
	p.Stamp(j, stamp)
	if len(additions) > 0 {
		p.editTemplate(templatePath, &j.Spec.Template, Extended(Stripped(j.Spec.Template), additions[0]))
		if count := additions[0].Count; count > 0 {
			j.resize(&p, count)
		}
	}
	return p
}

func (j batchJob) resize(p *Patch, count int32) {
	p.Ops = append(p.Ops, Op{"add", "/spec/parallelism", count})
	if follow, _ := strconv.ParseBool(j.Annotations[api.CompletionsEqualParallelismAnnotation]); follow {
		p.Ops = append(p.Ops, Op{"add", "/spec/completions", count})
	}
}

// Stop takes three writes, since Kubernetes lets a template change only on a
// stored Job that is suspended and has no start time, or later no active pods.
func (j batchJob) Stop(stamp events.Stamp, original []v1beta2.PodSet) (Patch, bool) {
	p := Patch{Ops: Guards(j)}
	switch have := StampOf(j); {
	case !j.suspended() || have != stamp:
		p.Step, p.Ops = StepSuspend, append(p.Ops, Op{"add", "/spec/suspend", true})
		marks := map[string]string{StampAnnotation: FormatStamp(stamp)}
		if !j.suspended() || BearsStart(have, &j.Spec.Template) {
			marks[api.StoppingAnnotation] = "true"
		}
		p.annotate(j, marks)
	case j.Status.Active > 0:
		return p, false
	case j.Status.StartTime != nil:
		p.Step, p.Status, p.Ops = StepReset, true, append(p.Ops, Op{"add", "/status/startTime", nil})
	case j.owesRestore():
		p.Step, p.Ops = StepRestore, append(p.Ops, Op{Op: "remove", Path: KeyPath("/metadata/annotations", api.StoppingAnnotation)})
		p.editTemplate(templatePath, &j.Spec.Template, j.restored(original))
		if len(original) == 1 && original[0].MinCount != nil && j.count() < original[0].Count {
			j.resize(&p, original[0].Count)
		}
	default:
		return p, false
	}
	return p, true
}

func (j batchJob) restored(original []v1beta2.PodSet) *corev1.PodTemplateSpec {
	if len(original) != 1 {
		return new(Stripped(j.Spec.Template))
	}
	// The Job's selector has to go on matching its template.
	kept := map[string]string{}
	for key, value := range j.Spec.Template.Labels {
		if ControllerLabel(key) || j.selects(key) {
			kept[key] = value
		}
	}
	template := original[0].Template
	template.Labels = merged(template.Labels, kept)
	return &template
}

func (j batchJob) selects(key string) bool {
	if j.Spec.Selector == nil {
		return false
	}
	_, found := j.Spec.Selector.MatchLabels[key]
	return found
}

// ControllerLabel reports whether Kubernetes puts a label on every Job's template.
func ControllerLabel(key string) bool {
	return key == "job-name" || key == "controller-uid" || key == batchv1.JobNameLabel || key == batchv1.ControllerUidLabel
}
