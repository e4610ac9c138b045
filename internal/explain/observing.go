package explain

import "github.com/docket-queue/docket/events"

// awaitsKueue words the wait of a Workload for which Docket would have done something, were it not only observing.
func awaitsKueue(r *events.Reason) Wait {
	message := "Fits in ClusterQueue " + r.ClusterQueue + ", and Kueue has yet to admit it"
	switch r.Cause {
	case events.WaitKueuePreempts:
		message = "Could preempt in ClusterQueue " + r.ClusterQueue + ", and Kueue has yet to do so"
	case events.WaitKueueReleases:
		message = "Fits in ClusterQueue " + r.ClusterQueue + " once Kueue has released the quota of evicted Workloads"
	}
	return Wait{Reason: Pending, Message: message}
}
