package deploy

import (
	"encoding/json"
	"os"
	"reflect"
	"regexp"
	"strings"
	"testing"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/docket-queue/docket/internal/api/config"
	"github.com/docket-queue/docket/test/e2e/story"
)

func render(t *testing.T, args ...string) (string, error) {
	return runTool(
		tool(t, "helm", "kubernetes-helm"),
		nil,
		append([]string{"template", "docket", chart, "--namespace=queues", "--kube-version=1.34.0"}, args...)...)
}

func TestBadValuesNameTheCure(t *testing.T) {
	t.Parallel()
	s := &story.Story{T: t}
	for value, want := range map[string]string{
		"--set=ingest.replicaz=1":                                   "replicaz",
		"--set=mode=watch":                                          "observe",
		"--set=mode=observe,fullnameOverride=kueue":                 "fullnameOverride: docket",
		"--set=maxWaiting=-1":                                       "maxWaiting",
		"--set=raiseFormat=3":                                       "raiseFormat",
		"--set=nats.replicas=2":                                     "replicas",
		"--set=nats.url=nats://me:secret@nats.test":                 "url",
		"--set=controllerManager.replicas=2":                        "set image, ingest",
		"--set=enableKueueViz=true":                                 "does not honour",
		"--set=enableCertManager=true":                              "internalCertManagement.enable: false",
		"--set=ingest.hostNetwork=true":                             "nats.networkPolicy",
		"--set=nats.tls.existingSecret=mine":                        "nats.tls.enabled",
		"--set=nats.tls.clientSecret=mine":                          "set nats.url",
		"--set=nats.url=nats.test,nats.tls.enabled=true":            "nats.tls.existingSecret",
		"--set=metrics.alertRules=alerts.yaml":                      "--set-file",
		configuration(t, "["):                                       "is not a YAML object",
		configuration(t, "namespace: kueue-system"):                 "--namespace kueue-system",
		configuration(t, "integrations: {externalFrameworks: [A]}"): "Kind.version.group",
	} {
		_, err := render(t, value)
		if err != nil { // without the command line, which has the words too
			s.Must(story.Contains(strings.SplitN(err.Error(), "\n", 2)[1], want))
		}
		s.Must(story.Want(err != nil, "%s was accepted", value))
	}
}

// These need what the test's cluster lacks, or have no effect on a process.
func TestValuesReachTheirObjects(t *testing.T) {
	t.Parallel()
	s := &story.Story{T: t}
	const body = "internalCertManagement: {enable: false}\ncontroller: {cacheSyncTimeout: 120000000000} # as it is\n" +
		"integrations: {frameworks: [deployment], externalFrameworks: [Policy.v1.example.com, Batch.v1.example.com]}\n"
	out, err := render(
		t,
		configuration(t, body),
		"--set=fullnameOverride=q,enableCertManager=true,nats.replicas=3,nats.storage.className=fast,imagePullSecrets[0].name=pull",
		"--set=scheduler.nodeSelector.pool=system,scheduler.podAnnotations.a=b,actuator.replicas=1,podSecurityContext.runAsUser=null,history.keepSize=2Gi,raiseFormat=2",
		`--set-json=actuator.extraRules=[{"apiGroups":["x"],"resources":["extras"],"verbs":["get"]}]`,
	)
	s.Must(err)
	objects := map[string]string{}
	for _, o := range parse(out) {
		objects[o.GetKind()+" "+o.GetName()] = string(must(json.Marshal(o)))
		if text, _, _ := unstructured.NestedString(o.Object, "data", "config.yaml"); text != "" {
			s.Must(story.Contains(text, body))
		}
	}
	defaults := config.Default("queues")
	for name, words := range map[string][]string{
		"ConfigMap q-config":         {"config.yaml"},
		"Certificate q-webhook":      {`"q-webhook.queues.svc"`, `"secretName":"q-webhook-cert"`, `"issuerRef":{"name":"q-webhook-ca"}`},
		"Deployment q-ingest":        {`"mountPath":"` + defaults.Webhook.CertDir + `"`, `"secretName":"q-webhook-cert"`, `"--max-waiting=200000"`, `"--raise-format=2"`},
		"Deployment q-scheduler":     {`"pool":"system"`, `"a":"b"`, `"name":"pull"`, "--keep-history-size=2Gi", `"divisor":"1Mi"`, "$(MEMORY_LIMIT_MIB)000000"},
		"ClusterRole q-ingest":       {`"policies"`, `"batches"`, defaults.LeaderElection.ResourceName},
		"ClusterRole q-actuator":     {`"extras"`, `"pods/status"`},
		"StatefulSet q-nats":         {`"storageClassName":"fast"`},
		"PodDisruptionBudget q-nats": {`"maxUnavailable":1`},
	} {
		s.Must(story.Contains(objects[name], words...))
	}
	s.Must(story.Want(objects["PodDisruptionBudget q-actuator"] == "", "a single replica has a budget"))
	s.Must(story.Want(!strings.Contains(out, "runAsUser"), "runAsUser cannot be left to the cluster"))
}

func TestChartCanBeASubchart(t *testing.T) {
	t.Parallel()
	s, parent := &story.Story{T: t}, t.TempDir()
	s.Must(os.CopyFS(parent+"/charts/docket", os.DirFS(chart)))
	write(parent+"/Chart.yaml", `{apiVersion: v2, name: platform, version: 1.0.0,
dependencies: [{name: docket, version: "*", alias: queueing, condition: queueing.enabled}]}`)
	write(parent+"/values.yaml", `{global: {team: ml},
queueing: {enabled: true, fullnameOverride: docket, mutatingWebhook: {reinvocationPolicy: IfNeeded}}}`)
	out, err := runTool(
		tool(t, "helm", "kubernetes-helm"),
		nil,
		"template",
		"docket",
		parent,
		"--namespace=queues",
		"--kube-version=1.34.0",
	)
	s.Must(err)
	s.Must(story.Want(reflect.DeepEqual(parse(out), parse(must(render(t)))), "as a subchart it gives other objects:\n%s", out))
}

// The images should be of the versions that the tests run.
func TestImagesFollowGoMod(t *testing.T) {
	s := &story.Story{T: t}
	version := func(pattern string) string {
		return regexp.MustCompile(pattern).FindStringSubmatch(read(root + "/go.mod"))[1]
	}
	nats := version(`nats-server/v2 v(\d+\.\d+\.\d+)`) + "-alpine"
	s.Must(story.Contains(read(chart+"/values.yaml"), "tag: "+nats))
	s.Must(story.Contains(read(root+"/deploy/compose/services.yaml"), "image: nats:"+nats))
	s.Must(story.Contains(read(root+"/Dockerfile"), "golang:"+version(`(?m)^go (\d+\.\d+)`)))
}

func TestRightsToNodesFollowTheGate(t *testing.T) {
	t.Parallel()
	for body, want := range map[string]bool{"": true, "featureGates: {TopologyAwareScheduling: false}": false} {
		out, err := render(t, configuration(t, "integrations: {frameworks: [batch/job]}\n"+body))
		if err != nil || strings.Contains(out, "[nodes, pods]") != want || strings.Contains(out, "pods/status") != want {
			t.Errorf("%s: got %v, or want the rights to be there: %t", body, err, want)
		}
	}
}
