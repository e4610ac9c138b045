package manifests

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/cockroachdb/datadriven"
	"github.com/google/go-cmp/cmp"

	"github.com/docket-queue/docket/events"
)

// shorthand keeps transcripts short. ~ stands for ---, which would end an input.
var shorthand = strings.NewReplacer(
	"\n~\n", "\n---\n", "KUEUE", "apiVersion: kueue.x-k8s.io/v1beta2", "JOB", "apiVersion: batch/v1\nkind: Job",
	"QUEUED", "labels: {kueue.x-k8s.io/queue-name: main}", "POD", "{spec: {containers: [{name: c, resources: {limits: {cpu: 1}}}]}}",
	"CONTAINER", "{name: c, resources: {limits: {cpu: 1}}}",
)

func readText(text string) (*Set, error) { return Read([]string{"-"}, strings.NewReader(text), "team") }

func mustRead(t *testing.T, text string) *Set {
	t.Helper()
	set, err := readText(text)
	if err != nil {
		t.Fatal(err)
	}
	return set
}

func load(t testing.TB, path string) string {
	t.Helper()
	text, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	return string(text)
}

// TestTranscripts has one command, "read [kinds]". It prints each fact, with
// kinds those of ConfigOrDefault, and the notes; or else the error.
func TestTranscripts(t *testing.T) {
	datadriven.Walk(t, "testdata/transcripts", func(t *testing.T, path string) {
		datadriven.RunTest(t, path, func(_ *testing.T, d *datadriven.TestData) string {
			set, err := readText(shorthand.Replace(d.Input))
			if err != nil {
				return err.Error()
			}
			var lines []string
			for _, o := range set.Objects {
				lines = append(lines, describe(o))
			}
			if d.HasArg("kinds") {
				lines = append(lines, fmt.Sprintf("given=%t kinds=%v", set.Config != nil, set.ConfigOrDefault().Kinds))
			}
			return strings.Join(append(lines, set.Notes...), "\n")
		})
	})
}

var hashes = regexp.MustCompile(`,(shape|content|placement):[0-9a-f]{32}`)

func describe(o *events.Object) string {
	rest := *o
	rest.Kind, rest.UID, rest.Namespace, rest.Name = "", "", "", ""
	text, _ := json.Marshal(rest)
	return fmt.Sprintf("%s %s/%s %s", o.Kind, o.Namespace, o.Name, hashes.ReplaceAllString(strings.ReplaceAll(string(text), `"`, ""), ""))
}

func TestEveryFrameworkIsQueued(t *testing.T) {
	queue := "KUEUE\nkind: LocalQueue\nmetadata: {name: default}\nspec: {clusterQueue: all}\n---\n"
	set := mustRead(t, shorthand.Replace(queue+load(t, "../../../test/e2e/testdata/frameworks.yaml")))
	if len(set.Objects) != 14 || len(set.Notes) > 0 {
		t.Fatalf("got %d objects and the notes %q, want the queue and 13 jobs", len(set.Objects), set.Notes)
	}
	for _, o := range set.Objects[1:] {
		if job := o.Job; !job.Suspended || job.Spec.Queue != "default" || job.Spec.InvalidField != "" ||
			!slices.Contains(set.ConfigOrDefault().Kinds, o.Kind) {
			t.Errorf("not queued: %s", describe(o))
		}
	}
}

func TestPaths(t *testing.T) {
	dir := t.TempDir()
	for _, name := range []string{"b.yml", "a.yaml", "c.json", "d.txt"} {
		text := fmt.Sprintf(`{"apiVersion": "v1", "kind": "Namespace", "metadata": {"name": %q}}`, name[:1])
		if err := os.WriteFile(filepath.Join(dir, name), []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	set, err := Read([]string{filepath.Join(dir, "d.txt"), dir}, nil, "")
	if err != nil {
		t.Fatal(err)
	}
	var names []string
	for _, o := range set.Objects {
		names = append(names, o.Name)
	}
	if diff := cmp.Diff([]string{"d", "a", "b", "c"}, names); diff != "" {
		t.Error(diff)
	}
	empty := t.TempDir()
	_, err = Read([]string{"missing.yaml", empty}, nil, "")
	if err == nil || !strings.Contains(err.Error(), "missing.yaml: cannot be read") ||
		!strings.Contains(err.Error(), empty+": the directory has no") {
		t.Errorf("got %v, want both paths named", err)
	}
}

func BenchmarkRead(b *testing.B) {
	for name, manifest := range map[string]string{
		"Jobs":      "JOB\nmetadata: {generateName: a-, QUEUED}\nspec: {parallelism: 2, template: POD}\n---\n",
		"Workloads": "KUEUE\nkind: Workload\nmetadata: {generateName: a-}\nspec: {queueName: main, podSets: [{name: main, template: POD}]}\n---\n",
	} {
		text := strings.Repeat(shorthand.Replace(manifest), 1000)
		b.Run("1000"+name, func(b *testing.B) {
			for b.Loop() {
				if _, err := readText(text); err != nil {
					b.Fatal(err)
				}
			}
		})
	}
}
