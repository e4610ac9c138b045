package ledger

import (
	"crypto/sha256"
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/docket-queue/docket/events"
	"github.com/docket-queue/docket/internal/ledger/nodes"
	"github.com/docket-queue/docket/internal/ledger/quota"
)

// An elastic job runs on one slice. To grow it gets a second Workload, the replacement, for its whole
// new size. A replacement queues, preempts and passes checks like any Workload, but it has no job, and
// counts only for what it adds. So whatever becomes of it, the pods that run are left alone.
// The step that finishes the running slice as replaced gives the replacement the job.

// Replaced returns the slice that a replacement is to replace, or nil for any other Workload.
func (w *Workload) Replaced() *Workload {
	if w.Status == nil {
		return nil
	}
	return w.Status.replaced
}

// Replacement returns the Workload that is to replace a slice, or nil.
func (w *Workload) Replacement() *Workload {
	if w.Status == nil {
		return nil
	}
	return w.Status.replacement
}

// Principal returns the Workload that has the job which this one is for: itself, unless it is a replacement.
func (w *Workload) Principal() *Workload {
	if old := w.Replaced(); old != nil {
		return old
	}
	return w
}

// Elastic returns what the Workload's job says of its resizing, or nil if it is not elastic.
func (w *Workload) Elastic() *events.Elastic {
	if job := w.Principal().Job; job != nil {
		return job.Job.Elastic
	}
	return nil
}

// Resizable reports whether a job's counts may differ from its Workload's, since its pods are ungated only as far as those go.
func (s *State) Resizable(w *Workload, job *events.Job) bool {
	return job.Elastic != nil && w.KeepsQuota() && (s.Started(w, job) || w.OnlyResized(job))
}

// RunsAhead reports whether an elastic job runs on a slice that has yet to pass its checks. Kueue ends the slice before that early.
func (w *Workload) RunsAhead() bool {
	if w.Job == nil || w.Object == nil || !w.Adopted() || !w.KeepsQuota() || w.Admitted().True {
		return false
	}
	job := w.Job.Job
	started := !job.Suspended && (job.Stamp.Start || job.Stamp == events.Stamp{})
	// Without slices, the log is not told which Workloads replace another.
	return started && job.GatesPods() && (job.Elastic == nil || w.Object.Workload.Replaces != "")
}

// PodsWithQuota returns how many pods of a pod set a Workload is charged for.
func (w *Workload) PodsWithQuota(podSet int) int32 {
	if !w.Charged() {
		return 0
	}
	return w.chargedCount(podSet)
}

// AddedCount is AdmittedCount without the pods that a replacement takes over.
func (w *Workload) AddedCount(podSet int) int32 {
	if old := w.Replaced(); old != nil {
		return max(w.AdmittedCount(podSet)-old.PodsWithQuota(podSet), 0)
	}
	return w.AdmittedCount(podSet)
}

// Added returns how much of a pod set's charge is not held already by the slice that a Workload replaces.
func (w *Workload) Added(podSet string, c events.Charge) int64 {
	old := w.Replaced()
	if old == nil || !old.Charged() {
		return c.Amount
	}
	for _, a := range old.Admission().PodSets {
		for _, held := range a.Charges {
			if i := old.PodSet(a.Name); a.Name == podSet && i >= 0 && held.Resource == c.Resource && held.Flavor == c.Flavor {
				return max(c.Amount-quota.Prorate(max(held.Amount, 0), max(old.chargedCount(i), 0), a.Count), 0)
			}
		}
	}
	return c.Amount
}

// AddedBy is Added for all the charges of some pod sets. The caller must not change the result.
func (w *Workload) AddedBy(podSets []events.PodSetAssignment) []events.PodSetAssignment {
	if w.Replaced() == nil {
		return podSets
	}
	added := slices.Clone(podSets)
	for i, a := range added {
		added[i].Charges = slices.Clone(a.Charges)
		for j, c := range a.Charges {
			added[i].Charges[j].Amount = w.Added(a.Name, c)
		}
	}
	return added
}

