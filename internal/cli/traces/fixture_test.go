package traces

import (
	"fmt"
	"strings"
	"testing"

	"github.com/docket-queue/docket/internal/cli/manifests"
	"github.com/docket-queue/docket/internal/query/whatif"
)

func object(kind, metadata, spec string) string {
	group := "kueue.x-k8s.io/v1beta2"
	if kind == "QueuePolicy" || kind == "Reservation" {
		group = "docket-queue.github.io/v1alpha1"
	}
	return fmt.Sprintf("---\n{apiVersion: %s, kind: %s, metadata: {%s}, %s}\n", group, kind, metadata, spec)
}

// clusterQueue has the quotas, as in "cpu=8 memory=1Gi", in each of the flavors.
func clusterQueue(name, quotas, more string, flavors ...string) string {
	var names, resources, inFlavors []string
	for quota := range strings.FieldsSeq(quotas) {
		resource, amount, _ := strings.Cut(quota, "=")
		names, resources = append(names, resource), append(resources, fmt.Sprintf("{name: %s, nominalQuota: %s}", resource, amount))
	}
	for _, flavor := range flavors {
		inFlavors = append(inFlavors, fmt.Sprintf("{name: %s, resources: [%s]}", flavor, strings.Join(resources, ", ")))
	}
	return object("ClusterQueue", "name: "+name, fmt.Sprintf(
		"spec: {%s namespaceSelector: {}, resourceGroups: [{coveredResources: [%s], flavors: [%s]}]}",
		more, strings.Join(names, ", "), strings.Join(inFlavors, ", "),
	))
}

// oneQueue is a flavor, a ClusterQueue and a LocalQueue, all named default.
func oneQueue(quotas, more string) string {
	return object("ResourceFlavor", "name: default", "spec: {}") + clusterQueue("default", quotas, more, "default") +
		object("LocalQueue", "name: default", "spec: {clusterQueue: default}")
}

func queuesFrom(t testing.TB, text string) *manifests.Set {
	t.Helper()
	set, err := manifests.Read([]string{"-"}, strings.NewReader(text), "")
	if err != nil {
		t.Fatal(err)
	}
	return set
}

func read(set *manifests.Set, text string, options Options) (*whatif.Trace, error) {
	return Read("-", strings.NewReader(text), set.ConfigOrDefault(), set.Objects, options)
}

func playWith(t testing.TB, set *manifests.Set, text string, options Options) whatif.Schedule {
	t.Helper()
	trace, err := read(set, text, options)
	if err != nil {
		t.Fatal(err)
	}
	schedule, err := whatif.Play(t.Context(), set.ConfigOrDefault(), set.Objects, trace, func(int, int) {})
	if err != nil {
		t.Fatal(err)
	}
	return schedule
}

func play(t testing.TB, queues, text string) whatif.Schedule {
	t.Helper()
	return playWith(t, queuesFrom(t, queues), text, Options{})
}

// wantRuns compares with a text such as "a 0-10 Finished; b NeverStarted".
func wantRuns(t *testing.T, s whatif.Schedule, want string) {
	t.Helper()
	var jobs []string
	for _, j := range s.Jobs {
		words := []string{j.Name}
		for _, run := range j.Runs {
			words = append(words, fmt.Sprintf("%v-%v", run.Start, run.End))
		}
		jobs = append(jobs, strings.Join(append(words, string(j.Outcome)), " "))
	}
	if got := strings.Join(jobs, "; "); got != want {
		t.Errorf("got  %s\nwant %s", got, want)
	}
}

func wantNotes(t *testing.T, notes []string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if all := strings.Join(notes, "\n"); !strings.Contains(all, part) {
			t.Errorf("no note has %q:\n%s", part, all)
		}
	}
}
