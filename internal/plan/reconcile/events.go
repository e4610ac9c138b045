package reconcile

import (
	"cmp"
	"fmt"
	"strings"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/docket-queue/docket/events"
	"github.com/docket-queue/docket/internal/api/v1beta2"
	"github.com/docket-queue/docket/internal/explain"
	"github.com/docket-queue/docket/internal/kube/apiwrite"
	"github.com/docket-queue/docket/internal/plan/patch"
)

// The sources of Events are Kueue's, since users filter by them.
const (
	AdmissionSource = "kueue-admission"
	WorkloadSource  = "kueue-workload-controller"
)

// WorkloadReference names a Workload in an Event.
func WorkloadReference(w *v1beta2.Workload) corev1.ObjectReference {
	return corev1.ObjectReference{
		APIVersion: v1beta2.GroupVersion.String(),
		Kind:       "Workload",
		Namespace:  w.Namespace,
		Name:       w.Name,
		UID:        w.UID,
	}
}

// Events returns one Event about the Workload's object.
func (wl *Workload) Events(warning bool, reason, message string) []apiwrite.Event {
	return []apiwrite.Event{
		{About: WorkloadReference(wl.Object), Source: WorkloadSource, Warning: warning, Reason: reason, Message: message},
	}
}

func (j *Job) reference() corev1.ObjectReference {
	apiVersion, kind := j.GVK().ToAPIVersionAndKind()
	return corev1.ObjectReference{APIVersion: apiVersion, Kind: kind, Namespace: j.GetNamespace(), Name: j.GetName(), UID: j.GetUID()}
}

// Events returns one Event about the job, or none if there is no job.
func (j *Job) Events(reason, message string) []apiwrite.Event {
	if j == nil {
		return nil
	}
	return []apiwrite.Event{{About: j.reference(), Source: j.Framework() + "-kueue-controller", Reason: reason, Message: message}}
}

// maxEventMessage is just below the most that the Events API takes.
const maxEventMessage = 1000

// EventObject returns the Event to create. Its name ends in suffix, which must set
// it apart from the object's other Events.
func EventObject(e apiwrite.Event, now events.Time, suffix string) *corev1.Event {
	const maxPrefix = 200
	prefix := strings.TrimRight(e.About.Name[:min(len(e.About.Name), maxPrefix)], ".-")
	object := &corev1.Event{
		TypeMeta: metav1.TypeMeta{APIVersion: "v1", Kind: "Event"},
		ObjectMeta: metav1.ObjectMeta{
			Namespace: cmp.Or(e.About.Namespace, metav1.NamespaceDefault),
			Name:      fmt.Sprintf("%s.%s", prefix, suffix),
		},
		InvolvedObject:      e.About,
		Type:                corev1.EventTypeNormal,
		Reason:              e.Reason,
		Message:             explain.Clean(e.Message, maxEventMessage),
		Source:              corev1.EventSource{Component: e.Source},
		ReportingController: e.Source,
		FirstTimestamp:      patch.Time(now),
		LastTimestamp:       patch.Time(now),
		Count:               1,
	}
	if e.Warning {
		object.Type = corev1.EventTypeWarning
	}
	return object
}
