package install

import (
	"fmt"
	"slices"
	"strings"

	admissionv1 "k8s.io/api/admissionregistration/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/docket-queue/docket/internal/api"
	"github.com/docket-queue/docket/internal/api/config"
	"github.com/docket-queue/docket/internal/api/v1beta2"
	"github.com/docket-queue/docket/internal/jobrules"
)

const (
	// NameSuffix ends the name of each of Docket's webhooks.
	NameSuffix = ".docket-queue.github.io"

	defaultQueueHook = "default-queue-jobs"

	// A webhook that fails open delays writes that are none of Docket's
	// business while Docket hangs, so it gets little time.
	closedTimeoutSeconds, openTimeoutSeconds int32 = 10, 2
)

// A hook says which writes the API server shows to Docket. They are as few as
// can be, since each costs time and fails while Docket is down.
type hook struct {
	name                string
	rule                admissionv1.RuleWithOperations
	namespaces, objects *metav1.LabelSelector
	// when is a CEL expression that must hold, unless it is empty.
	when     string
	failOpen bool
}

var (
	onCreate = []admissionv1.OperationType{admissionv1.Create}
	onWrite  = []admissionv1.OperationType{admissionv1.Create, admissionv1.Update}
)

func rule(operations []admissionv1.OperationType, group, version string, resources ...string) admissionv1.RuleWithOperations {
	return admissionv1.RuleWithOperations{Operations: operations, Rule: admissionv1.Rule{
		APIGroups: []string{group}, APIVersions: []string{version}, Resources: resources, Scope: new(admissionv1.AllScopes),
	}}
}

// ownRule names only v1beta2; the API server converts v1beta1 writes for us.
func ownRule(operations []admissionv1.OperationType, resources ...string) admissionv1.RuleWithOperations {
	return rule(operations, api.Group, v1beta2.GroupVersion.Version, resources...)
}

func queueLabel(operator metav1.LabelSelectorOperator) *metav1.LabelSelector {
	return &metav1.LabelSelector{MatchExpressions: []metav1.LabelSelectorRequirement{{Key: api.QueueLabel, Operator: operator}}}
}

func mutatingHooks(c *config.Configuration, defaultQueueNamespaces []string) []hook {
	hooks := []hook{{name: "protect", rule: ownRule(onCreate, "clusterqueues", "resourceflavors")}}
	if !c.Gate("PartialAdmission") {
		hooks = append(hooks, hook{name: "whole-workloads", rule: ownRule(onCreate, "workloads")})
	}
	if !c.Manages("batch/job") {
		return hooks
	}
	jobs, managed := rule(onCreate, "batch", "v1", "jobs"), c.ManagedJobsNamespaceSelector
	if c.ManageJobsWithoutQueueName {
		return append(hooks, hook{name: "all-jobs", rule: jobs, namespaces: managed})
	}
	withDefault := managed.DeepCopy()
	withDefault.MatchExpressions = slices.Insert(withDefault.MatchExpressions, 0, namedIn(defaultQueueNamespaces))
	unlabelled := queueLabel(metav1.LabelSelectorOpDoesNotExist)
	// Each webhook sees the label that the one before it added, so in this
	// order a Job that gets queued is sent once.
	return append(hooks,
		hook{name: "labelled-jobs", rule: jobs, namespaces: managed, objects: queueLabel(metav1.LabelSelectorOpExists)},
		hook{name: defaultQueueHook, rule: jobs, namespaces: withDefault, objects: unlabelled},
		// Covers the moment before a new default queue's namespace is listed above.
		hook{name: "other-jobs", rule: jobs, namespaces: managed, objects: unlabelled, failOpen: true},
	)
}

