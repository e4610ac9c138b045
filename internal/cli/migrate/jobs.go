package migrate

import (
	"context"
	"fmt"
	"slices"

	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/docket-queue/docket/internal/api"
	"github.com/docket-queue/docket/internal/api/v1beta2"
	"github.com/docket-queue/docket/internal/jobs"
	"github.com/docket-queue/docket/internal/jobs/jobrules"
)

const managedPods = api.ManagedKey + "=true"

var (
	podResource      = corev1.SchemeGroupVersion.WithResource("pods")
	workloadResource = v1beta2.GroupVersion.WithResource("workloads")
)

func resourceOfKind(kind jobrules.Kind) schema.GroupVersionResource {
	return kind.GVK.GroupVersion().WithResource(kind.Plural)
}

// suspendable returns the kinds that are started by one patch, enabled or not.
func suspendable(rules jobrules.Rules) []jobrules.Kind {
	return slices.DeleteFunc(slices.Clone(rules.Kinds), func(kind jobrules.Kind) bool {
		return (kind.Described == nil && kind.Framework != jobrules.JobFramework) || kind != rules.Kind(kind.GVK.Group, kind.GVK.Kind)
	})
}

// asJob reads an object of a suspendable kind.
func asJob(kind jobrules.Kind, o *object) (jobs.Job, error) {
	if kind.Described == nil {
		job, err := as[batchv1.Job](o)
		return jobs.Of(job), err
	}
	raw, err := o.MarshalJSON()
	if err != nil {
		return nil, err
	}
	return kind.Described.Decode(raw)
}

// as is for the built-in kinds, whose values the API server has checked.
func as[T any](o *object) (*T, error) {
	typed := new(T)
	if err := runtime.DefaultUnstructuredConverter.FromUnstructured(o.Object, typed); err != nil {
		return nil, fmt.Errorf("cannot read %s %s: %w", o.GetKind(), nameOf(o), err)
	}
	return typed, nil
}

// eachPod visits the pods that are queued and have neither ended nor been deleted.
func (c *Cluster) eachPod(ctx context.Context, visit func(*corev1.Pod)) error {
	return c.each(ctx, podResource, managedPods, func(o *object) error {
		pod, err := as[corev1.Pod](o)
		if err == nil && pod.DeletionTimestamp == nil && pod.Status.Phase != corev1.PodSucceeded && pod.Status.Phase != corev1.PodFailed {
			visit(pod)
		}
		return err
	})
}

// condition returns one of a Workload's, even if its spec is unreadable, or nil.
func condition(workload *object, conditionType string) map[string]any {
	status, _ := workload.Object["status"].(map[string]any)
	conditions, _ := status["conditions"].([]any)
	for _, item := range conditions {
		if c, _ := item.(map[string]any); c["type"] == conditionType {
			return c
		}
	}
	return nil
}

func is(workload *object, conditionType string) bool {
	return condition(workload, conditionType)["status"] == "True"
}
