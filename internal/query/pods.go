package query

import (
	"fmt"

	"github.com/docket-queue/docket/events"
)

// Pods is what a job's pods and their Events say. The log has none of it: the
// asker's own program reads it from the cluster, and adds it to an Explanation.
type Pods struct {
	// Total is how many pods the job has or should have, and Ready how many of them are ready or have succeeded.
	Total int `json:"total,omitzero"`
	Ready int `json:"ready,omitzero"`
	// Causes has the one with the most pods first.
	Causes []PodCause `json:"causes,omitempty"`
	// Notes say what could not be read, and why.
	Notes []string `json:"notes,omitempty"`
}

// PodCause is why some pods do not run, or do not stop.
type PodCause struct {
	Reason PodReason `json:"reason"`
	// Pods is how many have this cause, or 0 if that is not known.
	Pods    int    `json:"pods,omitzero"`
	Message string `json:"message"`
	// Detail is Kubernetes' own text for one of them. Anyone who can run a pod can have written it.
	Detail string `json:"detail,omitzero"`
	// LastSeen is set if the cause comes from an Event.
	LastSeen events.Time `json:"lastSeen,omitzero"`
	Advice   string      `json:"advice,omitzero"`
	// Examples names a few of the pods.
	Examples []string `json:"examples,omitempty"`
}

// Headline is the message with its count, as in "62 of 64 pods: ...".
func (c PodCause) Headline(total int) string {
	switch {
	case c.Pods == 0:
		return "Its pods: " + c.Message
	case total == 1:
		return "Its pod: " + c.Message
	}
	return fmt.Sprintf("%d of %d pods: %s", c.Pods, total, c.Message)
}

// PodReason is a PodCause in one word. Later releases may add more.
type PodReason string

// The reasons.
const (
	PodCreationRefused PodReason = "CreationRefused"
	PodNotCreated      PodReason = "NotCreated"
	PodGated           PodReason = "Gated"
	PodNotScheduled    PodReason = "NotScheduled"
	PodUnschedulable   PodReason = "Unschedulable"
	PodImagePull       PodReason = "ImagePull"
	PodConfig          PodReason = "Config"
	PodVolume          PodReason = "Volume"
	PodCannotStart     PodReason = "CannotStart"
	PodStarting        PodReason = "Starting"
	PodCrashLoop       PodReason = "CrashLoop"
	PodOOMKilled       PodReason = "OOMKilled"
	PodNotReady        PodReason = "NotReady"
	PodFailed          PodReason = "Failed"
	PodNodeLost        PodReason = "NodeLost"
	PodNotDeleted      PodReason = "NotDeleted"
	PodTerminating     PodReason = "Terminating"
	PodNotTerminating  PodReason = "WillNotTerminate"
)
