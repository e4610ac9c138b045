package ingest

import (
	"context"
	"log/slog"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"
	rbacv1 "k8s.io/api/rbac/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/wait"
	"k8s.io/client-go/kubernetes"
	"k8s.io/client-go/tools/clientcmd"

	"github.com/docket-queue/docket/events"
	"github.com/docket-queue/docket/internal/api/v1beta2"
	"github.com/docket-queue/docket/internal/kube"
	"github.com/docket-queue/docket/internal/kube/localcluster"
	"github.com/docket-queue/docket/internal/ledger"
	"github.com/docket-queue/docket/internal/observe"
	"github.com/docket-queue/docket/internal/service"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// complaints notes whether the log has named the missing rights.
type complaints struct{ made atomic.Bool }

func (c *complaints) Write(line []byte) (int, error) {
	if strings.Contains(string(line), "list and watch nodes and pods") {
		c.made.Store(true)
	}
	return len(line), nil
}

func TestNodesAreWatchedOnDemand(t *testing.T) {
	if testing.Short() {
		t.Skip("needs a control plane")
	}
	plane := must(localcluster.Start(t.Context(), localcluster.Options{Progress: t.Output()}))
	defer func() { must(0, plane.Stop()) }()
	admin, file := must(kubernetes.NewForConfig(plane.Config)), must(clientcmd.LoadFromFile(plane.Kubeconfig))
	for _, user := range file.AuthInfos {
		user.Impersonate = "ingest"
	}
	kubeconfig := filepath.Join(t.TempDir(), "kubeconfig")
	must(0, clientcmd.WriteToFile(*file, kubeconfig))

	var tasks sync.WaitGroup
	defer tasks.Wait()
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	var log complaints
	in := &ingest{
		Env:     service.Env{Logger: slog.New(slog.NewTextHandler(&log, nil))},
		cluster: must(kube.Connect(ctx, kubeconfig)),
		config:  &events.Config{},
	}
	term := &term{ingest: in, config: in.config, cluster: in.cluster, queue: make(chan []byte, backlog), done: ctx.Done()}
	n, flavors := term.newNodes(&tasks), term.source(observe.NewFeed(events.KindResourceFlavor, in.config, events.NewestFormat))
	n.follow(ctx, flavors)

	s, facts := ledger.New(), 0
	await := func(what string, holds func() bool) {
		t.Helper()
		if wait.PollUntilContextTimeout(ctx, 10*time.Millisecond, 2*time.Minute, true, func(context.Context) (bool, error) {
			for ; len(term.queue) > 0; facts++ {
				s.Observe(&must(events.DecodeFacts(events.JoinFacts([][]byte{<-term.queue})))[0])
			}
			return holds() && !slices.ContainsFunc(n.sources, func(s *source) bool { return s.connections.Load()%2 == 0 }), nil
		}) != nil {
			t.Fatalf("never happened, with both sources open: %s", what)
		}
	}
	has := func(kind events.Kind, name string) bool { return s.Named(kind, "", name) != nil }
	named := func(name string) metav1.ObjectMeta { return metav1.ObjectMeta{Name: name} }
	core, create, update := admin.CoreV1(), metav1.CreateOptions{}, metav1.UpdateOptions{}
	node := must(core.Nodes().Create(ctx, &corev1.Node{ObjectMeta: named("n1")}, create))
	bind := func(name, node string) *corev1.Pod {
		spec := corev1.PodSpec{NodeName: node, Containers: []corev1.Container{{Name: "c", Image: "c"}}}
		return must(core.Pods("default").Create(ctx, &corev1.Pod{ObjectMeta: named(name), Spec: spec}, create))
	}
	pod := bind("agent", "n1")

	flavors.Listed(nil, "1")
	await("nodes are unserved", func() bool { return !s.KnowsNodes() })

	flavor := observe.Seen{Kind: events.KindResourceFlavor, Object: &v1beta2.ResourceFlavor{
		ObjectMeta: metav1.ObjectMeta{Name: "racks", UID: "racks"}, Spec: v1beta2.ResourceFlavorSpec{TopologyName: "t"},
	}}
	flavors.Changed(flavor, false)
	await("the missing rights are named", func() bool { return log.made.Load() && !s.KnowsNodes() })
	must(admin.RbacV1().ClusterRoles().Create(ctx, &rbacv1.ClusterRole{ObjectMeta: named("ingest"), Rules: []rbacv1.PolicyRule{
		{APIGroups: []string{""}, Resources: []string{"nodes", "pods"}, Verbs: []string{"list", "watch"}},
	}}, create))
	must(admin.RbacV1().ClusterRoleBindings().Create(ctx, &rbacv1.ClusterRoleBinding{
		ObjectMeta: named(
			"ingest",
		),
		RoleRef:  rbacv1.RoleRef{Kind: "ClusterRole", Name: "ingest"},
		Subjects: []rbacv1.Subject{{Kind: "User", Name: "ingest"}},
	}, create))
	await(
		"the node and its load are listed",
		func() bool { return s.KnowsNodes() && has(events.KindNode, "n1") && has(events.KindNodeLoad, "n1") },
	)

	// Each watch delivers in order, so the second change of each shows that the first gave no fact.
	before := facts
	node.Status.Conditions, pod.Status.Phase = []corev1.NodeCondition{
		{Type: corev1.NodeMemoryPressure, LastHeartbeatTime: metav1.Now()},
	}, corev1.PodRunning
	must(core.Nodes().UpdateStatus(ctx, node, update))
	pod = must(core.Pods("default").UpdateStatus(ctx, pod, update))
	must(core.Nodes().Create(ctx, &corev1.Node{ObjectMeta: named("n2")}, create))
	pod.Status.Phase = corev1.PodSucceeded
	must(core.Pods("default").UpdateStatus(ctx, pod, update))
	await("a node joins and a pod ends", func() bool { return has(events.KindNode, "n2") && !has(events.KindNodeLoad, "n1") })
	if facts != before+2 {
		t.Errorf("got %d facts, want 2", facts-before)
	}

	flavors.Changed(flavor, true)
	await("the nodes are forgotten", func() bool { return !s.KnowsNodes() && !has(events.KindNode, "n1") })
	bind("later", "n2")
	flavors.Changed(flavor, false)
	await("they are listed again", func() bool { return s.KnowsNodes() && has(events.KindNode, "n1") && has(events.KindNodeLoad, "n2") })
}
