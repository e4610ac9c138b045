package e2e

import (
	"cmp"
	"strings"
	"testing"

	appsv1 "k8s.io/api/apps/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/docket-queue/docket/internal/api/v1beta2"
	"github.com/docket-queue/docket/test/e2e/story"
)

func TestCreateCommands(t *testing.T) {
	s := story.Shared(t)
	sh := s.Shell()
	flavor, cq := &v1beta2.ResourceFlavor{ObjectMeta: s.GlobalMeta("spot")}, &v1beta2.ClusterQueue{ObjectMeta: s.GlobalMeta("q")}
	sh.Does("docket create rf @spot --dry-run server", "resourceflavor.kueue.x-k8s.io/@spot created (server dry run)")
	sh.Does("docket create rf @spot --dry-run=client -o name", "resourceflavor.kueue.x-k8s.io/@spot")
	s.Must(
		story.Want(
			apierrors.IsNotFound(s.Client.Get(s.Context(), client.ObjectKeyFromObject(flavor), flavor)),
			"a dry run made the flavor",
		),
	)

	sh.Does("docket create rf @spot --node-labels pool=spot --node-taints spot:NoSchedule --tolerations spot", "/@spot created")
	sh.Refuses("docket create lq main -c @q", "not found", "--ignore-unknown-cq")
	sh.Does("docket create lq main -c @q -i", "localqueue.kueue.x-k8s.io/main created")
	sh.Does("docket create cq @q --cohort @lab --queuing-strategy StrictFIFO --namespace-selector kubernetes.io/metadata.name="+s.Namespace+
		" --reclaim-within-cohort Any --preemption-within-cluster-queue LowerPriority"+
		" --nominal-quota @spot:cpu=1.5;memory=1Gi --borrowing-limit @spot:cpu=1 --lending-limit @spot:memory=1Mi -o yaml",
		"cohortName: @lab", "queueingStrategy: StrictFIFO", "reclaimWithinCohort: Any", "withinClusterQueue: LowerPriority",
		`borrowingLimit: "1" name: cpu nominalQuota: 1500m`, "lendingLimit: 1Mi name: memory", "uid:")
	sh.Does("docket create lq second -c @q", "second created")
	sh.Refuses("docket create cq @q", "already exists")
	s.Submit("train", "main", 1)
	s.Runs("train")
	s.Must(story.Equal("the pool", s.Job("train").Spec.Template.Spec.NodeSelector["pool"], "spot"))

	// So that they go with the story.
	for _, o := range []client.Object{flavor, cq} {
		for key, value := range s.GlobalMeta("").Labels {
			s.Patch(o, `{"metadata": {"labels": {"`+key+`": "`+value+`"}}}`)
		}
	}
}

func TestStopAndResumeCommands(t *testing.T) {
	s := story.Shared(t)
	sh := s.Shell()
	s.Queue("q", 1)
	s.Submit("train", "q", 1)
	s.Runs("train")
	workload := s.Workload("train").Name

	sh.Does("docket stop kwl "+workload+" --dry-run client -o yaml", "active: false")
	sh.Does("docket stop cq @q --dry-run server -o json", `"stopPolicy": "HoldAndDrain"`)
	sh.Refuses("docket stop lq q -o go-template={{", "template")
	s.Must(cmp.Or(story.Equal("active", *s.Workload("train").Spec.Active, true),
		story.Equal("the ClusterQueue's policy", s.ClusterQueue("q").Spec.StopPolicy, v1beta2.StopPolicyNone),
		story.Equal("the LocalQueue's policy", s.LocalQueue("q").Spec.StopPolicy, v1beta2.StopPolicyNone)))

	for _, c := range []struct{ what, why string }{{"kwl " + workload, "deactivated"}, {"cq @q", "is stopped"}, {"lq q", "LocalQueue q is stopped"}} {
		sh.Does("docket stop "+c.what, " stopped")
		s.Waits("train", c.why)
		sh.Does("docket resume "+c.what, " resumed")
		s.Runs("train")
	}
	for _, what := range []string{"cq @q", "lq q"} {
		s.Must(
			story.Equal("the policy", sh.Does("docket stop "+what+" --keep-already-running -o jsonpath={.spec.stopPolicy}").Stdout, "Hold"),
		)
	}
	sh.Refuses("docket resume lq other", `LocalQueue "other" is not found in namespace `+s.Namespace)
}

