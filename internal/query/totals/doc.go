// Package totals counts who holds quota and who waits for it, and makes reports of that.
//
// A [Book] follows a ledger from cycle to cycle. It is no part of the state: no decision reads it, and no
// snapshot holds it. It notes only when each job's holding changes, and when each quota does. Who has borrowed
// from whom is worked out when someone asks, so the scheduler pays nothing for it.
//
// The caller's duties:
//
//   - Call [Book.Follow] once the state is at the cycle that the Book has reached, or else [Book.Restart].
//   - Call [Book.EndCycle] after each cycle from then on.
//   - Store each of [Book.Unstored] before a Book that says it is [Book.Stored].
//
// A Book's times are those of the steady clock, so that a clock which is set neither adds hours nor expires days.
package totals
