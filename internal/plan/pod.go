package plan

import (
	"fmt"
	"maps"
	"slices"
	"strconv"

	corev1 "k8s.io/api/core/v1"

	"github.com/docket-queue/docket/events"
	"github.com/docket-queue/docket/internal/api"
	"github.com/docket-queue/docket/internal/explain"
	"github.com/docket-queue/docket/internal/jobs"
	"github.com/docket-queue/docket/internal/jobs/podgroup"
	"github.com/docket-queue/docket/internal/ledger"
)

const misfitReason = "ErrWorkloadCompose"

// podWrites returns one pod's writes. Each tests the pod's resourceVersion, so
// any stamp makes an earlier write fail.
func (r *roster) podWrites(m *podgroup.Member) []*Write {
	j := &liveJob{Work: r.podGroup.As(m), live: r.Live.Get(Ref{podgroup.Pod, m.Pod.Namespace, m.Name}), now: r.job.now, logged: r.job.logged}
	if j.live == nil || j.live.UID() != m.UID {
		return nil
	}
	news := r.news[m.UID]
	return writes(r.act(j, m), r.mirrorPod(m), r.notice(j, news), r.complain(j, m.Pod, news))
}

// mirrorPod is for a pod that stays gated here, and runs on a worker.
func (r *roster) mirrorPod(m *podgroup.Member) *Write {
	if !m.Waiting() || r.podGroup.FromParent() {
		return nil
	}
	var w *ledger.Workload
	if r.u != nil {
		w = r.u.w
	}
	return r.mirror(w, r.Live.Get(Ref{podgroup.Pod, m.Pod.Namespace, m.Name}))
}

// step is one write of a deed, which may take several.
type step struct {
	deed
	told, finalized, gated bool
}

func (r *roster) step(m *podgroup.Member) step {
	return step{r.deeds[m.UID], m.MarkedForStop, m.Finalized, m.Gated}
}

// intent is a step's write without a body, which is enough to look up its failures.
func (r *roster) intent(s step) *Write {
	var cycle uint64
	if r.u != nil {
		cycle = r.u.w.StampCycle
	}
	return &Write{Class: ClassStart, Purpose: ForJob, Doing: string(s.deed), Goal: fmt.Sprint(s, cycle)}
}

// blocked returns the first failure among the pods' writes.
func (r *roster) blocked() (b blockage) {
	intents := map[step]*Write{}
	for _, m := range r.podGroup.Members {
		s := r.step(m)
		if s.deed == "" {
			continue
		}
		if intents[s] == nil {
			intents[s] = r.intent(s)
		}
		b = r.blockage(m.UID, intents[s])
		if b.message != "" {
			break
		}
	}
	return b
}

func (r *roster) act(j *liveJob, m *podgroup.Member) *Write {
	d := r.deeds[m.UID]
	var w *Write
	switch {
	case d == "":
		return nil
	case d == ungate:
		w = r.ungate(j, m)
		if w == nil {
			return nil
		}
	case d == fence:
		stamp, _ := r.State.GatedPodStamp(r.u.w)
		w = r.stamped(j.live, stamp, guard(m.Pod), nil)
	case d == remark:
		w = r.stamped(j.live, r.State.Stamp(r.u.w), guard(m.Pod), nil)
	case d == letGo && m.Waiting():
		w = editPod(j.live, guard(m.Pod), &podSpec{Gates: podgroup.OtherGates(&m.Pod.Spec)})
		w.Took = func(reply *Live) bool { return !podgroup.IsGated(reply.Object.(*corev1.Pod)) }
	case d == stop && !m.MarkedForStop && !m.Ended():
		reason, why := r.whyStopped(m)
		w = r.setCondition(j.live, podgroup.TerminationTarget, &corev1.PodCondition{Status: corev1.ConditionTrue, Reason: reason, Message: why})
	case d == stop:
		_, why := r.whyStopped(m)
		w = deletion(j.live, ForJob, "")
		w.Events = j.events("Stopped", why)
	case d == drop && !m.Finalized:
		w = deletion(j.live, ForJob, "")
		w.Events = j.events("ExcessPodDeleted", "Deleted the pod, as its group has enough of its role")
	default:
		w = setFinalizer(j.live, api.ManagedKey, false, ClassStart)
	}
	intent := r.intent(r.step(m))
	w.Class, w.Purpose, w.Doing, w.Goal = intent.Class, intent.Purpose, intent.Doing, intent.Goal
	if d == remark || (d == release && !m.Terminating) {
		w.Class = ClassWorkload
	}
	return w
}

