package migrate

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	appsv1 "k8s.io/api/apps/v1"
	coordinationv1 "k8s.io/api/coordination/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/utils/ptr"

	"github.com/docket-queue/docket/internal/api/v1beta2"
	"github.com/docket-queue/docket/internal/kube/install"
	"github.com/docket-queue/docket/internal/kube/lease"
)

var (
	deploymentResource = appsv1.SchemeGroupVersion.WithResource("deployments")
	localQueueResource = v1beta2.GroupVersion.WithResource("localqueues")
)

// stage also reports whether Kueue holds its Lease.
func (s *Switch) stage(ctx context.Context) (stage lease.Stage, kueueLeads bool, err error) {
	at := s.record.Lease
	found, err := s.core.CoordinationV1().Leases(at.Namespace).Get(ctx, at.Name, metav1.GetOptions{})
	if err != nil {
		return "", false, unlessGone(err)
	}
	return lease.StageOf(found), install.KueueRunning(found, time.Now()), nil
}

func (s *Switch) setStage(ctx context.Context, want lease.Stage) error {
	if stage, _, err := s.stage(ctx); err != nil || stage == want {
		return err
	}
	at, value := s.record.Lease, "null"
	if want != "" {
		value = fmt.Sprintf("%q", want)
	}
	leases := s.core.CoordinationV1().Leases(at.Namespace)
	patch := fmt.Appendf(nil, `{"metadata": {"annotations": {%q: %s}}}`, lease.StageAnnotation, value)
	_, err := leases.Patch(ctx, at.Name, types.MergePatchType, patch, metav1.PatchOptions{})
	if apierrors.IsNotFound(err) {
		meta := metav1.ObjectMeta{Name: at.Name, Annotations: map[string]string{lease.StageAnnotation: string(want)}}
		_, err = leases.Create(ctx, &coordinationv1.Lease{ObjectMeta: meta}, metav1.CreateOptions{})
	}
	if err != nil {
		return fmt.Errorf("cannot annotate Lease %s: %w", at, err)
	}
	return nil
}

func (s *Switch) kueueDeployment(ctx context.Context) (*appsv1.Deployment, error) {
	return s.core.AppsV1().Deployments(s.record.Deployment.Namespace).Get(ctx, s.record.Deployment.Name, metav1.GetOptions{})
}

func replicasOf(d *appsv1.Deployment) int32 { return ptr.Deref(d.Spec.Replicas, 1) }

// scaleKueue leaves alone a Kueue that is to run, and does.
func (s *Switch) scaleKueue(ctx context.Context, replicas int32) error {
	d, err := s.kueueDeployment(ctx)
	if err == nil && (replicasOf(d) == 0) != (replicas == 0) {
		patch := fmt.Appendf(nil, `{"spec": {"replicas": %d}}`, replicas)
		_, err = s.core.AppsV1().Deployments(d.Namespace).Patch(ctx, d.Name, types.MergePatchType, patch, metav1.PatchOptions{})
	}
	if err != nil {
		return fmt.Errorf("cannot scale Deployment %s: %w", s.record.Deployment, err)
	}
	return nil
}

// hooked reports whether Docket's own webhooks are installed, and not only that of a Docket that stands by.
func (s *Switch) hooked(ctx context.Context) (bool, error) {
	client := s.core.AdmissionregistrationV1()
	if _, err := client.MutatingWebhookConfigurations().Get(ctx, install.MutatingName, metav1.GetOptions{}); err != nil {
		return false, unlessGone(err)
	}
	validating, err := client.ValidatingWebhookConfigurations().Get(ctx, install.ValidatingName, metav1.GetOptions{})
	if err != nil {
		return false, unlessGone(err)
	}
	return !install.StandsBy(validating), nil
}

// docketServes reports whether Docket's own webhooks are installed and answer. In doubt they do not.
func (s *Switch) docketServes(ctx context.Context) bool {
	if hooked, _ := s.hooked(ctx); !hooked {
		return false
	}
	runs, _ := s.docketRuns(ctx)
	return runs
}

const probeName = "docket-switch-probe"

// awaitWork makes a LocalQueue that leads nowhere, and waits for its status. Only a manager
// that has read the cluster and may write to it gives it one; under Docket that takes all three services.
func (s *Switch) awaitWork(ctx context.Context, manager string) error {
	queues := s.objects.Resource(localQueueResource).Namespace(s.record.Deployment.Namespace)
	probe := &object{Object: map[string]any{"spec": map[string]any{"clusterQueue": probeName}}}
	probe.SetGroupVersionKind(v1beta2.GroupVersion.WithKind("LocalQueue"))
	probe.SetName(probeName)
	remove := func(ctx context.Context) error {
		return unlessGone(queues.Delete(ctx, probeName, metav1.DeleteOptions{}))
	}
	if err := s.await(ctx, "the API server", remove); err != nil { // an earlier one may have the other's status
		return err
	}
	err := s.await(ctx, manager+" to work", func(ctx context.Context) error {
		live, err := queues.Get(ctx, probeName, metav1.GetOptions{})
		if apierrors.IsNotFound(err) {
			live, err = queues.Create(ctx, probe, metav1.CreateOptions{})
		}
		if refusedByPolicy(err) {
			s.say("      A policy of this cluster refuses the LocalQueue that would show that %s works: %v", manager, err)
			return nil
		} else if err != nil {
			return err
		}
		if conditions, _, _ := unstructured.NestedSlice(live.Object, "status", "conditions"); len(conditions) == 0 {
			return errors.New("it has not given a new LocalQueue a status; see its log")
		}
		return nil
	})
	return errors.Join(err, remove(ctx))
}

func refusedByPolicy(err error) bool {
	return err != nil && (apierrors.IsForbidden(err) || strings.Contains(err.Error(), " denied "))
}
