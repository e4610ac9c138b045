package install

import (
	"slices"

	admissionv1 "k8s.io/api/admissionregistration/v1"

	"github.com/docket-queue/docket/internal/api"
	"github.com/docket-queue/docket/internal/jobs/framework"
	"github.com/docket-queue/docket/internal/jobs/jobrules"
)

// byJobSetController is true for a writer who may update the status of JobSets, as only their controller has to.
const byJobSetController = "authorizer.group('jobset.x-k8s.io').resource('jobsets').subresource('status')" +
	".namespace(request.namespace).check('update').allowed()"

func isSuspended(object string) string { return object + ".spec.?suspend.orValue(false)" }

// guardEdits shows Docket the updates that may start pods, other than the actuator's. They
// fail open: a Kueue that takes over has to start work while Docket's webhooks are still
// installed, and Docket stops what got past it. They cover all namespaces, since one may drain.
func (s scope) guardEdits() (hooks []hook) {
	queued := "true"
	if !s.ManageJobsWithoutQueueName {
		queued = has(entry(labels, api.QueueLabel))
	}
	covered := has(entry(annotations, api.AncestorAnnotation))
	child := anyOf(covered, s.madeByFramework())
	adopted := allOf(owned, queued, differs("metadata.?ownerReferences"))
	// A job gets its user as it joins a queue, and then keeps it.
	user := differs(userEntry)
	if !s.ManageJobsWithoutQueueName {
		user = anyOf(user, allOf(queued, "!oldObject."+entry(labels, api.QueueLabel)+".hasValue()"))
	}
	add := func(h hook) {
		h.when, h.failOpen = allOf(h.when, not(byActuator())), true
		hooks = append(hooks, h)
	}
	if kind, enabled := s.Integration(jobrules.JobFramework); enabled {
		// Most children are resumed once, by a write of JobSet's that brings them the marks of their parent's start.
		podSet := entry("spec.template.?metadata.?labels", api.PodSetLabel)
		judged := "(" + covered + " ? " + not(allOf(has(podSet), differs(podSet), byJobSetController)) + " : " + queued + ")"
		resumed := allOf(isSuspended("oldObject"), not(isSuspended("object")), judged)
		counts := anyOf(differs("spec.?parallelism"), differs("spec.?completions"))
		resized := allOf(counts, anyOf(child, allOf(queued, not(isSuspended("object")))))
		enlarged := allOf(child, anyOf(differs("spec.template.spec.?containers"), differs("spec.template.spec.?initContainers")))
		elastic := elasticJobEdited(differs("spec.?template"))
		prolonged := allOf(queued, not(isSuspended("object")), differs("spec.?activeDeadlineSeconds"))
		edited := anyOf(resumed, resized, enlarged, adopted, elastic, user, prolonged)
		add(hook{name: "edited-jobs", rules: kindRule(onUpdate, kind), when: edited})
	}
	if kinds := s.frameworks(); len(kinds) > 0 {
		edited := anyOf(
			allOf(anyOf(queued, child), differs("?spec")),
			adopted,
			user,
			elasticJobEdited(anyDiffers(annotations, framework.ClusterAnnotations...)),
		)
		add(hook{name: "edited-frameworks", rules: kindRule(onUpdate, kinds...), when: edited})
	}
	if kind, enabled := s.Integration(api.PodFramework); enabled {
		edited := anyOf(podIsUngated, differs(userEntry))
		add(hook{name: "edited-pods", rules: kindRule(onUpdate, kind), objects: labelled(with(api.ManagedKey)), when: edited})
	}
	return hooks
}

// validateScales fails open, since a Scale doesn't show whether its job is queued.
func (s scope) validateScales() []hook {
	var rules []admissionv1.RuleWithOperations
	for _, kind := range s.frameworks() {
		rules = append(rules, rule(onUpdate, kind.GVK.Group, kind.GVK.Version, kind.Plural+"/scale")...)
	}
	if rules == nil {
		return nil
	}
	for _, kind := range s.otherChildren() {
		shown := kind.Enabled && kind.Framework == api.StatefulSetFramework // by validateServers
		if kind.Replicated() && !shown {
			rules = append(rules, rule(onUpdate, kind.GVK.Group, kind.GVK.Version, kind.Plural+"/scale")...)
		}
	}
	raised := "object.?spec.?replicas.orValue(0) > oldObject.?spec.?replicas.orValue(0)"
	return []hook{{name: "scaled-frameworks", rules: rules, namespaces: s.managed, when: raised, failOpen: true}}
}

func (s scope) otherChildren() []jobrules.Kind {
	return slices.DeleteFunc(slices.Clone(s.Kinds), func(kind jobrules.Kind) bool { return !s.OtherChild(kind) })
}

// validateOtherChildren shows Docket the edits of the children that guardEdits leaves out, and fails open likewise.
func (s scope) validateOtherChildren() []hook {
	kinds := s.otherChildren()
	if len(kinds) == 0 {
		return nil
	}
	edited := allOf(s.madeByFramework(), differs("?spec"), not(byActuator()))
	return []hook{{name: "other-children", rules: kindRule(onUpdate, kinds...), namespaces: s.managed, when: edited, failOpen: true}}
}

// validateResizes fails closed for the pods that Docket has marked, since nothing would
// notice later that a job's pod has grown. Any other pod may have lost its label.
func (s scope) validateResizes() []hook {
	rules := rule(onUpdate, "", "v1", "pods/resize")
	marked := anyOf(has(entry(labels, api.ManagedKey)), allOf(owned, has(entry(labels, api.PodSetLabel))))
	return []hook{
		{name: "resized-pods", rules: rules, when: marked},
		{name: "other-resized-pods", rules: rules, namespaces: s.managed, when: allOf(owned, not(marked)), failOpen: true},
	}
}
