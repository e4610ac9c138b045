package localcluster

import (
	"context"
	"errors"
	"fmt"
	"os/exec"
	"time"

	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/wait"
)

type controllerManager struct {
	cmd   *exec.Cmd
	ended chan struct{}
}

func (m *controllerManager) stop() {
	_ = m.cmd.Process.Kill() // fails only if it has ended
	<-m.ended
}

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
	if err == nil {
		err = c.awaitJobController(ctx, manager)
	}
	if err != nil {
		return false, fmt.Errorf("%s did not start: %w%s", controllerName, err, c.logTail(controllerName))
	}
	return true, nil
}

func (c *ControlPlane) spawnControllers() (*controllerManager, error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.stopped {
		return nil, errors.New("the control plane was stopped")
	}
	if c.controllers != nil {
		return c.controllers, nil
	}
	say(c.progress, "Starting %s", controllerName)
	path, log, err := c.prepare(controllerName, c.programs.controllerManager)
	if err != nil {
		return nil, err
	}
	cmd := exec.Command(path, "--kubeconfig="+c.Kubeconfig,
		"--controllers=job,cronjob,statefulset,garbagecollector,namespace,ttl-after-finished",
		"--leader-elect=false", "--secure-port=0", "--kube-api-qps=200", "--kube-api-burst=400")
	cmd.Stdout, cmd.Stderr, cmd.SysProcAttr = log, log, ownProcessGroup()
	if err := cmd.Start(); err != nil {
		return nil, err
	}
	manager := &controllerManager{cmd: cmd, ended: make(chan struct{})}
	go func() {
		_ = cmd.Wait() // its log says why
		close(manager.ended)
	}()
	c.controllers = manager
	return manager, nil
}

// awaitJobController waits until a suspended Job is given its condition.
func (c *ControlPlane) awaitJobController(ctx context.Context, manager *controllerManager) error {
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
	err = wait.PollUntilContextTimeout(ctx, 50*time.Millisecond, startTimeout, true, func(ctx context.Context) (bool, error) {
		select {
		case <-manager.ended:
			return false, errors.New("it exited")
		default:
		}
		job, err := jobs.Get(ctx, probe.Name, metav1.GetOptions{})
		return err == nil && len(job.Status.Conditions) > 0, err
	})
	if err != nil {
		return err
	}
	return jobs.Delete(ctx, probe.Name, metav1.DeleteOptions{PropagationPolicy: new(metav1.DeletePropagationBackground)})
}