// Addition returns a copy of a replacement that asks and counts for only the pods which it
// adds, for a state that lacks its job. Any other Workload is returned as it is.
func (w *Workload) Addition() *Workload {
	old := w.Replaced()
	if old == nil {
		return w
	}
	added := func(a events.Admission) events.Admission {
		a.PodSets = w.AddedBy(a.PodSets)
		for i := range a.PodSets {
			if places := a.PodSets[i].Topology; places != nil {
				a.PodSets[i].Topology = vacated(*places, nodes.DomainsOf(w.KeptPlaces(a.PodSets[i].Name)))
			}
			if at := old.PodSet(a.PodSets[i].Name); at >= 0 {
				a.PodSets[i].Count = max(a.PodSets[i].Count-old.PodsWithQuota(at), 0)
			}
		}
		return a
	}
	c, counts := w.Clone(), Counts(w.Spec)
	for i := range counts {
		counts[i] = max(w.Count(i)-old.PodsWithQuota(i), 0)
	}
	c.Spec, c.Status.Reclaimed = WithCounts(w.Spec, counts), nil
	if w.Admission() != nil {
		c.Status.Admission = new(added(*w.Admission()))
	}
	if claim := w.QuotaClaim(); claim != nil {
		c.Status.QuotaClaim = &events.Preempt{Admission: added(claim.Admission), Victims: claim.Victims}
	}
	return c
}

// SamePodSets reports whether two specs, of which the second may be nil, have the same pod sets in the same order.
func SamePodSets(a, b *events.Spec) bool {
	return b != nil && slices.EqualFunc(a.PodSets, b.PodSets, func(x, y events.PodSet) bool { return x.Name == y.Name })
}

// SameButCounts reports whether two specs, of which the second may be nil, ask one queue for the same kinds of pod.
func SameButCounts(a, b *events.Spec) bool {
	return SamePodSets(a, b) && a.Queue == b.Queue && SameWork(WithCounts(a, Counts(b)), b)
}

// Counts returns those of a spec's pod sets.
func Counts(spec *events.Spec) []int32 {
	counts := make([]int32, len(spec.PodSets))
	for i := range counts {
		counts[i] = spec.PodSets[i].Count
	}
	return counts
}

// WantsMorePods reports whether a Workload's job asks for pods that it has no quota for.
func (s *State) WantsMorePods(w *Workload) bool {
	if JobGone(w.Job) || !w.ShouldRun() || !SamePodSets(w.Spec, w.Job.Job.Spec) {
		return false
	}
	return !every(len(w.Spec.PodSets), func(i int) bool { return s.PodsWanted(w, i) <= w.chargedCount(i) })
}

// Widened returns the step that gives a running slice an admission which was found for its replacement, or nil if it cannot have that.
func (w *Workload) Widened(admission *events.Admission) *events.Grow {
	if len(admission.PodSets) != len(w.Spec.PodSets) {
		return nil
	}
	d := &events.Grow{Admission: events.Admission{ClusterQueue: admission.ClusterQueue}}
	for i, a := range admission.PodSets {
		// An admission never shrinks, so it may be for more pods than the spec.
		scaled, ok := scaledTo(a, max(a.Count, w.AdmittedCount(i)), nil)
		if !ok {
			return nil
		}
		d.Admission.PodSets, d.Counts = append(d.Admission.PodSets, scaled), append(d.Counts, a.Count)
	}
	if !within(w.Admission(), &d.Admission) {
		return nil
	}
	return d
}

// NameStem returns the part of a generated Workload's name that all slices of its job share.
func NameStem(name string) string { return name[:strings.LastIndexByte(name, '-')+1] }

// FreeSliceName returns the name for an elastic job's next slice. That is Kueue's, unless the job has had a slice in this generation.
func (s *State) FreeSliceName(job *Object) string {
	name := job.Job.WorkloadName
	for s.SliceNameTaken(job, name) {
		name = NameStem(name) + fmt.Sprintf("%x", sha256.Sum256([]byte(name)))[:nodes.NameHashLength]
	}
	return name
}

// SliceNameTaken reports whether an elastic job's next slice cannot have a name.
func (s *State) SliceNameTaken(job *Object, name string) bool {
	return s.Named(events.KindWorkload, job.Namespace, name) != nil ||
		(job.Bound != nil && (job.Bound.Name == name || s.sentSliceNamed(job, name)))
}

