package patch

import (
	"k8s.io/apimachinery/pkg/api/equality"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/docket-queue/docket/events"
	"github.com/docket-queue/docket/internal/kube/apiwrite"
	"github.com/docket-queue/docket/internal/observe"
	"github.com/docket-queue/docket/internal/plan/cache"
)

// MaxMessage is the most bytes in a condition's message. It is far below the API's limit, yet holds any reason worth reading.
const MaxMessage = 4000

// ConditionStatus returns True or False.
func ConditionStatus(is bool) metav1.ConditionStatus {
	if is {
		return metav1.ConditionTrue
	}
	return metav1.ConditionFalse
}

// Conditions is a status of which Docket writes nothing else.
type Conditions struct {
	Conditions []metav1.Condition `json:"conditions"`
}

// Time rounds down to the second, as the API server does.
func Time(t events.Time) metav1.Time { return metav1.Unix(t.Std().Unix(), 0) }

// StatusIfChanged returns a merge patch of the status, or nil if the object shows it already.
// of returns the same part of an object's status.
func StatusIfChanged[T any](live *cache.Object, want *T, of func(observe.Seen) *T) *apiwrite.Write {
	shown := func(l observe.Seen) bool { return equality.Semantic.DeepEqual(of(l), want) }
	if shown(live.Seen) {
		return nil
	}
	return &apiwrite.Write{
		Class: apiwrite.ClassQueue, Purpose: apiwrite.ForStatus, Doing: "update the status",
		Verb: apiwrite.MergePatch, Target: live.Ref(), Status: true, Took: shown,
		Body: Status(Guard(live.Object), want),
	}
}
