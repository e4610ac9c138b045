package e2e

import (
	"cmp"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"slices"
	"strings"
	"testing"

	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	rbacv1 "k8s.io/api/rbac/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/rest"
	"k8s.io/client-go/tools/clientcmd"

	"github.com/docket-queue/docket/internal/api"
	"github.com/docket-queue/docket/internal/api/v1beta2"
	"github.com/docket-queue/docket/internal/query"
	"github.com/docket-queue/docket/test/e2e/story"
)

// listsJobs checks which jobs a table of Workloads has.
func listsJobs(s *story.Story, sh story.Shell, flags string, want ...string) {
	s.Helper()
	var got []string
	for line := range strings.Lines(sh.Does("docket list kwl --no-headers " + flags).Stdout) {
		got = append(got, strings.Fields(line)[2])
	}
	slices.Sort(got)
	s.Must(story.Want(slices.Equal(got, want), "list kwl %s has %q, want %q", flags, got, want))
}

// withoutQuestions returns the address of the cluster as it is while ingest is down.
func withoutQuestions(s *story.Story) string {
	s.Helper()
	config, err := clientcmd.BuildConfigFromFlags("", s.Kubeconfig())
	s.Must(err)
	target, err := url.Parse(config.Host)
	s.Must(err)
	proxy := httputil.NewSingleHostReverseProxy(target)
	proxy.Transport, err = rest.TransportFor(config)
	s.Must(err)
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if strings.Contains(r.URL.Path, query.Group) {
			http.Error(w, "service unavailable", http.StatusServiceUnavailable)
		} else {
			proxy.ServeHTTP(w, r)
		}
	}))
	s.Cleanup(server.Close)
	return server.URL
}

func TestListWorkloads(t *testing.T) {
	s := story.Shared(t)
	sh := s.Shell()
	s.Queue("q", 2)
	s.Submit("done", "q", 1)
	s.Succeed("done")
	s.Submit("busy", "q", 2)
	s.Runs("busy")
	for _, job := range []*batchv1.Job{s.NewJob("next", "q", 1), s.NewJob("giant", "q", 9), s.NewJob("off", "q", 1), s.NewJob("lost", "none", 1)} {
		s.Create(job)
		s.Waits(job.Name)
	}
	s.Patch(s.Workload("off"), `{"metadata": {"labels": {"team": "ads"}}, "spec": {"active": false}}`)
	s.Waits("off", "deactivated")

	rows := []string{
		"NAME JOB TYPE JOB NAME LOCALQUEUE CLUSTERQUEUE STATUS POSITION IN QUEUE EXEC TIME AGE",
		s.Workload("done").Name + " job done q @q Finished",
		"job next q @q Waiting 1",
		"job giant q @q NeverFits 2",
		"job off q @q Deactivated",
		"job lost none Blocked",
	}
	s.Must(story.Equal("standard error", sh.Shows("docket list kwl", rows...).Stderr, ""))
	own := "--server http://" + s.Docket.Ingest.HTTP
	for _, where := range []string{"-n " + s.Namespace, own} {
		listsJobs(s, sh, where+" --status pending", "giant", "lost", "next", "off")
		listsJobs(s, sh, where+" --status Admitted --status neverfits,finished", "busy", "done", "giant")
		listsJobs(s, sh, where+" -c @q --status pending", "giant", "next", "off")
		listsJobs(s, sh, where+" -q none", "lost")
		listsJobs(s, sh, where+" --for jobs.batch/next", "next")
	}

	paged := sh
	paged.Env = append(slices.Clone(sh.Env), "KUEUECTL_LIST_REQUEST_LIMIT=2")
	listsJobs(s, paged, "--status all", "busy", "done", "giant", "lost", "next", "off")
	listsJobs(s, sh, "-l team=ads", "off")
	listsJobs(s, sh, "--field-selector metadata.name="+s.Workload("busy").Name, "busy")
	sh.Does("docket -A list workloads -c @q -o wide", "NAMESPACE NAME", s.Namespace+" "+s.Workload("giant").Name, "PRIORITY MESSAGE")
	sh.Does("docket list kwl --for job/off -o yaml", "kind: WorkloadList", "active: false", "image: busybox")
	sh.Does("docket list kwl --status neverfits -o name", "workload.kueue.x-k8s.io/"+s.Workload("giant").Name)
	sh.Does("docket list kwl --for job/giant -o jsonpath={.items[*].spec.podSets[0].count}", "9")
	sh.Refuses("docket list kwl --for chore/x", `the type "chore"`)

	sh.Does("docket list kwl "+own, rows...)
	sh.Refuses("docket list kwl -l team=ads "+own, "--selector needs", "a log has none")
	sh.Refuses("docket list pods --for job/busy "+own, "cannot list pods")
	sh.Refuses("docket stop cq @q "+own, "listed but not changed")

	r := sh.Does("docket list kwl --server "+withoutQuestions(s),
		"job done q @q Finished", "job busy q @q Running", "job giant q @q Waiting", "job off q @q Deactivated", "job lost none Blocked")
	s.Must(story.Contains(r.Stderr, "only what the conditions show"))

	// The past.
	then := sh.Does("docket tree -o jsonpath={.at.sequence}").Stdout
	s.Succeed("busy")
	s.Runs("next")
	sh.Does("docket list kwl --at "+then, rows...)
}

