package webhook

import "sort"

const (
	// Past the limit, the namespaces with little waiting may add a tenth of it, or
	// minReserve, which takes no memory to speak of.
	reserveParts, minReserve = 10, 100
	// A namespace may have roomFactor times what is left of that reserve. So a second
	// flood too leaves some for a namespace that has less.
	roomFactor = 8
)

// shares says which namespaces are refused once the limit is reached.
type shares struct {
	// waiting has the count of each namespace that has any.
	waiting map[string]int
	// each is the count at which a namespace is refused.
	each int
}

// sharesOf divides the limit max-min fairly: each namespace may have as much as any
// other, and what one leaves goes to the rest. Without counts, all are refused.
func sharesOf(limit int, waiting map[string]int) *shares {
	upTo := func(level int) (sum int) {
		for _, count := range waiting {
			sum += min(count, level)
		}
		return sum
	}
	if len(waiting) == 0 {
		return &shares{}
	}
	fair := sort.Search(limit, func(level int) bool { return upTo(level) >= limit })
	// What a burst has got past the limit is not held against the others.
	room := max(limit/reserveParts, minReserve) - (upTo(limit) - limit)
	return &shares{waiting: waiting, each: max(min(fair, roomFactor*room), 0)}
}

func (s *shares) refuses(namespace string) bool { return s.waiting[namespace] >= s.each }
