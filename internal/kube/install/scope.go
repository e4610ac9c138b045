package install

import (
	"slices"

	admissionv1 "k8s.io/api/admissionregistration/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/docket-queue/docket/internal/api"
	"github.com/docket-queue/docket/internal/api/config"
	"github.com/docket-queue/docket/internal/api/v1alpha1"
	"github.com/docket-queue/docket/internal/api/v1beta2"
	"github.com/docket-queue/docket/internal/jobs/jobrules"
)

const (
	// NameSuffix ends the name of each of Docket's webhooks.
	NameSuffix = ".docket-queue.github.io"

	// defaultQueuePrefix starts the name of each webhook that is scoped to the
	// namespaces with a default queue.
	defaultQueuePrefix = "default-queue-"

	// A webhook that fails open delays writes that are none of Docket's
	// business while Docket hangs, so it gets little time.
	closedTimeoutSeconds, openTimeoutSeconds int32 = 10, 2
)

// A hook says which writes the API server shows to Docket. They are as few as
// can be, since each costs time and fails while Docket is down.
type hook struct {
	name                string
	rules               []admissionv1.RuleWithOperations
	namespaces, objects *metav1.LabelSelector
	// when is a CEL expression that must hold, unless it is empty.
	when     string
	failOpen bool
	// again has a mutating webhook called once more if a later one changes the object.
	// That happens only if it was called the first time, and still matches.
	again bool
	// path is MutatePath or ValidatePath unless it is set.
	path string
}

var (
	onCreate = []admissionv1.OperationType{admissionv1.Create}
	onUpdate = []admissionv1.OperationType{admissionv1.Update}
	onWrite  = []admissionv1.OperationType{admissionv1.Create, admissionv1.Update}
)

func rule(operations []admissionv1.OperationType, group, version string, resources ...string) []admissionv1.RuleWithOperations {
	return []admissionv1.RuleWithOperations{{Operations: operations, Rule: admissionv1.Rule{
		APIGroups: []string{group}, APIVersions: []string{version}, Resources: resources, Scope: new(admissionv1.AllScopes),
	}}}
}

// ownRule names only v1beta2; the API server converts v1beta1 writes for us.
func ownRule(operations []admissionv1.OperationType, resources ...string) []admissionv1.RuleWithOperations {
	return rule(operations, api.Group, v1beta2.GroupVersion.Version, resources...)
}

// kindRule matches nothing while the kind's CRD is missing.
func kindRule(operations []admissionv1.OperationType, kinds ...jobrules.Kind) (all []admissionv1.RuleWithOperations) {
	for _, kind := range kinds {
		all = append(all, rule(operations, kind.GVK.Group, kind.GVK.Version, kind.Plural)...)
	}
	return all
}

func with(key string) metav1.LabelSelectorRequirement {
	return metav1.LabelSelectorRequirement{Key: key, Operator: metav1.LabelSelectorOpExists}
}

func without(key string) metav1.LabelSelectorRequirement {
	return metav1.LabelSelectorRequirement{Key: key, Operator: metav1.LabelSelectorOpDoesNotExist}
}

// labelled selects an update if it selects the object before or after.
func labelled(all ...metav1.LabelSelectorRequirement) *metav1.LabelSelector {
	return &metav1.LabelSelector{MatchExpressions: all}
}

// A scope makes the hooks for the kinds of work that a configuration queues.
type scope struct {
	jobrules.Rules
	managed, withDefault *metav1.LabelSelector
}

func newScope(c *config.Configuration, defaultQueueNamespaces []string) scope {
	s := scope{Rules: jobrules.For(c), managed: c.ManagedJobsNamespaceSelector, withDefault: c.ManagedJobsNamespaceSelector.DeepCopy()}
	s.withDefault.MatchExpressions = slices.Insert(s.withDefault.MatchExpressions, 0, namedIn(defaultQueueNamespaces))
	return s
}

// queued selects the objects that ask for a queue.
func (s scope) queued() *metav1.LabelSelector {
	if s.ManageJobsWithoutQueueName {
		return nil
	}
	return labelled(with(api.QueueLabel))
}