func (r *roster) whyStopped(m *podgroup.Member) (reason, message string) {
	if r.u == nil {
		return "NoMatchingWorkload", "The pod has no Workload"
	}
	switch w := r.u.w; {
	case w.Discarded == events.DiscardDeleted:
		reason = "WorkloadDeleted"
	case w.Ended():
		reason = "NoMatchingWorkload"
	case w.Evicted.True && w.Admission != nil:
		reason = "WorkloadEvictedDueTo" + w.Evicted.Reason
	case w.ShouldRun() && r.outgrown(m, r.podSet(m)):
		return "NoMatchingWorkload", "The pod was resized beyond its quota"
	default:
		return "NotAdmitted", "The pod was let run without an admission"
	}
	return reason, r.u.whyStopped()
}

// podSpec has what may change on a gated pod.
type podSpec struct {
	Gates        []corev1.PodSchedulingGate `json:"schedulingGates"`
	NodeSelector map[string]string          `json:"nodeSelector,omitempty"`
	Tolerations  []corev1.Toleration        `json:"tolerations,omitempty"`
}

func editPod(live *Live, metadata guardedMeta, spec *podSpec) *Write {
	return &Write{Verb: MergePatch, Target: live.Ref(), Body: patch[podSpec, none]{Metadata: metadata, Spec: spec}}
}

func (r *roster) stamped(live *Live, stamp events.Stamp, metadata guardedMeta, spec *podSpec) *Write {
	if metadata.Annotations == nil {
		metadata.Annotations = map[string]*string{}
	}
	metadata.Annotations[jobs.StampAnnotation] = new(jobs.FormatStamp(stamp))
	var record string
	if stamp.Start {
		record = r.u.signed(live.UID())
	}
	if record != "" {
		metadata.Annotations[jobs.RecordAnnotation] = &record
	}
	w := editPod(live, metadata, spec)
	w.Took = func(reply *Live) bool {
		return marked(reply, stamp, record) && (!stamp.Start || !podgroup.IsGated(reply.Object.(*corev1.Pod)))
	}
	return w
}

func (r *roster) ungate(j *liveJob, m *podgroup.Member) *Write {
	w, i := r.u.w, r.places[m.UID]
	add := r.u.addition(w.Spec.PodSets[i].Name, r.placements[i])
	if r.podGroup.FromParent() {
		r.enrol(&add, w.Spec.PodSets[i].Name)
	}
	var places events.WorkloadID
	if g := r.Live.lobby.byUID[m.UID]; topologyAssignmentOf(w, w.Spec.PodSets[i].Name) != nil {
		if g == nil || !g.counted || !g.sent {
			return nil
		}
		maps.Copy(add.NodeSelector, selectorOf(g.path, g.hall.topologyAssignment.Levels))
		maps.Copy(add.Annotations, jobs.PlacedMarks(m.Pod.Annotations))
		places = w.ID
	}
	metadata := guard(m.Pod)
	metadata.Labels, metadata.Annotations = add.Labels, map[string]*string{}
	for key, value := range add.Annotations {
		metadata.Annotations[key] = &value
	}
	spec := &podSpec{Gates: podgroup.OtherGates(&m.Pod.Spec), NodeSelector: add.NodeSelector}
	for _, t := range add.Tolerations {
		matches := func(have corev1.Toleration) bool { return have.MatchToleration(&t) }
		if !slices.ContainsFunc(m.Pod.Spec.Tolerations, matches) && !slices.ContainsFunc(spec.Tolerations, matches) {
			spec.Tolerations = append(spec.Tolerations, t)
		}
	}
	if spec.Tolerations != nil {
		spec.Tolerations = slices.Concat(m.Pod.Spec.Tolerations, spec.Tolerations)
	}
	write := r.stamped(j.live, r.State.Stamp(w), metadata, spec)
	write.Ungates, write.Places = w.JobUID, places
	if slices.Contains(r.podGroup.Members[:min(len(r.podGroup.Members), maxTold)], m) {
		write.Events = j.events("Started", "Admitted by ClusterQueue "+w.Admission.ClusterQueue)
	}
	return write
}

