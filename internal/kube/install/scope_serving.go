package install

import (
	"github.com/docket-queue/docket/internal/api"
	"github.com/docket-queue/docket/internal/jobs/jobrules"
)

// A server is an enabled serving kind.
type server struct {
	jobrules.Kind
	// templates are paths. All but the last may be absent.
	templates []string
}

func (s scope) servers() (enabled []server) {
	add := func(framework string, templates ...string) {
		if kind, ok := s.Integration(framework); ok {
			enabled = append(enabled, server{kind, templates})
		}
	}
	add(api.DeploymentFramework, optional(jobrules.TemplatePath))
	add(api.StatefulSetFramework, optional(jobrules.TemplatePath))
	add(api.LeaderWorkerSetFramework, optional(jobrules.LeaderTemplatePath), optional(jobrules.WorkerTemplatePath))
	return enabled
}

func (k server) workers() string { return k.templates[len(k.templates)-1] }

func gatedFor(object, template, framework string) string {
	return holds(object, entry(template+".?"+annotations, api.SuspendingParentAnnotation), framework)
}

// marked is true if every template says that the object is queued.
func (k server) marked() string {
	terms := []string{gatedFor("object", k.workers(), k.Framework)}
	for _, t := range k.templates[:len(k.templates)-1] {
		terms = append(terms, anyOf(not(has(t)), gatedFor("object", t, k.Framework)))
	}
	return allOf(terms...)
}

// child is true for part of an admitted job, or of a queued LeaderWorkerSet.
func (k server) child() string {
	signs := has(entry(k.workers()+".?"+labels, api.PodSetLabel))
	if k.Framework == api.StatefulSetFramework {
		signs = anyOf(signs, gatedFor("object", k.workers(), api.LeaderWorkerSetFramework))
	}
	return allOf(owned, signs)
}

// defaultedKeys are the keys of a template that jobrules.DefaultServer reads or writes.
func (k server) defaultedKeys() (labelKeys, annotationKeys []string) {
	labelKeys = []string{api.QueueLabel, api.PriorityClassLabel}
	annotationKeys = []string{api.SuspendingParentAnnotation, api.PodIndexOffsetAnnotation}
	switch k.Framework {
	case api.DeploymentFramework:
		labelKeys = append(labelKeys, api.ManagedKey)
	case api.LeaderWorkerSetFramework:
		annotationKeys = append(annotationKeys, api.PodSetGroupNameAnnotation)
	}
	return labelKeys, annotationKeys
}

func (s scope) mutateServers() (hooks []hook) {
	for _, k := range s.servers() {
		queued, ever := "true", ""
		if !s.ManageJobsWithoutQueueName {
			queued = has(entry(labels, api.QueueLabel))
			ever = anyOf(queued, differs(entry(labels, api.QueueLabel)))
		}
		reasons := []string{
			anyDiffers(labels, api.QueueLabel, api.PriorityClassLabel),
			differs(userEntry),
			allOf(queued+" != ("+k.marked()+")", differs("?spec")),
		}
		labelKeys, annotationKeys := k.defaultedKeys()
		for _, t := range k.templates {
			reasons = append(reasons, anyDiffers(t+".?"+labels, labelKeys...), anyDiffers(t+".?"+annotations, annotationKeys...))
		}
		updates := kindRule(onUpdate, k.Kind)
		ours := allOf(ever, not(k.child()))
		hooks = append(
			append(hooks, s.creations(k.Plural, kindRule(onCreate, k.Kind), k.child(), k.marked())...),
			hook{name: "updated-" + k.Plural, rules: updates, namespaces: s.managed, when: allOf(ours, anyOf(reasons...))},
			hook{
				name:       "other-updated-" + k.Plural,
				rules:      updates,
				namespaces: s.managed,
				when:       allOf(not(ours), anyOf(reasons...)),
				failOpen:   true,
			},
		)
	}
	return hooks
}

// scaledUpOrDown is false for a scale to 0, which is always allowed.
var scaledUpOrDown = allOf(differs("?spec.?replicas"), "object.?spec.?replicas.orValue(0) != 0")

func (s scope) validateServers() (hooks []hook) {
	for _, k := range s.servers() {
		changes := []string{keysDiffer(jobrules.CheckedLabels, jobrules.CheckedAnnotations)}
		for _, t := range k.templates {
			changes = append(changes, anyDiffers(t+".?"+annotations, jobrules.TopologyAnnotations...))
			if k.Framework == api.DeploymentFramework {
				changes = append(changes, differs(t+".?spec.?nodeName"), differs(t+".?spec.?resourceClaims"))
			} else {
				changes = append(changes, differs(t+".?spec"))
			}
		}
		switch k.Framework {
		case api.LeaderWorkerSetFramework:
			changes = append(changes, differs(optional("spec.leaderWorkerTemplate.size")))
		case api.StatefulSetFramework:
			changes = append(changes, scaledUpOrDown)
			// A Scale doesn't show whether its set is queued, so this must fail open.
			hooks = append(hooks, hook{
				name: "scaled-statefulsets", rules: rule(onUpdate, k.GVK.Group, k.GVK.Version, k.Plural+"/scale"),
				namespaces: s.managed, when: scaledUpOrDown, failOpen: true,
			})
		}
		is, was := gatedFor("object", k.workers(), k.Framework), gatedFor("oldObject", k.workers(), k.Framework)
		hooks = append(hooks, hook{
			name: k.Plural, rules: kindRule(onWrite, k.Kind), namespaces: s.managed, objects: s.queued(),
			when: byOperation(is, allOf(anyOf(is, was), anyOf(changes...))),
		})
	}
	return hooks
}
