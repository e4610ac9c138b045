package migration

import (
	"encoding/json"
	"slices"
	"strings"
	"testing"

	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/docket-queue/docket/internal/api"
	"github.com/docket-queue/docket/test/e2e/story"
)

func TestCheck(t *testing.T) {
	s := story.Alone(t, story.Options{Config: withPods})
	s.Queue("q", 1)
	check := func(settings string, flags ...string) []string {
		return append([]string{"check", "--config", configFile(s, settings)}, flags...)
	}
	docket(s, 0, check(withPods), "Nothing stands in the way", "Docket honours all that is in use")
	docket(s, 0, check(withPods+"controller: {cacheSyncTimeout: 60}\n"), "Take care", "controller")
	docket(s, 2, check(withPods+"leaderElection: {leaderElect: false}\n"), "Configuration", "leaderElect")
	docket(s, 1, check("nonsense: true\n"), "nonsense")
	docket(s, 1, check(withPods, "-o", "yaml"), "use text or json")

	for _, name := range []string{"a", "b", "c", "d", "e"} {
		s.Submit(name, "q", 2, func(job *batchv1.Job) {
			job.Spec.Template.Spec.ResourceClaims = []corev1.PodResourceClaim{{Name: "gpu", ResourceClaimName: new("gpu")}}
		})
	}
	s.PodsRun(s.Join(story.Group{Name: "group", Queue: "q", Size: 1}, "group-0")...)
	s.Workload("e")
	s.CheckInvariants()
	s.Docket.Kill()
	docket(s, 0, uninstall("--webhooks-only"))
	unhooked(s)

	k := kueue{s}
	stray := &corev1.Pod{ObjectMeta: s.Meta("stray"), Spec: story.Template().Spec}
	stray.Spec.SchedulingGates = slices.Clone(gates)
	// It has no service, so the API server calls nothing.
	visibility := &unstructured.Unstructured{Object: map[string]any{
		"apiVersion": "apiregistration.k8s.io/v1",
		"kind":       "APIService",
		"metadata":   map[string]any{"name": "v1beta2.visibility." + api.Group},
		"spec": map[string]any{
			"group":                "visibility." + api.Group,
			"version":              "v1beta2",
			"groupPriorityMinimum": int64(100),
			"versionPriority":      int64(100),
		},
	}}
	s.Create(stray, visibility)
	lease, hooks := k.lease(), k.webhooks()
	s.Patch(
		definition(s, "cohorts"),
		`{"metadata": {"annotations": {"cert-manager.io/inject-ca-from": "a/b", "meta.helm.sh/release-name": "kueue"}}}`,
	)

	before := s.Workload("e").ResourceVersion
	docket(s, 6, check("namespace: elsewhere\n"), "Docket would not notice it", "Job "+s.Namespace+"/a, ", "/c and 2 more", "Take care")
	var report map[string][]struct{ Kind, Namespace, Name, Message string }
	s.Must(json.Unmarshal([]byte(docket(s, 6, check("", "-o", "json"))), &report))
	for _, want := range []struct{ list, kind, name, words string }{
		{"notes", "Lease", lease.Name, "scales its Deployment to 0"},
		{"notes", "ValidatingWebhookConfiguration", hooks.Name, "it is Kueue's"},
		{"notes", "APIService", visibility.GetName(), "deletes it"},
		{"notes", "CustomResourceDefinition", "cohorts." + api.Group, "cert-manager"},
		{"blockers", "Pod", "stray", "would never start it"},
		{"unhonoured", "Job", "e", "spec.template.spec.resourceClaims"},
		{"unhonoured", "Workload", "group", "add pod to integrations.frameworks"},
		{"notes", "CustomResourceDefinition", "cohorts." + api.Group, "Helm release kueue"},
	} {
		if !slices.ContainsFunc(report[want.list], func(f struct{ Kind, Namespace, Name, Message string }) bool {
			return f.Kind == want.kind && f.Name == want.name && strings.Contains(f.Message, want.words)
		}) {
			t.Errorf("the report lacks %+v: %+v", want, report)
		}
	}
	s.Must(story.Equal("the number of blockers", len(report["blockers"]), 1))
	s.Must(story.Equal("the Workload's version", s.Workload("e").ResourceVersion, before))

	s.Delete(stray)
	s.Delete(visibility)
	s.Delete(lease)
	s.Delete(hooks)
	s.Patch(definition(s, "cohorts"), `{"metadata": {"annotations": null}}`)
	s.Must(s.Docket.Start())
}
