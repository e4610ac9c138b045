package kueuectl

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	k8svalidation "k8s.io/apimachinery/pkg/util/validation"
	"k8s.io/apimachinery/pkg/util/validation/field"

	"github.com/docket-queue/docket/internal/api/v1beta2"
	"github.com/docket-queue/docket/internal/api/validation"
)

// The values that the flags of create clusterqueue take. The first is the default.
var (
	Strategies      = []string{string(v1beta2.BestEffortFIFO), string(v1beta2.StrictFIFO)}
	ReclaimPolicies = []string{
		string(v1beta2.PreemptionPolicyNever),
		string(v1beta2.PreemptionPolicyLowerPriority),
		string(v1beta2.PreemptionPolicyAny),
	}
	WithinPolicies = []string{
		string(
			v1beta2.PreemptionPolicyNever,
		),
		string(v1beta2.PreemptionPolicyLowerPriority),
		string(v1beta2.PreemptionPolicyLowerOrNewerEqualPriority),
	}
)

// ClusterQueueFlags describe a new ClusterQueue.
type ClusterQueueFlags struct {
	Cohort, Strategy, Reclaim, Within string
	NamespaceSelector                 map[string]string
	Nominal, Borrowing, Lending       []string
}

// FlavorFlags describe a new ResourceFlavor.
type FlavorFlags struct {
	NodeLabels          map[string]string
	Taints, Tolerations []string
}

func oneOf(flag, value string, allowed []string) error {
	if !slices.Contains(allowed, value) {
		return fmt.Errorf("%s is %q; use one of %s", flag, value, strings.Join(allowed, ", "))
	}
	return nil
}

func checkName(what, name string) error {
	if len(k8svalidation.IsDNS1123Subdomain(name)) > 0 {
		return fmt.Errorf("%s is %q; use at most 253 lower-case letters, digits, - and ., with a letter or digit at each end", what, name)
	}
	return nil
}

// CreateClusterQueue makes one that takes every namespace, unless the flags select some.
func (s *Session) CreateClusterQueue(ctx context.Context, name string, f ClusterQueueFlags, c Change) error {
	groups, err := resourceGroups(f.Nominal, f.Borrowing, f.Lending)
	err = cmp.Or(err, oneOf("--queuing-strategy", f.Strategy, Strategies), oneOf("--reclaim-within-cohort", f.Reclaim, ReclaimPolicies),
		oneOf("--preemption-within-cluster-queue", f.Within, WithinPolicies))
	switch {
	case err != nil:
		return err
	case f.Cohort != "":
		if err := checkName("--cohort", f.Cohort); err != nil {
			return err
		}
	case len(f.Borrowing)+len(f.Lending) > 0:
		return errors.New("--borrowing-limit and --lending-limit need a --cohort to borrow from and lend to")
	}
	cq := &v1beta2.ClusterQueue{Spec: v1beta2.ClusterQueueSpec{
		CohortName: f.Cohort, QueueingStrategy: v1beta2.QueueingStrategy(f.Strategy), ResourceGroups: groups,
		NamespaceSelector: &metav1.LabelSelector{MatchLabels: f.NamespaceSelector},
		Preemption: &v1beta2.ClusterQueuePreemption{
			ReclaimWithinCohort: v1beta2.PreemptionPolicy(f.Reclaim), WithinClusterQueue: v1beta2.PreemptionPolicy(f.Within),
		},
	}}
	return s.create(ctx, ClusterQueue, name, cq, validation.ClusterQueue(cq, nil), c)
}

// CreateLocalQueue refuses a ClusterQueue that does not exist, unless ignoreUnknown is set.
func (s *Session) CreateLocalQueue(ctx context.Context, name, clusterQueue string, ignoreUnknown bool, c Change) error {
	if clusterQueue == "" {
		return errors.New("say which ClusterQueue the LocalQueue feeds, with -c NAME")
	}
	if err := checkName("--clusterqueue", clusterQueue); err != nil {
		return err
	}
	if !ignoreUnknown {
		objects, err := s.objects(ClusterQueue, "")
		if err != nil {
			return err
		}
		_, err = objects.Get(ctx, clusterQueue, metav1.GetOptions{})
		err = failure(err)
		if apierrors.IsNotFound(err) || apierrors.IsForbidden(err) {
			return fmt.Errorf("%w; to create the LocalQueue all the same, give --ignore-unknown-cq", err)
		} else if err != nil {
			return err
		}
	}
	return s.create(ctx, LocalQueue, name, &v1beta2.LocalQueue{Spec: v1beta2.LocalQueueSpec{ClusterQueue: clusterQueue}}, nil, c)
}

// CreateFlavor makes a ResourceFlavor.
func (s *Session) CreateFlavor(ctx context.Context, name string, f FlavorFlags, c Change) error {
	taints, taintErr := parseTaints(f.Taints)
	tolerations, err := parseTolerations(f.Tolerations)
	if err := cmp.Or(taintErr, err); err != nil {
		return err
	}
	flavor := &v1beta2.ResourceFlavor{
		Spec: v1beta2.ResourceFlavorSpec{NodeLabels: f.NodeLabels, NodeTaints: taints, Tolerations: tolerations},
	}
	return s.create(ctx, Flavor, name, flavor, validation.ResourceFlavor(flavor), c)
}

// create takes what the webhook would refuse beforehand, so that a client's dry run finds them too.
func (s *Session) create(ctx context.Context, n *Noun, name string, typed runtime.Object, invalid field.ErrorList, c Change) error {
	if err := checkName("the name", name); err != nil {
		return err
	}
	if len(invalid) > 0 {
		return fmt.Errorf("the flags make an invalid %s: %w", n.Kind, invalid.ToAggregate())
	}
	content, err := runtime.DefaultUnstructuredConverter.ToUnstructured(typed)
	if err != nil {
		return err
	}
	o := &object{Object: map[string]any{"spec": content["spec"]}}
	o.SetGroupVersionKind(n.version.WithKind(n.Kind))
	o.SetName(name)
	o.SetNamespace(s.scope(n, Filter{}))
	return s.change(n, c, "created", func() (*object, error) {
		if c.DryRun == onClient {
			return o, nil
		}
		objects, err := s.objects(n, s.Namespace)
		if err != nil {
			return nil, err
		}
		created, err := objects.Create(ctx, o, metav1.CreateOptions{DryRun: c.DryRun.option()})
		return created, failure(err)
	})
}
