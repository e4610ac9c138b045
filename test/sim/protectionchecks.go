package sim

import (
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/docket-queue/docket/events"
	"github.com/docket-queue/docket/internal/api"
	"github.com/docket-queue/docket/internal/api/v1beta2"
	"github.com/docket-queue/docket/internal/jobs"
	"github.com/docket-queue/docket/internal/kube/apiwrite"
	"github.com/docket-queue/docket/internal/ledger"
	"github.com/docket-queue/docket/test/sim/cluster"
	"github.com/docket-queue/docket/test/sim/reference"
)

// skewSlack allows for two schedulers' clocks, and for a cycle's way to the log.
const skewSlack = 5 * events.Second

// trueSlack is by how much a span of the log's time may exceed the true one.
func (a *audit) trueSlack() events.Duration {
	if a.machine.wasSet {
		return ledger.ClockSlack
	}
	return skewSlack
}

// checkProtection wants no victim before its minimum run time, and none stopped before its notice has run.
func (a *audit) checkProtection(w *ledger.Workload, d *events.Decision) {
	switch {
	case d.Notify != nil:
		if w.Notice() == nil {
			a.checkMinRunTime(w, d.Notify.By, d.Notify.Reservation)
			a.checkNoticeGiven(w, d.Notify.StopAt)
		}
	case d.Shrink != nil && d.Shrink.Outcome == "" && !w.Shrinking():
		a.checkMinRunTime(w, d.Shrink.By, "")
		a.checkNoticeGiven(w, d.Shrink.StopAt)
	case d.Shrink != nil && d.Shrink.Outcome == events.ShrinkBegun:
		a.checkNoticeHasRun(w, w.Shrink().StopAt)
	case d.Evict != nil && d.Evict.Reason == events.EvictedPreempted && (d.Evict.By != 0 || d.Evict.Reservation != ""):
		if d.Evict.Cause == events.ShrinkTimeout {
			return // it has had both before its shrink
		}
		a.checkMinRunTime(w, d.Evict.By, d.Evict.Reservation)
		if w.Notice() == nil {
			a.checkNoticeGiven(w, 0)
		} else {
			a.checkNoticeHasRun(w, w.Notice().StopAt)
		}
	}
}

func (a *audit) checkMinRunTime(w *ledger.Workload, by events.WorkloadID, reservation string) {
	m := modelOf(a.fold.State, false)
	v := m.works[w.ID]
	var least events.Duration
	if r := m.reservation(reservation); r != nil {
		least = m.MinRunTime(v.Queue, v.Queue)
		if v.Queue.Borrows(r.Amounts) { // it may have stopped borrowing with the victims before this one
			least = min(least, m.Protection(reference.Common(v.Queue.Parent, r.Node)).MinRunTime)
		}
	} else if preemptor := m.works[by]; preemptor != nil && preemptor.Queue != nil {
		least = m.MinRunTime(v.Queue, preemptor.Queue)
	}
	if least == 0 || v.Began == 0 {
		return
	}
	a.seen["preempt after a minimum run time"]++
	ran := m.Now.Sub(v.Began)
	if since := a.runsSince(w.Principal().ID); since != 0 {
		ran = min(ran, a.millis().Sub(since)+a.trueSlack())
	}
	if ran < least {
		a.fail("%s is a victim after %d ms, with a minimum run time of %d", w.Name, ran, least)
	}
}

// checkNoticeGiven takes 0 for a victim that is stopped at once.
func (a *audit) checkNoticeGiven(w *ledger.Workload, stopAt events.Time) {
	s := a.fold.State
	m := modelOf(s, false)
	notice := m.Protection(m.works[w.ID].Queue).Notice
	delete(a.noticeEnds, w.ID)
	if notice == 0 || !w.ShouldRun() || w.Replaced() != nil {
		return
	}
	if stopAt < s.Now.Add(notice) {
		a.fail("%s is owed a notice of %d ms, and gets %d", w.Name, notice, max(stopAt.Sub(s.Now), 0))
	}
	a.noticeEnds[w.ID] = a.millis().Add(notice)
}

func (a *audit) checkNoticeHasRun(w *ledger.Workload, stopAt events.Time) {
	a.seen["stop after a notice"]++
	if w.Object != nil && !w.Object.Workload.Noticed && ledger.NoticeOf(w) != 0 {
		a.fail("%s is stopped, and was never told", w.Name)
	}
	if a.fold.State.Now < stopAt || a.millis().Add(a.trueSlack()) < a.noticeEnds[w.ID] {
		a.fail("%s is stopped before its notice has run", w.Name)
	}
}

// checkNotices wants each victim under notice to show its time, and nothing else to have one.
func (w *world) checkNotices(s *ledger.State) {
	stopAt := map[events.UID]events.Time{}
	stopping := map[events.UID]bool{}
	for _, wl := range s.Workloads {
		switch {
		case wl.UnderNotice():
			stopAt[wl.JobUID] = wl.Notice().StopAt
		case wl.AwaitsShrink():
			stopAt[wl.JobUID] = wl.Shrink().StopAt
		case wl.Charged() && (!wl.KeepsQuota() || wl.Shrinking()):
			stopping[wl.JobUID] = true // its pods may read their time until they are gone
		}
		if wl.UnderNotice() && wl.Notice().StopAt.Add(timerGrace) < w.log.audit.timersRanUntil {
			w.fail("%s is past the end of its notice", wl.Name)
		}
	}
	for _, wl := range cluster.List[*v1beta2.Workload](w.api, events.KindWorkload) {
		entry := s.Objects[events.UID(wl.UID)].Bound
		if shown := cluster.Is(wl, api.ConditionNotice); entry != nil && runnable(wl) &&
			shown != (entry.UnderNotice() || entry.AwaitsShrink()) {
			w.fail("Workload %s shows a notice: %t", wl.Name, shown)
		}
	}
	servers := []*cluster.Server{w.api}
	for _, worker := range w.workers {
		servers = append(servers, worker.api)
	}
	for _, server := range servers {
		for _, kind := range slices.Concat(cluster.JobKinds, cluster.PodKinds) {
			for _, o := range cluster.List[cluster.Object](server, kind) {
				if job, whole := w.markedFor(kind, o); job != "" && !stopping[job] {
					w.checkMark(o, stopAt[job], whole && server == w.api)
				}
			}
		}
	}
}

// markedFor returns the job whose notice an object may show, or "" if it no longer matters; and whether it must show that.
func (w *world) markedFor(kind events.Kind, o cluster.Object) (job events.UID, must bool) {
	pod, isPod := o.(*corev1.Pod)
	if o.GetDeletionTimestamp() != nil || ended(o) || (isPod && cluster.Done(pod)) {
		return "", false
	}
	if origin := w.api.Get(cluster.RefOf(kind, o)); origin != nil {
		o = origin
	}
	if owner := metav1.GetControllerOfNoCopy(o); owner != nil && kind == apiwrite.KindJobPod {
		return events.UID(owner.UID), false // of a job that shrinks, only some pods go
	}
	return jobOf(o), runs(o)
}

func (w *world) checkMark(o cluster.Object, stopAt events.Time, must bool) {
	mark, want := o.GetAnnotations()[jobs.StopAtAnnotation], ""
	if stopAt != 0 {
		want = stopAt.Std().UTC().Format(time.RFC3339)
		w.seen["show a notice"]++
	}
	if mark != want && (mark != "" || must) {
		w.fail("%s shows the stop time %q, and not %q", o.GetName(), mark, want)
	}
}
