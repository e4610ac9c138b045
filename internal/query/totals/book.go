package totals

import (
	"cmp"
	"fmt"
	"maps"
	"slices"

	"github.com/docket-queue/docket/events"
	"github.com/docket-queue/docket/internal/ledger"
)

// maxGaps bounds the list of gaps. The oldest two are merged.
const maxGaps = 16

// Book has the totals through one cycle of a log. It is not safe for concurrent use.
type Book struct {
	// Log and Seq are where in which log it is. The caller keeps them.
	Log string
	Seq uint64

	cycle          uint64
	began, through events.Time
	first          events.Time // is before began if work was adopted
	// base is what is added to the log's steady time, which differs from log to log, to give the Book's.
	// Adding shift to the Book's gives the present clock's.
	base, shift events.Duration
	gaps        []interval // in which nothing was counted but what still ran at their end

	days    days
	volumes []Volume // oldest first
	nodes   map[nodeName]openQuota
	meters  map[events.WorkloadID]*meter
	// orphans are of Workloads that the log has closed in order to adopt them again.
	orphans map[workloadName]*meter
	// forgotten has the latest start and end of all holdings whose meters are gone.
	forgotten interval

	touched     []touch
	lastID      events.WorkloadID
	specVersion uint64
	amounts     []amount // scratch
	encoded     []byte   // scratch
}

type interval struct{ from, to events.Time }

// Volume is the days that were sealed at one midnight. It never changes.
type Volume struct {
	Name string
	// Data is nil once it is stored.
	Data []byte

	interval // that its entries tell of
}

// touch is a Workload that may have changed in this cycle, and whether it was pending just before.
type touch struct {
	workload *ledger.Workload
	pending  bool
}

// New returns a Book that has counted nothing.
func New() *Book {
	return &Book{
		days: days{}, nodes: map[nodeName]openQuota{}, meters: map[events.WorkloadID]*meter{}, orphans: map[workloadName]*meter{},
	}
}

func (b *Book) timeOf(s *ledger.State) events.Time { return s.Steady().Add(b.base) }

// IsAt reports whether the Book has reached the very cycle that a state of its log has.
func (b *Book) IsAt(s *ledger.State) bool { return s.Cycle == b.cycle && b.timeOf(s) <= b.through }

// IsAhead reports whether a state of its log has yet to reach the Book's cycle.
func (b *Book) IsAhead(s *ledger.State) bool { return s.Cycle < b.cycle && b.timeOf(s) <= b.through }

// Follow has the Book watch a state from now on. It replaces the state's Reindexed.
func (b *Book) Follow(s *ledger.State) {
	b.touched, b.lastID, b.specVersion = nil, s.LastID, s.SpecVersion
	s.Reindexed = func(w *ledger.Workload, wasPending bool) {
		// Most of a large backlog only ever waits, and the ledger knows since when.
		if w.Status != nil || (w.ID <= b.lastID && wasPending != w.Pending()) || len(b.orphans) > 0 {
			b.touched = append(b.touched, touch{w, wasPending})
		}
	}
}

// Restart is Follow for a state that does not continue the Book's last cycle, as that of another log.
// What holds quota in it counts from its recorded start, or from where the Book had stopped counting it.
func (b *Book) Restart(s *ledger.State, log string) {
	for _, id := range slices.Sorted(maps.Keys(b.meters)) {
		b.orphan(id)
	}
	b.closeQuotas(b.through)
	clear(b.nodes)
	if b.began != 0 && log != b.Log {
		b.base = s.Stepped - b.shift
		b.base += max(b.through.Sub(b.timeOf(s)), 0) // one of the two clocks was wrong
	}
	if now := b.timeOf(s); b.began == 0 {
		b.first, b.began, b.through = now, now, now
	} else if now > b.through {
		b.gaps = append(b.gaps, interval{b.through, now})
	}
	if len(b.gaps) > maxGaps {
		b.gaps[1].from = b.gaps[0].from
		b.gaps = b.gaps[1:]
	}
	b.Log = log
	b.Follow(s)
	for _, w := range s.Workloads {
		if w.Status != nil || len(b.orphans) > 0 {
			b.touched = append(b.touched, touch{workload: w})
		}
	}
	b.lastID = 0
	b.endCycle(s, true)
}

// EndCycle notes what a cycle and its facts have changed, at the cycle's time.
func (b *Book) EndCycle(s *ledger.State) { b.endCycle(s, false) }