// namedIn selects exactly these namespaces. "In" needs a value, so none is
// spelled as the lack of a label that every namespace has.
func namedIn(namespaces []string) metav1.LabelSelectorRequirement {
	if len(namespaces) == 0 {
		return metav1.LabelSelectorRequirement{Key: corev1.LabelMetadataName, Operator: metav1.LabelSelectorOpDoesNotExist}
	}
	return metav1.LabelSelectorRequirement{
		Key: corev1.LabelMetadataName, Operator: metav1.LabelSelectorOpIn, Values: slices.Sorted(slices.Values(namespaces)),
	}
}

func validatingHooks(c *config.Configuration) []hook {
	hooks := []hook{
		{name: "queues", rule: ownRule(onWrite, "clusterqueues", "cohorts", "resourceflavors"), when: createdOrChanged("?spec")},
		{
			name: "workloads", rule: ownRule(onWrite, "workloads", "workloads/status"),
			when: createdOrChanged("?status", "?spec", "metadata.?annotations"),
		},
		{
			name: "warnings", failOpen: true, when: createdOrChanged("?spec"),
			rule: ownRule(onWrite, "localqueues", "admissionchecks", "topologies",
				"provisioningrequestconfigs", "multikueueconfigs", "multikueueclusters"),
		},
	}
	if !c.Manages("batch/job") {
		return hooks
	}
	jobs := hook{
		name: "jobs", rule: rule(onWrite, "batch", "v1", "jobs"), namespaces: c.ManagedJobsNamespaceSelector,
		when: "oldObject == null ? (" + newJobNeedsChecking() + ") : (" + jobUpdateNeedsChecking() + ")",
	}
	if !c.ManageJobsWithoutQueueName {
		jobs.objects = queueLabel(metav1.LabelSelectorOpExists) // before or after the update
	}
	return append(hooks, jobs)
}

func differs(path string) string { return "object." + path + " != oldObject." + path }

func createdOrChanged(paths ...string) string {
	terms := []string{"oldObject == null"}
	for _, path := range paths {
		terms = append(terms, differs(path))
	}
	return strings.Join(terms, " || ")
}

// plainName matches most valid queue names, and no invalid label value.
const plainName = `^[a-z0-9]([-a-z0-9]*[a-z0-9])?$`

// newJobNeedsChecking spares the usual Job, which has a plain queue name and
// perhaps a priority class, a second call after the mutating one.
func newJobNeedsChecking() string {
	terms := []string{fmt.Sprintf("!object.metadata.?labels[?'%s'].orValue('q').matches('%s')", api.QueueLabel, plainName)}
	for _, key := range jobrules.CheckedLabels {
		if key != api.QueueLabel && key != api.PriorityClassLabel {
			terms = append(terms, fmt.Sprintf("object.metadata.?labels[?'%s'].hasValue()", key))
		}
	}
	for _, annotations := range []string{"object.metadata.?annotations", "object.spec.template.?metadata.?annotations"} {
		terms = append(terms, fmt.Sprintf("%s.orValue({}).exists(k, k.startsWith('%s'))", annotations, api.Prefix))
	}
	return strings.Join(append(terms, "object.spec.template.?spec.?resourceClaims.hasValue()"), " || ")
}

// jobUpdateNeedsChecking is false for starts, stops and changes of finalizers
// or owners. It runs for each of those, so it compares as little as it can.
func jobUpdateNeedsChecking() string {
	anyDiffers := func(field string, keys []string) string {
		terms := make([]string, len(keys))
		for i, key := range keys {
			terms[i] = differs(fmt.Sprintf("metadata.?%s[?'%s']", field, key))
		}
		return strings.Join(terms, " || ")
	}
	annotated := func(key string) string { return fmt.Sprintf("object.metadata.?annotations[?'%s'].hasValue()", key) }
	return fmt.Sprintf("(%s && (%s)) || %s || ((%s || %s) && (%s || %s))",
		differs("metadata.?labels"), anyDiffers("labels", jobrules.CheckedLabels),
		anyDiffers("annotations", jobrules.CheckedAnnotations),
		differs("spec.?parallelism"), differs("spec.?completions"),
		annotated(api.MinParallelismAnnotation), annotated(api.CompletionsEqualParallelismAnnotation))
}
