package quota

import "github.com/docket-queue/docket/events"

// SumOf returns how much of a resource some uses have, over all flavors.
func SumOf(uses []Use, resource string) (sum Amount) {
	for _, u := range uses {
		if u.Resource == resource {
			sum = sum.Add(u.Amount)
		}
	}
	return sum
}

// Times multiplies by a count, which is not negative.
func (a Amount) Times(n int64) Amount { return a.For(events.Duration(n)) }
