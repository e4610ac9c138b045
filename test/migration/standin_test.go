package migration

import (
	"context"
	"encoding/json"
	"encoding/pem"
	"errors"
	"net/http"
	"net/http/httptest"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	admissionreview "k8s.io/api/admission/v1"
	admissionv1 "k8s.io/api/admissionregistration/v1"
	appsv1 "k8s.io/api/apps/v1"
	batchv1 "k8s.io/api/batch/v1"
	coordinationv1 "k8s.io/api/coordination/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/docket-queue/docket/internal/api"
	"github.com/docket-queue/docket/internal/api/v1beta2"
	"github.com/docket-queue/docket/internal/kube/lease"
	"github.com/docket-queue/docket/test/e2e/story"
)

// stockConfig has the settings of Kueue's manifests that Docket has no use for.
const stockConfig = `apiVersion: config.kueue.x-k8s.io/v1beta2
kind: Configuration
controller: {groupKindConcurrency: {Job.batch: 5}}
clientConnection: {qps: 300, burst: 500}
` + withPods

// standIn is Kueue's installation. While its Deployment has replicas it holds the Lease,
// suspends new Jobs and gives LocalQueues a status. It admits nothing.
type standIn struct {
	client client.Client
	// broken keeps it from starting.
	broken, up atomic.Bool

	deployment *appsv1.Deployment
	lease      *coordinationv1.Lease
	secret     *corev1.Secret
	mutating   *admissionv1.MutatingWebhookConfiguration
	validating *admissionv1.ValidatingWebhookConfiguration
	visibility *unstructured.Unstructured
}

func installStandIn(tb testing.TB, c client.Client) *standIn {
	tb.Helper()
	k := &standIn{client: c}
	server := httptest.NewTLSServer(k)
	named := func(name string) metav1.ObjectMeta {
		labels := map[string]string{"app.kubernetes.io/name": "kueue", "control-plane": "controller-manager"}
		return metav1.ObjectMeta{Namespace: "kueue-system", Name: name, Labels: labels}
	}
	at := func(path string) admissionv1.WebhookClientConfig {
		ca := pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: server.Certificate().Raw})
		return admissionv1.WebhookClientConfig{URL: new(server.URL + path), CABundle: ca}
	}
	creates := func(group, version, resource string) []admissionv1.RuleWithOperations {
		rule := admissionv1.Rule{APIGroups: []string{group}, APIVersions: []string{version}, Resources: []string{resource}}
		return []admissionv1.RuleWithOperations{{Operations: []admissionv1.OperationType{admissionv1.Create}, Rule: rule}}
	}
	none, v1, flavors := new(admissionv1.SideEffectClassNone), []string{"v1"}, creates(api.Group, "v1beta2", "resourceflavors")
	k.mutating = &admissionv1.MutatingWebhookConfiguration{
		ObjectMeta: metav1.ObjectMeta{Name: "kueue-mutating-webhook-configuration"},
		Webhooks: []admissionv1.MutatingWebhook{
			{
				Name: "mresourceflavor.kb.io", ClientConfig: at("/mutate-kueue-x-k8s-io-v1beta2-resourceflavor"), Rules: flavors,
				SideEffects: none, AdmissionReviewVersions: v1,
			},
			{
				Name:                    "mjob.kb.io",
				ClientConfig:            at(jobsPath),
				Rules:                   creates("batch", "v1", "jobs"),
				SideEffects:             none,
				AdmissionReviewVersions: v1,
				ObjectSelector: &metav1.LabelSelector{
					MatchExpressions: []metav1.LabelSelectorRequirement{{Key: api.QueueLabel, Operator: metav1.LabelSelectorOpExists}},
				},
			},
		},
	}
	k.validating = &admissionv1.ValidatingWebhookConfiguration{
		ObjectMeta: metav1.ObjectMeta{Name: "kueue-validating-webhook-configuration"},
		Webhooks: []admissionv1.ValidatingWebhook{{
			Name: "vresourceflavor.kb.io", ClientConfig: at("/validate-kueue-x-k8s-io-v1beta2-resourceflavor"), Rules: flavors,
			SideEffects: none, AdmissionReviewVersions: v1,
		}},
	}
	k.deployment = &appsv1.Deployment{ObjectMeta: named("kueue-controller-manager")}
	k.deployment.Spec = appsv1.DeploymentSpec{
		Replicas: new(int32(2)), Selector: &metav1.LabelSelector{MatchLabels: k.deployment.Labels},
		Template: corev1.PodTemplateSpec{ObjectMeta: metav1.ObjectMeta{Labels: k.deployment.Labels}, Spec: corev1.PodSpec{
			Containers: []corev1.Container{{
				Name: "manager", Image: "kueue", Args: []string{"--config=/etc/kueue/config.yaml"},
				VolumeMounts: []corev1.VolumeMount{{Name: "config", MountPath: "/etc/kueue"}},
			}},
			Volumes: []corev1.Volume{{Name: "config", VolumeSource: corev1.VolumeSource{
				ConfigMap: &corev1.ConfigMapVolumeSource{LocalObjectReference: corev1.LocalObjectReference{Name: "kueue-manager-config"}},
			}}},
		}},
	}
	k.lease = &coordinationv1.Lease{ObjectMeta: named("c1f6bfd2.kueue.x-k8s.io")}
	k.secret = &corev1.Secret{ObjectMeta: named("kueue-webhook-server-cert"), Data: map[string][]byte{"ca.key": []byte("Kueue's")}}
	k.visibility = localAPIService()
	objects := []client.Object{
		&corev1.ConfigMap{ObjectMeta: named("kueue-manager-config"), Data: map[string]string{"config.yaml": stockConfig}},
		k.deployment, k.lease, k.secret, k.mutating, k.validating, k.visibility,
	}
	for _, o := range objects {
		if err := c.Create(tb.Context(), o, client.FieldOwner("kueue-manifests")); err != nil {
			tb.Fatal(err)
		}
	}
	var running sync.WaitGroup
	running.Go(func() {
		for ctx := tb.Context(); ctx.Err() == nil; time.Sleep(100 * time.Millisecond) {
			_ = k.reconcile(ctx) // the next round tries again
		}
	})
	tb.Cleanup(func() {
		running.Wait()
		server.Close()
		record := &corev1.ConfigMap{ObjectMeta: recordMeta}
		for _, o := range []client.Object{objects[0], k.deployment, k.lease, k.secret, k.mutating, k.validating, record} {
			_ = c.Delete(context.Background(), o) // some are gone
		}
	})
	return k
}

