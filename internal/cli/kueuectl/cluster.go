package kueuectl

import (
	"context"
	"errors"
	"fmt"
	"net/url"
	"os"
	"strconv"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/client-go/discovery"
	"k8s.io/client-go/discovery/cached/memory"
	"k8s.io/client-go/dynamic"
	"k8s.io/client-go/rest"
	"k8s.io/client-go/restmapper"
)

// object keeps the fields that a newer release may have added.
type object = unstructured.Unstructured

// errUnserved is the failure of a cluster without the CRDs, and of Docket's own address.
var errUnserved = errors.New("the server does not serve that part of the Kubernetes API; is Docket installed there? " +
	"At Docket's own address, objects can be listed but not changed")

func (s *Session) connect() error {
	if s.client != nil {
		return nil
	}
	config, err := s.Config()
	if err != nil {
		return err
	}
	config.QPS = -1 // one request is in flight at a time
	config.WarningHandler = rest.NewWarningWriter(s.Notes, rest.WarningWriterOptions{Deduplicate: true})
	client, err := dynamic.NewForConfig(config)
	if err != nil {
		return fmt.Errorf("%w; check the kubeconfig", err)
	}
	s.config, s.client = config, client
	return nil
}

// objects ignores the namespace for a noun that has none.
func (s *Session) objects(n *Noun, namespace string) (dynamic.ResourceInterface, error) {
	if err := s.connect(); err != nil {
		return nil, err
	}
	if !n.Namespaced {
		namespace = ""
	}
	return s.client.Resource(n.resource()).Namespace(namespace), nil
}

// kinds knows the cluster's kinds by all their names.
func (s *Session) kinds() (meta.RESTMapper, error) {
	if err := s.connect(); err != nil || s.mapper != nil {
		return s.mapper, err
	}
	client, err := discovery.NewDiscoveryClientForConfig(s.config)
	if err != nil {
		return nil, err
	}
	cached := memory.NewMemCacheClient(client)
	groups, err := restmapper.GetAPIGroupResources(cached)
	if err != nil {
		return nil, failure(err)
	}
	s.mapper = restmapper.NewShortcutExpander(restmapper.NewDiscoveryRESTMapper(groups), cached, nil)
	return s.mapper, nil
}

// failure adds the cure to an error of the API, where that lacks one.
func failure(err error) error {
	status, answered := errors.AsType[*apierrors.StatusError](err)
	_, unreached := errors.AsType[*url.Error](err)
	switch {
	case errors.Is(err, context.Canceled):
		return errors.New("interrupted")
	case unreached:
		return fmt.Errorf("cannot reach the cluster: %w; check the kubeconfig or --server", err)
	case !answered:
		return err
	case apierrors.IsNotFound(err) && (apierrors.IsUnexpectedServerError(err) || status.ErrStatus.Details == nil || status.ErrStatus.Details.Name == ""):
		return errUnserved
	}
	status.ErrStatus.Message = clean(status.ErrStatus.Message)
	return status
}

const pageSizeVariable = "KUEUECTL_LIST_REQUEST_LIMIT"

func pageSize() (int64, error) {
	text := os.Getenv(pageSizeVariable)
	if text == "" {
		return 100, nil
	}
	size, err := strconv.ParseUint(text, 10, 31)
	if err != nil {
		return 0, fmt.Errorf("%s is %q; set it to the number of objects in a page, or to 0 for all at once", pageSizeVariable, text)
	}
	return int64(size), nil
}

// each lists a page at a time, so that a table need not hold whole objects.
func (s *Session) each(ctx context.Context, n *Noun, namespace string, opts metav1.ListOptions, visit func(*object) error) error {
	if s.mirror.holds(n) {
		return s.mirror.each(namespace, opts.LabelSelector, visit)
	}
	objects, err := s.objects(n, namespace)
	if err != nil {
		return err
	}
	if opts.Limit, err = pageSize(); err != nil {
		return err
	}
	for {
		page, err := objects.List(ctx, opts)
		if err != nil {
			return failure(err)
		}
		for i := range page.Items {
			if err := visit(&page.Items[i]); err != nil {
				return err
			}
		}
		opts.Continue = page.GetContinue()
		if opts.Continue == "" {
			return nil
		}
	}
}
