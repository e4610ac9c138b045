package podgroup

import (
	"cmp"
	"maps"
	"slices"

	"github.com/docket-queue/docket/events"
)

// Index sorts pods and parents into crews. Each change returns the UIDs of the
// crews that it may have changed, made or ended.
type Index struct {
	crews    map[events.UID]*Crew
	members  map[events.UID]*Member
	families map[familyKey]*family
}

type familyKey struct {
	kind            events.Kind
	namespace, name string
}

// family is a parent, which may be missing, and its crews.
type family struct {
	parent *Parent
	crews  map[int32]*Crew
}

// NewIndex returns an empty Index.
func NewIndex() *Index {
	return &Index{crews: map[events.UID]*Crew{}, members: map[events.UID]*Member{}, families: map[familyKey]*family{}}
}

// Crew returns a crew, or nil.
func (x *Index) Crew(uid events.UID) *Crew { return x.crews[uid] }

// Member returns a pod, or nil.
func (x *Index) Member(uid events.UID) *Member { return x.members[uid] }

// Crews returns all crews, the one with the oldest first pod first.
func (x *Index) Crews() []*Crew {
	age := func(c *Crew) events.Time {
		if len(c.Members) == 0 {
			return 0
		}
		return c.Members[0].Created
	}
	return slices.SortedFunc(maps.Values(x.crews), func(a, b *Crew) int {
		return cmp.Or(cmp.Compare(age(a), age(b)), cmp.Compare(a.parent, b.parent), cmp.Compare(a.index, b.index), cmp.Compare(a.UID, b.UID))
	})
}

func byAge(a, b *Member) int {
	return cmp.Or(cmp.Compare(a.Created, b.Created), cmp.Compare(a.Name, b.Name), cmp.Compare(a.UID, b.UID))
}

// SetMember replaces what is known of a pod. m is nil if it is gone, or no member.
func (x *Index) SetMember(uid events.UID, m *Member) (changed []events.UID) {
	if old := x.members[uid]; old != nil {
		crew := x.crews[old.Key.UID]
		i, _ := slices.BinarySearchFunc(crew.Members, old, byAge)
		if changed = append(changed, crew.UID); m != nil && m.Key == old.Key {
			crew.Members[i], x.members[uid] = m, m
			return changed
		}
		crew.Members = slices.Delete(crew.Members, i, i+1)
		delete(x.members, uid)
		x.prune(crew)
	}
	if m == nil {
		return changed
	}
	crew := x.crew(m.Key)
	i, _ := slices.BinarySearchFunc(crew.Members, m, byAge)
	crew.Members, x.members[uid] = slices.Insert(crew.Members, i, m), m
	return append(changed, crew.UID)
}

// SetParent replaces what is known of the parent of a name. p is nil if it is
// gone, or not queued.
func (x *Index) SetParent(kind events.Kind, namespace, name string, p *Parent) (changed []events.UID) {
	key := familyKey{kind, namespace, name}
	f := x.family(key)
	for f.parent = p; p != nil && int32(len(changed)) < p.crews; {
		changed = append(changed, x.crew(p.key(int32(len(changed)))).UID)
	}
	wanted := int32(len(changed))
	for _, index := range slices.Sorted(maps.Keys(f.crews)) {
		crew := f.crews[index]
		if crew.Parent = p; index >= wanted {
			changed = append(changed, crew.UID)
			x.prune(crew)
		}
	}
	if p == nil && len(f.crews) == 0 {
		delete(x.families, key)
	}
	return changed
}

// Clear forgets all pods, or all parents of a kind.
func (x *Index) Clear(kind events.Kind) {
	for key := range x.families {
		if key.kind == kind {
			x.SetParent(kind, key.namespace, key.name, nil)
		}
	}
	if kind == Pod {
		clear(x.members)
		for _, crew := range x.crews {
			crew.Members = nil
			x.prune(crew)
		}
	}
}

func (x *Index) family(key familyKey) *family {
	if x.families[key] == nil {
		x.families[key] = &family{crews: map[int32]*Crew{}}
	}
	return x.families[key]
}

func (x *Index) crew(key Key) *Crew {
	crew := x.crews[key.UID]
	if crew == nil {
		crew = &Crew{Key: key}
		if x.crews[key.UID] = crew; key.Sized() {
			f := x.family(familyKey{key.Kind, key.Namespace, key.parent})
			crew.Parent, f.crews[key.index] = f.parent, crew
		}
	}
	return crew
}

func (x *Index) prune(crew *Crew) {
	if len(crew.Members) > 0 || (crew.Parent != nil && crew.index < crew.Parent.crews) {
		return
	}
	delete(x.crews, crew.UID)
	key := familyKey{crew.Kind, crew.Namespace, crew.parent}
	if f := x.families[key]; f != nil {
		if delete(f.crews, crew.index); f.parent == nil && len(f.crews) == 0 {
			delete(x.families, key)
		}
	}
}
