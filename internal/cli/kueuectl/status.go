package kueuectl

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/docket-queue/docket/internal/api"
	"github.com/docket-queue/docket/internal/explain"
	"github.com/docket-queue/docket/internal/query"
)

// phase is a word of kueuectl's --status. Each covers one or more statuses.
type phase string

const (
	pending       phase = "pending"
	quotaReserved phase = "quotareserved"
	admitted      phase = "admitted"
	finished      phase = "finished"
)

// StatusWords are the values of --status: all, the phases, and the statuses
// that are not also a phase.
func StatusWords() []string {
	words := []string{"all", string(pending), string(quotaReserved), string(admitted), string(finished)}
	for _, status := range []query.Status{query.Waiting, query.Preempting, query.NeverFits, query.Blocked, query.Held,
		query.Deactivated, query.Starting, query.Stuck, query.Running, query.Stopping} {
		words = append(words, strings.ToLower(string(status)))
	}
	return words
}

func checkStatuses(words []string) error {
	for _, word := range words {
		if !slices.Contains(StatusWords(), strings.ToLower(word)) {
			return fmt.Errorf("--status is %q; use one of %s", word, strings.Join(StatusWords(), ", "))
		}
	}
	return nil
}

func (f Filter) takes(w query.Workload, p phase) bool {
	named := func(word string) bool {
		switch word := phase(strings.ToLower(word)); word {
		case pending, quotaReserved, admitted, finished:
			return word == p
		}
		return strings.EqualFold(word, "all") || strings.EqualFold(word, string(w.Status))
	}
	return matches(f.ClusterQueue, w.ClusterQueue) && matches(f.LocalQueue, w.LocalQueue) &&
		(len(f.Statuses) == 0 || slices.ContainsFunc(f.Statuses, named))
}

func phaseOf(status query.Status) phase {
	switch status {
	case query.Finished:
		return finished
	case query.Starting, query.Stuck, query.Running, query.Stopping:
		return admitted
	case query.QuotaReserved:
		return quotaReserved
	}
	return pending
}

// workloadFields is what the table shows of a Workload's object.
type workloadFields struct {
	Spec struct {
		QueueName string `json:"queueName"`
		Priority  int32  `json:"priority"`
		Active    *bool  `json:"active"`
	} `json:"spec"`
	Status struct {
		Conditions []metav1.Condition `json:"conditions"`
		Admission  struct {
			ClusterQueue string `json:"clusterQueue"`
		} `json:"admission"`
		PastSeconds int64 `json:"accumulatedPastExecutionTimeSeconds"`
	} `json:"status"`
}

// condition is the zero Condition if there is none.
func (w workloadFields) condition(name string) metav1.Condition {
	if c := meta.FindStatusCondition(w.Status.Conditions, name); c != nil {
		return *c
	}
	return metav1.Condition{}
}

func (w workloadFields) is(name string) bool { return w.condition(name).Status == metav1.ConditionTrue }

func (w workloadFields) phase() phase {
	switch {
	case w.is(api.ConditionFinished):
		return finished
	case w.is(api.ConditionAdmitted):
		return admitted
	case w.is(api.ConditionQuotaReserved):
		return quotaReserved
	}
	return pending
}

// status is as much as the conditions show: never NeverFits, Preempting or Stuck.
func (w workloadFields) status() (status query.Status, message string) {
	quota, ready := w.condition(api.ConditionQuotaReserved), w.condition(api.ConditionPodsReady)
	switch phase := w.phase(); {
	case phase == finished:
		return query.Finished, w.condition(api.ConditionFinished).Message
	case phase != pending && w.is(api.ConditionEvicted):
		return query.Stopping, w.condition(api.ConditionEvicted).Message
	case phase == admitted && ready.Status == metav1.ConditionFalse:
		return query.Starting, ready.Message
	case phase == admitted:
		return query.Running, ""
	case phase == quotaReserved:
		return query.QuotaReserved, quota.Message
	case w.Spec.Active != nil && !*w.Spec.Active:
		return query.Deactivated, quota.Message
	case quota.Reason == explain.Inadmissible:
		return query.Blocked, quota.Message
	case quota.Reason == explain.Gated, quota.Reason == explain.OnHold, w.condition(api.ConditionRequeued).Status == metav1.ConditionFalse:
		return query.Held, quota.Message
	}
	return query.Waiting, quota.Message
}

func (w workloadFields) runSeconds(now time.Time) int64 {
	if !w.is(api.ConditionAdmitted) {
		return w.Status.PastSeconds
	}
	if w.is(api.ConditionFinished) {
		now = w.condition(api.ConditionFinished).LastTransitionTime.Time
	}
	return w.Status.PastSeconds + int64(max(0, now.Sub(w.condition(api.ConditionAdmitted).LastTransitionTime.Time)).Seconds())
}
