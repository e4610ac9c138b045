// Package events is the vocabulary of Docket's log, and its encoding.
//
// The log has two kinds of record. A batch of [Fact] values says what was seen
// in a cluster. A [Cycle] says what the scheduler decided, having read the log
// up to some sequence. To follow the log, hold facts back until a cycle covers
// them, then apply those facts and that cycle's decisions, in order.
//
// The log holds codes, names and amounts. It never holds wording, nor anything
// from a pod template that could be a secret: a [Hash] stands in for that.
//
// Released logs must stay readable, so fields are only ever added, and a
// field's number and meaning never change.
package events
