package inspect

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/validation"
	corev1client "k8s.io/client-go/kubernetes/typed/core/v1"
	"k8s.io/client-go/metadata"
	"k8s.io/client-go/rest"

	"github.com/docket-queue/docket/internal/explain"
)

const (
	pageSize = 500
	// maxListed is twice the largest job that is tested. A list that is longer is cut, and a note says so.
	maxListed = 20_000
	// maxOwners bounds the owners that one question reads, and so ends a cycle of them.
	maxOwners = 40
)

var errTooMany = errors.New("too many objects")

// cluster is one namespace, for the time of one question.
type cluster struct {
	namespace string
	core      corev1client.CoreV1Interface
	metadata  metadata.Interface

	resources map[schema.GroupVersion][]metav1.APIResource
	owners    map[types.UID]*metav1.OwnerReference // of the objects that were read
	reads     int
}

func connect(config *rest.Config, namespace string) (*cluster, error) {
	config = rest.CopyConfig(config)
	config.QPS, config.WarningHandler = -1, rest.NoWarnings{} // one request is in flight at a time
	config.ContentType, config.AcceptContentTypes = runtime.ContentTypeProtobuf, runtime.ContentTypeProtobuf+","+runtime.ContentTypeJSON
	c := &cluster{
		namespace: namespace, resources: map[schema.GroupVersion][]metav1.APIResource{}, owners: map[types.UID]*metav1.OwnerReference{},
	}
	client, err := rest.HTTPClientFor(config)
	if err == nil {
		c.core, err = corev1client.NewForConfigAndClient(config, client)
	}
	if err == nil {
		c.metadata, err = metadata.NewForConfigAndClient(config, client)
	}
	return c, err
}

// paged calls list for one page after another. list returns the page's length and its token.
func paged(opts metav1.ListOptions, list func(metav1.ListOptions) (int, string, error)) error {
	opts.Limit = pageSize
	for read := 0; read < maxListed; {
		n, next, err := list(opts)
		if err != nil || next == "" {
			return err
		}
		read, opts.Continue = read+n, next
	}
	return errTooMany
}

func (c *cluster) eachPod(ctx context.Context, opts metav1.ListOptions, visit func(*corev1.Pod)) error {
	return paged(opts, func(opts metav1.ListOptions) (int, string, error) {
		page, err := c.core.Pods(c.namespace).List(ctx, opts)
		if err != nil {
			return 0, "", err
		}
		for i := range page.Items {
			visit(&page.Items[i])
		}
		return len(page.Items), page.Continue, nil
	})
}

func (c *cluster) eachWarning(ctx context.Context, fields string, visit func(*corev1.Event)) error {
	return paged(metav1.ListOptions{FieldSelector: "type=Warning," + fields}, func(opts metav1.ListOptions) (int, string, error) {
		page, err := c.core.Events(c.namespace).List(ctx, opts)
		if err != nil {
			return 0, "", err
		}
		for i := range page.Items {
			visit(&page.Items[i])
		}
		return len(page.Items), page.Continue, nil
	})
}

// ownerOf prefers the controller.
func ownerOf(o metav1.Object) *metav1.OwnerReference {
	if owners := o.GetOwnerReferences(); len(owners) > 0 && metav1.GetControllerOfNoCopy(o) == nil {
		return &owners[0]
	}
	return metav1.GetControllerOf(o)
}

// chain returns an object and its owners, from the lowest up, until one of them is the last that is wanted.
// It ends at one that is gone or cannot be read, which it includes.
func (c *cluster) chain(
	ctx context.Context,
	ref *metav1.OwnerReference,
	last func(metav1.OwnerReference) bool,
) (chain []metav1.OwnerReference, err error) {
	for ref != nil && len(chain) < maxOwners && err == nil {
		chain = append(chain, *ref)
		if last(*ref) {
			break
		}
		ref, err = c.owner(ctx, *ref)
	}
	return chain, err
}

// owner reads an object's owner. An object that is gone has none, even if another has its name now.
func (c *cluster) owner(ctx context.Context, ref metav1.OwnerReference) (*metav1.OwnerReference, error) {
	if owner, known := c.owners[ref.UID]; known {
		return owner, nil
	}
	if c.reads++; c.reads > maxOwners {
		return nil, errTooMany
	}
	resource, err := c.resourceOf(ctx, ref)
	if err != nil || resource.Empty() {
		return nil, err
	}
	c.owners[ref.UID] = nil
	o, err := c.metadata.Resource(resource).Namespace(c.namespace).Get(ctx, ref.Name, metav1.GetOptions{})
	switch {
	case apierrors.IsNotFound(err):
		err = nil
	case err == nil && o.UID == ref.UID:
		c.owners[ref.UID] = ownerOf(o)
	}
	return c.owners[ref.UID], err
}

// resourceOf is empty for a kind that no namespace has.
func (c *cluster) resourceOf(ctx context.Context, ref metav1.OwnerReference) (none schema.GroupVersionResource, _ error) {
	// Anyone can write a reference, and it becomes a path.
	gv, err := schema.ParseGroupVersion(ref.APIVersion)
	if err != nil || validation.IsDNS1123Label(gv.Version) != nil || (gv.Group != "" && validation.IsDNS1123Subdomain(gv.Group) != nil) {
		return none, nil
	}
	resources, known := c.resources[gv]
	if !known {
		root := "/apis"
		if gv.Group == "" {
			root = "/api"
		}
		var list metav1.APIResourceList
		err := c.core.RESTClient().Get().AbsPath(root, gv.String()).SetHeader("Accept", runtime.ContentTypeJSON).Do(ctx).Into(&list)
		if err != nil && !apierrors.IsNotFound(err) {
			return none, err
		}
		resources, c.resources[gv] = list.APIResources, list.APIResources
	}
	i := slices.IndexFunc(resources, func(r metav1.APIResource) bool {
		return r.Kind == ref.Kind && r.Namespaced && !strings.Contains(r.Name, "/")
	})
	if i < 0 {
		return none, nil
	}
	return gv.WithResource(resources[i].Name), nil
}

// unserved tells a server that has no Kubernetes API from one that lacks an object.
func unserved(err error) bool {
	status, answered := errors.AsType[*apierrors.StatusError](err)
	return answered && apierrors.IsNotFound(err) &&
		(apierrors.IsUnexpectedServerError(err) || status.ErrStatus.Details == nil || status.ErrStatus.Details.Name == "")
}

// unread says why some objects were not read, or not all of them.
func (c *cluster) unread(what string, err error) string {
	switch {
	case apierrors.IsForbidden(err):
		return fmt.Sprintf("You may not read %s in namespace %s, so the causes that they hold are missing; "+
			"ask an administrator to let you get and list them, as Kubernetes' role view does", what, c.namespace)
	case errors.Is(err, errTooMany):
		return fmt.Sprintf("There are too many %s to read them all, so some causes may be missing", what)
	case errors.Is(err, context.DeadlineExceeded):
		return fmt.Sprintf("The cluster took too long to send all %s, so some causes may be missing", what)
	case unserved(err):
		return fmt.Sprintf("This address serves no %s; for the pods' causes, ask through the cluster's API server", what)
	}
	return fmt.Sprintf("The %s could not be read: %s", what, explain.Clean(err.Error(), 300))
}
