package formats

import (
	"bytes"
	"encoding/json"
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	appsv1 "k8s.io/api/apps/v1"
	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/docket-queue/docket/events"
	"github.com/docket-queue/docket/internal/api/v1beta2"
	"github.com/docket-queue/docket/internal/jobs"
	"github.com/docket-queue/docket/internal/jobs/framework"
	"github.com/docket-queue/docket/internal/jobs/podgroup"
	"github.com/docket-queue/docket/internal/ledger"
	"github.com/docket-queue/docket/internal/observe"
)

// The objects are one on a line: random ones that set every field which is hashed, and one or more of each kind of job.
const objectsFile, hashesFile = "testdata/objects.jsonl", "testdata/hashes.txt"

// A hash that changes makes running jobs look edited, or loses their Workloads.
func TestHashesAreThoseOfTheRelease(t *testing.T) {
	if diff := cmp.Diff(string(must(os.ReadFile(hashesFile))), hashes(must(os.ReadFile(objectsFile)))); diff != "" {
		t.Errorf("never change these; give the new hashes a version of their own:\n%s", diff)
	}
}

func parse[T any](line []byte) *T {
	object := new(T)
	check(json.Unmarshal(line, object))
	return object
}

func specHashes(spec *events.Spec) string {
	text := fmt.Sprintf("shape=%x", spec.SchedulingHash)
	for _, p := range spec.PodSets {
		text += fmt.Sprintf(" content=%x placement=%x", p.Content, p.Placement)
	}
	return text
}

func hashes(objects []byte) string {
	var text strings.Builder
	var observer observe.Observer
	podGroups, runtimes := podgroup.NewIndex(), map[string]*framework.Runtime{}
	for line := range bytes.Lines(objects) {
		head := parse[metav1.PartialObjectMetadata](line)
		say := func(hashes ...any) { fmt.Fprint(&text, head.Kind, " ", head.Name, " ", fmt.Sprintln(hashes...)) }
		job := func(kind events.Kind, object metav1.Object) {
			seen := observe.Seen{Kind: kind, Object: object}
			fact := observer.Object(seen).Job
			say(specHashes(fact.Spec), fact.WorkloadName, observe.Observer{ShortNames: true}.Object(seen).Job.WorkloadName)
		}
		switch head.Kind {
		case "Workload":
			w := parse[v1beta2.Workload](line)
			for _, observer := range []observe.Observer{observer, {NoPartial: true, NoTopology: true}} {
				say(specHashes(observer.Object(observe.Seen{Kind: events.KindWorkload, Object: w}).Workload.Spec))
			}
			say("role", podgroup.RoleHash(&w.Spec.PodSets[0].Template.Spec), "request", ledger.Shortened(strings.Repeat(w.Name, 40)))
		case "Job":
			job(jobs.BatchJob, parse[batchv1.Job](line))
		case "Pod":
			observe.IndexItem(podGroups, observe.Seen{Kind: podgroup.Pod, Object: parse[corev1.Pod](line)}, false, false)
		case "StatefulSet":
			observe.IndexItem(podGroups, observe.Seen{Kind: podgroup.StatefulSet, Object: parse[appsv1.StatefulSet](line)}, false, false)
		case "LeaderWorkerSet":
			observe.IndexItem(
				podGroups,
				observe.Seen{Kind: jobs.KindOf(podgroup.LWSGVK), Object: parse[podgroup.LeaderWorkerSet](line)},
				false,
				false,
			)
		case "TrainingRuntime":
			r := must(framework.DecodeRuntime(line))
			runtimes[r.Namespace+"/"+r.Name] = r
		default:
			kinds := framework.Known()
			kind := kinds[slices.IndexFunc(kinds, func(k *framework.Kind) bool { return k.GVK.Kind == head.Kind })]
			job(
				kind.Name(),
				must(kind.DecodeWith(line, func(namespace, name string) *framework.Runtime { return runtimes[namespace+"/"+name] })),
			)
		}
	}
	for _, podGroup := range podGroups.Groups() {
		snapshot := podGroup.Snapshot(nil)
		fact := observer.PodGroup(snapshot)
		mark, _ := snapshot.Marks()
		fmt.Fprintln(&text, fact.Kind, fact.UID, mark, specHashes(fact.Job.Spec), fact.Job.WorkloadName, snapshot.WorkloadName(true))
	}
	return text.String()
}
