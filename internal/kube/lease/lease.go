// Package lease has the rules by which one Docket acts on a cluster. It does no
// I/O, and reads no clock.
//
// The leading ingest holds a Lease that names its log. Before it takes the Lease it
// asks [Judge] whether the log has diverged from the cluster, and if so logs that
// first. The actuator writes only while a [Gate] is open, which is once its state
// has the record that the Lease names.
package lease

import (
	"encoding/json"
	"time"

	coordinationv1 "k8s.io/api/coordination/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/utils/ptr"

	"github.com/docket-queue/docket/events"
)

const (
	// Name is that of the Lease.
	Name = "docket"
	// DefaultNamespace does not depend on the configuration, so that any two Dockets meet.
	DefaultNamespace = metav1.NamespaceSystem
	// KeySecret is the name of the Secret whose key signs the records of starts.
	KeySecret = "docket-signing-key"

	// Period is how often the Lease is renewed.
	Period = 2 * time.Second
	// Duration is how long after that another log has to wait.
	Duration = 10 * time.Second

	annotation = "docket-queue.github.io/log"
)

// Lease is what Docket's Lease says.
type Lease struct {
	Log     string    `json:"-"` // the ID of the log that acts
	Renewed time.Time `json:"-"`

	// Sequence and Hash name the log's last cycle, which is as far as it has acted.
	Sequence uint64      `json:"sequence"`
	Hash     events.Hash `json:"hash"`
	// Term is the sequence of the record with which the holder's term began.
	Term uint64 `json:"term"`
	// Renewals only rises, and the log notes it. So it falls only if the cluster is restored.
	Renewals uint64 `json:"renewals"`
	// Kueue is the Mark of Kueue's Lease that the log has taken into account.
	Kueue string `json:"kueue,omitempty"`
	// Webhooks says where the holder serves them.
	Webhooks string `json:"webhooks"`
	// KeyNamespace is where the KeySecret is.
	KeyNamespace string `json:"keyNamespace"`
	// Format is the log's level, for the webhooks, which do not read the log.
	Format events.Format `json:"format,omitempty"`
	Served
}

// Served is the kinds of job that have, or may have, live work. The Lease keeps
// them, since both the configuration and the log may forget.
type Served struct {
	Kinds     []events.Kind `json:"kinds,omitempty"`
	Described []string      `json:"described,omitempty"`
	// Draining has, for those that are not configured any more, since when no new job is taken.
	Draining map[events.Kind]events.Time `json:"draining,omitempty"`
	// Origin marks the jobs that were sent to workers.
	Origin string `json:"origin,omitempty"`
}

// Read returns nil for a Lease that is absent or has no holder. What it cannot read is left empty.
func Read(object *coordinationv1.Lease) *Lease {
	if object == nil || ptr.Deref(object.Spec.HolderIdentity, "") == "" {
		return nil
	}
	var l Lease
	if json.Unmarshal([]byte(object.Annotations[annotation]), &l) != nil {
		l = Lease{}
	}
	l.Log, l.Renewed = *object.Spec.HolderIdentity, ptr.Deref(object.Spec.RenewTime, metav1.MicroTime{}).Time
	return &l
}

// Write makes an object say what the Lease does.
func (l *Lease) Write(object *coordinationv1.Lease) {
	text, _ := json.Marshal(l) // strings and numbers
	metav1.SetMetaDataAnnotation(&object.ObjectMeta, annotation, string(text))
	renewed := metav1.NewMicroTime(l.Renewed)
	if ptr.Deref(object.Spec.HolderIdentity, "") != l.Log {
		object.Spec.AcquireTime = &renewed
	}
	object.Spec.HolderIdentity, object.Spec.RenewTime = &l.Log, &renewed
	object.Spec.LeaseDurationSeconds = new(int32(Duration / time.Second))
}

// same reports whether two readings are of one renewal.
func same(a, b *Lease) bool {
	return a != nil && b != nil && a.Log == b.Log && a.Term == b.Term && a.Renewals == b.Renewals && a.Renewed.Equal(b.Renewed)
}

// Kueue is what Kueue's leader Lease says.
type Kueue struct {
	// Running is also set while a switch keeps the cluster for Kueue.
	Running bool
	// Mark changes whenever Kueue has held the Lease. It is empty if there is none.
	Mark string
}

// ReadKueue takes nil for a Lease that is absent.
func ReadKueue(object *coordinationv1.Lease, now time.Time) Kueue {
	if object == nil {
		return Kueue{}
	}
	kept := StageOf(object).KeepsForKueue()
	renewed := object.Spec.RenewTime
	if renewed == nil {
		renewed = object.Spec.AcquireTime
	}
	if renewed == nil {
		return Kueue{Running: kept}
	}
	duration := time.Duration(ptr.Deref(object.Spec.LeaseDurationSeconds, 0)) * time.Second
	return Kueue{
		Running: kept || (ptr.Deref(object.Spec.HolderIdentity, "") != "" && now.Before(renewed.Add(duration))),
		Mark:    renewed.UTC().Format(time.RFC3339Nano),
	}
}

// ActedSince reports whether Kueue has run since a Lease took it into account.
func (k Kueue) ActedSince(l *Lease) bool { return k.Running || (k.Mark != "" && k.Mark != l.Kueue) }
