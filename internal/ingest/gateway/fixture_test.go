package gateway

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"net/http"
	"strings"
	"sync"
	"testing"
	"time"

	authorizationv1 "k8s.io/api/authorization/v1"
	corev1 "k8s.io/api/core/v1"
	rbacv1 "k8s.io/api/rbac/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/wait"
	"k8s.io/client-go/dynamic"
	"k8s.io/client-go/kubernetes"
	"k8s.io/client-go/rest"

	"github.com/docket-queue/docket/internal/api"
	"github.com/docket-queue/docket/internal/api/config"
	"github.com/docket-queue/docket/internal/ingest/webhook"
	"github.com/docket-queue/docket/internal/kube/localcluster"
	"github.com/docket-queue/docket/internal/log/broker"
	"github.com/docket-queue/docket/internal/query"
	"github.com/docket-queue/docket/internal/query/relay"
)

// standIn answers with what it was asked, so that a test sees what the gateway decided.
type standIn struct{}

type echo struct {
	Viewer  query.Viewer
	Request query.Request
}

const waiting = maxLimit + 1

func (standIn) Answer(ctx context.Context, v query.Viewer, r query.Request, w io.Writer) error {
	var answer any = echo{v, r}
	switch {
	case r.Topic == query.AboutNamespaces:
		answer = query.Namespaces{Items: []string{"blue", "green", "red"}}
	case r.Follow:
		_, _ = w.Write(nil)
		<-ctx.Done()
		return nil
	case r.Topic == query.AboutDecisions:
		_, _ = io.WriteString(w, "{}\n")
		return errors.New("the disk failed")
	case r.Pending && r.ClusterQueue != "q" && r.Namespace+"/"+r.LocalQueue != "red/q":
		return query.NotFound("there is no such queue")
	case r.Pending:
		var list query.Workloads
		for i := r.Offset; i < waiting && (r.Limit == 0 || i < r.Offset+r.Limit); i++ {
			list.Items = append(list.Items, query.Workload{Workload: fmt.Sprint("w", i), Position: &query.Position{InClusterQueue: i}})
		}
		if len(list.Items) > 0 {
			first := &list.Items[0]
			first.Namespace, first.Name, first.LocalQueue, first.Priority, first.Created = "red", "j", "q", 7, 1_700_000_000_000
			first.Owners = []query.Owner{{APIVersion: "batch/v1", Kind: "Job", Name: "j", UID: "u"}}
		}
		answer = list
	}
	return json.NewEncoder(w).Encode(answer)
}

// cluster is an API server, a NATS server, a stand-in for the scheduler, and at most one ingest's servers.
type cluster struct {
	root     *testing.T
	rest     *rest.Config
	core     kubernetes.Interface
	objects  dynamic.Interface
	answerer query.Answerer
	addr     string

	gateway     *Gateway
	stop        func()
	log, writes lines
}

type lines struct {
	mu   sync.Mutex
	text strings.Builder
}

func (l *lines) Write(data []byte) (int, error) {
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.text.Write(data)
}

func (l *lines) take() string {
	l.mu.Lock()
	defer l.mu.Unlock()
	defer l.text.Reset()
	return l.text.String()
}

type roundTripper func(*http.Request) (*http.Response, error)

func (f roundTripper) RoundTrip(r *http.Request) (*http.Response, error) { return f(r) }

func must(t *testing.T, errs ...error) {
	t.Helper()
	if err := errors.Join(errs...); err != nil {
		t.Fatal(err)
	}
}

func failure[T any](_ T, err error) error { return err }

func eventually(t *testing.T, what string, check func() error) {
	t.Helper()
	var last error
	if wait.PollUntilContextTimeout(t.Context(), 50*time.Millisecond, 2*time.Minute, true, func(context.Context) (bool, error) {
		last = check()
		return last == nil, nil
	}) != nil {
		t.Fatalf("never happened: %s: %v", what, last)
	}
}

func newCluster(t *testing.T) *cluster {
	plane, err := localcluster.Start(t.Context(), localcluster.Options{})
	must(t, err)
	t.Cleanup(func() { must(t, plane.Stop()) })
	embedded, err := broker.Embed(t.TempDir())
	must(t, err)
	t.Cleanup(func() { must(t, embedded.Close()) })
	nc, err := embedded.Connect("test")
	must(t, err)
	go func() { _ = relay.Serve(t.Context(), nc, standIn{}, true) }()
	c := &cluster{
		root: t, rest: plane.Config, core: kubernetes.NewForConfigOrDie(plane.Config), objects: dynamic.NewForConfigOrDie(plane.Config),
		answerer: relay.Client(nc), addr: "127.0.0.1:0", stop: func() {},
	}
	t.Cleanup(func() { c.stop() })
	return c
}

