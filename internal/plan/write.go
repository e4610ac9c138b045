package plan

import (
	"slices"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"

	"github.com/docket-queue/docket/events"
	"github.com/docket-queue/docket/internal/api"
	"github.com/docket-queue/docket/internal/api/v1beta2"
)

// Class is how pressing a write is.
type Class int

// The classes, the most pressing first.
const (
	ClassStart Class = iota // starts and stops, and what they wait for
	ClassWorkload
	ClassQueue
	ClassEvent // Events, and reasons for waiting
	Classes
)

// Verb is how a write is sent.
type Verb string

// The verbs.
const (
	Create     Verb = "create"
	JSONPatch  Verb = "json-patch"
	MergePatch Verb = "merge-patch"
	Apply      Verb = "apply"
	Delete     Verb = "delete"
)

// Purpose tells a unit's writes apart, so that each backs off by itself.
type Purpose string

// The purposes.
const (
	ForJob       Purpose = "job"
	ForObject    Purpose = "object"
	ForStatus    Purpose = "status"
	ForReclaim   Purpose = "reclaim"
	ForFinalizer Purpose = "finalizer"
	ForCondition Purpose = "condition"
	ForEvent     Purpose = "event"
	ForRequest   Purpose = "request/" // followed by the check's name
	ForCleanUp   Purpose = "clean-up"
	ForMirror    Purpose = "mirror"
	ForPlace     Purpose = "place"
)

// Write is one request to the API server.
type Write struct {
	Class   Class
	Purpose Purpose
	// Goal is equal for writes that try to do the same thing. It may be empty.
	Goal string
	// Doing completes the sentence "Docket cannot ...".
	Doing string

	Verb   Verb
	Target Ref
	Status bool // it is for the status subresource
	Body   any  // an API object, patch or DeleteOptions; it may share memory with the cache

	// Took reports whether a reply shows the write's effect, which another
	// webhook may have undone. If it is nil, any reply does.
	Took func(reply *Live) bool
	// Guard returns what the write's preconditions test. If it has changed
	// after a failure, the write was merely late. If it is nil, the API server
	// tells that by answering Conflict.
	Guard func(*Live) string
	// Events are recorded once it took.
	Events []Event
	// Ungates names the pod group, if the write lets one of its pods run.
	Ungates events.UID
	// Places names the Workload, if the write gives one of its pods a place.
	Places events.WorkloadID
}

// FieldManager returns the name to write under.
func (w *Write) FieldManager() string {
	if w.Verb == Apply {
		return api.AdmissionFieldManager
	}
	return api.FieldManager
}

// Failure is how a write went wrong.
type Failure struct {
	// Undone means that the API server accepted it, yet it did not last.
	Undone bool
	// Message is the API server's answer. It can quote a pod template, so it
	// is shown in that namespace only, and never logged in the stream.
	Message string
}

// Event is a Kubernetes Event to record.
type Event struct {
	About   corev1.ObjectReference
	Source  string
	Warning bool
	Reason  string
	Message string
	// Routine marks what every job goes through. It is left out under load,
	// where the one Event of the start has to do.
	Routine bool
}

// The sources of Events are Kueue's, since users filter by them.
const (
	admissionSource = "kueue-admission"
	workloadSource  = "kueue-workload-controller"
)

func workloadReference(w *v1beta2.Workload) corev1.ObjectReference {
	return corev1.ObjectReference{APIVersion: v1beta2.GroupVersion.String(), Kind: "Workload", Namespace: w.Namespace, Name: w.Name, UID: w.UID}
}

// guardedMeta makes a merge patch or an apply fail on any other version.
type guardedMeta struct {
	Name            string    `json:"name,omitempty"`
	UID             types.UID `json:"uid"`
	ResourceVersion string    `json:"resourceVersion"`

	Labels          map[string]string        `json:"labels,omitempty"`
	Annotations     map[string]*string       `json:"annotations,omitempty"`
	Finalizers      *[]string                `json:"finalizers,omitempty"`
	OwnerReferences *[]metav1.OwnerReference `json:"ownerReferences,omitempty"`
}

func guard(o metav1.Object) guardedMeta {
	return guardedMeta{UID: o.GetUID(), ResourceVersion: o.GetResourceVersion()}
}

// patch is the body of a merge patch or of an apply.
type patch[Spec, Status any] struct {
	metav1.TypeMeta `json:",inline"`
	Metadata        guardedMeta `json:"metadata"`
	Spec            *Spec       `json:"spec,omitempty"`
	Status          *Status     `json:"status,omitempty"`
}

type none struct{}

// conditionsOnly is a status of which Docket writes nothing else.
type conditionsOnly struct {
	Conditions []metav1.Condition `json:"conditions"`
}

// finalize adds or removes the finalizer resource-in-use, if the object differs.
func finalize(live *Live, hold bool, class Class) *Write {
	if slices.Contains(live.Object.GetFinalizers(), api.InUseFinalizer) == hold {
		return nil
	}
	return setFinalizer(live, api.InUseFinalizer, hold, class)
}

func setFinalizer(live *Live, name string, hold bool, class Class) *Write {
	finalizers := slices.DeleteFunc(append([]string{}, live.Object.GetFinalizers()...), func(f string) bool { return f == name })
	if hold {
		finalizers = append(finalizers, name)
	}
	metadata := guard(live.Object)
	metadata.Finalizers = &finalizers
	return &Write{
		Class: class, Purpose: ForFinalizer, Doing: "update the finalizers",
		Verb: MergePatch, Target: live.Ref(), Body: patch[none, none]{Metadata: metadata},
		Took: func(reply *Live) bool { return slices.Contains(reply.Object.GetFinalizers(), name) == hold },
	}
}

func deletion(live *Live, purpose Purpose, doing string) *Write {
	return &Write{
		Class: ClassWorkload, Purpose: purpose, Doing: doing, Verb: Delete, Target: live.Ref(),
		Body: &metav1.DeleteOptions{
			Preconditions:     &metav1.Preconditions{UID: new(live.Object.GetUID()), ResourceVersion: new(live.Object.GetResourceVersion())},
			PropagationPolicy: new(metav1.DeletePropagationBackground),
		},
	}
}

func timeOf(t events.Time) metav1.Time { return metav1.Unix(int64(t)/1000, 0) }
