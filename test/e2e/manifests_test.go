package e2e

import (
	"cmp"
	"os"
	"slices"
	"strings"
	"testing"

	gocmp "github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/yaml"

	"github.com/docket-queue/docket/events"
	"github.com/docket-queue/docket/internal/cli/manifests"
	"github.com/docket-queue/docket/test/e2e/story"
)

// What a real cluster has defaulted, started and stamped gives the facts of the
// manifests that were applied to it.
func TestAClustersDumpReadsAsItsManifests(t *testing.T) {
	s := story.Shared(t)
	file, err := os.ReadFile("../../internal/cli/manifests/testdata/clean.yaml")
	s.Must(err)
	clean := strings.ReplaceAll(string(file), "story-", s.Global(""))
	s.Apply(clean)
	s.Runs("train")
	s.Waits("giant")
	s.PodsRun(s.Pod("notebook"))
	s.Eventually("the set's pod is let run", func() error {
		pod := &unstructured.Unstructured{Object: map[string]any{"apiVersion": "v1", "kind": "Pod"}}
		if err := s.Client.Get(s.Context(), client.ObjectKey{Namespace: s.Namespace, Name: "cache-0"}, pod); err != nil {
			return err
		}
		return story.Want(!story.Gated(s.Pod("cache-0")), "it is gated")
	})

	facts := func(text string) []*events.Object {
		set, err := manifests.Read([]string{"-"}, strings.NewReader(text), s.Namespace)
		s.Must(err)
		return slices.SortedFunc(slices.Values(set.Objects), func(a, b *events.Object) int { return cmp.Compare(a.UID, b.UID) })
	}
	for _, version := range []string{"kueue.x-k8s.io/v1beta2", "kueue.x-k8s.io/v1beta1"} {
		var dump []string
		for _, kind := range [][2]string{
			{version, "ResourceFlavor"}, {version, "ClusterQueue"}, {version, "LocalQueue"}, {version, "Workload"},
			{"v1", "LimitRange"}, {"v1", "Pod"}, {"v1", "Event"}, {"batch/v1", "Job"}, {"apps/v1", "StatefulSet"},
		} {
			list := &unstructured.UnstructuredList{Object: map[string]any{"apiVersion": kind[0], "kind": kind[1] + "List"}}
			s.Must(s.Client.List(s.Context(), list, client.InNamespace(s.Namespace)))
			list.Items = slices.DeleteFunc(list.Items, func(o unstructured.Unstructured) bool {
				return o.GetNamespace() == "" && !strings.HasPrefix(o.GetName(), s.Global(""))
			})
			text, err := yaml.Marshal(list)
			s.Must(err)
			dump = append(dump, string(text))
		}
		user := cmpopts.IgnoreFields(events.Spec{}, "User") // only the cluster knows who applied them
		if diff := gocmp.Diff(facts(clean), facts(strings.Join(dump, "---\n")), user); diff != "" {
			t.Errorf("the dump in %s differs:\n%s", version, diff)
		}
	}
}