// enrol marks a set's pod as a member of a serving group, which is how Kueue and
// users' selectors know it.
func (r *roster) enrol(add *jobs.Addition, role string) {
	w := r.u.w
	if queue, valid := add.Labels[api.LocalQueueLabel]; valid {
		add.Labels[api.QueueLabel] = queue
	}
	maps.Copy(add.Annotations, map[string]string{
		api.GroupNameKey: w.Name, api.PrebuiltWorkloadKey: w.Name, api.RoleHashAnnotation: role,
		api.GroupTotalAnnotation: strconv.Itoa(int(r.podGroup.Total())), api.ServingAnnotation: "true",
	})
	if r.podGroup.Kind == podgroup.StatefulSet {
		add.Annotations[api.FastAdmissionAnnotation] = "true"
	}
}

func find(pod *corev1.Pod, conditionType corev1.PodConditionType) *corev1.PodCondition {
	if i := slices.IndexFunc(pod.Status.Conditions, func(c corev1.PodCondition) bool { return c.Type == conditionType }); i >= 0 {
		return &pod.Status.Conditions[i]
	}
	return nil
}

func complaint(pod *corev1.Pod) *corev1.PodCondition { return find(pod, podgroup.ConditionQueued) }

// setCondition removes the condition if want is nil.
func (p *Planner) setCondition(live *Live, conditionType corev1.PodConditionType, want *corev1.PodCondition) *Write {
	type status struct {
		Conditions []corev1.PodCondition `json:"conditions"`
	}
	pod := live.Object.(*corev1.Pod)
	conditions := slices.DeleteFunc(slices.Clone(pod.Status.Conditions), func(c corev1.PodCondition) bool { return c.Type == conditionType })
	if want != nil {
		want.Type, want.LastTransitionTime, want.Message = conditionType, timeOf(p.Now), explain.Clean(want.Message, maxMessage)
		conditions = append(conditions, *want)
	}
	return &Write{
		Class: ClassWorkload, Purpose: ForCondition, Doing: "update the pod's conditions",
		Verb: MergePatch, Target: live.Ref(), Status: true, Body: patch[none, status]{Metadata: guard(pod), Status: &status{conditions}},
		Took: func(reply *Live) bool {
			return (find(reply.Object.(*corev1.Pod), conditionType) != nil) == (want != nil)
		},
	}
}

// complain shows on the pod itself what no Workload can.
func (r *roster) complain(j *liveJob, pod *corev1.Pod, news explain.Wait) *Write {
	have, wanted := complaint(pod), news.Stuck && (r.u == nil || news.Reason == misfitReason)
	switch {
	case pod.DeletionTimestamp != nil || (have == nil && !wanted):
		return nil
	case !wanted:
		return r.setCondition(j.live, podgroup.ConditionQueued, nil)
	case have != nil && have.Message == explain.Clean(news.Message, maxMessage):
		return nil
	}
	return r.setCondition(j.live, podgroup.ConditionQueued, &corev1.PodCondition{Status: corev1.ConditionFalse, Reason: explain.Inadmissible, Message: news.Message})
}
