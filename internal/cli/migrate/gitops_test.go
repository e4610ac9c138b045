package migrate

import (
	"fmt"
	"testing"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/yaml"
)

func TestSyncerOf(t *testing.T) {
	for metadata, want := range map[string]string{
		`{labels: {app.kubernetes.io/instance: kueue}, managedFields: [{manager: helm}]}`:               "<nil>",
		`{labels: {app.kubernetes.io/instance: kueue}, managedFields: [{manager: argocd-controller}]}`:  "Argo CD's Application kueue",
		`{labels: {argocd.argoproj.io/instance: kueue}}`:                                                "Argo CD's Application kueue",
		`{annotations: {argocd.argoproj.io/tracking-id: "team_kueue:apps/Deployment:a/b"}}`:             "Argo CD's Application team/kueue",
		`{labels: {kustomize.toolkit.fluxcd.io/name: infra, kustomize.toolkit.fluxcd.io/namespace: a}}`: "Flux's Kustomization a/infra",
		`{managedFields: [{manager: helm-controller}]}`:                                                 "Flux's HelmRelease",
	} {
		var o metav1.ObjectMeta
		if err := yaml.Unmarshal([]byte(metadata), &o); err != nil {
			t.Fatal(err)
		}
		if got := fmt.Sprint(syncerOf(&o)); got != want {
			t.Errorf("%s: got %s, want %s", metadata, got, want)
		}
	}
}
