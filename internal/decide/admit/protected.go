package admit

import (
	"slices"

	"github.com/docket-queue/docket/events"
	"github.com/docket-queue/docket/internal/decide/preempt"
	"github.com/docket-queue/docket/internal/ledger"
)

// maxPreemptorKeeps is for how many requests of a queue quota is kept while they wait for a minimum run time.
// Each is tested beside all the others. The next gets its turn when one of them has started.
const maxPreemptorKeeps = 4

// awaitProtection follows an attempt that has failed. If the request lacks only victims that have had
// their minimum run time, it has the reason say until when, and keeps what the request will need then.
// Otherwise new work would take that, be protected in turn, and put the request off for ever.
func (a *assigner) awaitProtection(reason *events.Reason) {
	if !a.finder.MetProtection() {
		return
	}
	a.uncacheable = true
	if reason.Cause != events.WaitNoFit {
		return
	}
	var then *proposal
	reason.Protection = a.finder.FirstChance(func() bool {
		later := a.assigner(a.request)
		defer later.kept.wakeWhenLate()
		proposed, _ := later.try()
		if proposed == nil && later.partial >= 0 {
			proposed, _ = later.tryFewer()
		}
		if proposed != nil {
			then = proposed
		}
		return proposed != nil
	})
	if reason.Protection == nil {
		return
	}
	reason.Protection.Priority = a.w.EffectivePriority()
	if !then.gated() && !a.w.LacksObject() {
		a.keepForPreemptor(then, reason.Protection.Until)
	}
}

// keepForPreemptor binds those who come later in the pass.
func (p *pass) keepForPreemptor(then *proposal, from events.Time) {
	k := p.keepFor(then.w, then.admission, from)
	if booking := then.w.Booking(); booking != nil {
		k.until = min(k.until, booking.Start) // from then on its booking keeps as much
	}
	ahead := slices.DeleteFunc(slices.Clone(p.keeps), func(other *keep) bool { return other.victims == nil || other.name != k.name })
	kept := slices.ContainsFunc(ahead, func(other *keep) bool { return other.keeper.Bucket == then.w.Bucket })
	if k.until <= from || len(then.victims) == 0 || kept || len(ahead) >= maxPreemptorKeeps {
		return
	}
	k.cause, k.victims = events.RejectedForPreemptor, then.victims
	p.addKeep(k)
	p.epoch++
}

// victimsOf returns those whose going some keeps count on at a time, but for those that the job counts on itself.
func (t *taker) victimsOf(keeps []*keep, at events.Time) (victims []preempt.Victim) {
	var listed map[*ledger.Workload]bool // nil until a keep has victims
	for _, k := range keeps {
		if k.victims == nil || at < k.from {
			continue
		}
		if listed == nil {
			if t.p.listedVictims == nil {
				t.p.listedVictims = map[*ledger.Workload]bool{}
			}
			listed = t.p.listedVictims
			clear(listed)
			for _, v := range t.gone {
				listed[v.Workload] = true
			}
		}
		for _, v := range k.victims {
			if !listed[v.Workload] && v.ChargedEnd() > at && v.ClaimedBy() == 0 {
				listed[v.Workload], victims = true, append(victims, v)
			}
		}
	}
	return victims
}
