package inspect_test

import (
	"context"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"path"
	"strconv"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/client-go/rest"

	"github.com/docket-queue/docket/events"
	"github.com/docket-queue/docket/internal/api"
	"github.com/docket-queue/docket/internal/cli/inspect"
	"github.com/docket-queue/docket/internal/query"
	"github.com/docket-queue/docket/internal/query/terminal"
)

var now = time.Date(2026, 3, 1, 9, 0, 0, 0, time.UTC)

// world is a log's explanations, and an API server with one namespace.
type world struct {
	*testing.T
	jobs      []query.Explanation
	pods      []corev1.Pod
	warnings  []corev1.Event
	objects   map[string]metav1.ObjectMeta // by RESOURCE/NAME
	forbidden string                       // a resource
	requests  atomic.Int64
}

func newWorld(t *testing.T) *world { return &world{T: t, objects: map[string]metav1.ObjectMeta{}} }

func (w *world) Answer(_ context.Context, _ query.Viewer, r query.Request, out io.Writer) error {
	for _, e := range w.jobs {
		if (r.Name == e.Name && query.Means(r.Kind, e.Kind)) ||
			(r.Name == e.Workload.Workload && query.Means(r.Kind, events.KindWorkload)) {
			return json.NewEncoder(out).Encode(e) // which also reads as a History
		}
	}
	return query.NotFound("unknown to the log")
}

var versions = map[string]string{
	"Job": "batch/v1", "JobSet": "jobset.x-k8s.io/v1alpha2", "RayJob": "ray.io/v1", "RayCluster": "ray.io/v1", "Deployment": "apps/v1",
	"ReplicaSet": "apps/v1", "Workload": "kueue.x-k8s.io/v1beta2",
}

func resourceOf(kind string) string { return strings.ToLower(kind) + "s" }

func (w *world) ServeHTTP(out http.ResponseWriter, r *http.Request) {
	w.requests.Add(1)
	out.Header().Set("Content-Type", "application/json")
	send := func(value any) { _ = json.NewEncoder(out).Encode(value) }
	refuse := func(err *apierrors.StatusError) {
		err.ErrStatus.TypeMeta = metav1.TypeMeta{APIVersion: "v1", Kind: "Status"}
		out.WriteHeader(int(err.ErrStatus.Code))
		send(err.ErrStatus)
	}
	_, key, namespaced := strings.Cut(r.URL.Path, "/namespaces/lab/")
	resource, name, _ := strings.Cut(key, "/")
	switch o, exists := w.objects[key]; {
	case !namespaced:
		list := metav1.APIResourceList{TypeMeta: metav1.TypeMeta{APIVersion: "v1", Kind: "APIResourceList"}}
		for kind, version := range versions {
			if r.URL.Path == "/apis/"+version {
				list.APIResources = append(list.APIResources, metav1.APIResource{Name: resourceOf(kind), Kind: kind, Namespaced: true})
			}
		}
		send(list)
	case resource == w.forbidden:
		refuse(apierrors.NewForbidden(schema.GroupResource{Resource: resource}, name, io.EOF))
	case key == "events":
		send(corev1.EventList{Items: w.warnings})
	case key == "pods":
		selector, _ := labels.Parse(r.FormValue("labelSelector"))
		next, _ := strconv.Atoi(r.FormValue("continue"))
		var page corev1.PodList
		for ; next < len(w.pods) && strconv.Itoa(len(page.Items)) != r.FormValue("limit"); next++ {
			if selector.Matches(labels.Set(w.pods[next].Labels)) {
				page.Items = append(page.Items, w.pods[next])
			}
		}
		if next < len(w.pods) {
			page.Continue = strconv.Itoa(next)
		}
		send(page)
	case !exists:
		refuse(apierrors.NewNotFound(schema.GroupResource{Resource: resource}, name))
	case resource == "pods":
		send(corev1.Pod{ObjectMeta: o})
	default:
		send(metav1.PartialObjectMetadata{
			TypeMeta:   metav1.TypeMeta{APIVersion: "meta.k8s.io/v1", Kind: "PartialObjectMetadata"},
			ObjectMeta: o,
		})
	}
}

// job adds one that is stuck, with the Workload wl-NAME.
func (w *world) job(kind events.Kind, name string, pods int) *query.Explanation {
	w.jobs = append(w.jobs, query.Explanation{At: query.Moment{Time: events.TimeOf(now)}, PodCount: pods, Workload: query.Workload{
		Ref: query.Ref{Kind: kind, Namespace: "lab", Name: name}, Workload: "wl-" + name, Status: query.Stuck,
	}})
	return &w.jobs[len(w.jobs)-1]
}

