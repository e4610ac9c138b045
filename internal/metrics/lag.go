package metrics

import "github.com/docket-queue/docket/events"

// maxMarks bounds what a reader that is stuck costs. Beyond it, newer records
// count as being as old as the last mark.
const maxMarks = 4096

// Lag tells how far a reader is behind the log, by one clock.
type Lag struct{ marks []mark }

// mark says that the log had reached a sequence by a time.
type mark struct {
	seq uint64
	at  events.Time
}

// Measure returns how many records are unread, and how long ago an earlier call
// first saw the oldest of them.
func (l *Lag) Measure(head, read uint64, now events.Time) (records, age float64) {
	for len(l.marks) > 0 && l.marks[0].seq <= read {
		l.marks = l.marks[1:]
	}
	switch last := len(l.marks) - 1; {
	case head <= read:
		l.marks = nil
		return 0, 0
	case last == maxMarks-1:
		l.marks[last].seq = head
	case last < 0 || l.marks[last].seq < head:
		l.marks = append(l.marks, mark{head, now})
	}
	return float64(head - read), seconds(l.marks[0].at, now)
}
