package e2e

import (
	"encoding/json"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"k8s.io/apimachinery/pkg/api/resource"
	"sigs.k8s.io/yaml"

	"github.com/docket-queue/docket/internal/api/v1beta2"
	"github.com/docket-queue/docket/internal/query/whatif"
	"github.com/docket-queue/docket/test/e2e/story"
)

func TestHistoryTimeTravelAndWhatIfOfALiveDocket(t *testing.T) {
	s := story.Alone(t, story.Options{})
	// ask waits, as an answer may trail the cluster, and the APIService a restart.
	ask := func(words []string, args ...string) (out string) {
		s.Eventually("docket "+args[0]+" answers", func() error {
			r := story.Run(t, "docket", append(args, "--kubeconfig", s.Kubeconfig(), "-n", s.Namespace)...)
			out = r.Stdout
			return story.Contains(r.Stdout+r.Stderr, words...)
		})
		return out
	}
	s.Queue("small", 1)
	s.Submit("first", "small", 1)
	s.Runs("first")
	second := s.Submit("second", "small", 1)
	s.Waits("second", "insufficient unused quota")
	var then struct {
		At struct{ Sequence json.Number }
	}
	s.Must(json.Unmarshal([]byte(ask([]string{`"Waiting"`}, "explain", "job/second", "-o", "json")), &then))

	cq := s.ClusterQueue("small")
	cq.APIVersion, cq.Kind = v1beta2.GroupVersion.String(), "ClusterQueue"
	compare := func() whatif.Comparison {
		text, err := yaml.Marshal(cq)
		s.Must(err)
		file := filepath.Join(t.TempDir(), "changed.yaml")
		s.Must(os.WriteFile(file, text, 0o600))
		var report whatif.Report
		s.Must(json.Unmarshal([]byte(ask([]string{cq.Name}, "whatif", "-f", file, "-o", "json")), &report))
		return report.ClusterQueues[slices.IndexFunc(report.ClusterQueues, func(q whatif.Comparison) bool { return q.Name == cq.Name })]
	}
	if q := compare(); q.Differs || q.After.NeverStarted != 1 {
		t.Errorf("as the cluster has it: %+v", q)
	}
	cq.Spec.ResourceGroups[0].Flavors[0].Resources[0].NominalQuota = resource.MustParse("2")
	if q := compare(); !q.Differs || q.After.Started != 2 {
		t.Errorf("with more quota: %+v", q)
	}

	policy := filepath.Join(t.TempDir(), "policy.yaml")
	s.Must(os.WriteFile(policy, []byte("{apiVersion: docket-queue.github.io/v1alpha1, kind: QueuePolicy, metadata: {name: brief}, "+
		"spec: {clusterQueues: ["+cq.Name+"], runTime: {default: 1s}}}"), 0o600))
	ask([]string{"QueuePolicy brief is new", "Wait, longest"}, "whatif", "-f", policy, "--since", "1h")

	s.Succeed("first")
	s.Runs("second")
	workload := s.Workload("second")
	s.Delete(second)
	s.Gone(workload)
	life := []string{"Submitted", "insufficient unused quota", "Quota reserved", "Workload removed"}
	ask(life, "history", "job/second")

	// The index is only a cache.
	s.Docket.Kill()
	s.Must(os.RemoveAll(filepath.Join(s.Docket.DataDir, "history")))
	s.Must(s.Docket.Start())
	ask(life, "history", "job/second")
	ask([]string{"is waiting", "job/first", "from 1 to 2"}, "explain", "job/second", "--at", then.At.Sequence.String())
}
