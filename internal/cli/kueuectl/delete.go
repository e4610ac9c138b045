package kueuectl

import (
	"context"
	"errors"
	"fmt"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/types"

	"github.com/docket-queue/docket/internal/jobs/podgroup"
)

// Deletion is the arguments of delete workload.
type Deletion struct {
	Names              []string
	All, AllNamespaces bool
	DryRun             DryRun
	// Confirm returns nil if the jobs that have been listed may go. Without it, they may.
	Confirm func(context.Context) error
}

// target is an object to delete. Its UID spares another that has taken its name.
type target struct {
	resource        schema.GroupVersionResource
	namespace, name string
	uid             types.UID
}

func (t target) String() string { return clean(t.resource.GroupResource().String() + "/" + t.name) }

// ownedWorkload is a Workload with its jobs.
type ownedWorkload struct {
	target
	jobs []target
	// outlives means that it would wait for replacements of its pods.
	outlives bool
}

// Delete deletes the jobs that own Workloads, since a job would get a new one.
// Kubernetes then collects the Workloads. One without a job is deleted itself.
func (s *Session) Delete(ctx context.Context, d Deletion) error {
	switch {
	case d.All == (len(d.Names) > 0):
		return errors.New("give either the names of Workloads or --all")
	case d.AllNamespaces && !d.All:
		return errors.New("--all-namespaces goes with --all; for names, give their namespace with -n")
	}
	workloads, err := s.toDelete(ctx, d)
	if err != nil {
		return err
	}
	if len(workloads) == 0 {
		s.note("No Workloads found.")
	}
	if d.Confirm != nil && d.DryRun == "" && s.announce(workloads) {
		if err := d.Confirm(ctx); err != nil {
			return err
		}
	}
	deleted := map[types.UID]bool{} // a job may have several Workloads
	for _, w := range workloads {
		collected := false
		for _, job := range w.jobs {
			if !deleted[job.uid] {
				if deleted[job.uid], err = s.delete(ctx, job, job.String(), d.DryRun); err != nil {
					return err
				}
			}
			collected = collected || deleted[job.uid]
		}
		if !collected || w.outlives {
			if _, err := s.delete(ctx, w.target, Workload.qualified(w.name), d.DryRun); err != nil {
				return err
			}
		}
	}
	return nil
}

// toDelete finds everything first, so that a wrong name deletes nothing.
func (s *Session) toDelete(ctx context.Context, d Deletion) (workloads []ownedWorkload, err error) {
	add := func(o *object) error {
		podGroup, _ := podgroup.KeyOfWorkload(o)
		jobs, err := s.jobsOf(o)
		workloads = append(
			workloads,
			ownedWorkload{
				target{Workload.resource(), o.GetNamespace(), o.GetName(), o.GetUID()},
				jobs,
				podGroup.Kind == podgroup.NamedGroup,
			},
		)
		return err
	}
	if d.All {
		err := s.each(ctx, Workload, s.scope(Workload, Filter{AllNamespaces: d.AllNamespaces}), metav1.ListOptions{}, add)
		return workloads, err
	}
	objects, err := s.objects(Workload, s.Namespace)
	if err != nil {
		return nil, err
	}
	for _, name := range d.Names {
		o, err := objects.Get(ctx, name, metav1.GetOptions{})
		if err != nil {
			return nil, s.missing(Workload, name, err)
		}
		if err := add(o); err != nil {
			return nil, err
		}
	}
	return workloads, nil
}

// jobsOf leaves out owners that have no namespace. Whoever writes a Workload
// chooses its owners, and must not have an administrator delete a node.
func (s *Session) jobsOf(workload *object) (jobs []target, err error) {
	for _, owner := range workload.GetOwnerReferences() {
		kinds, err := s.kinds()
		if err != nil {
			return nil, err
		}
		mapping, err := kinds.RESTMapping(schema.FromAPIVersionAndKind(owner.APIVersion, owner.Kind).GroupKind())
		if err != nil {
			return nil, fmt.Errorf(
				"cannot find the owner of Workload %s: %s; to delete only the Workload, use kubectl",
				workload.GetName(),
				clean(err.Error()),
			)
		}
		if mapping.Scope.Name() == meta.RESTScopeNameNamespace {
			jobs = append(jobs, target{mapping.Resource, workload.GetNamespace(), owner.Name, owner.UID})
		}
	}
	return jobs, nil
}

// announce lists the jobs that would go, and reports whether there are any.
func (s *Session) announce(workloads []ownedWorkload) (found bool) {
	for _, w := range workloads {
		for _, job := range w.jobs {
			if !found {
				s.note("A Workload is deleted by deleting its job. These jobs would go:")
			}
			found = true
			s.note("  %s in namespace %s, for Workload %s", job, job.namespace, w.name)
		}
	}
	return found
}

// delete reports whether the target still existed.
func (s *Session) delete(ctx context.Context, t target, name string, dry DryRun) (bool, error) {
	if dry != onClient {
		// By default a Job orphans its pods, and its Workload too.
		err := s.client.Resource(t.resource).Namespace(t.namespace).Delete(ctx, t.name, metav1.DeleteOptions{
			DryRun:            dry.option(),
			Preconditions:     &metav1.Preconditions{UID: &t.uid},
			PropagationPolicy: new(metav1.DeletePropagationBackground),
		})
		if apierrors.IsNotFound(err) || apierrors.IsConflict(err) {
			return false, nil
		} else if err != nil {
			return false, failure(err)
		}
	}
	return true, s.report(name, "deleted", dry)
}
