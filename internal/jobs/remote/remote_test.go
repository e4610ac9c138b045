package remote_test

import (
	"encoding/json"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/cockroachdb/datadriven"
	jsonpatch "gopkg.in/evanphx/json-patch.v4"
	appsv1 "k8s.io/api/apps/v1"
	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/yaml"

	"github.com/docket-queue/docket/events"
	"github.com/docket-queue/docket/internal/jobs"
	"github.com/docket-queue/docket/internal/jobs/framework"
	"github.com/docket-queue/docket/internal/jobs/podgroup"
	"github.com/docket-queue/docket/internal/jobs/remote"
)

var (
	marks = remote.Marks{Origin: "hq", Worker: "east", Workload: "wl", Attempt: events.Stamp{Log: "log", Cycle: 7, Start: true}}
	now   = metav1.NewTime(time.Date(2025, 1, 1, 12, 0, 0, 0, time.UTC))
	kinds = must(framework.Recorded(&events.Config{MultiKueue: events.MultiKueue{ExternalKinds: []string{"Widget.v1.example.com"}}}))
	// shorthand lets a transcript write POD for a template, and MULTIKUEUE for a managedBy.
	shorthand = strings.NewReplacer("POD", `{spec: {containers: [{name: c, image: i}]}}`, "MULTIKUEUE", events.MultiKueueController)
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// world holds an object on the manager and its clone, as API servers would.
type world struct {
	kind            string
	original, clone []byte
}

// TestTranscripts runs these commands:
//
//	create   puts an object of a kind on the manager
//	clone    sends it to the worker; "quiet" shows nothing, and "pods" is its group's size
//	manager  applies a merge patch to the original
//	worker   applies a merge patch to the clone
//	recall   deletes the clone
//	mirror   writes the original's status
//	forward  passes the original's edits on
//
// The last two also check that one write is enough.
func TestTranscripts(t *testing.T) {
	datadriven.Walk(t, "testdata", func(t *testing.T, path string) {
		datadriven.RunTest(t, path, new(world).run)
	})
}

func (w *world) run(t *testing.T, d *datadriven.TestData) string {
	input := must(yaml.YAMLToJSON([]byte(shorthand.Replace(d.Input))))
	switch d.Cmd {
	case "create":
		base := []byte(`{"metadata": {"namespace": "ns", "name": "x", "uid": "u1", "generation": 1}}`)
		*w = world{kind: d.CmdArgs[0].Key, original: must(jsonpatch.MergePatch(base, input))}
	case "clone":
		original, marks := w.source(w.original), marks
		var size int
		d.MaybeScanArgs(t, "pods", &size)
		marks.Pods = int32(size)
		w.clone = must(json.Marshal(remote.Clone(original, marks)))
		if show(original.Object) != show(w.source(w.original).Object) {
			d.Fatalf(t, "the original was changed")
		}
		if !d.HasArg("quiet") {
			return show(json.RawMessage(w.clone))
		}
	case "manager":
		w.original = must(jsonpatch.MergePatch(w.original, input))
	case "worker":
		w.clone = must(jsonpatch.MergePatch(w.clone, input))
	case "recall":
		w.clone = nil
	case "mirror":
		return w.mirror(t, d)
	case "forward":
		return w.forward(t, d)
	default:
		d.Fatalf(t, "unknown command")
	}
	return ""
}

func (w *world) mirror(t *testing.T, d *datadriven.TestData) string {
	var clone *remote.Source
	if w.clone != nil {
		clone = new(w.source(w.clone))
	}
	status := remote.Mirror(w.source(w.original), clone, now)
	if status == nil {
		return "no write"
	}
	w.original = patched(w.original, []jobs.Op{{Op: "add", Path: "/status", Value: status}})
	if again := remote.Mirror(w.source(w.original), clone, metav1.NewTime(now.Add(time.Minute))); again != nil {
		d.Fatalf(t, "it writes again:\n%s", show(again))
	}
	return show(status)
}

func (w *world) forward(t *testing.T, d *datadriven.TestData) string {
	ops := remote.Forward(w.source(w.original), w.source(w.clone).Object)
	if ops == nil {
		return "no write"
	}
	w.clone = patched(w.clone, ops)
	if again := remote.Forward(w.source(w.original), w.source(w.clone).Object); again != nil {
		d.Fatalf(t, "it writes again:\n%s", show(again))
	}
	var out strings.Builder
	for _, op := range ops {
		out.WriteString(op.Op + " " + op.Path + " " + string(must(json.Marshal(op.Value))) + "\n")
	}
	return out.String()
}

func (w *world) source(raw []byte) remote.Source {
	object, typed := map[string]metav1.Object{
		"Job": &batchv1.Job{}, "Pod": &corev1.Pod{}, "StatefulSet": &appsv1.StatefulSet{}, "LeaderWorkerSet": &podgroup.LeaderWorkerSet{},
	}[w.kind]
	if !typed {
		all := append(framework.Known(), kinds...)
		kind := all[slices.IndexFunc(all, func(k *framework.Kind) bool { return k.GVK.Kind == w.kind })]
		return remote.Source{Object: must(kind.DecodeWith(raw, nil)), Raw: raw}
	}
	if err := json.Unmarshal(raw, object); err != nil {
		panic(err)
	}
	if w.kind != "LeaderWorkerSet" {
		raw = nil // only custom resources keep theirs
	}
	return remote.Source{Object: object, Raw: raw}
}

func patched(raw []byte, ops []jobs.Op) []byte {
	return must(must(jsonpatch.DecodePatch(must(json.Marshal(ops)))).Apply(raw))
}

func show(value any) string { return string(must(yaml.Marshal(value))) }
