package workloads_test

import (
	"encoding/json"
	"fmt"
	"strconv"
	"strings"
	"testing"

	jsonpatch "gopkg.in/evanphx/json-patch.v4"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/yaml"

	"github.com/docket-queue/docket/events"
	"github.com/docket-queue/docket/internal/api"
	"github.com/docket-queue/docket/internal/jobs"
	"github.com/docket-queue/docket/internal/jobs/framework"
	"github.com/docket-queue/docket/internal/kube/apiwrite"
	"github.com/docket-queue/docket/internal/observe"
	"github.com/docket-queue/docket/internal/plan/cache"
	"github.com/docket-queue/docket/test/plantest"
)

// child is a RayCluster that only the Planner's cache has.
type child struct {
	*plantest.Cluster
	raw     []byte
	version int
}

func (c *child) set(raw []byte) {
	c.version++
	c.raw = must(jsonpatch.MergePatch(raw, []byte(`{"metadata": {"name": "child", "namespace": "lab", "uid": "uid-of-child", `+
		`"resourceVersion": "`+strconv.Itoa(c.version)+`"}}`)))
	seen := observe.Seen{Kind: apiwrite.KindChildCluster, Object: must(framework.DecodeChildCluster(c.raw))}
	c.Planner.Cache.Watched(cache.NewObject(seen), false)
}

func (c *child) patch(w *apiwrite.Write) {
	c.set(must(must(jsonpatch.DecodePatch(must(json.Marshal(w.Body)))).Apply(c.raw)))
}

// marks lists, for each template, its gates, its pod set and whether it names a slice.
func (c *child) marks() string {
	type group struct{ Template corev1.PodTemplateSpec }
	var cluster struct {
		Spec struct {
			HeadGroupSpec    group
			WorkerGroupSpecs []group
		}
	}
	_ = must(0, json.Unmarshal(c.raw, &cluster))
	var all []string
	for _, g := range append([]group{cluster.Spec.HeadGroupSpec}, cluster.Spec.WorkerGroupSpecs...) {
		t, named := g.Template, g.Template.Annotations[api.SliceNameAnnotation] != ""
		all = append(all, fmt.Sprintf("%v %s %t", t.Spec.SchedulingGates, t.Labels[api.PodSetLabel], named))
	}
	return strings.ReplaceAll(strings.Join(all, "; "), api.Prefix, "")
}

func TestGatesThatAChildClusterHasLostArePutBack(t *testing.T) {
	const regate = "put the scheduling gate back on the RayCluster child"
	o := started(t, "RayJob", `metadata: {annotations: {kueue.x-k8s.io/elastic-job: "true"}}
spec: {suspend: true, shutdownAfterJobFinishes: true, submissionMode: InteractiveMode, rayClusterSpec: {headGroupSpec: {template: `+pod+`},
  workerGroupSpecs: [{groupName: W, replicas: 1, template: `+pod+`}]}}`)
	c := &child{Cluster: o.Cluster}
	c.set(must(yaml.YAMLToJSON([]byte(`metadata: {ownerReferences: [{uid: uid-of-RayJob, controller: true}]}
spec: {headGroupSpec: {template: ` + pod + `}, workerGroupSpecs: [
  {groupName: W, template: {spec: {schedulingGates: [{name: own}]}}}, {groupName: stray, template: ` + pod + `}]}`))))
	c.patch(o.Write(regate))
	if got, want := c.marks(), "[{elastic-job}] head true; [{own} {elastic-job}] w true; [{elastic-job}]  false"; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
	if writes := o.Planner.For("uid-of-RayJob"); len(writes) > 0 && writes[0].Doing == regate {
		t.Error("it would be written again")
	}
}

func TestNoGateStaysOnWhatAnElasticJobLeavesBehind(t *testing.T) {
	c := &child{Cluster: plantest.New(t)}
	const gated = `{template: {spec: {schedulingGates: [{name: kueue.x-k8s.io/elastic-job}]}}}`
	c.set(must(yaml.YAMLToJSON([]byte(`metadata: {labels: {ray.io/originated-from-crd: RayJob}, ownerReferences: [{uid: parent}]}
spec: {headGroupSpec: ` + gated + `, workerGroupSpecs: [` + gated + `]}`))))
	owners := map[string][]metav1.OwnerReference{
		"owned":  {{Kind: "Job", Name: "unseen", UID: "unseen", Controller: new(true)}},
		"worker": {{Kind: "RayCluster", Name: "child", UID: "uid-of-child", Controller: new(true)}},
	}
	for i, name := range []string{"orphan", "running", "owned", "bare", "worker"} {
		p := &corev1.Pod{ObjectMeta: metav1.ObjectMeta{
			Namespace: "lab", Name: name, UID: types.UID(name), ResourceVersion: strconv.Itoa(i + 1), OwnerReferences: owners[name],
			Labels: map[string]string{api.PodSetLabel: "main"}, Annotations: map[string]string{api.SliceNameAnnotation: "first"},
		}}
		if name != "bare" {
			p.GenerateName = "job-"
		}
		if name != "running" {
			p.Spec.SchedulingGates = []corev1.PodSchedulingGate{jobs.ElasticGate}
		}
		c.Planner.Cache.Watched(cache.NewObject(observe.Seen{Kind: apiwrite.KindJobPod, Object: p}), false)
	}
	want := func(want string) {
		t.Helper()
		c.Planner.Forget(events.UID("uid-of-child"))
		var got []string
		for _, pod := range c.Planner.PodsToUngate(nil) {
			for _, w := range c.Planner.For(pod) {
				got = append(got, string(w.Verb)+" "+w.Target.Name)
			}
		}
		if strings.Join(got, ", ") != want {
			t.Fatalf("got %q, want %q", got, want)
		}
	}
	want("delete orphan")
	c.set(must(jsonpatch.MergePatch(c.raw, []byte(`{"metadata": {"ownerReferences": null}}`))))
	want("delete orphan, json-patch child")
	c.patch(c.Planner.For("worker")[0])
	want("delete orphan, delete worker")
	if got := c.marks(); strings.Contains(got, "elastic-job") {
		t.Errorf("the cluster has %q", got)
	}
}
