package kueuectl

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/fields"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/docket-queue/docket/internal/api"
)

// named returns the objects that --for names. With -A there may be several.
func (s *Session) named(ctx context.Context, f Filter) ([]object, error) {
	workloads, err := s.objects(Workload, s.Namespace)
	if err != nil {
		return nil, err
	}
	// At Docket's own address, discovery would fail with a misleading error.
	if _, err := workloads.List(ctx, metav1.ListOptions{Limit: 1}); errors.Is(failure(err), errUnserved) {
		return nil, errUnserved
	}
	kind, name, _ := strings.Cut(f.For, "/")
	resource, err := s.resourceFor(kind)
	if meta.IsNoMatchError(err) {
		return nil, fmt.Errorf("--for names the type %q, which the cluster does not have; see kubectl api-resources", kind)
	} else if err != nil {
		return nil, err
	}
	list, err := s.client.Resource(resource).Namespace(s.scope(Workload, f)).
		List(ctx, metav1.ListOptions{FieldSelector: fields.OneTermEqualSelector("metadata.name", name).String()})
	if err != nil {
		return nil, failure(err)
	}
	if len(list.Items) == 0 {
		s.note("%s does not exist.", f.For)
	}
	return list.Items, nil
}

// resourceFor reads a type as kubectl does: job, jobs.batch, jobs.v1.batch or a short name.
func (s *Session) resourceFor(word string) (schema.GroupVersionResource, error) {
	if Workload.Is(word) {
		return Workload.resource(), nil // Kubernetes has a Workload of its own
	}
	kinds, err := s.kinds()
	if err != nil {
		return schema.GroupVersionResource{}, err
	}
	versioned, plain := schema.ParseResourceArg(strings.ToLower(word))
	if versioned != nil {
		if resource, err := kinds.ResourceFor(*versioned); err == nil {
			return resource, nil
		}
	}
	resource, err := kinds.ResourceFor(plain.WithVersion(""))
	if err != nil {
		return resource, err
	}
	kind, err := kinds.KindFor(resource)
	if err != nil {
		return resource, err
	}
	if mapping, err := kinds.RESTMapping(
		kind.GroupKind(),
		kind.Version,
	); err == nil &&
		mapping.Scope.Name() != meta.RESTScopeNameNamespace {
		return resource, fmt.Errorf("--for names a %s, which is not a job; write TYPE/NAME, such as job/train", kind.Kind)
	}
	return resource, nil
}

// eachWorkloadOf finds a job's Workloads by their label. Those of a group's pod
// have another's, and are found among all of the namespace.
func (s *Session) eachWorkloadOf(ctx context.Context, job *object, opts metav1.ListOptions, visit func(*object) error) error {
	labelled, found := opts, false
	labelled.LabelSelector = both(opts.LabelSelector, api.JobUIDLabel+"="+string(job.GetUID()))
	err := s.each(ctx, Workload, job.GetNamespace(), labelled, func(o *object) error {
		found = true
		return visit(o)
	})
	if err != nil || found {
		return err
	}
	return s.each(ctx, Workload, job.GetNamespace(), opts, func(o *object) error {
		if o.GetUID() == job.GetUID() ||
			slices.ContainsFunc(o.GetOwnerReferences(), func(r metav1.OwnerReference) bool { return r.UID == job.GetUID() }) {
			return visit(o)
		}
		return nil
	})
}

// both joins two selectors, of which either may be empty.
func both(a, b string) string { return strings.Trim(a+","+b, ",") }
