package quota

// FlavorResource is a resource in a flavor: what quota is counted in.
type FlavorResource struct {
	Flavor, Resource string
}

// Use is an amount of one FlavorResource.
type Use struct {
	FlavorResource
	Amount Amount
}

func (u Use) signed(sign int) Amount {
	if sign < 0 {
		return u.Amount.Negated()
	}
	return u.Amount
}

// Charge is what one Workload counts for in one ClusterQueue. The zero value counts for nothing.
type Charge struct {
	Queue *Node
	Uses  []Use
}

// Book adds uses to a queue's accounts, or takes them out if sign is negative.
func (n *Node) Book(basis Basis, uses []Use, sign int) {
	for _, u := range uses {
		n.ensureAccount(u.FlavorResource).add(basis, u.signed(sign))
	}
}

// Tally is what a queue's Workloads hold. An admitted Workload counts as reserving too.
type Tally struct {
	Reserving, Admitted int
	Reserved, InUse     map[FlavorResource]Amount
}

// CountReserved counts one more Workload with reserved quota, or one fewer if sign is -1.
func (t *Tally) CountReserved(uses []Use, sign int) {
	t.Reserving += sign
	t.Reserved = addUses(t.Reserved, uses, sign)
}

// CountAdmitted counts one more admitted Workload, or one fewer if sign is -1.
func (t *Tally) CountAdmitted(uses []Use, sign int) {
	t.Admitted += sign
	t.InUse = addUses(t.InUse, uses, sign)
}

func addUses(totals map[FlavorResource]Amount, uses []Use, sign int) map[FlavorResource]Amount {
	if totals == nil {
		totals = map[FlavorResource]Amount{}
	}
	for _, u := range uses {
		if total := totals[u.FlavorResource].Add(u.signed(sign)); total == (Amount{}) {
			delete(totals, u.FlavorResource)
		} else {
			totals[u.FlavorResource] = total
		}
	}
	return totals
}