// localAPIService has no Service, so the API server calls nothing.
func localAPIService() *unstructured.Unstructured {
	return &unstructured.Unstructured{Object: map[string]any{
		"apiVersion": "apiregistration.k8s.io/v1",
		"kind":       "APIService",
		"metadata":   map[string]any{"name": "v1beta2." + api.VisibilityGroup},
		"spec": map[string]any{
			"group": api.VisibilityGroup, "version": "v1beta2", "groupPriorityMinimum": int64(100), "versionPriority": int64(100),
		},
	}}
}

var recordMeta = metav1.ObjectMeta{Namespace: metav1.NamespaceSystem, Name: "docket-switch"}

const jobsPath = "/mutate-batch-v1-job"

func (k *standIn) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	var review admissionreview.AdmissionReview
	if err := json.NewDecoder(r.Body).Decode(&review); err != nil || !k.up.Load() {
		http.Error(w, "Kueue does not run", http.StatusServiceUnavailable)
		return
	}
	answer := &admissionreview.AdmissionResponse{UID: review.Request.UID, Allowed: true}
	if r.URL.Path == jobsPath {
		answer.PatchType = new(admissionreview.PatchTypeJSONPatch)
		answer.Patch = []byte(`[{"op": "add", "path": "/spec/suspend", "value": true}]`)
	}
	_ = json.NewEncoder(w).Encode(admissionreview.AdmissionReview{TypeMeta: review.TypeMeta, Response: answer})
}

func (k *standIn) reconcile(ctx context.Context) error {
	d, held, queues := &appsv1.Deployment{}, &coordinationv1.Lease{}, &v1beta2.LocalQueueList{}
	err := errors.Join(k.client.Get(ctx, client.ObjectKeyFromObject(k.deployment), d),
		k.client.Get(ctx, client.ObjectKeyFromObject(k.lease), held))
	if err != nil {
		return err
	}
	replicas, holder := *d.Spec.Replicas, "kueue-0"
	if replicas == 0 || k.broken.Load() {
		replicas, holder = 0, ""
	}
	k.up.Store(replicas > 0)
	if d.Status.ObservedGeneration != d.Generation || d.Status.Replicas != replicas {
		d.Status = appsv1.DeploymentStatus{
			ObservedGeneration: d.Generation, Replicas: replicas, ReadyReplicas: replicas, AvailableReplicas: replicas,
		}
		err = k.client.Status().Update(ctx, d)
	}
	if held.Spec.HolderIdentity == nil || *held.Spec.HolderIdentity != holder {
		held.Spec = coordinationv1.LeaseSpec{
			HolderIdentity: &holder, LeaseDurationSeconds: new(int32(3600)), RenewTime: new(metav1.NowMicro()),
		}
		return errors.Join(err, k.client.Update(ctx, held))
	}
	if replicas > 0 {
		err = errors.Join(err, k.client.List(ctx, queues, client.InNamespace(d.Namespace)))
	}
	for i := range queues.Items {
		queues.Items[i].Status.Conditions = conditions(condition(api.ConditionActive, false, "ClusterQueueDoesNotExist"))
		err = errors.Join(err, k.client.Status().Update(ctx, &queues.Items[i]))
	}
	return err
}

func (k *standIn) stage(ctx context.Context) lease.Stage {
	held := &coordinationv1.Lease{}
	_ = k.client.Get(ctx, client.ObjectKeyFromObject(k.lease), held) // then it has none
	return lease.StageOf(held)
}

// submissions is what became of a stream of queued Jobs.
type submissions struct {
	sent, refused, unqueued int
	// refusing is the time from each first refusal's submission to the next acceptance, summed.
	refusing time.Duration
}

// submit sends dry runs of a queued Job until stop is called.
func submit(ctx context.Context, c client.Client, namespace string) (stop func() submissions) {
	ctx, cancel := context.WithCancel(ctx)
	result := make(chan submissions, 1)
	go func() {
		var seen submissions
		for ctx.Err() == nil {
			began := time.Now()
			job := &batchv1.Job{
				ObjectMeta: metav1.ObjectMeta{Namespace: namespace, Name: "probe", Labels: map[string]string{api.QueueLabel: "main"}},
				Spec:       batchv1.JobSpec{Template: story.Template()},
			}
			err := c.Create(context.WithoutCancel(ctx), job, client.DryRunAll)
			time.Sleep(50 * time.Millisecond)
			seen.sent++
			if err != nil {
				seen.refused, seen.refusing = seen.refused+1, seen.refusing+time.Since(began)
			} else if !story.Suspended(job) {
				seen.unqueued++
			}
		}
		result <- seen
	}()
	return func() submissions {
		cancel()
		return <-result
	}
}
