package install

import (
	"fmt"

	"github.com/docket-queue/docket/internal/api"
)

var userEntry = entry(annotations, api.UserAnnotation)

// mutateWorkloads gives a new Workload its user, and keeps that through updates.
// The actuator's own have their job's user, and need it only to lose their minCount.
func mutateWorkloads(partialAdmission bool) hook {
	created := "true"
	if partialAdmission {
		created = not(byActuator())
	}
	return hook{name: "users-workloads", rules: ownRule(onWrite, "workloads"), when: byOperation(created, differs(userEntry)), again: true}
}

// workloadNeedsChecking leaves out the two writes that each job costs the
// actuator, and the one with which a Workload's own controller finishes it. It also
// leaves out the actuator's growth of a Workload with quota, which nobody else may write.
// A new Workload that has its user was checked by the mutating webhook.
func workloadNeedsChecking() string {
	onStatus := "request.?subResource.orValue('') == 'status'"
	grows := allOf(has("?status.?admission"), differs("?spec.?podSets"))
	return allOf(
		anyOf("oldObject != null", not(has(userEntry))),
		not(allOf(anyOf(onStatus, "oldObject == null", grows), byActuator())),
		"(oldObject == null || ("+onStatus+" ? "+not(onlyFinishes())+" : "+anyOf(differs("?spec"), differs(annotations))+"))",
	)
}

// byActuator goes by the options that the actuator writes with. Anyone could
// set those, so the writer must also hold a right that only Docket is given.
func byActuator() string {
	return allOf(
		"request.?options.?fieldValidation.orValue('') == 'Ignore'",
		fmt.Sprintf("request.?options.?fieldManager.orValue('') in ['%s', '%s']", api.FieldManager, api.AdmissionFieldManager),
		fmt.Sprintf("authorizer.group('%s').resource('workloads').check('%s').allowed()", api.Group, SkipValidationVerb),
	)
}

// SkipValidationVerb is the right on workloads that spares the actuator's writes the webhook.
const SkipValidationVerb = "skip-validation"

// onlyFinishes holds if a status differs in nothing but the condition Finished,
// which no rule reads and the CRD checks.
func onlyFinishes() string {
	others := func(object string) string {
		return fmt.Sprintf("%s.status.?conditions.orValue([]).filter(c, c.type != '%s')", object, api.ConditionFinished)
	}
	return allOf(
		"has(object.status)", "has(oldObject.status)", "size(object.status) == size(oldObject.status)",
		"object.status.all(k, k in oldObject.status && (k == 'conditions' || object.status[k] == oldObject.status[k]))",
		others("object")+" == "+others("oldObject"),
	)
}