// chain adds objects, each as KIND/NAME and owned by the one before, and returns the last.
func (w *world) chain(names ...string) (last metav1.OwnerReference) {
	for i, text := range names {
		kind, name := path.Split(text)
		kind = strings.TrimSuffix(kind, "/")
		o := metav1.ObjectMeta{Name: name, Namespace: "lab", UID: types.UID(text)}
		if i > 0 {
			o.OwnerReferences = []metav1.OwnerReference{last}
		}
		w.objects[resourceOf(kind)+"/"+name] = o
		last = metav1.OwnerReference{APIVersion: versions[kind], Kind: kind, Name: name, UID: o.UID}
	}
	return last
}

// pod adds one that Docket has started, and that has no node.
func (w *world) pod(name, workload string) *corev1.Pod {
	w.pods = append(w.pods, corev1.Pod{
		ObjectMeta: metav1.ObjectMeta{
			Name: name, Namespace: "lab", Labels: map[string]string{api.PodSetLabel: "main"},
			Annotations: map[string]string{api.WorkloadAnnotation: workload},
		},
		Status: corev1.PodStatus{Conditions: []corev1.PodCondition{{Type: corev1.PodScheduled, Status: corev1.ConditionFalse}}},
	})
	return &w.pods[len(w.pods)-1]
}

func (w *world) refuse(about metav1.OwnerReference, message string) {
	w.warnings = append(w.warnings, corev1.Event{
		InvolvedObject: corev1.ObjectReference{
			APIVersion: about.APIVersion, Kind: about.Kind, Namespace: "lab", Name: about.Name, UID: about.UID,
		},
		Reason: "FailedCreate", Message: message, LastTimestamp: metav1.NewTime(now),
	})
}

func (w *world) answer(r query.Request) string {
	server := httptest.NewServer(w)
	defer server.Close()
	r.Namespace = "lab"
	e, err := query.Ask[query.Explanation](w.Context(), inspect.Answerer(w, &rest.Config{Host: server.URL}), query.Everything, r)
	var text strings.Builder
	if err == nil {
		err = terminal.Explanation(&text, e)
	}
	if err != nil {
		return err.Error()
	}
	return text.String()
}

func (w *world) has(text string, phrases ...string) {
	w.Helper()
	for _, phrase := range phrases {
		if !strings.Contains(text, phrase) {
			w.Errorf("%q is not in:\n%s", phrase, text)
		}
	}
}

func (w *world) says(topic query.Topic, job string, phrases ...string) {
	w.Helper()
	kind, name, _ := strings.Cut(job, "/")
	w.has(w.answer(query.Request{Topic: topic, Kind: kind, Name: name}), phrases...)
}

func TestAPodLeadsToItsJob(t *testing.T) {
	w := newWorld(t)
	w.job("JobSet.jobset.x-k8s.io", "set", 1)
	w.job("Job.batch", "set-a-0", 0).Status = query.NotQueued
	w.job("RayJob.ray.io", "ray", 1)
	w.job("PodGroup", "team", 1)
	w.chain("JobSet/set", "Job/set-a-0", "Pod/of-set")
	w.chain("RayJob/ray", "RayCluster/ray-x", "Pod/of-ray")
	w.chain("Deployment/web", "ReplicaSet/web-1", "Pod/of-web")
	w.chain("Job/a", "Job/b", "Job/a", "Pod/of-cycle")
	w.chain("Pod/bare")
	w.objects["pods/of-team"] = metav1.ObjectMeta{
		Namespace: "lab", Labels: map[string]string{api.ManagedKey: "true", api.GroupNameKey: "team"},
	}
	for _, topic := range []query.Topic{query.AboutExplanation, query.AboutHistory} {
		w.says(topic, "pod/of-set", "pod/of-set belongs to jobset/set.")
		w.says(topic, "po/of-ray", "pod/of-ray belongs to rayjob/ray.")
		w.says(topic, "/of-team", "pod/of-team belongs to podgroup/team.")
		w.says(topic, "pod/of-web", "neither the pod nor its owner deployment/web")
		w.says(topic, "pod/of-cycle", "neither the pod nor its owner job/")
		w.says(topic, "pod/bare", "does not queue the pod")
		w.says(topic, "pod/gone", `there is no pod "gone"`)
		w.says(topic, "job/of-set", "unknown to the log")
	}

	w.forbidden = "jobs"
	w.says(query.AboutExplanation, "pod/of-set", "job/set-a-0 in namespace lab is not queued")
	started := w.objects["pods/of-set"]
	started.Annotations = map[string]string{api.WorkloadAnnotation: "wl-set"}
	w.objects["pods/of-set"] = started
	w.says(query.AboutExplanation, "pod/of-set", "belongs to jobset/set.")
	w.forbidden = "pods"
	w.says(query.AboutExplanation, "pod/of-set", "you may not read pod")
}

