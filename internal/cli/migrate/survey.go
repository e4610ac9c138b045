package migrate

import (
	"context"
	"fmt"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/types"

	"github.com/docket-queue/docket/events"
	"github.com/docket-queue/docket/internal/api"
	"github.com/docket-queue/docket/internal/jobs"
	"github.com/docket-queue/docket/internal/jobs/jobrules"
	"github.com/docket-queue/docket/internal/jobs/podgroup"
	"github.com/docket-queue/docket/internal/kube/install"
)

// docketRuns asks the webhooks, with a dry run. Docket holds no Lease, so once
// they are removed nothing in the cluster tells.
func (c *Cluster) docketRuns(ctx context.Context) (bool, error) {
	_, err := c.objects.Resource(mutatingHooks).Get(ctx, install.MutatingName, metav1.GetOptions{})
	if apierrors.IsNotFound(err) {
		return false, nil
	} else if err != nil {
		return false, fmt.Errorf("cannot read MutatingWebhookConfiguration %s: %w", install.MutatingName, err)
	}
	err = c.probeWebhooks(ctx, nil)
	switch {
	case err == nil:
		return true, nil
	case apierrors.IsNotFound(err), failedCallingDocket(err):
		return false, nil
	}
	return false, fmt.Errorf("cannot tell whether Docket still runs: %w; if it does not, pass --force", err)
}

// survey is the work that has not finished.
type survey struct {
	// Each Workload is counted once.
	running, remote, stopping, waiting int
	gatedPods                          int
	// unshown is the work that Docket has started or stopped, while its
	// Workload says otherwise. Status may trail those writes.
	unshown []string
	// mismatched are the running jobs that Kueue would stop, since it counts their pods otherwise than their Workloads do.
	mismatched []string
	// gatedJobs are the running elastic Jobs.
	gatedJobs []string
}

// shown is what a Workload says of its job.
type shown struct {
	admitted, evicted bool
	counts            []int32 // of its pod sets
}

func (c *Cluster) survey(ctx context.Context, rules jobrules.Rules) (*survey, error) {
	s, byOwner, byName := &survey{}, map[types.UID]shown{}, map[string]shown{}
	err := c.each(ctx, workloadResource, "", func(w *object) error {
		if is(w, api.ConditionFinished) {
			return nil
		}
		status := shown{is(w, api.ConditionAdmitted), is(w, api.ConditionEvicted), podSetCounts(w)}
		s.add(w, status)
		byName[nameOf(w)] = status
		if owner := metav1.GetControllerOf(w); owner != nil && !byOwner[owner.UID].admitted { // an elastic job may have a second slice
			byOwner[owner.UID] = status
		}
		return nil
	})
	if err != nil {
		return nil, err
	}
	for _, kind := range suspendable(rules) {
		err := c.each(ctx, resourceOfKind(kind), "", func(o *object) error {
			status, queued := byOwner[o.GetUID()]
			if !queued {
				return nil
			}
			job, err := asJob(kind, o)
			if err != nil {
				return err
			}
			name := kind.GVK.Kind + " " + nameOf(o)
			if needsRestart(job) {
				s.gatedJobs = append(s.gatedJobs, name)
			}
			if status.trails(job) {
				s.unshown = append(s.unshown, name)
			}
			seenByKueue, err := asKueueReads(kind, o)
			if err == nil && status.mismatches(job, seenByKueue) {
				s.mismatched = append(s.mismatched, name)
			}
			return err
		})
		if err != nil {
			return nil, err
		}
	}
	return s, c.eachPod(ctx, func(pod *corev1.Pod) {
		status, queued := byName[pod.Namespace+"/"+pod.Annotations[api.WorkloadAnnotation]]
		if podgroup.IsGated(pod) {
			s.gatedPods++
		} else if queued && !status.admitted && jobs.StampOf(pod).Start {
			s.unshown = append(s.unshown, "Pod "+nameOf(pod))
		}
	})
}

func (s *survey) add(w *object, status shown) {
	worker, _, _ := unstructured.NestedString(w.Object, "status", "clusterName")
	switch {
	case !status.admitted:
		s.waiting++
	case worker != "":
		s.remote++
	case status.evicted:
		s.stopping++
	default:
		s.running++
	}
}

func (s shown) trails(job jobs.Job) bool {
	stamp, progress := jobs.StampOf(job), job.Progress()
	switch {
	case stamp == events.Stamp{} || progress.Outcome != "":
		return false
	case stamp.Start:
		return !progress.Suspended && !s.admitted
	}
	return progress.Suspended && s.admitted && !s.evicted
}