func (s *State) openReplacement(id events.WorkloadID, d *events.Open) error {
	old := s.Workloads[d.Replaces]
	if id <= s.LastID || old == nil {
		return fmt.Errorf("there is nothing for Workload %d to replace", id)
	}
	w := &Workload{
		ID: id, Namespace: old.Namespace, Name: d.Name, Spec: s.NextSpec(old), QueuedAt: d.QueuedAt,
		Priority: d.Priority.Value, Class: d.Priority.Class, ClassValue: old.ClassValue,
	}
	if err := link(w, old); err != nil {
		return err
	}
	if old.Shrink() != nil { // it queues for what was preempted
		w.Status.PreemptionChain = old.PreemptionChain()
	}
	s.LastID, s.Workloads[id] = id, w
	s.reindex(w)
	return nil
}

// MayGrow reports whether a slice is in a state to be replaced by some Workload.
func MayGrow(old, w *Workload) bool {
	return old.Job != nil && old.KeepsQuota() && w.JobUID == "" && SamePodSets(w.Spec, old.Spec)
}

func link(w, old *Workload) error {
	if old == nil || !MayGrow(old, w) || old.Replacement() != nil {
		return errors.New("only a slice with a job and quota can get a replacement, and only one")
	}
	w.ensureStatus()
	w.Status.Replaces, w.Status.replaced, old.Status.replacement = old.ID, old, w
	return nil
}

// relink derives what link has, for a restored state. A part of a state may lack the other slice.
func (s *State) relink(w *Workload) {
	if w.Status == nil {
		return
	}
	if old := s.Workloads[w.Status.Replaces]; old != nil && old.Status != nil {
		w.Status.replaced, old.Status.replacement = old, w
		s.reindex(w)
	}
}

func (s *State) unlink(w *Workload) {
	s.markWorkload(w.Replaced())
	w.Replaced().Status.replacement = nil
	w.Status.Replaces, w.Status.replaced = 0, nil
}

// reindexSlices comes first in reindex. Nothing has run on a replacement, so its end frees its quota at once.
func (s *State) reindexSlices(w *Workload) {
	switch {
	case w.Replaced() == nil:
	case w.Ended():
		w.Status.Freed = true
		s.unlink(w)
	case s.Config.Observing && !MayGrow(w.Replaced(), w): // Kueue may go on with it, as the job's only slice
		s.unlink(w)
	default:
		s.markWorkload(w.Replaced())
		if w.Bucket != nil && !w.Replaced().Generated { // its object says whether it takes a part
			s.markQueue(w.Queue.ClusterQueue)
		}
	}
}

// WithCounts returns a spec with other counts. Only ingest can work out a SchedulingHash, so it
// gets one that no other spec has, until it is taken from the job again.
func WithCounts(from *events.Spec, counts []int32) *events.Spec {
	spec := *from
	spec.PodSets = slices.Clone(spec.PodSets)
	for i, count := range counts {
		if spec.PodSets[i].Count != count {
			spec.PodSets[i].Count = count
			sum := sha256.Sum256(fmt.Appendf(nil, "%x %d %d", spec.SchedulingHash[:], i, count))
			spec.SchedulingHash, spec.PreferenceHash = events.Hash(sum[:]), events.Hash{}
		}
	}
	return &spec
}

func (w *Workload) resize(d *events.Resize) error {
	if len(d.Counts) != len(w.Spec.PodSets) {
		return errors.New("a resize needs a count for each pod set")
	}
	before := w.allPodsWithQuota()
	w.Spec, w.Status.Reclaimed = WithCounts(w.Spec, d.Counts), d.Reclaimable
	if w.Charged() { // the pods that are not ready go first
		w.Status.Unproven = clamped(int64(w.Status.Unproven) - (before - w.allPodsWithQuota()))
	}
	return nil
}

func clamped(n int64) int32 { return int32(min(max(n, 0), math.MaxInt32)) }

