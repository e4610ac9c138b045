package e2e

import (
	"cmp"
	"encoding/json"
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	authorizationv1 "k8s.io/api/authorization/v1"
	corev1 "k8s.io/api/core/v1"
	rbacv1 "k8s.io/api/rbac/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/kubernetes"
	"k8s.io/client-go/rest"
	"k8s.io/client-go/tools/clientcmd"

	"github.com/docket-queue/docket/internal/api"
	"github.com/docket-queue/docket/internal/api/v1beta2"
	"github.com/docket-queue/docket/internal/query"
	"github.com/docket-queue/docket/test/e2e/story"
)

// getAs sends a GET through the API server, as a user or with "" as the administrator.
func getAs(s *story.Story, user, uri string, change ...func(*rest.Config)) (string, error) {
	s.Helper()
	config, err := clientcmd.BuildConfigFromFlags("", s.Kubeconfig())
	s.Must(err)
	config.Impersonate.UserName = user
	for _, do := range change {
		do(config)
	}
	core, err := kubernetes.NewForConfig(config)
	s.Must(err)
	body, err := core.RESTClient().Get().RequestURI(
		uri,
	).SetHeader(
		"X-Remote-User",
		"admin",
	).SetHeader(
		"X-Remote-Group",
		"system:masters",
	).DoRaw(
		s.Context(),
	)
	return string(body), err
}

// tenant returns a user who may read Workloads in the story's namespace only.
func tenant(s *story.Story) string {
	s.Helper()
	user := s.Global("tenant")
	s.Create(&rbacv1.Role{
		ObjectMeta: s.Meta(
			"reader",
		),
		Rules: []rbacv1.PolicyRule{{APIGroups: []string{api.Group}, Resources: []string{"workloads"}, Verbs: []string{"list"}}},
	}, &rbacv1.RoleBinding{
		ObjectMeta: s.Meta(
			"reader",
		),
		RoleRef:  rbacv1.RoleRef{Kind: "Role", Name: "reader"},
		Subjects: []rbacv1.Subject{{Kind: rbacv1.UserKind, Name: user}},
	})
	s.Eventually("the API server knows the binding", func() error {
		review := &authorizationv1.SubjectAccessReview{Spec: authorizationv1.SubjectAccessReviewSpec{
			User: user,
			ResourceAttributes: &authorizationv1.ResourceAttributes{
				Namespace: s.Namespace,
				Verb:      "list",
				Group:     api.Group,
				Resource:  "workloads",
			},
		}}
		return cmp.Or(s.Client.Create(s.Context(), review), story.Want(review.Status.Allowed, "it does not"))
	})
	return user
}

