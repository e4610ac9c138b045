package metrics

var (
	cappedWorkloads = family(Gauge, "docket_user_capped_workloads", "Workloads that wait for the cap on their user.", queueLabel)
	cappedUsers     = family(Gauge, "docket_capped_users", "Users who have a Workload that waits for their cap.", queueLabel)
)

// userCaps has no label for the user, since there may be any number of those.
func (s *scrape) userCaps() {
	for _, cq := range s.state.ClusterQueues {
		if !cq.CapsUsers() {
			continue
		}
		workloads, users := 0, 0
		for user := range cq.Users() {
			before := workloads
			for bucket := range user.Buckets {
				if bucket.WaitsForCap() {
					workloads += len(bucket.Members())
				}
			}
			users += min(workloads-before, 1)
		}
		s.set(cappedWorkloads, float64(workloads), cq.Name)
		s.set(cappedUsers, float64(users), cq.Name)
	}
}
