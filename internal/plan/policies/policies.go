// Package policies plans the status of QueuePolicies and Reservations.
//
// A status follows from the state, and from the live spec only where the log
// leaves something out: why a spec is invalid.
package policies

import (
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/util/validation/field"

	"github.com/docket-queue/docket/events"
	"github.com/docket-queue/docket/internal/api"
	"github.com/docket-queue/docket/internal/api/v1alpha1"
	"github.com/docket-queue/docket/internal/kube/apiwrite"
	"github.com/docket-queue/docket/internal/ledger"
	"github.com/docket-queue/docket/internal/plan/cache"
	"github.com/docket-queue/docket/internal/plan/reconcile"
)

// keyPrefix begins the reconcile key of an object that the state lacks, as a log of format 1 cannot hold it.
const keyPrefix = "unlogged:"

// Plans reports whether a kind is one of this package's.
func Plans(kind events.Kind) bool { return slices.Contains(events.PolicyKinds, kind) }

// IsKey reports whether a reconcile key is one of this package's own.
func IsKey(key events.UID) bool { return strings.HasPrefix(string(key), keyPrefix) }

// Concerned returns the keys of a live object.
func Concerned(live *cache.Object) []events.UID {
	return []events.UID{live.UID(), events.UID(keyPrefix + string(live.Kind) + "/" + live.Object.GetName())}
}

// Unlogged returns the write for a key of this package's own, or nil.
func Unlogged(env *reconcile.Env, key events.UID) *apiwrite.Write {
	kind, name, _ := strings.Cut(strings.TrimPrefix(string(key), keyPrefix), "/")
	live := env.Cache.Get(apiwrite.Ref{Kind: events.Kind(kind), Name: name})
	if live == nil || env.State.Format >= events.Format2 {
		return nil
	}
	return outOfForce(env, live, "FormatLevelTooLow", "A log at format level 1 cannot hold this kind; "+api.RaiseFormat)
}

// Write returns the write for a QueuePolicy or Reservation of the state, or nil.
func Write(env *reconcile.Env, o *ledger.Object) *apiwrite.Write {
	live := env.LiveObject(o)
	if live == nil {
		return nil
	}
	var generation int64
	var faults field.ErrorList
	switch object := live.Object.(type) {
	case *v1alpha1.QueuePolicy:
		generation, faults = policyGeneration(o, object)
	case *v1alpha1.Reservation:
		generation, faults = reservationGeneration(o, object)
	}
	switch {
	case o.DecodeError == events.ObjectTooLarge:
		return outOfForce(env, live, invalid, "The spec is too large for Docket's log; split it")
	case o.DecodeError != "" && live.Unreadable:
		return outOfForce(env, live, invalid, "The spec has a value that cannot be read; correct its quantities and times")
	case o.DecodeError != "" && faults != nil:
		return outOfForce(env, live, invalid, faults.ToAggregate().Error())
	case o.DecodeError != "" || generation != live.Object.GetGeneration():
		return nil // the log and the cache have different versions of it
	case o.Reservation != nil && env.State.Reservation(o.UID) == nil:
		return nil // no cycle has judged it yet
	case o.QueuePolicy != nil:
		if status := policyStatusOf(env.State, o); status.addBudgets(env.State, o) {
			return policyWrite(env, live, status)
		}
		return nil
	}
	return reservationWrite(env, live, reservationStatusOf(env.State, o))
}

// The reasons of the condition Active that both kinds have.
const (
	inForce  = "InForce"
	invalid  = "InvalidSpec"
	notFound = "NotFound"
)

// verdict is the condition Active.
type verdict struct {
	active          bool
	reason, message string
}

func outOfForce(env *reconcile.Env, live *cache.Object, reason, message string) *apiwrite.Write {
	v := verdict{reason: reason, message: message}
	if live.Kind == events.KindQueuePolicy {
		return policyWrite(env, live, policyStatus{verdict: v})
	}
	return reservationWrite(env, live, reservationStatus{verdict: v})
}
