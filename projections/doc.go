// Package projections follows Docket's log into state, keeps that state in Pebble
// with each Workload's history, and answers queries.
//
// [Read] folds a log that has an end, such as an exported file. [Follow] keeps
// up with a live one. Neither writes to the log or contacts a cluster, and both
// pass through the very states that the scheduler decided on: a fact counts
// only once a cycle has covered it.
//
// Later releases may add fields and values of [Phase]. Messages are for people,
// and their wording may change.
//
// # Docket's own programs
//
// [Follow] is a short loop around a [Follower]. The scheduler runs a Follower
// too, with a [Cache] and a [Monitor]. The commands ask either that Follower,
// through the cluster, or a log that they read themselves, through [NewAnswerer].
// These names use Docket's internal types, and may change in any release.
package projections
