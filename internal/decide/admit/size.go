package admit

import "github.com/docket-queue/docket/events"

// maxReserveBytes bounds one reservation, so that any cycle fits in a message.
// Only thousands of resources with very long names reach it.
const maxReserveBytes = 256 << 10

// Size returns an upper bound on a decision's encoded size. It does not ask the
// encoder, whose output may change while the policy stays the same.
func Size(d *events.Decision) int {
	const perItem, perName = 48, 320
	size := perItem
	switch {
	case d.Reserve != nil:
		size += len(d.Reserve.ClusterQueue)
		for _, a := range d.Reserve.PodSets {
			size += perItem + len(a.Name)
			for _, c := range a.Charges {
				size += perItem + len(c.Flavor) + len(c.Resource)
			}
		}
	case d.Wait != nil:
		size += len(d.Wait.ClusterQueue) + len(d.Wait.PodSet) + len(d.Wait.Resource) + perItem
		for _, m := range d.Wait.Misfits {
			size += perItem + len(m.Flavor) + len(m.Name)
		}
		for _, f := range d.Wait.Faults {
			size += perItem + len(f.Names)*perName
		}
	case d.Hold != nil:
		size += 2*perItem + len(d.Hold.Job) + len(d.Hold.Kind) + len(d.Hold.Name)
	case d.Admit == nil:
		size += perName
	}
	return size
}
