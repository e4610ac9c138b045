package preempt

import (
	"slices"

	"github.com/docket-queue/docket/internal/ledger"
	"github.com/docket-queue/docket/internal/ledger/quota"
)

// In a busy cohort of like queues, most that wait would have just the share that the top borrowers have. Each would search them all.

// maxTieHolders bounds how many Workloads of a borrower are looked at. Beyond that it is left to the search.
const maxTieHolders = 64

// tie is the children of a cohort that have one share.
type tie struct {
	cohort *quota.Node
	share  quota.Share
}

// losesTie reports whether the loss of any one Workload would lower the share of each child that is in a tie. Then
// no strategy takes a victim there for a preemptor that has that share too. It errs towards false.
func (f *Finder) losesTie(t tie) bool {
	loses, known := f.ties[t]
	if known {
		return loses
	}
	loses = true
	for _, b := range f.borrowersOf(t.cohort) {
		order := b.share.Compare(t.share)
		if order < 0 {
			break
		}
		if order == 0 && !f.eachHolderCounts(b) {
			loses = false
			break
		}
	}
	if f.ties == nil {
		f.ties = map[tie]bool{}
	}
	f.ties[t] = loses
	return loses
}

// eachHolderCounts reports whether a borrower's share would be lower without any one of its Workloads.
func (f *Finder) eachHolderCounts(b borrower) bool {
	view, holders := &f.scratch, 0
	view.Basis = quota.AfterPreemptions
	keepsShare := func(v *ledger.Workload) bool {
		holders++
		if holders > maxTieHolders || v.Shrinkable() {
			return true
		}
		if v.ClaimedBy() != 0 {
			return false // it is no candidate
		}
		view.Reset()
		view.Remove(v.QuotaCharge())
		return view.Share(b.Node).Compare(b.share) >= 0
	}
	var anyKeepsShare func(*quota.Node) bool
	anyKeepsShare = func(n *quota.Node) bool {
		if cq := ledger.QueueAt(n); cq != nil {
			return slices.ContainsFunc(cq.Running, keepsShare) || slices.ContainsFunc(cq.Stopping, keepsShare) ||
				slices.ContainsFunc(cq.Claimants, keepsShare)
		}
		return slices.ContainsFunc(n.Children, anyKeepsShare)
	}
	return !anyKeepsShare(b.Node)
}
