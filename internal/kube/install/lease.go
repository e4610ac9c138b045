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
)

// KueueRunning reports whether Kueue's leader lease has a holder and has not
// expired. A nil lease is not held.
func KueueRunning(lease *coordinationv1.Lease, now time.Time) bool {
	if lease == nil || lease.Spec.HolderIdentity == nil || *lease.Spec.HolderIdentity == "" {
		return false
	}
	renewed := lease.Spec.RenewTime
	if renewed == nil {
		renewed = lease.Spec.AcquireTime
	}
	if renewed == nil || lease.Spec.LeaseDurationSeconds == nil {
		return false
	}
	return now.Before(renewed.Add(time.Duration(*lease.Spec.LeaseDurationSeconds) * time.Second))
}

// RefuseWhileKueueRuns returns an error if Kueue holds its leader lease.
func RefuseWhileKueueRuns(ctx context.Context, client coordinationclient.LeasesGetter, election config.LeaderElection) error {
	namespace, name := election.ResourceNamespace, election.ResourceName
	lease, err := client.Leases(namespace).Get(ctx, name, metav1.GetOptions{})
	switch {
	case apierrors.IsNotFound(err):
		return nil
	case err != nil:
		return fmt.Errorf("cannot tell from Lease %s/%s whether Kueue is running: %w", namespace, name, err)
	case KueueRunning(lease, time.Now()):
		return fmt.Errorf("not installing while Kueue is running: %q holds Lease %s/%s, and two managers would give out the same quota; "+
			"scale Kueue's Deployment to 0, wait %d seconds and try again",
			*lease.Spec.HolderIdentity, namespace, name, *lease.Spec.LeaseDurationSeconds)
	}
	return nil
}
