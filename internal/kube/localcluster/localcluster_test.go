package localcluster

import (
	"context"
	"os"
	"testing"
	"time"

	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/wait"
)

func eventually(t *testing.T, what string, probe func() bool) {
	t.Helper()
	err := wait.PollUntilContextTimeout(t.Context(), 20*time.Millisecond, 2*time.Minute, true,
		func(context.Context) (bool, error) { return probe(), nil })
	if err != nil {
		t.Fatalf("never happened: %s", what)
	}
}

func TestJobRunsAndIsCollected(t *testing.T) {
	if testing.Short() {
		t.Skip("needs a control plane")
	}
	// Start would fail if it heeded this.
	t.Setenv("KUBECONFIG", t.TempDir())
	ctx := t.Context()
	c, err := Start(ctx, Options{Progress: t.Output()})
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() {
		if err := c.Stop(); err != nil {
			t.Error(err)
		}
		if _, err := os.Stat(c.dir); !os.IsNotExist(err) {
			t.Errorf("Stop left %s behind", c.dir)
		}
	})
	if started, err := c.StartControllers(ctx); err != nil {
		t.Fatal(err)
	} else if !started {
		t.Skip("needs kube-controller-manager")
	}
	go c.RunNodes(ctx)

	jobs := c.client.BatchV1().Jobs("default")
	_, err = jobs.Create(ctx, &batchv1.Job{
		ObjectMeta: metav1.ObjectMeta{Name: "train"},
		Spec: batchv1.JobSpec{Parallelism: new(int32(2)), Template: corev1.PodTemplateSpec{Spec: corev1.PodSpec{
			RestartPolicy: corev1.RestartPolicyNever,
			Containers:    []corev1.Container{{Name: "main", Image: "busybox"}},
		}}},
	}, metav1.CreateOptions{})
	if err != nil {
		t.Fatal(err)
	}
	eventually(t, "both pods are ready", func() bool {
		job, err := jobs.Get(ctx, "train", metav1.GetOptions{})
		return err == nil && job.Status.Ready != nil && *job.Status.Ready == 2
	})
	if err := jobs.Delete(ctx, "train", metav1.DeleteOptions{PropagationPolicy: new(metav1.DeletePropagationBackground)}); err != nil {
		t.Fatal(err)
	}
	eventually(t, "the pods are gone", func() bool {
		pods, err := c.client.CoreV1().Pods("default").List(ctx, metav1.ListOptions{})
		return err == nil && len(pods.Items) == 0
	})
}