func TestUsersSeeOnlyTheirOwnNames(t *testing.T) {
	s := story.Shared(t)
	s.Queue("q", 2, func(spec *v1beta2.ClusterQueueSpec) {
		spec.Preemption = &v1beta2.ClusterQueuePreemption{WithinClusterQueue: "LowerPriority"}
	})
	s.Submit("mine", "q", 2)
	s.Runs("mine")

	// Every name of the neighbour's has this word. One of its Jobs preempts, and one waits ahead.
	const secret = "classified"
	neighbour := *s
	neighbour.Namespace = secret + "-" + s.Namespace
	space := &corev1.Namespace{ObjectMeta: metav1.ObjectMeta{Name: neighbour.Namespace}}
	s.Create(space, &v1beta2.LocalQueue{ObjectMeta: neighbour.Meta(secret), Spec: v1beta2.LocalQueueSpec{ClusterQueue: s.Global("q")}})
	for _, name := range []string{secret + "-runs", secret + "-waits"} {
		job := neighbour.Submit(name, secret, 2)
		defer func() { s.Delete(job, metav1.DeletePropagationBackground) }()
		s.Patch(neighbour.Workload(name), `{"spec": {"priority": 10}}`)
		neighbour.Runs(secret + "-runs")
	}
	defer s.Delete(neighbour.LocalQueue(secret))
	s.Waits("mine")

	// Each side of the preemption knows the other only by its queue and UIDs.
	victim, preemptor := s.Workload("mine"), neighbour.Workload(secret+"-runs")
	queue := s.Global("q")
	known := func(s *story.Story, job string) string {
		return fmt.Sprintf("a Workload of ClusterQueue %s (UID: %s, JobUID: %s)", queue, s.Workload(job).UID, s.Job(job).UID)
	}
	s.Event(victim, "Preempted", "Preempted for "+known(&neighbour, secret+"-runs"))
	neighbour.Event(preemptor, "PreemptedWorkload", "Preempted "+known(s, "mine"))
	for other, side := range map[string]*story.Story{secret: s, victim.Name: &neighbour} {
		var events corev1.EventList
		side.List(&events)
		text, err := json.Marshal([]any{events.Items, side.Workloads()})
		s.Must(
			cmp.Or(err, story.Want(!strings.Contains(string(text), other), "namespace %s is told of %s: %s", side.Namespace, other, text)),
		)
	}

	docket := func(user string, args ...string) story.Result {
		return story.Run(t, "docket", append(args, "--kubeconfig", s.Kubeconfig(), "--as", user)...)
	}
	says := func(r story.Result, code int, words ...string) error {
		return cmp.Or(story.Contains(r.Stdout+r.Stderr, words...), story.Equal("the exit code", r.Code, code))
	}
	explain, user := []string{"explain", "job/mine", "-n", s.Namespace}, tenant(s)
	s.Eventually(
		"the administrator sees who holds the quota",
		func() error { return says(docket("", explain...), 0, "Waiting", secret+"-runs") },
	)
	s.Must(
		says(
			story.Run(t, "docket", append(explain, "--kubeconfig", s.Kubeconfig(), "--server", "http://"+s.Docket.Ingest.HTTP)...),
			0,
			secret+"-runs",
		),
	)
	own := docket(user, explain...)
	s.Must(
		cmp.Or(
			says(own, 0, "Waiting", s.Global("q")),
			story.Want(!strings.Contains(own.Stdout, secret), "the tenant reads:\n%s", own.Stdout),
		),
	)
	s.Must(says(docket(user, "explain", "job/"+secret+"-runs", "-n", neighbour.Namespace), 1, "may not"))
	s.Must(says(docket(s.Global("stranger"), explain...), 1, "may not read Workloads"))

	mine := "?kind=job&name=mine&namespace=" + s.Namespace
	for _, topic := range slices.DeleteFunc(query.Topics(), func(topic query.Topic) bool { return topic == query.AboutLog }) {
		uri := query.Path + string(topic)
		if topic == query.AboutExplanation || topic == query.AboutHistory {
			uri += mine
		}
		if topic == query.AboutReport {
			uri += "?by=namespace,localqueue,user"
		}
		nameless := topic == query.AboutTimeline || topic == query.AboutDomains
		all, err1 := getAs(s, "", uri)
		part, err2 := getAs(s, user, uri)
		refusal, _ := getAs(s, s.Global("stranger"), uri)
		s.Must(cmp.Or(
			err1,
			err2,
			story.Contains(refusal, "may not read Workloads"),
			story.Want(
				strings.Contains(all, secret) || nameless,
				"the topic %s has nothing to hide: %s",
				topic,
				all,
			),
			story.Want(
				strings.Contains(part, s.Namespace) || nameless,
				"the topic %s hides the tenant's own names: %s",
				topic,
				part,
			),
			story.Want(!strings.Contains(part, secret), "the topic %s shows the tenant: %s", topic, part),
		))
	}

	file := filepath.Join(t.TempDir(), "log.docket")
	s.Must(says(docket(user, "log", "export", "-o", file), 1, "forbidden"))
	s.Must(says(docket("", "log", "export", "-o", file), 0))
	s.Must(says(story.Run(t, "docket", "verify", "--log", file), 0, "Verified"))

	// An administrator's own certificate names nobody at the webhooks' address.
	ingest := s.Docket.Ingest.Args
	_, err := getAs(s, "", query.Path+"queues", func(c *rest.Config) {
		c.Host, c.Insecure, c.CAData = "https://"+ingest[slices.Index(ingest, "--webhook-addr")+1], true, nil
	})
	s.Must(story.Want(apierrors.IsUnauthorized(err), "asking past the API server gave %v", err))
}

