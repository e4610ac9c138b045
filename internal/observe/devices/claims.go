package devices

import (
	"maps"
	"reflect"
	"slices"
	"strings"

	resourcev1 "k8s.io/api/resource/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/utils/ptr"

	"github.com/docket-queue/docket/events"
	"github.com/docket-queue/docket/internal/observe"
)

// claims holds the ResourceClaims that have been allocated. Only they tell what a pod really
// holds: its template may have been replaced since, and the pod may not be queued at all.
type claims struct {
	pods    map[events.UID]events.UID // by claim
	byPod   map[events.UID]map[events.UID]*claim
	byPool  map[poolName]counts[events.UID] // the devices of each pod
	touched map[events.UID]bool             // pods
	told    map[events.UID]*observe.HeldDevices
}

type claim struct {
	namespace string
	requests  []resourcev1.DeviceRequest
	results   []resourcev1.DeviceRequestAllocationResult
}

func newClaims() claims {
	return claims{
		pods: map[events.UID]events.UID{}, byPod: map[events.UID]map[events.UID]*claim{}, byPool: map[poolName]counts[events.UID]{},
		touched: map[events.UID]bool{}, told: map[events.UID]*observe.HeldDevices{},
	}
}

// holder returns the pod that a claim's devices are counted for, or "". One that pods share is counted for the first.
func holder(o *resourcev1.ResourceClaim) events.UID {
	_, extended := o.Annotations[resourcev1.ExtendedResourceClaimAnnotation] // the pod's requests stand for such a claim
	if o.Status.Allocation == nil || extended {
		return ""
	}
	if owner := metav1.GetControllerOfNoCopy(o); owner != nil && owner.Kind == "Pod" {
		return events.UID(owner.UID)
	}
	for _, consumer := range o.Status.ReservedFor {
		if consumer.Resource == "pods" {
			return events.UID(consumer.UID)
		}
	}
	return ""
}

func (c *claims) set(o *resourcev1.ResourceClaim, deleted bool) {
	uid := events.UID(o.UID)
	if pod, known := c.pods[uid]; known {
		c.countPools(pod, c.byPod[pod][uid], -1)
		delete(c.pods, uid)
		delete(c.byPod[pod], uid)
		c.touched[pod] = true
	}
	pod := holder(o)
	if deleted || pod == "" {
		return
	}
	if c.byPod[pod] == nil {
		c.byPod[pod] = map[events.UID]*claim{}
	}
	c.byPod[pod][uid] = &claim{o.Namespace, o.Spec.Devices.Requests, o.Status.Allocation.Devices.Results}
	c.pods[uid], c.touched[pod] = pod, true
	c.countPools(pod, c.byPod[pod][uid], 1)
}

func (c *claims) countPools(pod events.UID, held *claim, sign int64) {
	for _, result := range held.results {
		name := poolName{result.Driver, result.Pool}
		if c.byPool[name] == nil {
			c.byPool[name] = counts[events.UID]{}
		}
		c.byPool[name].add(pod, sign)
		if len(c.byPool[name]) == 0 {
			delete(c.byPool, name)
		}
	}
}

func (c *claims) touchPool(name poolName) {
	for pod := range c.byPool[name] {
		c.touched[pod] = true
	}
}

func (c *claims) touchAll() {
	for pod := range c.byPod {
		c.touched[pod] = true
	}
}

func (c *claims) clear() {
	c.touchAll()
	clear(c.pods)
	clear(c.byPod)
	clear(c.byPool)
}

// take returns the pods whose devices have changed.
func (c *claims) take(x *index) map[events.UID]*observe.HeldDevices {
	changes := map[events.UID]*observe.HeldDevices{}
	for pod := range c.touched {
		held := x.held(c.byPod[pod])
		if !reflect.DeepEqual(held, c.told[pod]) {
			changes[pod], c.told[pod] = held, held
		}
		if held == nil {
			delete(c.told, pod)
			delete(c.byPod, pod)
		}
	}
	c.touched = map[events.UID]bool{}
	return changes
}

// held is nil for a pod with no claims.
func (x *index) held(claims map[events.UID]*claim) *observe.HeldDevices {
	if len(claims) == 0 {
		return nil
	}
	held, onNode := &observe.HeldDevices{}, amounts{}
	for _, uid := range slices.Sorted(maps.Keys(claims)) {
		c := claims[uid]
		held.Namespace = c.namespace
		for _, result := range c.results {
			r := c.requestOf(result.Request)
			if r == nil || ptr.Deref(result.AdminAccess, false) || ptr.Deref(r.AdminAccess, false) {
				continue
			}
			held.Requests = append(held.Requests, events.DeviceRequest{Class: r.DeviceClassName, Count: 1, Measured: x.measure(r, result)})
			x.addOnNode(onNode, r.DeviceClassName, r.Selectors, 1)
		}
	}
	held.OnNode = onNode.sorted()
	return held
}

// requestOf returns the request, or the alternative, that a result names.
func (c *claim) requestOf(name string) *resourcev1.ExactDeviceRequest {
	name, alternative, _ := strings.Cut(name, "/")
	for _, r := range c.requests {
		if r.Name != name {
			continue
		}
		for _, a := range r.FirstAvailable {
			if a.Name == alternative {
				return &resourcev1.ExactDeviceRequest{DeviceClassName: a.DeviceClassName, Selectors: a.Selectors, Capacity: a.Capacity}
			}
		}
		return r.Exactly
	}
	return nil
}

// measure returns what the sources of a class charge for one allocated device.
func (x *index) measure(r *resourcev1.ExactDeviceRequest, result resourcev1.DeviceRequestAllocationResult) []events.Quantity {
	total := amounts{}
	for _, entry := range x.entriesOf(r.DeviceClassName) {
		for i, source := range entry.Sources {
			_, amount := source.Amount()
			d, found := x.find(result.Driver, result.Pool, result.Device)
			if found && slices.Contains(x.ofSource(i, amount).in(d.slice).devices, d) {
				charge, _ := amountOf(string(entry.Name), source, r.Capacity, d) // it is 0 if the device has none
				total.add(string(entry.Name), charge)
			}
		}
	}
	return total.sorted()
}
