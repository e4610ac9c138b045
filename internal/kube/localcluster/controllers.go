package localcluster

import (
	"context"
	"errors"
	"fmt"

	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

// StartControllers starts the controllers for Jobs, CronJobs, StatefulSets,
// namespaces and garbage collection, and returns once the Job controller works.
// It returns false if there is no kube-controller-manager.
//
// Call it once the CRDs exist: the garbage collector looks for new kinds only
// every 30 seconds.
func (c *ControlPlane) StartControllers(ctx context.Context) (bool, error) {
	if c.programs.controllerManager == "" {
		return false, nil
	}
	manager, err := c.spawnControllers()
	if err != nil {
		return false, fmt.Errorf("%s did not start: %w", controllerName, err)
	}
	if err := c.awaitJobController(ctx, manager); err != nil {
		return false, manager.startError(err)
	}
	return true, nil
}

func (c *ControlPlane) spawnControllers() (*process, error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.stopped {
		return nil, errStopped
	}
	if c.controllers != nil {
		return c.controllers, nil
	}
	say(c.progress, "Starting %s", controllerName)
	manager, err := c.newProcess(controllerName, c.programs.controllerManager, map[string]string{
		"kubeconfig":     c.Kubeconfig,
		"controllers":    "job,cronjob,statefulset,garbagecollector,namespace,ttl-after-finished",
		"leader-elect":   "false",
		"secure-port":    "0",
		"kube-api-qps":   "200",
		"kube-api-burst": "400",
	})
	if err != nil {
		return nil, err
	}
	if err := manager.start(); err != nil {
		return nil, err
	}
	c.controllers = manager
	return manager, nil
}

// awaitJobController waits until a suspended Job is given its condition.
func (c *ControlPlane) awaitJobController(ctx context.Context, manager *process) error {
	jobs := c.client.BatchV1().Jobs(metav1.NamespaceSystem)
	probe, err := jobs.Create(ctx, &batchv1.Job{
		ObjectMeta: metav1.ObjectMeta{GenerateName: "controller-probe-"},
		Spec: batchv1.JobSpec{Suspend: new(true), Template: corev1.PodTemplateSpec{Spec: corev1.PodSpec{
			RestartPolicy: corev1.RestartPolicyNever,
			Containers:    []corev1.Container{{Name: "main", Image: "busybox"}},
		}}},
	}, metav1.CreateOptions{})
	if err != nil {
		return err
	}
	err = manager.await(ctx, func(ctx context.Context) error {
		job, err := jobs.Get(ctx, probe.Name, metav1.GetOptions{})
		if err == nil && len(job.Status.Conditions) == 0 {
			return errors.New("the Job controller has not seen a new Job")
		}
		return err
	})
	if err != nil {
		return err
	}
	return jobs.Delete(ctx, probe.Name, metav1.DeleteOptions{PropagationPolicy: new(metav1.DeletePropagationBackground)})
}
