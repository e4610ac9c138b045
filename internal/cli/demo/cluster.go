package demo

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"strconv"

	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/meta"
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/yaml"
	"k8s.io/client-go/dynamic"
	batchclient "k8s.io/client-go/kubernetes/typed/batch/v1"
	coreclient "k8s.io/client-go/kubernetes/typed/core/v1"
	"k8s.io/client-go/rest"
	"k8s.io/client-go/util/retry"

	"github.com/docket-queue/docket/internal/api"
)

const (
	// namespace holds all of the scenes' Jobs.
	namespace = metav1.NamespaceDefault
	gpu       = "nvidia.com/gpu"
)

// cluster does to the control plane what a user and the nodes would.
type cluster struct {
	config         *rest.Config
	objects        dynamic.Interface
	jobs           batchclient.JobInterface
	pods           coreclient.PodInterface
	hasControllers bool
	created        []types.UID // by create
}

func newCluster(config *rest.Config, hasControllers bool) (*cluster, error) {
	objects, objectsErr := dynamic.NewForConfig(config)
	batch, batchErr := batchclient.NewForConfig(config)
	core, coreErr := coreclient.NewForConfig(config)
	if err := cmp.Or(objectsErr, batchErr, coreErr); err != nil {
		return nil, err
	}
	return &cluster{
		config: config, objects: objects, jobs: batch.Jobs(namespace), pods: core.Pods(namespace), hasControllers: hasControllers,
	}, nil
}

func (c *cluster) create(ctx context.Context, manifests []byte) error {
	documents := yaml.NewYAMLToJSONDecoder(bytes.NewReader(manifests))
	for {
		var o unstructured.Unstructured
		if err := documents.Decode(&o); errors.Is(err, io.EOF) {
			return nil
		} else if err != nil {
			return err
		}
		plural, _ := meta.UnsafeGuessKindToResource(o.GroupVersionKind())
		made, err := c.objects.Resource(
			plural,
		).Namespace(
			o.GetNamespace(),
		).Create(
			ctx,
			&o,
			metav1.CreateOptions{FieldValidation: metav1.FieldValidationStrict},
		)
		if err != nil {
			return fmt.Errorf("cannot create %s %s: %w", o.GetKind(), o.GetName(), err)
		}
		c.created = append(c.created, made.GetUID())
	}
}

// submit leaves suspending the Job, and noting its user, to Docket's webhook.
func (c *cluster) submit(ctx context.Context, j job) error {
	var o batchv1.Job
	if err := yaml.UnmarshalStrict(jobManifest, &o); err != nil {
		return err
	}
	o.Name, o.GenerateName, o.Labels[api.QueueLabel] = j.name, "", j.queue
	if j.class != "" {
		o.Labels[api.PriorityClassLabel] = j.class
	}
	if j.limit != 0 {
		o.Labels[api.MaxExecTimeLabel] = strconv.Itoa(int(j.limit.Seconds()))
	}
	o.Spec.Template.Spec.Containers[0].Resources.Limits[gpu] = *resource.NewQuantity(j.gpus, resource.DecimalSI)
	config := rest.CopyConfig(c.config)
	config.Impersonate = rest.ImpersonationConfig{UserName: j.user, Groups: []string{"system:masters"}}
	asUser, err := batchclient.NewForConfig(config)
	if err != nil {
		return err
	}
	if _, err := asUser.Jobs(namespace).Create(ctx, &o, metav1.CreateOptions{}); err != nil {
		return fmt.Errorf("cannot submit Job %s: %w", j.name, err)
	}
	return nil
}

func (c *cluster) list(ctx context.Context) (map[string]*batchv1.Job, error) {
	list, err := c.jobs.List(ctx, metav1.ListOptions{})
	if err != nil {
		return nil, err
	}
	jobs := map[string]*batchv1.Job{}
	for i, j := range list.Items {
		jobs[j.Name] = &list.Items[i]
	}
	return jobs, nil
}

func (c *cluster) runs(j *batchv1.Job) bool {
	return !suspended(j) && (!c.hasControllers || (j.Status.Ready != nil && *j.Status.Ready > 0))
}

// end makes a running Job succeed.
func (c *cluster) end(ctx context.Context, name string) error {
	return retry.RetryOnConflict(retry.DefaultBackoff, func() error {
		if c.hasControllers {
			return c.endPods(ctx, name)
		}
		return c.complete(ctx, name)
	})
}

// endPods does a kubelet's part, and leaves the rest to the Job controller.
func (c *cluster) endPods(ctx context.Context, job string) error {
	pods, err := c.pods.List(
		ctx,
		metav1.ListOptions{LabelSelector: batchv1.JobNameLabel + "=" + job, FieldSelector: "status.phase=Running"},
	)
	if err != nil {
		return err
	}
	for _, pod := range pods.Items {
		pod.Status.Phase, pod.Status.Conditions = corev1.PodSucceeded, nil
		if _, err := c.pods.UpdateStatus(ctx, &pod, metav1.UpdateOptions{}); err != nil {
			return err
		}
	}
	return nil
}

// complete does the Job controller's part.
func (c *cluster) complete(ctx context.Context, name string) error {
	j, err := c.jobs.Get(ctx, name, metav1.GetOptions{})
	if err != nil {
		return err
	}
	now := metav1.Now()
	j.Status = batchv1.JobStatus{StartTime: &now, CompletionTime: &now, Succeeded: 1, Conditions: []batchv1.JobCondition{
		{Type: batchv1.JobSuccessCriteriaMet, Status: corev1.ConditionTrue},
		{Type: batchv1.JobComplete, Status: corev1.ConditionTrue},
	}}
	_, err = c.jobs.UpdateStatus(ctx, j, metav1.UpdateOptions{})
	return err
}
