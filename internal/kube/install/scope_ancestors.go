package install

import (
	"github.com/docket-queue/docket/internal/api"
	"github.com/docket-queue/docket/internal/jobs/jobrules"
)

// validateAncestors shows Docket the updates that forge an ancestor, on objects
// that no other webhook checks. Each would be refused, so they fail closed.
func (s scope) validateAncestors() (hooks []hook) {
	key := entry(annotations, api.AncestorAnnotation)
	forged := allOf(has(key), differs(key))
	jobs := s.frameworks()
	if kind, enabled := s.Integration(jobrules.JobFramework); enabled {
		jobs = append(jobs, kind)
	}
	if len(jobs) > 0 && !s.ManageJobsWithoutQueueName {
		hooks = append(hooks, hook{
			name:       "ancestors",
			rules:      kindRule(onUpdate, jobs...),
			namespaces: s.managed,
			objects:    labelled(without(api.QueueLabel)),
			when:       forged,
		})
	}
	var servers []jobrules.Kind
	for _, k := range s.servers() {
		servers = append(servers, k.Kind)
	}
	if len(servers) > 0 {
		hooks = append(hooks, hook{name: "serving-ancestors", rules: kindRule(onUpdate, servers...), namespaces: s.managed, when: forged})
	}
	return hooks
}
