package answer

import (
	"math/big"

	"github.com/docket-queue/docket/internal/ledger/quota"
)

// lend works out whose quota of one FlavorResource is borrowed below a node, given what the node lends to the outside.
//
// A cohort pools quota, so the scheduler never picks a lender. Here a loan stays in the smallest cohort that
// can cover it. It comes from that cohort's own quota and from its members, in proportion to what each
// leaves unused and may lend. Package totals sums the same over time.
func (all Usages) lend(n *quota.Node, pair quota.FlavorResource, outward quota.Amount) {
	if outward != (quota.Amount{}) {
		all[n].resourceUsage(pair).Lent = outward
	}
	if n.IsQueue() {
		return
	}
	var view quota.View
	var members []*quota.Node
	var offers []quota.Amount
	var offered quota.Amount
	wanted := outward
	for _, child := range n.Children {
		a := child.Account(pair)
		if a == nil {
			continue
		}
		unused := a.Quota.Sub(view.Used(a))
		offer := unused.Sub(view.Withheld(a)).Positive()
		members, offers = append(members, child), append(offers, offer)
		offered = offered.Add(offer)
		wanted = wanted.Add(unused.Negated().Positive())
	}
	for _, own := range NominalOf(n.Groups()) {
		if own.FlavorResource == pair {
			supply := offered.Add(own.Nominal)
			shared := proportion(least(wanted, supply), own.Nominal, supply)
			all[n].resourceUsage(pair).Shared = shared
			wanted = wanted.Sub(shared)
		}
	}
	wanted = least(wanted, offered) // the rest is beyond a quota that was lowered
	for i, member := range members {
		part := proportion(wanted, offers[i], offered)
		all.lend(member, pair, part)
		wanted, offered = wanted.Sub(part), offered.Sub(offers[i])
	}
}

func least(a, b quota.Amount) quota.Amount {
	if b.Less(a) {
		return b
	}
	return a
}

// proportion returns amount × part / whole, to the nearest unit, for an amount that is no more than whole.
func proportion(amount, part, whole quota.Amount) quota.Amount {
	if amount == (quota.Amount{}) {
		return amount
	}
	product := new(big.Int).Mul(amount.Big(), part.Big())
	share := new(big.Rat).SetFrac(product, whole.Big())
	return quota.AmountOf(quota.Ceil(share.Sub(share, big.NewRat(1, 2))))
}
