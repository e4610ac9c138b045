package install

import (
	"context"
	"fmt"
	"net/url"

	apiextensionsclient "k8s.io/apiextensions-apiserver/pkg/client/clientset/clientset/typed/apiextensions/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/rest"

	"github.com/docket-queue/docket/internal/api"
)

// identityCRD is one that every user may read. The webhook configurations say the
// same of the certificate, but they name namespaces too.
const identityCRD = "cohorts." + api.Group

// Identity returns the name and the authorities by which a cluster's API server knows its Docket.
func Identity(ctx context.Context, cluster *rest.Config) (host string, caBundle []byte, err error) {
	client, err := apiextensionsclient.NewForConfig(cluster)
	if err != nil {
		return "", nil, err
	}
	live, err := client.CustomResourceDefinitions().Get(ctx, identityCRD, metav1.GetOptions{})
	if err != nil {
		return "", nil, fmt.Errorf("cannot learn Docket's certificate from the kubeconfig's cluster: %w; "+
			"that takes the right to get the CustomResourceDefinition %s, which Docket's --install and its chart give to all", err, identityCRD)
	}
	webhook := ownConversion(live)
	if webhook == nil {
		return "", nil, fmt.Errorf(
			"the kubeconfig's cluster has no Docket, as its CustomResourceDefinition %s converts through none; check --kubeconfig and --context",
			identityCRD,
		)
	}
	if webhook.Service != nil {
		return AtService(webhook.Service.Namespace, webhook.Service.Name).Host(), webhook.CABundle, nil
	}
	address, err := url.Parse(*webhook.URL)
	if err != nil {
		return "", nil, err
	}
	return address.Hostname(), webhook.CABundle, nil
}
