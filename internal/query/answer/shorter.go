package answer

import (
	"slices"

	"github.com/docket-queue/docket/events"
)

// roundLimits are the time limits that are suggested, in minutes.
var roundLimits = []events.Duration{7 * 1440, 3 * 1440, 2 * 1440, 1440, 720, 480, 360, 240, 180, 120, 90, 60, 45, 30, 20, 15, 10, 5, 2, 1}

// timeToEdit is added to a limit in its trial, so that the suggestion still holds when it has been read.
const timeToEdit = 30 * events.Second

// shortenLimit looks for the longest time limit with which the job ends before quota is kept for another.
func (a *adviser) shortenLimit() {
	w := a.w
	kept := a.State.HasPolicies() || a.State.HasReservations()
	if !kept || w.Serving() || w.Replaced() != nil || w.PodGroup() != nil {
		return
	}
	limits := slices.DeleteFunc(slices.Clone(roundLimits), func(minutes events.Duration) bool {
		return w.RunLimit() != 0 && minutes*events.Minute+timeToEdit >= w.RunLimit()
	})
	a.offerLeast(len(limits), func(i int) remedy { return remedy{maxSeconds: int32(limits[i]*60) + w.RunSeconds()} })
}
