package observe

import (
	"crypto/sha256"
	"fmt"
	"maps"
	"slices"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/utils/ptr"

	"github.com/docket-queue/docket/events"
	"github.com/docket-queue/docket/internal/api"
	"github.com/docket-queue/docket/internal/api/config"
)

// Package devices evaluates the objects of resource.k8s.io. This file has what the other feeds need of its results.

// The kinds that are watched for devices, and of which the log has no facts.
const (
	ResourceSlice events.Kind = "ResourceSlice"
	ResourceClaim events.Kind = "ResourceClaim"
)

func deviceConfig(c *config.Configuration) events.Devices {
	if !c.Gate("KueueDRAIntegration") {
		return events.Devices{Off: true, Free: !c.Gate("KueueDRARejectWorkloadsWhenDRADisabled")}
	}
	mappings := each(c.Resources.DeviceClassMappings, func(m config.DeviceClassMapping) events.DeviceMapping {
		return events.DeviceMapping{Resource: string(m.Name), Classes: each(m.DeviceClassNames, text), Measured: len(m.Sources) > 0}
	})
	return events.Devices{Mappings: mappings, Extended: mappings != nil && c.Gate("KueueDRAIntegrationExtendedResource")}
}

// deviceKinds returns the kinds of fact that package devices lists under a configuration.
func deviceKinds(c *events.Config) []events.Kind {
	if c.Devices.Watched() {
		return events.DeviceKinds
	}
	return nil
}

func claimTemplates(spec *corev1.PodSpec) []string {
	return each(spec.ResourceClaims, func(c corev1.PodResourceClaim) string { return clip(ptr.Deref(c.ResourceClaimTemplateName, "")) })
}

// settleClaims completes a spec that has its SchedulingHash. The first version of the hashes leaves claims out, so
// they are mixed in here. A log of format 1 is told only that there are some.
func (ob Observer) settleClaims(spec *events.Spec) {
	if !spec.ClaimsDevices() {
		return
	}
	if ob.Format < events.Format2 {
		spec.InvalidField, spec.PodSets = events.ClaimsField, slices.Clone(spec.PodSets)
		for i := range spec.PodSets {
			spec.PodSets[i].Pod.Claims = nil
		}
		return
	}
	claims := each(spec.PodSets, func(p events.PodSet) []string { return p.Pod.Claims })
	sum := sha256.Sum256(fmt.Appendf(nil, "%x %q", spec.SchedulingHash[:], claims))
	spec.SchedulingHash = events.Hash(sum[:])
}

// forClaims reports whether a reason of Requeued=False only shows that a Workload's claims hold it back.
// That is worked out afresh from the claims, so a new log must not take it for the wait after an eviction.
func forClaims(reason string) bool {
	return reason == api.ReasonInadmissible || reason == api.ReasonDRAResourcesUnresolved
}

// Units returns a quantity in the units of a resource, rounded up.
func Units(name string, q resource.Quantity) int64 { return amount(corev1.ResourceName(name), q) }

// Evaluated stands for a ResourceClaimTemplate or a DeviceClass in a Seen.
type Evaluated struct {
	metav1.ObjectMeta
	Template *events.ClaimTemplate
	Class    *events.DeviceClass
}

// HeldDevices are those that have been allocated to a pod.
type HeldDevices struct {
	Namespace string
	Requests  []events.DeviceRequest
	OnNode    []events.Quantity
}

// DevicesChange is what has changed about devices.
type DevicesChange struct {
	// Objects are the facts of templates and classes. One that is gone has only its kind and name.
	Objects []*events.Object
	// Pods has nil for a pod that no longer holds any.
	Pods map[events.UID]*HeldDevices
	// Nodes has the number of each node's devices, by the names of ClaimTemplate.OnNode.
	Nodes map[string][]events.Quantity
}

// A claim is made from its template when its pod is created. So a template that is replaced leaves the pods that
// exist as they are, and makes later ones larger or smaller, as a LimitRange does. See largerpods.go.

// applyDevices returns the templates whose claims now come to something else.
func (d *podDefaults) applyDevices(change DevicesChange) (templates []defaultsKey) {
	for _, o := range change.Objects {
		if o.Kind != events.KindClaimTemplate {
			d.SetDeviceClass(o.Name, o)
			continue
		}
		if !d.SameClaim(o.Namespace, o.Name, o.ClaimTemplate) {
			templates = append(templates, defaultsKey{o.Kind, o.Namespace, o.Name})
		}
		d.SetClaimTemplate(o.Namespace, o.Name, o.ClaimTemplate)
	}
	for pod, held := range change.Pods {
		if held == nil {
			delete(d.held, pod)
		} else {
			d.held[pod] = held.Requests
		}
	}
	return templates
}

// DevicesChanged tells a Feed of jobs about devices.
func (f *Feed) DevicesChanged(change DevicesChange) {
	for _, template := range f.defaults.applyDevices(change) {
		for j := range f.started.claiming[template] {
			j.rise(f.defaults.risen(j.fact, true))
		}
	}
	for _, held := range change.Pods {
		if held != nil {
			f.started.allocatedIn[held.Namespace] = true
		}
	}
}

// DevicesChanged takes devices, and returns the facts of the pod groups that they change.
func (f *PodGroupFeed) DevicesChanged(change DevicesChange) (facts [][]byte) {
	f.defaults.applyDevices(change)
	if len(f.unlisted) > 0 {
		return nil
	}
	podGroups := map[events.UID]bool{}
	for pod := range change.Pods {
		if m := f.index.Member(pod); m != nil {
			podGroups[m.Key.UID] = true
		}
	}
	for _, uid := range slices.Sorted(maps.Keys(podGroups)) {
		if fact := f.fact(uid); fact != nil {
			facts = append(facts, fact)
		}
	}
	return facts
}

func (d *podDefaults) countsClaims(spec *events.Spec) bool {
	return d.config.Devices.Watched() && spec.ClaimsDevices()
}

func (d *podDefaults) deviceResources() []string {
	return append(each(d.config.Devices.Mappings, func(m events.DeviceMapping) string { return m.Resource }), events.UnmappedDevices)
}

// uncountable returns all deviceResources if one of a spec's templates cannot be charged. The claims' allocations say what it comes to.
func (d *podDefaults) uncountable(namespace string, spec *events.Spec) []string {
	unmapped := func(r events.DeviceRequest) bool { return d.config.Devices.MappingsOf(r.Class) == nil }
	for i := range spec.PodSets {
		for _, name := range spec.PodSets[i].Pod.Claims {
			if t := d.ClaimTemplate(namespace, name); t != nil && (t.Fault.Cause != "" || slices.ContainsFunc(t.Requests, unmapped)) {
				return d.deviceResources()
			}
		}
	}
	return nil
}