// start starts over as ingest does, with --install unless change says otherwise.
func (c *cluster) start(t *testing.T, change func(*webhook.Options)) {
	t.Helper()
	c.stop()
	_, _ = c.log.take(), c.writes.take()
	ctx, cancel := context.WithCancel(c.root.Context())
	c.stop = cancel
	opts := webhook.Options{
		REST: rest.CopyConfig(c.rest), Config: config.Default(""), Addr: c.addr, Install: true, API: &webhook.API{},
		Logger: slog.New(slog.NewTextHandler(io.MultiWriter(&c.log, c.root.Output()), nil)),
	}
	opts.REST.Wrap(func(next http.RoundTripper) http.RoundTripper {
		return roundTripper(func(r *http.Request) (*http.Response, error) {
			if r.Method != http.MethodGet && !r.URL.Query().Has("dryRun") {
				_, _ = fmt.Fprintln(&c.writes, r.Method, r.URL.Path)
			}
			return next.RoundTrip(r)
		})
	})
	opts.API.Obstacle = func(ctx context.Context) (string, error) { return c.gateway.Obstacle(ctx) }
	if change != nil {
		change(&opts)
	}
	var err error
	c.gateway, err = New(
		ctx,
		Options{REST: opts.REST, Answerer: c.answerer, Visibility: opts.Config.Gate(api.VisibilityGate), Logger: opts.Logger},
	)
	must(t, err)
	opts.API.Handler = c.gateway.Aggregated()
	server, err := webhook.Start(ctx, opts)
	must(t, err)
	c.addr, c.stop = server.Addr().String(), func() { cancel(); _ = server.Wait() }
}

// grant returns once the API server knows of it. It takes "VERB RESOURCE[/SUBRESOURCE] GROUP".
func (c *cluster) grant(t *testing.T, to rbacv1.Subject, namespace, right string) {
	t.Helper()
	ctx, words, create := t.Context(), strings.Fields(right), metav1.CreateOptions{}
	meta := metav1.ObjectMeta{GenerateName: "test-"}
	role, err := c.core.RbacV1().ClusterRoles().Create(ctx, &rbacv1.ClusterRole{
		ObjectMeta: meta, Rules: []rbacv1.PolicyRule{{Verbs: words[:1], Resources: words[1:2], APIGroups: words[2:]}},
	}, create)
	must(t, err)
	ref, subjects := rbacv1.RoleRef{Kind: "ClusterRole", Name: role.Name}, []rbacv1.Subject{to}
	if namespace == "" {
		_, err = c.core.RbacV1().ClusterRoleBindings().Create(
			ctx,
			&rbacv1.ClusterRoleBinding{ObjectMeta: meta, RoleRef: ref, Subjects: subjects},
			create,
		)
	} else {
		_, _ = c.core.CoreV1().Namespaces().Create(
			ctx,
			&corev1.Namespace{ObjectMeta: metav1.ObjectMeta{Name: namespace}},
			create,
		) // it may exist
		_, err = c.core.RbacV1().RoleBindings(
			namespace,
		).Create(
			ctx,
			&rbacv1.RoleBinding{ObjectMeta: meta, RoleRef: ref, Subjects: subjects},
			create,
		)
	}
	must(t, err)
	resource, subresource, _ := strings.Cut(words[1], "/")
	spec := authorizationv1.SubjectAccessReviewSpec{
		User:   to.Name,
		Groups: []string{to.Name},
		ResourceAttributes: &authorizationv1.ResourceAttributes{
			Namespace:   namespace,
			Verb:        words[0],
			Resource:    resource,
			Subresource: subresource,
			Group:       words[2],
		},
	}
	eventually(t, "the authorizer knows of "+right, func() error {
		review, err := c.core.AuthorizationV1().SubjectAccessReviews().Create(ctx, &authorizationv1.SubjectAccessReview{Spec: spec}, create)
		if err == nil && !review.Status.Allowed {
			err = errors.New("not yet")
		}
		return err
	})
}

func subject(name string) rbacv1.Subject { return rbacv1.Subject{Kind: rbacv1.UserKind, Name: name} }

// as takes a user's name, and then their groups.
func (c *cluster) as(who string) *rest.Config {
	config := rest.CopyConfig(c.rest)
	if names := strings.Fields(who); who != "admin" {
		config.Impersonate = rest.ImpersonationConfig{UserName: names[0], Groups: names[1:]}
	}
	return config
}

// get returns the status and the body. Each header is "Name: value".
func get(t *testing.T, config *rest.Config, path string, headers ...string) string {
	t.Helper()
	client, err1 := rest.HTTPClientFor(config)
	request, err2 := http.NewRequestWithContext(t.Context(), http.MethodGet, strings.TrimSuffix(config.Host, "/")+path, nil)
	must(t, err1, err2)
	for _, header := range headers {
		if name, value, _ := strings.Cut(header, ": "); name == "Host" {
			request.Host = value
		} else {
			request.Header.Add(name, value)
		}
	}
	response, err := client.Do(request)
	must(t, err)
	body, err := io.ReadAll(response.Body)
	must(t, err, response.Body.Close())
	return fmt.Sprint(response.StatusCode, " ", string(body))
}

func holds(text string, words ...string) error {
	for _, word := range words {
		if !strings.Contains(text, word) {
			return fmt.Errorf("%.600q lacks %q", text, word)
		}
	}
	return nil
}

func expect(t *testing.T, text string, words ...string) {
	t.Helper()
	if err := holds(text, words...); err != nil {
		t.Error(err)
	}
}
