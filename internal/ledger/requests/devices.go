package requests

import (
	"cmp"
	"maps"
	"math"
	"reflect"
	"slices"

	"github.com/docket-queue/docket/events"
)

// devices is what a Calculator knows of ResourceClaimTemplates and DeviceClasses.
type devices struct {
	templates map[templateName]*events.ClaimTemplate
	classes   map[string]*events.Object // those with an extended resource
	extended  map[string]string         // the class that backs each extended resource
	// Unwatched means that the templates cannot be listed, so that those which are known may be out of date.
	Unwatched bool
}

type templateName struct{ namespace, name string }

func newDevices() devices {
	return devices{templates: map[templateName]*events.ClaimTemplate{}, classes: map[string]*events.Object{}}
}

// SetClaimTemplate takes a ResourceClaimTemplate's fact, or forgets it if that is nil.
func (d *devices) SetClaimTemplate(namespace, name string, template *events.ClaimTemplate) {
	if template == nil {
		delete(d.templates, templateName{namespace, name})
	} else {
		d.templates[templateName{namespace, name}] = template
	}
}

// ClaimTemplate returns a ResourceClaimTemplate's fact, or nil.
func (d *devices) ClaimTemplate(namespace, name string) *events.ClaimTemplate {
	return d.templates[templateName{namespace, name}]
}

// SameClaim reports whether one claim of a template's new fact, which may be nil, comes to the same as before.
func (d *devices) SameClaim(namespace, name string, template *events.ClaimTemplate) bool {
	was := d.ClaimTemplate(namespace, name)
	return was != nil && template != nil && was.Fault == template.Fault &&
		slices.Equal(was.OnNode, template.OnNode) && reflect.DeepEqual(was.Requests, template.Requests)
}

// SetDeviceClass takes a DeviceClass's fact, or forgets it if that has no DeviceClass.
func (d *devices) SetDeviceClass(name string, class *events.Object) {
	if class.DeviceClass == nil || class.DeviceClass.ExtendedResource == "" {
		delete(d.classes, name)
	} else {
		d.classes[name] = class
	}
	d.extended = BackingClasses(slices.Collect(maps.Values(d.classes)))
}

// BackingClasses returns the class that backs each extended resource. As in Kubernetes, the newest wins, and then the first by name.
func BackingClasses(classes []*events.Object) map[string]string {
	backing := map[string]string{}
	for _, class := range slices.SortedFunc(slices.Values(classes), func(a, b *events.Object) int {
		return cmp.Or(cmp.Compare(a.Created, b.Created), cmp.Compare(b.Name, a.Name))
	}) {
		if name := class.DeviceClass.ExtendedResource; name != "" {
			backing[name] = class.Name
		}
	}
	return backing
}

func (p *podRules) refuseDevices(fault events.DeviceFault, resource string) {
	if p.problem == nil {
		p.problem = &events.Reason{Cause: events.WaitDevices, Resource: resource, Devices: fault}
	}
}

// deviceCharge is what devices add to a pod's charge.
type deviceCharge struct {
	amounts resources
	// backed has the extended resources whose containers' requests are among the amounts.
	backed   []string
	overhead []events.Quantity
}

func (c *deviceCharge) add(resource string, amount exact) {
	if c.amounts == nil {
		c.amounts = resources{}
	}
	c.amounts[resource] = c.amounts[resource].plus(amount)
}

// addDevices charges one unit for each device. For a driver of CPUs, that is a core.
func (c *deviceCharge) addDevices(resource string, count int64) {
	if resource == "cpu" {
		count = min(count, math.MaxInt64/1000) * 1000
	}
	c.add(resource, exactOf(events.Quantity{Value: count}))
}

// apply comes after exclusions and transformations. An overhead asks for no device, so it keeps its name.
func (c *deviceCharge) apply(requests resources) {
	for _, name := range c.backed {
		if _, kept := requests[name]; kept && has(c.overhead, name) {
			requests[name] = resourcesOf(c.overhead)[name]
		} else {
			delete(requests, name)
		}
	}
	requests.add(c.amounts)
}

