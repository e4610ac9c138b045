// Package quota does the arithmetic of quota: what each ClusterQueue and cohort
// has, lends, borrows and uses. It knows nothing of Workloads.
//
// A [Forest] holds the cohort trees. Its owner must do this, in order:
//
//  1. Report each change of a spec with [Forest.SetQueue] or [Forest.SetCohort].
//     The trees stay as they were, so a list of many queues costs one rebuild.
//  2. Call [Forest.Rebuild] before anything is decided.
//  3. Book the usage of the rebuilt queues again, with [Node.Book]. Their
//     accounts are new, so any that was kept from before is stale.
//
// Readers ask a [View], which can suppose changes of usage without making them.
// No sum overflows, and equal inputs give equal answers on any machine.
package quota
