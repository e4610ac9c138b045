package podcause_test

import (
	"bytes"
	"encoding/json"
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/cockroachdb/datadriven"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/yaml"

	"github.com/docket-queue/docket/events"
	"github.com/docket-queue/docket/internal/query"
	"github.com/docket-queue/docket/internal/query/podcause"
	"github.com/docket-queue/docket/internal/query/terminal"
)

// The .jsonl files were taken at this time from a real node of Kubernetes 1.34, and cut to the fields that matter.
var captured = time.Date(2027, 1, 4, 17, 11, 45, 0, time.UTC)

func read[T any](t *testing.T, file string) (list []T) {
	data, err := os.ReadFile("testdata/" + file)
	if err != nil {
		t.Fatal(err)
	}
	for line := range bytes.Lines(data) {
		list = append(list, *new(T))
		if err := json.Unmarshal(line, &list[len(list)-1]); err != nil {
			t.Fatal(err)
		}
	}
	return list
}

// "survey" takes a line for each captured pod: NAME[*COPIES] [YAML to lay over it].
func TestCauses(t *testing.T) {
	pods, warnings := read[corev1.Pod](t, "pods.jsonl"), read[corev1.Event](t, "events.jsonl")
	datadriven.RunTest(t, "testdata/causes", func(t *testing.T, d *datadriven.TestData) string {
		status, refused, later := "Stuck", "", time.Duration(0)
		job := query.Explanation{PodCount: 1}
		d.MaybeScanArgs(t, "quota", &job.PodCount)
		d.MaybeScanArgs(t, "status", &status)
		d.MaybeScanArgs(t, "refused", &refused)
		d.MaybeScanArgs(t, "later", &later)
		job.Ref, job.Status = query.Ref{Kind: "Job.batch", Name: "train"}, query.Status(status)
		job.At.Time = events.TimeOf(captured.Add(later))
		s := podcause.NewSurvey(&job)
		for line := range strings.Lines(d.Input) {
			name, edit, _ := strings.Cut(strings.TrimSpace(line), " ")
			name, times, _ := strings.Cut(name, "*")
			pod := pods[slices.IndexFunc(pods, func(p corev1.Pod) bool { return p.Name == name })].DeepCopy()
			if err := yaml.Unmarshal([]byte(edit), pod); err != nil {
				t.Fatal(err)
			}
			copies := 0
			if _, err := fmt.Sscan(times, &copies); err != nil {
				s.AddPod(pod)
			}
			for i := range copies {
				pod.Name, pod.UID = fmt.Sprint(name, "-", i), types.UID(fmt.Sprint("uid-", name, i))
				s.AddPod(pod)
			}
		}
		if d.HasArg("partial") {
			s.Partial()
		}
		for _, e := range warnings {
			about := e.InvolvedObject
			if s.WantsPodEvents() {
				s.AddPodEvent(&e)
			}
			if s.WantsRefusals() && podcause.IsRefusal(&e) && refused == about.Namespace+"/"+about.Kind {
				s.AddRefusal(&e)
			}
		}
		result := s.Result()
		var page terminal.Page
		var out strings.Builder
		terminal.Pods(&page, &result)
		if err := page.Print(&out); err != nil {
			t.Fatal(err)
		}
		var reasons []query.PodReason
		for _, c := range result.Causes {
			reasons = append(reasons, c.Reason)
		}
		return fmt.Sprintln(reasons) + strings.TrimPrefix(out.String(), "\n")
	})
}