func TestListCountsWhatIsHidden(t *testing.T) {
	s := story.Shared(t)
	sh := s.Shell()
	s.Queue("q", 1)
	s.Submit("secret", "q", 1)
	s.Runs("secret")
	theirs := metav1.ObjectMeta{Namespace: s.Global("next-door"), Name: "theirs"}
	queue := &v1beta2.LocalQueue{ObjectMeta: theirs, Spec: v1beta2.LocalQueueSpec{ClusterQueue: s.Global("none")}}
	s.Create(
		&corev1.Namespace{ObjectMeta: metav1.ObjectMeta{Name: theirs.Namespace}},
		&rbacv1.Role{
			ObjectMeta: theirs,
			Rules: []rbacv1.PolicyRule{
				{APIGroups: []string{api.Group}, Resources: []string{"workloads"}, Verbs: []string{"get", "list"}},
			},
		},
		&rbacv1.RoleBinding{
			ObjectMeta: theirs,
			RoleRef:    rbacv1.RoleRef{Kind: "Role", Name: theirs.Name},
			Subjects:   []rbacv1.Subject{{Kind: "User", Name: s.Global("user")}},
		},
		queue,
	)

	r := sh.Shows("docket tree -o wide --as @user", "@q 0 1")
	s.Must(story.Contains(r.Stderr, "LocalQueues hidden from you"))
	s.Must(story.Want(!strings.Contains(r.Stdout, s.Namespace+"/q"), "the LocalQueue shows:\n%s", r.Stdout))
	r = sh.Does("docket list kwl -A -c @q --as @user --at " + sh.Does("docket tree -o jsonpath={.at.sequence}").Stdout)
	s.Must(cmp.Or(story.Equal("the listing", r.Stdout, ""), story.Contains(r.Stderr, "Workloads hidden from you: 1,")))
	sh.Refuses("docket list kwl --as @user", "forbidden")
	sh.Shows("docket __complete list kwl --as @user -n @", "@next-door :4")
	s.Delete(queue)
}

func TestListQueuesAndTree(t *testing.T) {
	s := story.Shared(t)
	sh := s.Shell()
	s.Flavor("spot", v1beta2.ResourceFlavorSpec{NodeLabels: map[string]string{"pool": "spot", "arch": "arm"}})
	for _, name := range []string{"a", "b"} {
		s.QueueOf(
			name,
			[]v1beta2.FlavorQuotas{s.Quota("spot", 2)},
			func(spec *v1beta2.ClusterQueueSpec) { spec.CohortName = s.Global("lab") },
		)
	}
	s.QueueOf("broken", []v1beta2.FlavorQuotas{s.Quota("missing", 2)})
	s.Submit("wide", "a", 3)
	s.Runs("wide")
	s.Submit("next", "a", 2)
	s.Waits("next")

	for _, where := range []string{"-n " + s.Namespace, "--server http://" + s.Docket.Ingest.HTTP} {
		docket := "docket " + where
		sh.Shows(docket+" list cq", "NAME COHORT PENDING WORKLOADS ADMITTED WORKLOADS ACTIVE AGE", "@a @lab 1 1 true", "@broken 0 0 false")
		inactive := sh.Does(docket+" list clusterqueue --active=false -o wide", "@broken 0 0 false", "@missing").Stdout
		s.Must(story.Want(!strings.Contains(inactive, s.Global("a")), "an active queue is among:\n%s", inactive))
		sh.Shows(docket+" list lq", "NAME CLUSTERQUEUE PENDING WORKLOADS ADMITTED WORKLOADS AGE", "a @a 1 1", "b @b 0 0")
		s.Must(story.Equal("the LocalQueues of b", sh.Does(docket+" list lq -A -c @b -o name").Stdout, "localqueue.kueue.x-k8s.io/b\n"))
		sh.Does(docket+" list rf", "NAME NODE LABELS AGE", "@spot arch=arm, pool=spot")
		sh.Does(
			docket+" tree",
			"@lab (cohort) 1 1 @spot cpu [###############.....] 3 4 ├─ @a 1 1 @spot cpu [#############+++++++] 3 2 1 └─ @b 0 0 @spot cpu [----------..........] 0 2 1 lent",
		)
	}
}

func TestListPods(t *testing.T) {
	s := story.Shared(t)
	sh := s.Shell()
	s.Queue("q", 5)
	s.Submit("train", "q", 2)
	s.Submit("other", "q", 1)
	group := s.Join(story.Group{Name: "team", Queue: "q", Size: 2}, "left", "right")
	s.Runs("train", "other")
	s.PodsRun(group...)

	pods := s.Pods("train")
	sh.Does("docket list pods -A --for job/train", "NAMESPACE NAME", s.Namespace+" "+pods[0].Name)
	table := sh.Does(
		"docket list pods --for job/train -o wide",
		"NAME READY STATUS RESTARTS AGE IP NODE",
		pods[0].Name,
		pods[1].Name,
	).Stdout
	s.Must(story.Equal("the number of lines", strings.Count(table, "\n"), 3))
	for _, line := range []string{"--for pod/left -o name", "--for kwl/team -o name"} {
		s.Must(story.Equal("the group", sh.Does("docket list po "+line).Stdout, "pod/left\npod/right\n"))
	}
	s.Must(story.Equal(
		"the pods of a Workload",
		sh.Does(
			"docket list po -o jsonpath={.items[*].metadata.name} --for workload/"+s.Workload("other").Name,
		).Stdout,
		s.Pods("other")[0].Name,
	))
	s.Must(story.Equal("the selected pods", sh.Does("docket list po --for job/train -l no=such").Stdout, ""))
	listsJobs(s, sh, "--for pod/right", "team")
	sh.Refuses("docket list pods", "--for TYPE/NAME")
}
