package cli_test

import (
	"context"
	"os"
	"strings"
	"testing"
	"time"

	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/wait"
	"k8s.io/client-go/kubernetes"

	"github.com/docket-queue/docket/internal/api"
	"github.com/docket-queue/docket/internal/kube/localcluster"
)

func TestReadsWhatRunLeaves(t *testing.T) {
	if testing.Short() {
		t.Skip("needs a control plane")
	}
	plane, err := localcluster.Start(t.Context(), localcluster.Options{Progress: t.Output()})
	check(t, err)
	t.Cleanup(func() { check(t, plane.Stop()) })
	client, err := kubernetes.NewForConfig(plane.Config)
	check(t, err)
	dir := t.TempDir()

	// runUntil submits a Job, and signals Docket once that has its Workload.
	runUntil := func(signal os.Signal, name string) {
		run := command(
			t,
			"run",
			"--install",
			"--kubeconfig",
			plane.Kubeconfig,
			"--data-dir",
			dir,
			"--http-addr",
			"0",
			"--webhook-addr",
			"127.0.0.1:0",
		)
		run.Stderr = t.Output()
		check(t, run.Start())
		defer func() { _, _ = run.Process.Signal(signal), run.Wait() }()
		check(
			t,
			wait.PollUntilContextTimeout(t.Context(), 100*time.Millisecond, 3*time.Minute, true, func(ctx context.Context) (bool, error) {
				// Both fail while Docket starts, and the first once the Job exists.
				_, _ = client.BatchV1().Jobs("default").Create(ctx, job(name), metav1.CreateOptions{})
				workloads, _ := client.RESTClient().Get().AbsPath("/apis/kueue.x-k8s.io/v1beta2/workloads").DoRaw(ctx)
				return strings.Contains(string(workloads), "job-"+name), nil
			}),
		)
		wantText(t, succeeds(t, "verify", "--data-dir", dir), "Verified") // while it runs
	}
	runUntil(os.Interrupt, "first")
	wantText(t, succeeds(t, "replay", "--data-dir", dir), "wait default/first LocalQueue missing does not exist")
	wantText(t, succeeds(t, "verify", "--data-dir", dir), "Verified")
	runUntil(os.Kill, "second")
	wantText(t, succeeds(t, "replay", "--data-dir", dir), "open default/first", "open default/second")
	wantText(t, succeeds(t, "verify", "--data-dir", dir), "Verified")
}

func job(name string) *batchv1.Job {
	return &batchv1.Job{
		ObjectMeta: metav1.ObjectMeta{Name: name, Labels: map[string]string{api.QueueLabel: "missing"}},
		Spec: batchv1.JobSpec{Suspend: new(true), Template: corev1.PodTemplateSpec{Spec: corev1.PodSpec{
			RestartPolicy: corev1.RestartPolicyNever,
			Containers:    []corev1.Container{{Name: "main", Image: "busybox"}},
		}}},
	}
}
