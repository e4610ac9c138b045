// Package apiwrite describes a write to the API server as data. Package plan makes
// writes and package kube sends them, so neither needs to import the other.
package apiwrite

import (
	corev1 "k8s.io/api/core/v1"

	"github.com/docket-queue/docket/events"
	"github.com/docket-queue/docket/internal/api"
	"github.com/docket-queue/docket/internal/observe"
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

// Purpose tells a reconcile key's writes apart, so that each backs off by itself.
type Purpose string

// The purposes.
const (
	ForJob         Purpose = "job"
	ForObject      Purpose = "object"
	ForStatus      Purpose = "status"
	ForReclaim     Purpose = "reclaim"
	ForFinalizer   Purpose = "finalizer"
	ForCondition   Purpose = "condition"
	ForEvent       Purpose = "event"
	ForRequest     Purpose = "request/" // followed by the check's name
	ForCleanUp     Purpose = "clean-up"
	ForMirror      Purpose = "mirror"
	ForTopology    Purpose = "place"
	ForElasticGate Purpose = "elastic-gate"
	ForShrink      Purpose = "shrink"
	ForNotice      Purpose = "notice"
	ForReplacement Purpose = "replacement/" // followed by the purpose that it has for that Workload
)

// Write is one request to the API server.
type Write struct {
	Class   Class
	Purpose Purpose
	// Goal is equal for writes that try to do the same thing. It may be empty.
	Goal string
	// Doing completes the sentence "Docket cannot ...".
	Doing string
	// IfUndone, if set, completes the sentence "the write is accepted, but ...".
	IfUndone string

	Verb   Verb
	Target Ref
	Status bool // it is for the status subresource
	Body   any  // an API object, patch or DeleteOptions; it may share memory with the cache

	// Took reports whether a reply shows the write's effect, which another
	// webhook may have undone. If it is nil, any reply does.
	Took func(reply observe.Seen) bool
	// Guard returns what the write's preconditions test. If it has changed
	// after a failure, the write was merely late. If it is nil, the API server
	// tells that by answering Conflict.
	Guard func(observe.Seen) string
	// Confirm, if set, must hold when the write is sent.
	Confirm *Confirmation
	// Events are recorded once it took.
	Events []Event
	// Ungates names the pod group, if the write lets one of its pods run.
	Ungates events.UID
	// AssignsDomain names the Workload, if the write gives one of its pods a topology domain.
	AssignsDomain events.WorkloadID
	// LiftsElasticGate names the slice, if the write lets a pod of an elastic job run.
	LiftsElasticGate events.WorkloadID
}

// List returns the writes that are not nil.
func List(candidates ...*Write) []*Write {
	var list []*Write
	for _, w := range candidates {
		if w != nil {
			list = append(list, w)
		}
	}
	return list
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
