package ledger

import (
	"hash/crc32"
	"iter"
	"maps"
	"slices"

	"github.com/docket-queue/docket/events"
	"github.com/docket-queue/docket/internal/ledger/quota"
)

// UserKey says whose limits a Workload counts against. Work with no known user goes by its
// namespace. So it is no way round a cap, and one team's does not hold up another's.
type UserKey struct {
	Name      string
	Namespace string // only without a Name
}

// UserKeyOf returns the key of a user, who may be unknown, for work in a namespace.
func UserKeyOf(user, namespace string) UserKey {
	if user == "" {
		return UserKey{Namespace: namespace}
	}
	return UserKey{Name: user}
}

// UserKey returns whose limits the Workload counts against.
func (w *Workload) UserKey() UserKey { return UserKeyOf(w.User(), w.Namespace) }

// UserUsage is what one user has in a ClusterQueue with a perUser section. It lasts while that is anything.
type UserUsage struct {
	Key UserKey
	// Pending counts the user's pending Workloads.
	Pending int
	// Buckets has the user's buckets, if the queue CapsUsers.
	Buckets set[*Bucket]
	// Version rises when the user holds more or less, or gets a bucket.
	Version uint64

	cq      *ClusterQueue
	held    map[string]quota.Amount // by resource
	holders int
}

// Held returns how much of a resource the user's admissions and claims count for, over all flavors. The receiver may be nil.
func (u *UserUsage) Held(resource string) quota.Amount {
	if u == nil {
		return quota.Amount{}
	}
	return u.held[resource]
}

// UserCaps returns the most that one user may hold of some resources.
func (cq *ClusterQueue) UserCaps() []events.Quantity {
	if policy := cq.Policies.PerUser.Spec; policy != nil {
		return policy.Resources
	}
	return nil
}

// TakenByUser returns how much of a cap is not there for a Workload to add: what its user holds, has claimed for others,
// or has booked ahead of it. Without the last, the user's own short jobs would cost a booked one its start.
func TakenByUser(w *Workload, cq *ClusterQueue, resource string) quota.Amount {
	user := w.UserKey()
	taken := cq.User(user).Held(resource)
	if in, uses := w.Usage(); in == cq && w.QuotaClaim() != nil {
		taken = taken.Sub(quota.SumOf(uses, resource))
	}
	for _, booked := range cq.Booked {
		if booked == w || booked.EffectivePriority() < w.EffectivePriority() {
			break
		}
		if booked.QuotaClaim() == nil && booked.UserKey() == user {
			taken = taken.Add(quota.SumOf(booked.BookedUses(), resource))
		}
	}
	return taken
}

// CapsUsers reports whether the queue has UserCaps. Each of its buckets is then of one user.
func (cq *ClusterQueue) CapsUsers() bool { return len(cq.UserCaps()) > 0 }

// User returns what a user has in the queue, or nil.
func (cq *ClusterQueue) User(key UserKey) *UserUsage { return cq.users[key] }

// Users yields those who have anything in a queue with a perUser section, in no order.
func (cq *ClusterQueue) Users() iter.Seq[*UserUsage] { return maps.Values(cq.users) }

// LimitsWaiting reports whether some queue limits how many Workloads a user has waiting.
func (s *State) LimitsWaiting() bool {
	for o := range s.members[scope{kind: events.KindQueuePolicy}] {
		if p := o.QueuePolicy; p != nil && p.PerUser != nil && p.PerUser.Waiting > 0 {
			return true
		}
	}
	return false
}

// userOf returns the UserUsage that a Workload counts in, or nil if the queue needs none. A new one is listed once it counts something.
func (cq *ClusterQueue) userOf(w *Workload) *UserUsage {
	if cq.Policies.PerUser.Spec == nil {
		return nil
	}
	key := w.UserKey()
	if u := cq.users[key]; u != nil {
		return u
	}
	return &UserUsage{Key: key, Buckets: set[*Bucket]{}, cq: cq, held: map[string]quota.Amount{}}
}

func (u *UserUsage) list() {
	switch cq := u.cq; {
	case u.Pending == 0 && u.holders == 0:
		delete(cq.users, u.Key)
	case cq.users == nil:
		cq.users = map[UserKey]*UserUsage{u.Key: u}
	default:
		cq.users[u.Key] = u
	}
}

// hold enters a charge, or takes it out if sign is -1. The receiver may be nil.
func (u *UserUsage) hold(uses []quota.Use, sign int) {
	if u == nil {
		return
	}
	for _, use := range uses {
		if sign < 0 {
			use.Amount = use.Amount.Negated()
		}
		u.held[use.Resource] = u.held[use.Resource].Add(use.Amount)
	}
	u.holders += sign
	u.Version++
	u.list()
}

// countPendingUser has a Workload count among its user's pending ones, or no longer.
func (w *Workload) countPendingUser() {
	var u *UserUsage
	if w.pending {
		u = w.Queue.ClusterQueue.userOf(w)
	}
	last := w.pendingFor
	if u == last {
		return
	}
	w.pendingFor = u
	if last != nil {
		last.Pending--
		last.list()
	}
	if u != nil {
		u.Pending++
		if w.Status == nil {
			u.cq.noteArrival(u.Key)
		}
		u.list()
	}
}

// arrivalCounts outlasts the users' UserUsage, in bounded space: those whose names hash alike share a count.
type arrivalCounts [1024]uint32

func (c *arrivalCounts) of(user UserKey) *uint32 {
	return &c[crc32.ChecksumIEEE([]byte(user.Name+"/"+user.Namespace))%uint32(len(c))]
}

func (cq *ClusterQueue) noteArrival(user UserKey) {
	if cq.Policies.PerUser.Spec.Waiting == 0 {
		return
	}
	if cq.arrivals == nil {
		cq.arrivals = new(arrivalCounts)
	}
	*cq.arrivals.of(user)++
}

// Arrivals rises with each new Workload of a user, in a queue that limits how many wait. It tells the webhooks which of the
// work that they have accepted has been seen. A restored state begins it anew, so no decision may read it.
func (cq *ClusterQueue) Arrivals(user UserKey) uint32 {
	if cq.arrivals == nil {
		return 0
	}
	return *cq.arrivals.of(user)
}

// setUser lists a bucket under a user, or with nil under none.
func (s *State) setUser(b *Bucket, u *UserUsage) {
	if u != nil && !u.cq.CapsUsers() {
		u = nil
	}
	if b.User == u {
		return
	}
	if b.User != nil {
		delete(b.User.Buckets, b)
		if s.Listener != nil {
			s.Listener.WaitChanged(b)
		}
	}
	b.User = u
	if u != nil {
		u.Buckets.add(b)
		u.Version++
	}
}

// recountUsers follows a change of a queue's perUser section, for the holders whose LocalQueue now feeds another.
func (s *State) recountUsers(cq *ClusterQueue) {
	if cq.Policies.PerUser.Spec == nil && len(cq.users) == 0 {
		return
	}
	for _, w := range slices.Concat(cq.Running, cq.Stopping, cq.Claimants) {
		if w.Queue.ClusterQueue != cq {
			s.reindex(w)
		}
	}
}

// WaitsForCap reports whether the bucket's recorded reason is the cap on its user.
func (b *Bucket) WaitsForCap() bool {
	return b.Wait != nil && (b.Wait.Cause == events.WaitUserAtCap || b.Wait.Cause == events.WaitOverUserCap)
}
