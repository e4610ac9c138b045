package kube

import (
	"context"
	"log/slog"
	"sync"
	"testing"

	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/kubernetes"

	"github.com/docket-queue/docket/internal/jobs"
	"github.com/docket-queue/docket/internal/kube/localcluster"
	"github.com/docket-queue/docket/internal/observe"
)

// slow takes no change until it is let go.
type slow struct {
	open  func()
	letGo chan struct{}
}

func (slow) Listed([]observe.Seen, string) {}
func (s slow) Changed(observe.Seen, bool)  { <-s.letGo }
func (s slow) Connected(open bool) {
	if open {
		s.open()
	}
}

func TestOnlyAWatchThatHasDeliveredAllIsCurrent(t *testing.T) {
	if testing.Short() {
		t.Skip("needs a control plane")
	}
	must := func(err error) {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
	}
	plane, err := localcluster.Start(t.Context(), localcluster.Options{Progress: t.Output()})
	must(err)
	defer func() { must(plane.Stop()) }()
	c, err := Connect(t.Context(), plane.Kubeconfig)
	must(err)
	admin, err := kubernetes.NewForConfig(plane.Config)
	must(err)
	opened := make(chan struct{})
	sink := slow{sync.OnceFunc(func() { close(opened) }), make(chan struct{})}
	go c.Watch(t.Context(), jobs.BatchJob, sink, slog.New(slog.DiscardHandler))
	<-opened

	_, err = admin.CoreV1().Namespaces().Create(
		t.Context(),
		&corev1.Namespace{ObjectMeta: metav1.ObjectMeta{Name: "team"}},
		metav1.CreateOptions{},
	)
	must(err)
	must(c.Current(t.Context())) // only another kind has changed

	_, err = admin.BatchV1().Jobs(
		"team",
	).Create(
		t.Context(),
		&batchv1.Job{ObjectMeta: metav1.ObjectMeta{Name: "train"}, Spec: batchv1.JobSpec{
			Template: corev1.PodTemplateSpec{
				Spec: corev1.PodSpec{
					RestartPolicy: corev1.RestartPolicyNever,
					Containers:    []corev1.Container{{Name: "main", Image: "none"}},
				},
			},
		}},
		metav1.CreateOptions{},
	)
	must(err)
	ctx, cancel := context.WithTimeout(t.Context(), 3*Settle)
	defer cancel()
	if c.Current(ctx) == nil {
		t.Error("it counts as current without the Job")
	}
	close(sink.letGo)
	must(c.Current(t.Context()))
}
