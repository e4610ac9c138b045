package kueue

import (
	"encoding/json"
	"errors"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/client-go/kubernetes"
	"k8s.io/client-go/rest"
)

func deployment(name, image string, mount corev1.VolumeMount, args ...string) *appsv1.Deployment {
	d := &appsv1.Deployment{ObjectMeta: metav1.ObjectMeta{
		Namespace: "queues", Name: name, Labels: map[string]string{"control-plane": "controller-manager"},
	}}
	mount.Name = "settings"
	source := &corev1.ConfigMapVolumeSource{LocalObjectReference: corev1.LocalObjectReference{Name: "settings"}}
	d.Spec.Template.Spec = corev1.PodSpec{
		Containers: []corev1.Container{{Name: "manager", Image: image, Args: args, VolumeMounts: []corev1.VolumeMount{mount}}},
		Volumes:    []corev1.Volume{{Name: "settings", VolumeSource: corev1.VolumeSource{ConfigMap: source}}},
	}
	return d
}

var (
	settings = &corev1.ConfigMap{
		ObjectMeta: metav1.ObjectMeta{Namespace: "queues", Name: "settings"},
		Data: map[string]string{
			"c.yaml": "apiVersion: config.kueue.x-k8s.io/v1beta2\nkind: Configuration\nmanageJobsWithoutQueueName: true\n",
		},
	}
	asFile   = corev1.VolumeMount{MountPath: "/main.yaml", SubPath: "c.yaml"}
	asFolder = corev1.VolumeMount{MountPath: "/etc/kueue/"}
	other    = deployment("jobset", "example.com/kueue/jobset:v1", asFile, "--config=/main.yaml")
)

// clusterWith also has the ConfigMap settings.
func clusterWith(t *testing.T, deployments ...*appsv1.Deployment) kubernetes.Interface {
	list := &appsv1.DeploymentList{}
	for _, d := range deployments {
		list.Items = append(list.Items, *d)
	}
	routes := http.NewServeMux()
	for path, object := range map[string]runtime.Object{"/apis/apps/v1/deployments": list, "/api/v1/namespaces/queues/configmaps/settings": settings} {
		routes.HandleFunc(path, func(w http.ResponseWriter, _ *http.Request) {
			w.Header().Set("Content-Type", runtime.ContentTypeJSON)
			_ = json.NewEncoder(w).Encode(object)
		})
	}
	server := httptest.NewServer(routes)
	t.Cleanup(server.Close)
	return kubernetes.NewForConfigOrDie(&rest.Config{Host: server.URL})
}

func TestTheConfigurationIsThatOfTheContainer(t *testing.T) {
	const image = "example.com:5000/mirror/kueue:v0.19.2"
	for name, c := range map[string]struct {
		kueue              *appsv1.Deployment
		fromFile, withGate bool
	}{
		"a mounted file":   {deployment("k", image, asFile, "--config=/main.yaml", "--zap-log-level=2"), true, false},
		"a mounted folder": {deployment("k", image, asFolder, "-zap-log-level", "2", "-config", "/etc/kueue/c.yaml"), true, false},
		"gates as flags":   {deployment("k", image, asFile, "--config=/main.yaml", "--feature-gates=PartialAdmission=false"), true, true},
		"only gates":       {deployment("k", image, asFile, "--feature-gates", "PartialAdmission=false"), false, true},
		"nothing":          {deployment("k", image, asFile), false, false},
	} {
		found, err := Find(t.Context(), clusterWith(t, other, c.kueue))
		if err != nil {
			t.Fatalf("%s: %v", name, err)
		}
		if got := found.Config; got.ManageJobsWithoutQueueName != c.fromFile || got.Gate("PartialAdmission") == c.withGate ||
			got.Namespace != "queues" {
			t.Errorf("%s gives %+v", name, got)
		}
	}
}

func TestNothingIsGuessed(t *testing.T) {
	if _, err := Find(t.Context(), clusterWith(t, other)); !errors.Is(err, ErrNotFound) {
		t.Errorf("with no Kueue: %v", err)
	}
	a, b := deployment("a", "kueue", asFile, "--config=/elsewhere.yaml"), deployment("b", "kueue", asFile)
	for want, client := range map[string]kubernetes.Interface{
		"/elsewhere.yaml comes from no ConfigMap": clusterWith(t, a),
		"both queues/a and queues/b":              clusterWith(t, a, b),
	} {
		if _, err := Find(t.Context(), client); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}
