package migrate

import (
	"context"
	"fmt"
	"strings"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/docket-queue/docket/internal/api/conversion"
)

// deployed reports whether the Deployment of UnlessDeployed exists, and is meant to stay.
func (u *uninstaller) deployed(ctx context.Context) (bool, error) {
	if u.UnlessDeployed == "" {
		return false, nil
	}
	namespace, name, found := strings.Cut(u.UnlessDeployed, "/")
	if !found || !u.WebhooksOnly {
		return false, fmt.Errorf("--unless-deployed is %q; write NAMESPACE/NAME, and give --webhooks-only too", u.UnlessDeployed)
	}
	deployment, err := u.core.AppsV1().Deployments(namespace).Get(ctx, name, metav1.GetOptions{})
	if apierrors.IsNotFound(err) {
		return false, nil
	} else if err != nil {
		return false, fmt.Errorf("cannot tell whether Docket is deployed: %w", err)
	}
	return deployment.DeletionTimestamp == nil, nil
}

// prepareRemoval does the one part that needs the webhooks to answer. It harms no Docket that stays.
func (u *uninstaller) prepareRemoval(ctx context.Context) error {
	for _, shipped := range u.shipped {
		if !conversion.NeedsWebhook(shipped.Spec.Names.Kind) {
			continue
		}
		live, err := u.crds.Get(ctx, shipped.Name, metav1.GetOptions{})
		if err == nil && convertsThroughDocket(live) && mayStoreOlder(live) {
			err = u.storeAgain(ctx, live)
		}
		if err != nil && !apierrors.IsNotFound(err) {
			return fmt.Errorf("cannot store the objects of %s as v1beta2: %w; ingest must be ready for that", shipped.Name, err)
		}
	}
	u.say("Nothing is removed while the Deployment %s exists.", u.UnlessDeployed)
	return nil
}