func TestVisibilityAPI(t *testing.T) {
	s := story.Shared(t)
	fullQueue(s)
	s.Create(&v1beta2.LocalQueue{ObjectMeta: s.Meta("side"), Spec: v1beta2.LocalQueueSpec{ClusterQueue: s.Global("q")}})
	s.Submit("huge", "side", 9)
	s.Patch(s.Workload("huge"), `{"spec": {"priority": 5}}`)
	submitSet(s, "set", "side", 1)

	type item struct {
		Metadata                                     metav1.ObjectMeta
		Priority                                     int32
		LocalQueueName                               string
		PositionInClusterQueue, PositionInLocalQueue int
	}
	lists := func(path string, want ...string) {
		s.Helper()
		s.Eventually(path+" lists the line", func() error {
			var summary struct{ Items []item }
			body, err := getAs(s, "", "/apis/"+api.VisibilityGroup+path)
			if err := cmp.Or(err, json.Unmarshal([]byte(body), &summary)); err != nil {
				return err
			}
			var got []string
			for _, it := range summary.Items {
				all := s.Workloads()
				i := slices.IndexFunc(all, func(w v1beta2.Workload) bool { return w.Name == it.Metadata.Name })
				if i < 0 || len(it.Metadata.OwnerReferences) != 1 {
					return fmt.Errorf("%+v is no Workload with one owner", it)
				}
				owner := all[i].OwnerReferences[0]
				owner.Controller, owner.BlockOwnerDeletion = nil, nil
				if it.Metadata.OwnerReferences[0] != owner || !it.Metadata.CreationTimestamp.Equal(&all[i].CreationTimestamp) ||
					it.Metadata.Namespace != s.Namespace {
					return fmt.Errorf("%+v differs from %+v", it.Metadata, all[i].ObjectMeta)
				}
				got = append(
					got,
					fmt.Sprintln(owner.Name, it.Priority, it.LocalQueueName, it.PositionInClusterQueue, it.PositionInLocalQueue),
				)
			}
			return story.Equal("the line", strings.TrimSpace(strings.Join(got, "")), strings.Join(want, "\n"))
		})
	}
	cluster, local := "/clusterqueues/"+s.Global("q")+"/pendingworkloads", "/namespaces/"+s.Namespace+"/localqueues/side/pendingworkloads"
	lists("/v1beta2"+cluster, "huge 5 side 0 0", "second 0 q 1 0", "set 0 side 2 1")
	lists("/v1beta1"+cluster+"?offset=1&limit=1", "second 0 q 1 0")
	lists("/v1beta2"+local+"?offset=1", "set 0 side 2 1")
	for _, path := range []string{"/clusterqueues/none/pendingworkloads", "/namespaces/" + s.Namespace + "/localqueues/none/pendingworkloads"} {
		_, err := getAs(s, "", "/apis/"+api.VisibilityGroup+"/v1beta2"+path)
		s.Must(story.Want(apierrors.IsNotFound(err), "%s gave %v", path, err))
	}
}

// It runs alone, since it kills the scheduler.
func TestFollowThroughTheAPIServer(t *testing.T) {
	s := story.Alone(t, story.Options{Split: true})
	s.Queue("q", 1)
	s.Submit("early", "q", 1)
	s.Runs("early")
	s.Eventually("the API server passes questions on", func() error {
		_, err := getAs(s, "", query.Path+"queues")
		return err
	})
	follower := story.Background(t, "docket", "replay", "--follow", "--kubeconfig", s.Kubeconfig(), "--as", tenant(s))
	prints := func(words ...string) {
		s.Helper()
		s.Eventually("replay prints it", func() error {
			return story.Want(len(follower.Logged(words...)) > 0, "%q lacks %q", follower.Logged(), words)
		})
	}
	prints("admit", "/early")
	s.Succeed("early")
	s.Submit("late", "q", 1)
	prints("admit", "/late")

	s.Docket.Scheduler.Kill()
	s.Must(story.Equal("the exit code of a replay that broke off", follower.ExitCode(), 1))
	prints("the scheduler stopped answering")
	s.Must(s.Docket.Start())
}
