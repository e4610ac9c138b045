// Package store keeps Docket's log in a NATS JetStream stream and its snapshots
// in the object store, writes both to portable files, and keeps state derived
// from them in Pebble. Payloads are opaque bytes.
//
// A caller's duties:
//
//   - Run the NATS server with "sync_interval: always". Otherwise it
//     acknowledges records that a power loss can take back.
//   - Act on a record only once Append has returned its position, or a
//     Follower has delivered it.
//   - After ErrFenced, or any Append whose context ended, discard what was
//     derived from the record and follow the log again.
//   - After ErrDiverged, discard all derived state, Projections included, open
//     the log again and follow it from a snapshot or from the start.
//
// # What is on the NATS server
//
// There are two streams: DOCKET is the log, and OBJ_DOCKET_SNAPSHOTS is the
// object store bucket DOCKET_SNAPSHOTS. There is no key-value bucket. The
// second stream also has the attachments, under $O.DOCKET_SNAPSHOTS.C.attached.*.
//
// Every client subscribes to its own inbox, and publishes to:
//
//	$JS.API.INFO
//	$JS.API.STREAM.INFO.DOCKET
//	$JS.API.STREAM.MSG.GET.DOCKET
//
// Readers (the scheduler, the actuator and the CLI) also publish to:
//
//	$JS.API.CONSUMER.CREATE.DOCKET.>
//	$JS.API.CONSUMER.MSG.NEXT.DOCKET.>
//	$JS.API.CONSUMER.DELETE.DOCKET.>
//	$JS.API.STREAM.INFO.OBJ_DOCKET_SNAPSHOTS
//	$JS.API.STREAM.MSG.GET.OBJ_DOCKET_SNAPSHOTS
//
// Each of the three services also publishes to:
//
//	$JS.API.STREAM.CREATE.DOCKET
//	$JS.API.STREAM.UPDATE.DOCKET
//	docket-control.leader.<service>   and subscribes to it, and answers requests on it
//
// Ingest alone subscribes to docket-control.vouch, docket-control.answer.* and
// the other services' docket-control.leader.*, and publishes to:
//
//	docket.*.facts
//	docket-control.ask.*
//	docket-control.read.*
//
// The scheduler alone subscribes to those last two, and publishes to:
//
//	docket.*.cycles
//	docket-control.vouch
//	docket-control.answer.*
//	$JS.API.STREAM.PURGE.DOCKET
//	$JS.API.STREAM.CREATE.OBJ_DOCKET_SNAPSHOTS
//	$JS.API.STREAM.UPDATE.OBJ_DOCKET_SNAPSHOTS
//	$JS.API.STREAM.PURGE.OBJ_DOCKET_SNAPSHOTS
//	$O.DOCKET_SNAPSHOTS.>
package store