func TestDeleteCommand(t *testing.T) {
	s := story.Shared(t)
	sh := s.Shell()
	s.Queue("q", 4)
	first, second := s.Submit("first", "q", 1), s.Submit("second", "q", 1)
	group := s.Join(story.Group{Name: "team", Queue: "q", Size: 2}, "left", "right")
	bare := &v1beta2.Workload{ObjectMeta: s.Meta("bare"), Spec: v1beta2.WorkloadSpec{
		QueueName: "none", PodSets: []v1beta2.PodSet{{Name: "main", Count: 1, Template: story.Template()}},
	}}
	s.Create(bare)
	s.Runs("first", "second")
	s.PodsRun(group...)
	workload, pod, team := s.Workload("first"), s.Pods("first")[0], s.Workload("team")

	piped := sh
	piped.Stdin = strings.NewReader("y\n")
	piped.Refuses("docket delete kwl "+workload.Name, "jobs.batch/first", "no terminal", "--yes")
	sh.Refuses("docket delete --all kwl", "jobs.batch/second", "pods/left", "no terminal")
	sh.Refuses("docket delete kwl -y "+workload.Name+" mistyped", `"mistyped" is not found`)
	sh.Does("docket delete kwl --dry-run client "+workload.Name, "jobs.batch/first deleted (client dry run)")
	sh.Does("docket delete kwl --dry-run server --all", "jobs.batch/first deleted (server dry run)")
	s.Must(story.Want(s.Job("first").DeletionTimestamp == nil, "the Job is being deleted"))

	sh.Does("docket delete kwl bare", "workload.kueue.x-k8s.io/bare deleted")
	s.Gone(bare)
	sh.Does("docket delete -y kwl "+workload.Name, "jobs.batch/first deleted")
	for _, o := range []client.Object{first, workload, &pod} {
		s.Gone(o)
	}
	s.Runs("second")
	sh.Does("docket delete workloads --all --yes", "jobs.batch/second deleted", "pods/right deleted")
	for _, o := range []client.Object{second, team, group[0], group[1]} {
		s.Gone(o)
	}
	s.Uses("q", 0)
}

func TestAsKubectlPlugin(t *testing.T) {
	s := story.Shared(t)
	sh := s.Shell()
	s.Queue("q", 1)
	s.Submit("train", "q", 1)
	s.Runs("train")
	sh.Refuses("docket get lq", "passed to kubectl", "PATH")
	sh.InstallKubectl()

	sh.Does("kubectl docket stop cq --help", "kubectl docket stop clusterqueue NAME", "kubectl docket stop cq research")
	sh.Shows("kubectl docket --disable-compression -n "+s.Namespace+" list kwl", "job train q @q")
	sh.Refuses("kubectl docket --context elsewhere list kwl", `"elsewhere"`)

	sh.Does(`kubectl docket patch lq q --type merge -p {"metadata":{"labels":{"team":"ads"}}}`, "patched")
	sh.Does("docket -n "+s.Namespace+" get lq -l team=ads -o name", "localqueue.kueue.x-k8s.io/q")
	sh.Does("docket describe cq @q", "Nominal Quota: 1")
	sh.Refuses("docket get lq other", "NotFound")
	editing := sh
	editing.Env = append([]string{"KUBE_EDITOR=/bin/cat"}, sh.Env...)
	editing.Does("docket edit lq q", "clusterQueue: @q")
	spare := s.Flavor("spare", v1beta2.ResourceFlavorSpec{})
	sh.Does("docket delete rf @spare --wait=false", "deleted")
	s.Gone(spare)

	// A line that ends in a space completes an empty word.
	for line, choice := range map[string]string{
		"-n x list cl":               "clusterqueue",
		"list kwl --stat":            "--status",
		"list kwl --status nev":      "neverfits",
		"list kwl -q ":               "q :4",
		"list kwl -c @":              "@q :4",
		"list kwl -n " + s.Namespace: s.Namespace + " :4",
		"list pods --for ":           "job/train :4",
		"stop kwl ":                  s.Workload("train").Name + " :4",
		"explain ":                   "job/train :4",
		"history jobs/t":             "jobs/train :4",
		"get lq ":                    "q :4",
	} {
		sh.Shows("kubectl __complete docket "+line, choice)
	}
}

func TestVersionShowsTheImage(t *testing.T) {
	s := story.Shared(t)
	sh := s.Shell()
	labels := map[string]string{"app.kubernetes.io/name": "docket", "app.kubernetes.io/component": "scheduler"}
	deployment := &appsv1.Deployment{ObjectMeta: s.Meta("docket-scheduler"), Spec: appsv1.DeploymentSpec{
		Replicas: new(int32(0)), Selector: &metav1.LabelSelector{MatchLabels: labels}, Template: story.Template(),
	}}
	deployment.Labels, deployment.Spec.Template.Labels = labels, labels
	pod := &deployment.Spec.Template.Spec
	pod.RestartPolicy, pod.Containers[0].Name, pod.Containers[0].Image = "", "scheduler", "docket:1.2.3"
	s.Create(deployment)
	sh.Shows("docket version", "policy version", "controller image docket:1.2.3")
	for _, flags := range []string{"--client", "--as stranger"} {
		out := sh.Does("docket version "+flags, "policy version").Stdout
		s.Must(story.Want(!strings.Contains(out, "image"), "version %s prints:\n%s", flags, out))
	}
	s.Delete(deployment)
}
