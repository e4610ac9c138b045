package e2e

import (
	"encoding/json"
	"testing"

	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	rbacv1 "k8s.io/api/rbac/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/docket-queue/docket/internal/api"
	"github.com/docket-queue/docket/internal/kube/localcluster"
	"github.com/docket-queue/docket/internal/query"
	"github.com/docket-queue/docket/test/e2e/story"
)

func TestWhyAnAdmittedJobDoesNotRun(t *testing.T) {
	s := story.Shared(t)
	sh := s.Shell()
	s.Patch(&corev1.Namespace{ObjectMeta: metav1.ObjectMeta{Name: s.Namespace}},
		`{"metadata": {"labels": {"pod-security.kubernetes.io/enforce": "baseline"}}}`)
	s.Queue("q", 4)
	s.Submit("train", "q", 2, func(job *batchv1.Job) {
		job.Spec.Template.Annotations = map[string]string{localcluster.NeverReady: "true"}
	})
	var pods corev1.PodList
	s.Eventually("both pods exist", func() error {
		s.List(&pods)
		return story.Equal("the number of pods", len(pods.Items), 2)
	})
	for _, pod := range pods.Items {
		s.PatchStatus(&pod, `{"status": {"containerStatuses": [{"name": "main", "image": "busybox", "imageID": "", "ready": false,
			"restartCount": 0, "state": {"waiting": {"reason": "ErrImagePull", "message": "pull access denied"}}}]}}`)
	}
	const cause = "2 of 2 pods: the image busybox cannot be pulled"
	pod := "pod/" + pods.Items[0].Name
	sh.Shows("docket explain job/train", "is starting", cause, "pull access denied", "imagePullSecrets")
	sh.Does("docket explain "+pod, pod+" belongs to job/train.", cause)
	sh.Does("docket history "+pod, "job/train in namespace", "Admitted")
	var e query.Explanation
	s.Must(json.Unmarshal([]byte(sh.Does("docket explain job/train -o json", `"reason": "ImagePull"`).Stdout), &e))
	sh.Does("docket explain job/train --at "+e.At.String(), "no pods' causes")
	sh.Does("docket explain job/train --server http://"+s.Docket.Ingest.HTTP, "is starting", "serves no pods")

	s.Submit("refused", "q", 2, func(job *batchv1.Job) { job.Spec.Template.Spec.HostNetwork = true })
	sh.Shows("docket explain job/refused", "2 of 2 pods: Pod Security does not let job/refused create them", "hostNetwork=true")

	// A user who may read only Workloads, and then pods too.
	as := " --as " + tenant(s)
	sh.Shows("docket explain job/train"+as, "is starting", "You may not read pods", "You may not read Events", "Holds:")
	sh.Refuses("docket explain "+pod+as, "may not read pod")
	s.Patch(&rbacv1.Role{ObjectMeta: s.Meta("reader")},
		`{"rules": [{"apiGroups": ["", "`+api.Group+`"], "resources": ["pods", "workloads"], "verbs": ["get", "list"]}]}`)
	sh.Shows("docket explain "+pod+as, cause)
	sh.Does("docket explain job/refused"+as, "2 of 2 pods: not created yet", "You may not read Events")
}

func TestListWatchesJobsWithAndWithoutWorkloads(t *testing.T) {
	s := story.Shared(t)
	sh := s.Shell()
	s.Queue("q", 2)
	group := story.Group{Name: "team", Queue: "q", Size: 2}
	pods := s.Join(group, "left")
	r := sh.Shows("docket list kwl", "<none> podgroup team q @q Held")
	s.Must(story.Contains(r.Stderr, "podgroup/team in namespace "+s.Namespace+" has no Workload yet", "all its 2 pods"))

	watch := story.Background(t, "docket", "list", "kwl", "-w", "--output-watch-events", "-n", s.Namespace, "--kubeconfig", s.Kubeconfig())
	prints := func(words ...string) {
		s.Eventually("the watch prints a row", func() error { return story.Want(watch.Logged(words...) != nil, "no line has %q", words) })
	}
	prints("ADDED", "<none>", "Held")
	pods = append(pods, s.Join(group, "right")...)
	s.PodsRun(pods...)
	prints("podgroup", "Running")
	s.Must(story.Want(watch.Logged("DELETED") == nil, "a job that got its Workload was shown as deleted"))
	for _, pod := range pods {
		s.Delete(pod)
	}
	prints("DELETED", "team")
}