func (b *Book) endCycle(s *ledger.State, restart bool) {
	now := max(b.timeOf(s), b.through)
	newDay := dayOf(now) > dayOf(b.through)
	if newDay {
		b.seal(dayOf(now))
	}
	b.cycle, b.through, b.shift = s.Cycle, now, s.Stepped-b.base
	if restart || b.specVersion != s.SpecVersion {
		b.followQuotas(s)
	}
	c := cycle{Book: b, state: s, restart: restart && s.Cycle > 1}
	slices.SortStableFunc(b.touched, func(x, y touch) int { return cmp.Compare(x.workload.ID, y.workload.ID) })
	for i, t := range b.touched {
		if i == 0 || t.workload != b.touched[i-1].workload {
			c.follow(t)
		}
	}
	clear(b.touched)
	b.touched, b.lastID, b.specVersion = b.touched[:0], s.LastID, s.SpecVersion
	if newDay && s.Synced() && !s.Adopting() && s.Diverged == "" {
		for _, m := range b.orphans {
			b.forget(m)
		}
		clear(b.orphans)
	}
	if today := b.days[dayOf(now)]; today != nil && today.tooLarge() {
		// The last minutes stay exact, for the metrics.
		b.days[today.number] = today.shrunk(floorToGrain(now.Sub(today.number.start())) - grain)
	}
}

// noteUntil enters in the days all that goes on, up to a time.
func (b *Book) noteUntil(t events.Time) {
	for _, id := range slices.Sorted(maps.Keys(b.meters)) {
		b.noteHolding(b.meters[id], t)
	}
	b.closeQuotas(t)
}

// seal makes a Volume of the days before one, and drops those that are too old.
func (b *Book) seal(today dayNumber) {
	b.noteUntil(today.start())
	oldest := (today - keptDays).start()
	var sealed []*day
	for _, d := range b.days.inOrder() {
		if d.entries() > maxEntries || d.shrunkTo > 0 {
			d = d.shrunk(dayLength)
		}
		if d.number.start() >= oldest {
			sealed = append(sealed, d)
		}
	}
	clear(b.days)
	if sealed != nil {
		// Each scheduler that counts from the same beginning gives the same name to the same days.
		v := Volume{Name: fmt.Sprintf("%d-%d", b.began, today), Data: encodeDays(sealed)}
		v.interval = interval{today.start(), today.start()}
		for _, d := range sealed {
			v.from = min(v.from, d.earliest())
		}
		b.volumes = append(b.volumes, v)
	}
	b.volumes = slices.DeleteFunc(b.volumes, func(v Volume) bool { return v.to <= oldest })
	b.gaps = slices.DeleteFunc(b.gaps, func(gap interval) bool { return gap.to <= oldest })
}

// Clone returns a Book that another goroutine may use. It follows no state.
func (b *Book) Clone() *Book {
	c := *b
	c.touched, c.amounts, c.encoded = nil, nil, nil
	c.gaps, c.volumes, c.nodes = slices.Clone(b.gaps), slices.Clone(b.volumes), maps.Clone(b.nodes)
	c.meters, c.orphans, c.days = cloneMeters(b.meters), cloneMeters(b.orphans), days{}
	for n, d := range b.days {
		c.days[n] = d.clone()
	}
	return &c
}

func cloneMeters[K comparable](meters map[K]*meter) map[K]*meter {
	clones := make(map[K]*meter, len(meters))
	for key, m := range meters {
		c := *m
		c.pieces = slices.Clone(m.pieces)
		clones[key] = &c
	}
	return clones
}

// Empty reports whether the Book has yet to see a cycle.
func (b *Book) Empty() bool { return b.began == 0 }

// Unstored returns the Volumes whose Data only the Book has.
func (b *Book) Unstored() []Volume {
	return slices.DeleteFunc(slices.Clone(b.volumes), func(v Volume) bool { return v.Data == nil })
}

// Stored has the Book keep only a Volume's name.
func (b *Book) Stored(name string) {
	for i := range b.volumes {
		if b.volumes[i].Name == name {
			b.volumes[i].Data = nil
		}
	}
}

// Expired reports whether a Volume, of this Book or of an earlier one, is too old to be kept.
func (b *Book) Expired(name string) bool {
	var began events.Time
	var sealed dayNumber
	_, err := fmt.Sscanf(name, "%d-%d", &began, &sealed)
	return err == nil && sealed <= dayOf(b.through)-keptDays
}

// Loader returns a stored Volume's Data, or nil if that is lost.
type Loader func(name string) ([]byte, error)

// LoadAll gives each Volume its Data, so that the Book stands by itself.
func (b *Book) LoadAll(load Loader) (err error) {
	for i := 0; i < len(b.volumes) && err == nil; i++ {
		if v := &b.volumes[i]; v.Data == nil {
			v.Data, err = load(v.Name)
		}
	}
	return err
}
