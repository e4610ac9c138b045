// Package relay carries questions to a scheduler, and its answers back, over
// core NATS. Nothing is stored, and a lost message fails one question.
//
// The client publishes a question, with a subject of its own for the answer. A
// scheduler says at once that it is there, but works only when the client has
// said how much it has read, so one that was given up on does nothing. From
// then on each side sends a sign of life every beat.
//
// Whoever may publish a question chooses its Viewer.
package relay

import (
	"encoding/binary"
	"time"

	"github.com/docket-queue/docket/internal/query"
)

const (
	standbySubject = "docket-control.ask.standby"
	leaderSubject  = "docket-control.ask.leader"
	// A question's random ID follows these two. The first carries frames. The
	// second carries the position up to which the client has read them, or an
	// empty message once it has gone.
	answerPrefix = "docket-control.answer."
	readPrefix   = "docket-control.read."
)

const (
	// chunkBytes is well below the 1 MiB of a message, and holds up no cycle that
	// shares the connection.
	chunkBytes = 128 << 10
	// window is how far the scheduler may be ahead of the client.
	window = 1 << 20
	// frameCost counts against the window beside the data, so that it also
	// bounds the number of small writes.
	frameCost = 256
	// beat is how often each side shows that it lives. NATS replies to that for
	// a peer whose connection has closed.
	beat = time.Second
	// silence ends a peer that hangs, or whose network is gone.
	silence = 20 * time.Second
)

type question struct {
	Viewer  query.Viewer  `json:"viewer"`
	Request query.Request `json:"request"`
}

// The kinds of frame.
const (
	aliveFrame = 'a'
	dataFrame  = 'd'
	endFrame   = 'e' // with a query.Error as JSON, if the answer failed
)

type frame struct {
	kind byte
	// position is the cost of the data frames before it, and so shows a loss.
	position uint64
	payload  []byte
}

const frameHeader = 1 + 8

func (f frame) encode() []byte {
	data := append(make([]byte, 0, frameHeader+len(f.payload)), f.kind)
	return append(binary.BigEndian.AppendUint64(data, f.position), f.payload...)
}

func decodeFrame(data []byte) (f frame, ok bool) {
	if len(data) < frameHeader {
		return f, false
	}
	return frame{data[0], binary.BigEndian.Uint64(data[1:]), data[frameHeader:]}, true
}

func (f frame) cost() uint64 {
	if f.kind != dataFrame {
		return 0
	}
	return frameCost + uint64(len(f.payload))
}
