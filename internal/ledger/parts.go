package ledger

import (
	"iter"

	"github.com/docket-queue/docket/events"
)

// CountEntries returns how many entries the state has.
func (s *State) CountEntries() int {
	n := 1 + len(s.Objects) + len(s.Workloads) + len(s.histories) + len(s.meters.present) + len(s.meters.past)
	for _, its := range s.copies {
		n += len(its.byUID)
	}
	for _, cq := range s.ClusterQueues {
		if cq.Head != 0 {
			n++
		}
		for bucket := range cq.Buckets {
			if bucket.Wait != nil {
				n++
			}
		}
	}
	return n
}

// Entry returns the entry that a key names, or nil.
func (s *State) Entry(key EntryKey) *Entry { return s.entry(key) }

// Has reports whether the changes name an entry. The Header is always among them.
func (c *Changes) Has(key EntryKey) (changed bool) {
	switch {
	case key.Object != "":
		_, changed = c.Objects[key.Object]
	case key.Workload != 0:
		_, changed = c.Workloads[key.Workload]
	case key.Bucket != nil:
		_, changed = c.Buckets[*key.Bucket]
	case key.Copy != RemoteWorkloadKey{}:
		_, changed = c.Copies[key.Copy]
	case key.History != Submitter{}:
		_, changed = c.Histories[key.History]
	case key.Meter != "":
		_, changed = c.Meters[key.Meter]
	case key.PastSlots != "":
		_, changed = c.PastSlots[key.PastSlots]
	case key.Head != "":
		_, changed = c.Heads[key.Head]
	default:
		changed = true
	}
	return changed
}

// Part yields the entries of one of several parts of the state, in a fixed order. Logs
// hold checksums of parts, so which entry is in which must not change.
//
// One of one is all. Otherwise, jobs and Workload objects are only reached through
// their Workloads, since a look at each of millions would hold up the cycles.
func (s *State) Part(part, parts uint64) iter.Seq2[EntryKey, *Entry] {
	if parts <= 1 {
		return s.Entries(nil)
	}
	changes := newChanges()
	for id, w := range s.Workloads {
		if uint64(id)%parts != part {
			continue
		}
		changes.Workloads.add(id)
		for _, uid := range []events.UID{w.JobUID, w.ObjectUID} {
			if uid != "" {
				changes.Objects.add(uid)
			}
		}
		if w.Bucket != nil && w.Bucket.Head().Workload == w {
			changes.Buckets.add(w.Bucket.Key)
			changes.Heads.add(w.Queue.ClusterQueue.Name)
		}
	}
	delete(changes.Heads, "") // that of a LocalQueue which does not exist
	for by, h := range s.histories {
		if uint64(h.Workload)%parts == part {
			changes.Histories.add(by)
		}
	}
	for in, objects := range s.members {
		if in.namespace != "" {
			continue
		}
		for o := range objects {
			if o.Job != nil || o.Workload != nil {
				break // and so are all of its kind
			}
			if o.Arrival%parts == part {
				changes.Objects.add(o.UID)
				if o.Kind == events.KindClusterQueue {
					changes.Meters.add(o.Name)
				}
			}
		}
	}
	return s.Entries(changes)
}