// extendedCharge moves a pod's requests for the extended resources of mapped classes to their entries.
func (d *devices) extendedCharge(
	config *events.Devices, rules *podRules, pod *events.Pod, requests resources, overhead []events.Quantity,
) (charge deviceCharge) {
	if !config.Extended || len(d.extended) == 0 {
		return charge
	}
	charge.overhead = overhead
	for _, name := range requests.names() {
		class, backed := d.extended[name]
		if !backed {
			continue
		}
		mappings, amount := config.MappingsOf(class), requests[name].minus(resourcesOf(overhead)[name])
		switch {
		case len(mappings) == 0 || amount.ceil() <= 0:
		case mappings[0].Measured:
			rules.refuseDevices(events.DeviceFault{Cause: events.DevicesNeedClaim, Class: class}, name)
		case amount.nanos != 0 || asksFraction(pod.Containers, name) || asksFraction(pod.InitContainers, name):
			rules.refuseDevices(events.DeviceFault{Cause: events.DevicesNotWhole, Class: class}, name)
		default:
			charge.backed = append(charge.backed, name)
			charge.addDevices(mappings[0].Resource, amount.ceil())
		}
	}
	return charge
}

func asksFraction(containers []events.Container, name string) bool {
	fraction := func(q events.Quantity) bool { return q.Resource == name && q.Nanos != 0 }
	return slices.ContainsFunc(containers, func(c events.Container) bool {
		return slices.ContainsFunc(c.Requests, fraction) || slices.ContainsFunc(c.Limits, fraction)
	})
}

// addClaims adds what a pod's claims would be charged.
func (d *devices) addClaims(charge *deviceCharge, config *events.Devices, rules *podRules, namespace string, claims []string) {
	if len(claims) == 0 || config.Free {
		return
	}
	for i, name := range claims {
		var fault events.DeviceFault
		switch template := d.ClaimTemplate(namespace, name); {
		case config.Off:
			fault.Cause = events.DevicesOff
		case name == "":
			fault.Cause = events.DevicesSharedClaim
		case !config.Watched():
			fault.Cause = events.DevicesNoMappings
		case d.Unwatched:
			fault.Cause = events.DevicesUnwatched
		case template == nil:
			fault.Cause = events.DevicesNoTemplate
		default:
			fault = cmp.Or(template.Fault, charge.addRequests(config, template.Requests))
		}
		if fault.Cause != "" {
			fault.Claim, fault.Template = int32(i), name
			rules.refuseDevices(fault, "")
		}
	}
}

// addRequests adds those that can be charged, and returns the fault of the first that cannot.
func (c *deviceCharge) addRequests(config *events.Devices, requests []events.DeviceRequest) (fault events.DeviceFault) {
	for _, r := range requests {
		refuse := func(cause events.DeviceCause) {
			fault = cmp.Or(fault, events.DeviceFault{Cause: cause, Request: r.Index, Class: r.Class})
		}
		mappings := config.MappingsOf(r.Class)
		if mappings == nil {
			refuse(events.DevicesUnmapped)
		}
		for _, m := range mappings {
			switch {
			case !m.Measured:
				c.addDevices(m.Resource, r.Count)
			case has(r.Measured, m.Resource):
				c.add(m.Resource, resourcesOf(r.Measured)[m.Resource])
			default:
				refuse(events.DevicesNothingToCharge)
			}
		}
	}
	return fault
}

// addOnNode adds what a pod's claims take of its node.
func (d *devices) addOnNode(requests resources, namespace string, claims []string) {
	for _, name := range claims {
		if template := d.ClaimTemplate(namespace, name); template != nil {
			requests.add(resourcesOf(template.OnNode))
		}
	}
}

// TooFewDevices returns why the cluster's devices could not serve so many pods of each pod set even if none were in use, or nil.
func (d *devices) TooFewDevices(namespace string, spec *events.Spec, count func(podSet int) int32) *events.Reason {
	var claims map[string]int64
	for i := range spec.PodSets {
		for j, name := range spec.PodSets[i].Pod.Claims {
			template := d.ClaimTemplate(namespace, name)
			if template == nil || template.MaxClaims == nil {
				continue
			}
			if claims == nil {
				claims = map[string]int64{}
			}
			claims[name] += int64(count(i))
			if claims[name] > *template.MaxClaims {
				return &events.Reason{
					Cause: events.WaitDevices, PodSet: spec.PodSets[i].Name, Limit: *template.MaxClaims,
					Devices: events.DeviceFault{Cause: events.DevicesTooFew, Claim: int32(j), Template: name},
				}
			}
		}
	}
	return nil
}