func TestOnlyTheJobsOwnPodsCount(t *testing.T) {
	w := newWorld(t)
	w.job("RayJob.ray.io", "ray", 2)
	w.objects["workloads/wl-ray"] = metav1.ObjectMeta{Annotations: map[string]string{api.SliceNameAnnotation: "first"}}
	w.pod("head", "first").Annotations[api.SliceNameAnnotation] = "first"
	w.pod("worker", "wl-ray")
	w.pod("stranger", "other").Annotations[api.SliceNameAnnotation] = "other"
	w.says(query.AboutExplanation, "rayjob/ray", "2 of 2 pods: kube-scheduler finds no node", "head, worker\n")

	w.job("PodGroup", "team", 1)
	gated := w.pod("member", "")
	gated.Labels = map[string]string{api.ManagedKey: "true", api.GroupNameKey: "team"}
	gated.Spec.SchedulingGates = []corev1.PodSchedulingGate{{Name: "example.com/license"}}
	w.says(query.AboutExplanation, "podgroup/team", "Its pod: held by the scheduling gate example.com/license")
}

func TestRefusalsOfDescendants(t *testing.T) {
	w := newWorld(t)
	w.job("JobSet.jobset.x-k8s.io", "set", 4)
	w.refuse(w.chain("JobSet/set-a", "Job/set-a-b-0"), "another's")
	replaced := w.chain("JobSet/set", "Job/set-a-0")
	replaced.UID = "earlier"
	w.refuse(replaced, "a namesake's")
	w.says(query.AboutExplanation, "jobset/set", "4 of 4 pods: not created yet")

	w.refuse(w.chain("JobSet/set", "Job/set-a-0"), "exceeded quota: gpus")
	w.says(query.AboutExplanation, "jobset/set", "4 of 4 pods: a ResourceQuota does not let job/set-a-0 create them")
	w.forbidden = "pods"
	w.says(query.AboutExplanation, "jobset/set", "Its pods: a ResourceQuota", "You may not read pods in namespace lab")
	w.forbidden = "jobs"
	w.says(query.AboutExplanation, "jobset/set", "You may not read Job objects")
	w.forbidden = "events"
	w.says(query.AboutExplanation, "jobset/set", "is admitted, but stuck", "You may not read Events")

	w.forbidden = ""
	w.refuse(w.chain("Deployment/web", "ReplicaSet/web-1"), "violates PodSecurity")
	w.says(query.AboutExplanation, "deployment/web", "Pod Security does not let replicaset/web-1 create them")
}

func TestTheClusterIsAskedOnlyAboutPresentLocalPods(t *testing.T) {
	w := newWorld(t)
	w.job("Job.batch", "remote", 1).Worker = "east"
	w.job("Job.batch", "waiting", 0).Status = query.Waiting
	w.job("Job.batch", "train", 1)
	w.says(query.AboutExplanation, "job/remote", "on the worker cluster east")
	w.says(query.AboutExplanation, "job/waiting", "is waiting")
	past := query.Request{Topic: query.AboutExplanation, Namespace: "lab", Name: "train", At: query.Moment{Sequence: 1}}
	w.has(w.answer(past), "no pods' causes", "only for the present")
	w.has(w.answer(query.Request{Topic: query.AboutExplanation, Kind: "pod", Name: "train-x", At: past.At}), "unknown to the log")
	if n := w.requests.Load(); n != 0 {
		t.Errorf("the cluster got %d requests", n)
	}
	past.At = query.Moment{}
	e, err := query.Ask[query.Explanation](t.Context(), inspect.Answerer(w, nil), query.Everything, past)
	w.has(fmt.Sprint(e.Pods, err), "no cluster was asked")
}

func TestManyPodsAreBounded(t *testing.T) {
	w := newWorld(t)
	w.job("Job.batch", "wide", 30_000)
	for i := range 30_000 {
		w.pod(fmt.Sprint("wide-", i), "wl-wide")
	}
	// On a slow machine, the time is up first.
	w.says(query.AboutExplanation, "job/wide", "pods: kube-scheduler finds no node", "so some causes may be missing")
	if n := w.requests.Load(); n > 42 {
		t.Errorf("the cluster got %d requests", n)
	}
}
