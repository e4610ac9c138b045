package install

import (
	"strings"

	"github.com/docket-queue/docket/internal/api"
	"github.com/docket-queue/docket/internal/jobs/jobrules"
)

const podIsGated = "object.spec.?schedulingGates.orValue([]).exists(g, g.name == '" + api.AdmissionGate + "')"

// mutatePods never fails closed for a pod with the label of a pod set, as its
// job is admitted. Docket is still asked wherever the pod would otherwise be
// queued, so that the label is no way round the queue.
func (s scope) mutatePods() []hook {
	kind, enabled := s.Integration(api.PodFramework)
	if !enabled {
		return nil
	}
	pods := kindRule(onCreate, kind)
	// First, and in every namespace. The later hooks mark the pod anew if it is queued.
	hooks := []hook{{name: "copied-pods", rules: pods, path: StripPath, failOpen: true, when: anyOf(
		has(entry(labels, api.ManagedKey)), "'"+api.ManagedKey+"' in object.metadata.?finalizers.orValue([])", podIsGated)}}
	started, fresh := with(api.PodSetLabel), without(api.PodSetLabel)
	if s.ManageJobsWithoutQueueName {
		return append(hooks,
			hook{name: "all-pods", rules: pods, namespaces: s.managed, objects: labelled(fresh)},
			hook{name: "child-pods", rules: pods, namespaces: s.managed, objects: labelled(started), failOpen: true})
	}
	queued, unqueued := with(api.QueueLabel), without(api.QueueLabel)
	hooks = append(hooks,
		hook{name: "labelled-pods", rules: pods, namespaces: s.managed, objects: labelled(queued, fresh)},
		hook{name: "child-pods", rules: pods, namespaces: s.managed, objects: labelled(queued, started), failOpen: true})
	served := s.namesServingParent()
	if served != "" {
		hooks = append(hooks, hook{name: "serving-pods", rules: pods, namespaces: s.managed, objects: labelled(unqueued), when: served})
	}
	return append(
		hooks,
		hook{
			name:       defaultQueuePrefix + "pods",
			rules:      pods,
			namespaces: s.withDefault,
			objects:    labelled(unqueued, fresh),
			when:       not(served),
		},
		hook{
			name:       defaultQueuePrefix + "child-pods",
			rules:      pods,
			namespaces: s.withDefault,
			objects:    labelled(unqueued, started),
			failOpen:   true,
		},
		hook{
			name:       "other-pods",
			rules:      pods,
			namespaces: s.managed,
			objects:    labelled(unqueued, fresh, without(api.ManagedKey)),
			failOpen:   true,
		},
	)
}

// namesServingParent leaves out Deployments, whose pods need a queue label.
func (s scope) namesServingParent() string {
	var terms []string
	for _, framework := range []string{api.StatefulSetFramework, api.LeaderWorkerSetFramework} {
		if _, enabled := s.Integration(framework); enabled {
			terms = append(terms, holds("object", entry(annotations, api.SuspendingParentAnnotation), framework))
		}
	}
	return anyOf(terms...)
}

func (s scope) validatePods() []hook {
	kind, enabled := s.Integration(api.PodFramework)
	if !enabled {
		return nil
	}
	unusual := anyOf(unusualLabels(jobrules.CheckedPodLabels), has("spec.?resourceClaims"),
		hasOurKey(annotations, api.RoleHashAnnotation, api.SuspendingParentAnnotation, api.PodIndexOffsetAnnotation))
	edited := keysDiffer(jobrules.CheckedPodLabels, jobrules.CheckedPodAnnotations)
	if served := s.namesServingParent(); served != "" { // Docket adds keys as it lets a set's pod run
		edited = allOf(edited, not(allOf(served, not(podIsGated), "oldObject"+strings.TrimPrefix(podIsGated, "object"))))
	}
	edited = anyOf(edited, allOf(podIsGated, anyDiffers(annotations, jobrules.TopologyAnnotations...)))
	return []hook{{
		name: "pods", rules: kindRule(onWrite, kind), namespaces: s.managed, objects: labelled(with(api.ManagedKey)),
		when: byOperation(allOf(podIsGated, unusual), edited),
	}}
}
