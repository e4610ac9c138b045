package migrate

import (
	"slices"
	"testing"

	"k8s.io/apimachinery/pkg/types"

	"github.com/docket-queue/docket/internal/api/config"
)

func TestDocketInAnotherNamespaceKeepsClearOfKueue(t *testing.T) {
	theirs := &record{Deployment: types.NamespacedName{Namespace: "batch"}, Lease: types.NamespacedName{Namespace: "batch", Name: "leader"}}
	text, err := adapt([]byte(`{apiVersion: config.kueue.x-k8s.io/v1beta2, kind: Configuration, namespace: batch,
  internalCertManagement: {webhookServiceName: theirs, webhookSecretName: theirs}, clientConnection: {burst: 5000000}}`), "docket", theirs)
	if err != nil {
		t.Fatal(err)
	}
	c, err := config.Parse(text, "")
	if err != nil {
		t.Fatal(err)
	}
	election, certs := c.LeaderElection, c.InternalCertManagement
	if c.Namespace != "docket" || election.ResourceNamespace != "batch" || election.ResourceName != "leader" ||
		certs.WebhookServiceName == "theirs" || certs.WebhookSecretName == "theirs" ||
		!slices.Equal(c.ManagedJobsNamespaceSelector.MatchExpressions[0].Values, []string{"kube-system", "batch", "docket"}) {
		t.Errorf("got:\n%s", text)
	}
}
