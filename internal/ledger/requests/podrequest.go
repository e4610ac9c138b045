package requests

import (
	"maps"
	"strings"

	"github.com/docket-queue/docket/events"
)

// limits are a namespace's LimitRanges for one type, merged.
type limits struct {
	min, max, limit, request resources
}

func (l *limits) merge(item events.Limits) {
	if l.min == nil {
		*l = limits{resources{}, resources{}, resources{}, resources{}}
	}
	l.min.raise(resourcesOf(item.Min))
	l.max.lower(resourcesOf(item.Max))
	l.limit.fill(resourcesOf(item.Default))
	l.request.fill(resourcesOf(item.DefaultRequest))
}

// podRules computes what Kubernetes will have a pod request.
type podRules struct {
	container, pod limits
	problem        *events.Reason // the first rule that a pod has broken
}

func (p *podRules) refuse(cause events.Cause, resource string, limit exact) {
	if p.problem == nil {
		p.problem = &events.Reason{Cause: cause, Resource: resource, Limit: limit.ceil()}
	}
}

// defaulted returns a container's requests and limits once defaults apply.
func (p *podRules) defaulted(c *events.Container, defaults limits) (requests, limits resources) {
	for _, list := range [][]events.Quantity{c.Requests, c.Limits} {
		for _, q := range list {
			if q.Value < 0 {
				p.refuse(events.WaitNegative, q.Resource, exact{})
			} else if q.Resource == "pods" {
				p.refuse(events.WaitRequestsPods, q.Resource, exact{})
			}
		}
	}
	requests, limits = resourcesOf(c.Requests), resourcesOf(c.Limits)
	// Kubernetes copies a container's own limit before a LimitRange applies.
	requests.fill(limits)
	limits.fill(defaults.limit)
	requests.fill(defaults.request)
	requests.fill(limits)
	if name, over := requests.exceeds(limits); over {
		p.refuse(events.WaitOverLimit, name, limits[name])
	}
	return requests, limits
}

func (p *podRules) checkBounds(bounds limits, amounts resources) {
	if name, over := amounts.exceeds(bounds.max); over {
		p.refuse(events.WaitOverMax, name, bounds.max[name])
	}
	if name, under := bounds.min.exceeds(amounts); under {
		p.refuse(events.WaitUnderMin, name, bounds.min[name])
	}
}

func (p *podRules) containerRequests(c *events.Container) resources {
	requests, limits := p.defaulted(c, p.container)
	p.checkBounds(p.container, requests)
	p.checkBounds(p.container, limits)
	return requests
}

func (p *podRules) requests(pod *events.Pod, overhead []events.Quantity) resources {
	total, sidecars, initPeak := resources{}, resources{}, resources{}
	for i := range pod.InitContainers {
		requests := p.containerRequests(&pod.InitContainers[i])
		if pod.InitContainers[i].Sidecar {
			sidecars.add(requests)
			continue
		}
		requests.add(sidecars)
		initPeak.raise(requests)
	}
	for i := range pod.Containers {
		total.add(p.containerRequests(&pod.Containers[i]))
	}
	total.add(sidecars)
	total.raise(initPeak)
	if pod.Resources != nil {
		requests, _ := p.defaulted(pod.Resources, p.pod)
		maps.DeleteFunc(requests, func(name string, _ exact) bool {
			return name != "cpu" && name != "memory" && !strings.HasPrefix(name, "hugepages-")
		})
		maps.Copy(total, requests)
	}
	extra, _ := p.defaulted(&events.Container{Requests: overhead}, limits{})
	total.add(extra)
	p.checkBounds(p.pod, total)
	return total
}
