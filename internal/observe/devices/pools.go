package devices

import (
	"slices"

	resourcev1 "k8s.io/api/resource/v1"

	"github.com/docket-queue/docket/events"
)

type poolName struct{ driver, pool string }

type slice struct {
	*resourcev1.ResourceSliceSpec
	gone bool
	// usable means that the tallies have its devices.
	usable bool
}

func (s *slice) pool() poolName { return poolName{s.Driver, s.Pool.Name} }

// pools holds the slices.
type pools struct {
	slices map[events.UID]*slice
	// byPool has the slices that are gone too, until their pool is settled.
	byPool    map[poolName][]*slice
	unsettled map[poolName]bool
}

func newPools() pools {
	return pools{slices: map[events.UID]*slice{}, byPool: map[poolName][]*slice{}, unsettled: map[poolName]bool{}}
}

func (p *pools) setSlice(o *resourcev1.ResourceSlice, deleted bool) {
	uid := events.UID(o.UID)
	p.dropSlice(uid)
	if !deleted {
		s := &slice{ResourceSliceSpec: &o.Spec}
		p.slices[uid], p.byPool[s.pool()], p.unsettled[s.pool()] = s, append(p.byPool[s.pool()], s), true
	}
}

func (p *pools) dropSlice(uid events.UID) {
	if old := p.slices[uid]; old != nil {
		delete(p.slices, uid)
		old.gone, p.unsettled[old.pool()] = true, true
	}
}

// newest returns the slices of a pool's newest generation.
func (p *pools) newest(name poolName) (found []*slice) {
	for _, s := range p.byPool[name] {
		switch {
		case s.gone:
		case found == nil || s.Pool.Generation > found[0].Pool.Generation:
			found = []*slice{s}
		case s.Pool.Generation == found[0].Pool.Generation:
			found = append(found, s)
		}
	}
	return found
}

// settle makes only a pool's newest generation usable, and only once all its slices exist.
// It returns the slices that have become usable or have ceased to be.
func (p *pools) settle(name poolName) (changed []*slice) {
	newest := p.newest(name)
	whole := !slices.ContainsFunc(newest, func(s *slice) bool { return s.Pool.ResourceSliceCount > int64(len(newest)) })
	for _, s := range p.byPool[name] {
		if usable := whole && !s.gone && s.Pool.Generation == newest[0].Pool.Generation; usable != s.usable {
			s.usable, changed = usable, append(changed, s)
		}
	}
	p.byPool[name] = slices.DeleteFunc(p.byPool[name], func(s *slice) bool { return s.gone })
	if len(p.byPool[name]) == 0 {
		delete(p.byPool, name)
	}
	return changed
}

// find returns an allocated device, also from a pool that is incomplete.
func (p *pools) find(driver, pool, name string) (device, bool) {
	for _, s := range p.newest(poolName{driver, pool}) {
		for i := range s.Devices {
			if s.Devices[i].Name == name {
				return device{s, i}, true
			}
		}
	}
	return device{}, false
}