func (w *Workload) allPodsWithQuota() (pods int64) {
	for i := range w.Spec.PodSets {
		pods += int64(w.PodsWithQuota(i))
	}
	return pods
}

// PodsAreReady reports whether the pods of a Workload's job are ready. An elastic job's need not be if they
// are gated or were added last, or a growth that fails would cost the job the pods that work.
func (w *Workload) PodsAreReady() bool {
	job := w.Job.Job
	if job.Ready || job.Elastic == nil {
		return job.Ready
	}
	unproven := w.Status.Unproven
	if w.Adopted() && w.GrownCycle() == 0 && job.Start != nil {
		unproven = job.Start.Unproven
	}
	return int64(job.Elastic.ReadyPods) >= w.allPodsWithQuota()-max(int64(unproven), w.podsGivenUp())
}

// provenPods returns how many of a slice's pods have to stay ready once it has grown.
func (w *Workload) provenPods() int64 {
	pods := w.allPodsWithQuota()
	if w.Elastic() == nil || w.Job.Job.Ready {
		return pods
	}
	return max(pods-int64(w.Status.Unproven), min(int64(w.Elastic().ReadyPods), pods))
}

// inheritTime has a replacement count the time that its job has run. Its status shows only whole
// seconds, so the rest goes into the time of its admission.
func (s *State) inheritTime(w *Workload) {
	if old := w.Replaced(); old != nil {
		ran := max(s.Now.Sub(old.Admitted().Since), 0) / events.Second
		w.Status.RunSeconds = clamped(int64(old.RunSeconds()) + int64(ran))
		w.Status.RanBefore = old.Status.RanBefore + ran*events.Second
		w.Status.Admitted.Since = min(old.Admitted().Since.Add(ran*events.Second), s.Now)
		if limit := &w.Status.Limit; limit.Deadline { // it is the same run
			limit.Seconds = max(limit.Seconds-clamped(int64(ran)), 1)
		}
	}
}

// FirstAttemptCycle returns the earliest cycle in which a Workload's remote job can have been sent.
func (w *Workload) FirstAttemptCycle() uint64 {
	if assigned := w.Dispatch().AssignedCycle; assigned != 0 {
		return min(assigned, w.ReservedCycle())
	}
	return w.ReservedCycle()
}

// handOver gives a slice's job to its replacement, with all that makes it the same run. It comes just before the slice finishes.
func (s *State) handOver(old *Workload, reason events.FinishReason) error {
	w := old.Replacement()
	if w == nil || reason != events.SliceReplaced {
		return nil
	}
	if old.Job == nil || !old.ShouldRun() || !w.ShouldRun() {
		if s.Config.Observing { // Kueue may end a slice early
			return nil
		}
		return errors.New("a slice is replaced only while it and its replacement are admitted")
	}
	s.unlink(w)
	w.Status.Unproven = clamped(w.allPodsWithQuota() - old.provenPods())
	w.Job, w.JobUID, w.Generated, old.Job.Bound = old.Job, old.JobUID, old.Generated, w
	w.StampCycle, w.MustStop, w.QueuedAt = old.StampCycle, false, old.QueuedAt
	w.Status.Adopted, w.Status.ReservedAt, w.Status.PodsReady = old.Adopted(), old.ReservedAt(), old.PodsReady()
	if w.PodsReady().Reason == "" {
		w.Status.PodsReady.Since = old.AwaitsPodsSince()
	}
	w.Status.Notice, old.Status.Notice = old.Notice(), nil
	w.Status.GrownCycle, w.Status.Requeues = s.Cycle, old.Requeues()
	w.Status.PreemptionChain = max(w.PreemptionChain(), old.PreemptionChain())
	w.Status.FormerFlavors = slices.Concat(old.Status.FormerFlavors, w.Status.FormerFlavors)
	if w.Remote() { // the remote job bears the stamp of the first slice's attempt
		w.Status.Dispatch.AssignedCycle, w.Status.Dispatch.LostAt = old.FirstAttemptCycle(), old.Dispatch().LostAt
	}
	old.Job, old.JobUID, old.Generated = nil, "", false
	s.reindex(w)
	s.markObject(w.Job)
	return nil
}
