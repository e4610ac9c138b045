package deploy

import (
	"flag"
	"slices"
	"strings"
	"testing"

	rbacv1 "k8s.io/api/rbac/v1"
	"k8s.io/apimachinery/pkg/runtime"

	"github.com/docket-queue/docket/test/e2e/story"
)

var rewrite = flag.Bool("rewrite", false, "write deploy/manifests anew from the chart")

const manifestsHead = "# Made from the chart by: go test ./test/deploy -run TestManifests -rewrite\n" +
	"# See docs/guides/gitops.md.\n"

func TestManifestsAreCurrent(t *testing.T) {
	t.Parallel()
	s := &story.Story{T: t}
	for file, mode := range map[string]string{"docket.yaml": "manage", "observer.yaml": "observe"} {
		out, err := render(t, "--namespace=kueue-system", "--no-hooks", "--set=mode="+mode)
		s.Must(err)
		// Helm's versions differ in their blank lines.
		lines := slices.DeleteFunc(slices.Collect(strings.Lines(out)), func(line string) bool { return strings.TrimSpace(line) == "" })
		want, path := manifestsHead+strings.Join(lines, ""), root+"/deploy/manifests/"+file
		if *rewrite {
			write(path, want)
		}
		s.Must(story.Want(read(path) == want, "%s is out of date; run: go test ./test/deploy -run TestManifests -rewrite", path))
	}
}

func TestChartRendersTheSameEachTime(t *testing.T) {
	t.Parallel()
	s := &story.Story{T: t}
	for _, mode := range []string{"manage", "observe"} {
		args := []string{withDashboard, "--set=nats.tls.enabled=true,nats.replicas=3,mode=" + mode}
		out, err := render(t, args...)
		s.Must(err)
		s.Must(story.Equal("a second rendering", must(render(t, args...)), out))
		for _, o := range parse(out) {
			empty := o.Object["data"] == nil && o.Object["stringData"] == nil
			s.Must(story.Want(o.GetKind() != "Secret" || empty, "the Secret %s has data", o.GetName()))
		}
	}
}

func TestChartNeverTakesKueuesService(t *testing.T) {
	t.Parallel()
	const names = "internalCertManagement: {webhookServiceName: kueue-webhook-service, webhookSecretName: kueue-webhook-server-cert}"
	s := &story.Story{T: t}
	out, err := render(t, configuration(t, names))
	s.Must(err)
	s.Must(story.Contains(out, "--webhook-service=docket-webhook\n", "--webhook-secret=docket-webhook-cert\n"))
}

func TestObserverMayOnlyRead(t *testing.T) {
	t.Parallel()
	s := &story.Story{T: t}
	out, err := render(t, "--set=mode=observe")
	s.Must(err)
	var writes []string
	for _, o := range parse(out) {
		name := o.GetName()
		s.Must(story.Want(strings.HasPrefix(name, "docket-") && !strings.Contains(name, "actuator") && !strings.Contains(name, "webhook") &&
			o.GetAnnotations()["helm.sh/hook"] == "", "an observer has the %s %s", o.GetKind(), name))
		var role rbacv1.Role
		if strings.HasSuffix(o.GetKind(), "Role") {
			s.Must(runtime.DefaultUnstructuredConverter.FromUnstructured(o.Object, &role))
		}
		for _, rule := range role.Rules {
			for _, verb := range rule.Verbs {
				if !slices.Contains([]string{"get", "list", "watch"}, verb) {
					writes = append(writes, strings.Join(slices.Concat([]string{verb}, rule.Resources, rule.ResourceNames), " "))
				}
			}
		}
	}
	slices.Sort(writes)
	s.Must(story.Equal("the writes", strings.Join(slices.Compact(writes), ", "),
		"create subjectaccessreviews, create tokenreviews, update secrets "+passwords))
}
