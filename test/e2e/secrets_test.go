package e2e

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/docket-queue/docket/internal/api"
	"github.com/docket-queue/docket/store"
	"github.com/docket-queue/docket/test/e2e/story"
)

// rawLog returns the bytes of every record, uncompressed.
func rawLog(s *story.Story) string {
	s.Helper()
	path := filepath.Join(s.TempDir(), "log.docket")
	s.ReadLog("log", "export", "-o", path)
	file, err := os.Open(path)
	s.Must(err)
	defer file.Close()
	var raw strings.Builder
	for record, err := range store.ReadFile(file) {
		s.Must(err)
		raw.Write(record.Data)
	}
	s.Must(story.Want(strings.Contains(raw.String(), s.Namespace), "the log does not even name the namespace"))
	return raw.String()
}

func TestNoSecretsInTheLog(t *testing.T) {
	s := story.Shared(t)
	const secret = "hunter2"
	annotations := func(where string) map[string]string {
		return map[string]string{"example.com/token": secret + "-" + where}
	}
	container := story.Template().Spec.Containers[0]
	container.Command, container.Args = []string{secret + "-command"}, []string{"--password=" + secret + "-args"}
	container.Env = []corev1.EnvVar{{Name: "TOKEN", Value: secret + "-env"}}
	setup := container
	setup.Name = "setup"

	s.Queue("q", 2)
	s.Patch(s.ClusterQueue("q"), `{"metadata": {"annotations": {"example.com/token": "`+secret+`-queue"}}}`)
	job := s.Submit("discreet-job", "q", 1, func(job *batchv1.Job) {
		job.Annotations, job.Spec.Template.Annotations = annotations("job"), annotations("template")
		job.Annotations[corev1.LastAppliedConfigAnnotation] = `{"token": "` + secret + `-applied"}`
		job.Spec.Template.Spec.Containers, job.Spec.Template.Spec.InitContainers = []corev1.Container{container}, []corev1.Container{setup}
	})
	bare := newWorkload(s, "discreet-workload", 1)
	bare.Annotations, bare.Spec.PodSets[0].Template.Spec = annotations("workload"), job.Spec.Template.Spec
	s.Create(bare)
	s.SetCondition(s.Shows(bare.Name, "Admitted=True"), metav1.Condition{
		Type: api.ConditionFinished, Status: metav1.ConditionTrue, Reason: "Failed", Message: "cannot log in with " + secret + "-message",
	})
	s.Succeed(job.Name)
	s.Uses("q", 0)

	raw := rawLog(s)
	s.Must(story.Want(story.Contains(raw, job.Name, bare.Name) == nil, "the log does not name the Job and the Workload"))
	if at := strings.Index(raw, secret); at >= 0 {
		t.Errorf("the log holds %.30q", raw[at:])
	}
	for _, p := range s.Docket.Processes() {
		if lines := p.Logged(secret); len(lines) > 0 {
			t.Errorf("%s logged %q", p.Program, lines)
		}
	}
}
