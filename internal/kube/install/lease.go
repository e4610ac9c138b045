// Package install puts Docket's CRDs, webhook configurations and APIServices in
// a cluster and keeps them current. It reads before it writes, so a cluster that
// is already right sees no write, and replicas may run it at the same time.
package install

import (
	"context"
	"fmt"
	"time"

	coordinationv1 "k8s.io/api/coordination/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	coordinationclient "k8s.io/client-go/kubernetes/typed/coordination/v1"

	"github.com/docket-queue/docket/internal/api/config"
	"github.com/docket-queue/docket/internal/kube/lease"
)

// KueueRunning reports whether Kueue's leader lease has a holder and has not
// expired. A nil lease is not held.
func KueueRunning(held *coordinationv1.Lease, now time.Time) bool {
	if held == nil || held.Spec.HolderIdentity == nil || *held.Spec.HolderIdentity == "" {
		return false
	}
	renewed := held.Spec.RenewTime
	if renewed == nil {
		renewed = held.Spec.AcquireTime
	}
	if renewed == nil || held.Spec.LeaseDurationSeconds == nil {
		return false
	}
	return now.Before(renewed.Add(time.Duration(*held.Spec.LeaseDurationSeconds) * time.Second))
}

// kueueLease returns nil if there is none.
func kueueLease(ctx context.Context, client coordinationclient.LeasesGetter, at config.LeaderElection) (*coordinationv1.Lease, error) {
	found, err := client.Leases(at.ResourceNamespace).Get(ctx, at.ResourceName, metav1.GetOptions{})
	switch {
	case apierrors.IsNotFound(err):
		return nil, nil
	case err != nil:
		return nil, fmt.Errorf("cannot tell from Lease %s/%s whether Kueue is running: %w", at.ResourceNamespace, at.ResourceName, err)
	}
	return found, nil
}

// RefuseWhileKueueRuns returns an error if Kueue holds its leader lease, or a switch keeps the cluster for Kueue.
func RefuseWhileKueueRuns(ctx context.Context, client coordinationclient.LeasesGetter, election config.LeaderElection) error {
	found, err := kueueLease(ctx, client, election)
	switch {
	case KueueRunning(found, time.Now()):
		return fmt.Errorf("not installing while Kueue is running: %q holds Lease %s/%s, and two managers would give out the same quota; "+
			"switch with docket migrate from-kueue, or scale Kueue's Deployment to 0, wait %d seconds and try again",
			*found.Spec.HolderIdentity, found.Namespace, found.Name, *found.Spec.LeaseDurationSeconds)
	case lease.StageOf(found).KeepsForKueue():
		return fmt.Errorf("not installing while Lease %s/%s has the annotation %s; run docket migrate from-kueue",
			found.Namespace, found.Name, lease.StageAnnotation)
	}
	return err
}
