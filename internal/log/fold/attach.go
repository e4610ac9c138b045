package fold

import (
	"slices"

	"github.com/fxamacker/cbor/v2"

	"github.com/docket-queue/docket/events"
)

// attachedKey is the key of snapshot.Attached.
const attachedKey = 297

// CanAttach reports whether a snapshot's data can take an attachment. A reader of format 1 would refuse one.
func CanAttach(snapshot []byte) bool {
	return len(snapshot) > 1 && events.FormatOf(snapshot) >= events.Format2 && snapshot[1] >= cborMap && snapshot[1] <= cborMap|entriesKey
}

// Attach returns a stored snapshot's data, which CanAttach, with what a fold that takes it will have as Attached.
func Attach(snapshot, attached []byte) []byte {
	key, _ := cbor.Marshal(attachedKey) // numbers and bytes always encode
	value, _ := cbor.Marshal(attached)
	return slices.Concat([]byte{snapshot[0], snapshot[1] + 1}, key, value, snapshot[2:])
}
