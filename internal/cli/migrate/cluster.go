// Package migrate helps a cluster from Kueue to Docket, and off Docket again.
//
// Check only reads. Uninstall deletes no queue, stops no job unless it is asked
// to restart the elastic ones, and can be run again after any failure. A Switch does
// the whole move, in either direction.
package migrate

import (
	"context"
	"fmt"
	"strings"

	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	apiextensionsclient "k8s.io/apiextensions-apiserver/pkg/client/clientset/clientset/typed/apiextensions/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/client-go/dynamic"
	"k8s.io/client-go/kubernetes"
	"k8s.io/client-go/rest"
	"k8s.io/client-go/tools/pager"

	"github.com/docket-queue/docket/deploy/crds"
	"github.com/docket-queue/docket/internal/api/v1beta2"
	"github.com/docket-queue/docket/internal/kube/install"
)

type (
	object = unstructured.Unstructured
	crd    = apiextensionsv1.CustomResourceDefinition
)

// Cluster is the cluster to move.
type Cluster struct {
	// Host is the address of its API server.
	Host string

	core    kubernetes.Interface
	crds    apiextensionsclient.CustomResourceDefinitionInterface
	objects dynamic.Interface
	shipped []*crd
}

// Open sends no request.
func Open(config *rest.Config) (*Cluster, error) {
	core, err := kubernetes.NewForConfig(config)
	if err != nil {
		return nil, err
	}
	extensions, err := apiextensionsclient.NewForConfig(config)
	if err != nil {
		return nil, err
	}
	objects, err := dynamic.NewForConfig(config)
	if err != nil {
		return nil, err
	}
	shipped, err := crds.Shared()
	return &Cluster{config.Host, core, extensions.CustomResourceDefinitions(), objects, shipped}, err
}

// each visits the objects of a resource, a page at a time. One that the cluster
// does not serve has none.
func (c *Cluster) each(ctx context.Context, resource schema.GroupVersionResource, selector string, visit func(*object) error) error {
	return c.eachOf(ctx, resource, metav1.ListOptions{LabelSelector: selector}, visit)
}

func (c *Cluster) eachOf(
	ctx context.Context,
	resource schema.GroupVersionResource,
	which metav1.ListOptions,
	visit func(*object) error,
) error {
	pages := pager.New(func(ctx context.Context, opts metav1.ListOptions) (runtime.Object, error) {
		list, err := c.objects.Resource(resource).List(ctx, opts)
		if apierrors.IsNotFound(err) {
			return &unstructured.UnstructuredList{}, nil
		} else if err != nil {
			return nil, fmt.Errorf("cannot list the %s: %w", resource.GroupResource(), err)
		}
		return list, nil
	})
	pages.PageBufferSize = 1
	return pages.EachListItem(ctx, which, func(o runtime.Object) error { return visit(o.(*object)) })
}

func resourceOf(c *crd) schema.GroupVersionResource {
	return v1beta2.GroupVersion.WithResource(c.Spec.Names.Plural)
}

func nameOf(o metav1.Object) string {
	if o.GetNamespace() == "" {
		return o.GetName()
	}
	return o.GetNamespace() + "/" + o.GetName()
}

func convertsThroughDocket(c *crd) bool {
	if c.Spec.Conversion == nil || c.Spec.Conversion.Webhook == nil || c.Spec.Conversion.Webhook.ClientConfig == nil {
		return false
	}
	client := c.Spec.Conversion.Webhook.ClientConfig
	address := client.URL
	if client.Service != nil {
		address = client.Service.Path
	}
	return address != nil && strings.HasSuffix(*address, install.ConvertPath)
}