// creations shows Docket each new object that may have to be queued. child is
// a CEL expression, or empty, for those that look like part of work that is
// queued already. They fail open, since an outage must not stop that work.
// held is true, unless it is empty, for a labelled object that needs nothing more.
func (s scope) creations(name string, rules []admissionv1.RuleWithOperations, child, held string) []hook {
	queued := hook{name: "labelled-" + name, rules: rules, namespaces: s.managed, objects: s.queued(), when: not(child)}
	if s.ManageJobsWithoutQueueName {
		queued.name, queued.again = "all-"+name, true
	}
	hooks := []hook{queued}
	if child != "" {
		hooks = append(
			hooks,
			hook{name: "child-" + name, rules: rules, namespaces: s.managed, objects: s.queued(), when: child, failOpen: true},
		)
	}
	if s.ManageJobsWithoutQueueName {
		return hooks
	}
	unlabelled := labelled(without(api.QueueLabel))
	var unfinished string
	if done := anyOf(held, child); done != "" {
		unfinished = not(allOf(has(entry(labels, api.QueueLabel)), done))
	}
	// Each webhook sees the label that the one before it added, so in this
	// order an object that gets queued is sent once.
	return append(hooks,
		hook{name: defaultQueuePrefix + name, rules: rules, namespaces: s.withDefault, objects: unlabelled, when: not(child)},
		// Covers the moment before a new default queue's namespace is listed above, and
		// a label that a later webhook adds.
		hook{name: "other-" + name, rules: rules, namespaces: s.managed, when: unfinished, failOpen: true, again: true},
	)
}

func mutatingHooks(c *config.Configuration, defaultQueueNamespaces []string) []hook {
	hooks := []hook{{name: "protect", rules: ownRule(onCreate, "clusterqueues", "resourceflavors")}}
	hooks = append(hooks, mutateWorkloads(c.Gate("PartialAdmission")))
	s := newScope(c, defaultQueueNamespaces)
	return slices.Concat(hooks, s.mutateJobs(), s.mutatePods(), s.mutateServers(), s.mutateFrameworks(), s.guardEdits(), guardElasticPods())
}

// namedIn selects exactly these namespaces. "In" needs a value, so none is
// spelled as the lack of a label that every namespace has.
func namedIn(namespaces []string) metav1.LabelSelectorRequirement {
	if len(namespaces) == 0 {
		return without(corev1.LabelMetadataName)
	}
	return metav1.LabelSelectorRequirement{
		Key: corev1.LabelMetadataName, Operator: metav1.LabelSelectorOpIn, Values: slices.Sorted(slices.Values(namespaces)),
	}
}

func validatingHooks(c *config.Configuration) []hook {
	var alphaKinds []string
	for _, kind := range api.AlphaKinds {
		alphaKinds = append(alphaKinds, kind.Plural)
	}
	hooks := []hook{
		{
			name: "queues", rules: ownRule(onWrite, "clusterqueues", "cohorts", "resourceflavors"),
			when: createdOrChanged("?spec", entry(annotations, api.PreemptionConfigAnnotation)),
		},
		{
			name: "workloads", rules: ownRule(onWrite, "workloads", "workloads/status"),
			when: workloadNeedsChecking(),
		},
		// Only a running Docket can widen the webhooks to a new default queue's namespace.
		{name: "default-queues", rules: ownRule(onCreate, "localqueues"), when: holds("object", "metadata.?name", jobrules.DefaultName)},
		{
			name: "warnings", failOpen: true, when: createdOrChanged("?spec"),
			rules: slices.Concat(
				ownRule(onWrite, "localqueues", "admissionchecks", "multikueueconfigs", "multikueueclusters"),
				rule(onWrite, api.Group, api.AlphaVersion, alphaKinds...),
				rule(onWrite, v1alpha1.GroupVersion.Group, v1alpha1.GroupVersion.Version, "queuepolicies", "reservations"),
			),
		},
	}
	s := newScope(c, nil)
	return slices.Concat(
		hooks, s.validateJobs(), s.validatePods(), s.validateServers(), s.validateFrameworks(), s.validateAncestors(),
		s.validateScales(), s.validateOtherChildren(), s.validateResizes())
}
