package webhook

import (
	"testing"

	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	rbacv1 "k8s.io/api/rbac/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/dynamic"
	"k8s.io/client-go/rest"
	"sigs.k8s.io/yaml"

	"github.com/docket-queue/docket/internal/api"
	"github.com/docket-queue/docket/internal/jobs/jobrules"
)

// submitter returns the cluster as a user sees it who may submit work, and has these further rights on it.
func (c *cluster) submitter(t *testing.T, name string, verbs ...string) *cluster {
	rbac, meta := c.core.RbacV1(), metav1.ObjectMeta{Name: name}
	rule := rbacv1.PolicyRule{
		APIGroups: []string{"", "apps", "batch", api.Group},
		Resources: []string{"pods", "deployments", "jobs", "workloads"},
		Verbs:     append(verbs, "create", "patch"),
	}
	check(t, failure(rbac.ClusterRoles().Create(t.Context(),
		&rbacv1.ClusterRole{ObjectMeta: meta, Rules: []rbacv1.PolicyRule{rule}}, metav1.CreateOptions{})))
	check(t, failure(rbac.ClusterRoleBindings().Create(t.Context(), &rbacv1.ClusterRoleBinding{
		ObjectMeta: meta, RoleRef: rbacv1.RoleRef{Kind: "ClusterRole", Name: name},
		Subjects: []rbacv1.Subject{{Kind: rbacv1.UserKind, Name: name}},
	}, metav1.CreateOptions{})))
	config := rest.CopyConfig(c.rest)
	config.Impersonate.UserName = name
	as := &cluster{root: t, clients: clients{dynamic: dynamic.NewForConfigOrDie(config)}}
	eventually(t, "the role takes effect", func() bool { return failure(as.job("default", "", "")) == nil })
	return as
}

func (c *cluster) users(t *testing.T) {
	const (
		forged   = `annotations: {` + api.UserAnnotation + `: carol}`
		labelled = `labels: {@queue-name: q, example.com/by: dave}`
		sent     = `labels: {@queue-name: q, @multikueue-origin: manager}, ` + forged
	)
	wantUser := func(want string) func(*object, error) *object {
		return func(o *object, err error) *object {
			t.Helper()
			check(t, err)
			if got := o.GetAnnotations()[api.UserAnnotation]; got != want {
				t.Errorf("%s %s has the user %q, want %q", o.GetKind(), o.GetName(), got, want)
			}
			return o
		}
	}
	alice, bob := c.submitter(t, "alice"), c.submitter(t, "bob")
	pipeline, manager := c.submitter(t, "system:pipeline"), c.submitter(t, "manager", jobrules.NameUserVerb)
	const podSpec = `spec: {containers: [{name: main, image: busybox}]}`
	kinds := []func(as *cluster, metadata string) (*object, error){
		func(as *cluster, metadata string) (*object, error) { return as.job("default", metadata, "") },
		func(as *cluster, metadata string) (*object, error) {
			return as.bareWorkload("generateName: w-, " + metadata)
		},
		func(as *cluster, metadata string) (*object, error) {
			return as.create(`{apiVersion: v1, kind: Pod, metadata: {generateName: p-, namespace: default, %s}, %s}`, metadata, podSpec)
		},
		func(as *cluster, metadata string) (*object, error) {
			return as.create(`{apiVersion: apps/v1, kind: Deployment, metadata: {generateName: d-, namespace: default, %s},
				spec: {selector: {matchLabels: {app: a}}, template: {metadata: {labels: {app: a}}, %s}}}`, metadata, podSpec)
		},
	}
	var deployment *object
	for _, create := range kinds {
		wantUser("alice")(create(alice, labelled))
		wantUser("dave")(create(pipeline, labelled))
		wantUser("system:pipeline")(create(pipeline, queued))
		wantUser("alice")(create(alice, sent))
		wantUser("carol")(create(manager, sent))
		deployment = wantUser("alice")(create(alice, queued+", "+forged))
		wantError(t, failure(bob.patch(deployment, `metadata: {`+forged+`}`)), api.UserAnnotation, "cannot change")
		wantUser("alice")(bob.patch(deployment, `metadata: {annotations: {`+api.UserAnnotation+`: null}}`))
	}

	// A job that is not queued is left alone, and belongs to whoever queues it.
	wantUser("")(alice.job("default", "", ""))
	later := wantUser("carol")(alice.job("default", forged, "suspend: true"))
	wantUser("bob")(bob.patch(later, `metadata: {`+queued+`}`))

	// No label that looks like Docket's lets a name be carried into a queue.
	dressed := c.must(t)(bob.patch(c.must(t)(bob.job("default", forged, "suspend: true")), `metadata: {labels: {@managed: "true"}}`))
	wantUser("bob")(bob.patch(dressed, `metadata: {`+queued+`}`))

	// A manifest that was saved from another's object can be applied again and again.
	saved := &object{}
	check(t, yaml.Unmarshal([]byte(`{apiVersion: batch/v1, kind: Job, metadata: {name: saved, labels: {`+api.QueueLabel+`: q}, `+
		forged+`}, spec: {`+pod+`}}`), saved))
	jobs := bob.dynamic.Resource(batchv1.SchemeGroupVersion.WithResource("jobs")).Namespace("default")
	for range 2 {
		wantUser("bob")(jobs.Apply(t.Context(), "saved", saved, metav1.ApplyOptions{FieldManager: "gitops"}))
	}
	wantUser("alice")(bob.patch(deployment, `{metadata: {`+forged+`}, spec: {replicas: 2}}`))
	wantUser("alice")(bob.patch(c.must(t)(kinds[1](alice, queued)),
		`metadata: {annotations: {`+api.UserAnnotation+`: carol, `+corev1.LastAppliedConfigAnnotation+`: "`+api.UserAnnotation+`"}}`))

	// Naming another's object as the owner does not make a job theirs, nor what that job makes.
	wantUser("bob")(kinds[0](bob, queued+", "+ownedBy(deployment)))
	wantUser("bob")(kinds[3](bob, queued+", "+ownedBy(deployment)))
	between := c.must(t)(bob.job("default", ownedBy(deployment), ""))
	if made := c.must(t)(kinds[2](c, queued+", "+ownedBy(between))); made.GetAnnotations()[api.UserAnnotation] == "alice" {
		t.Error("a pod has the user of an owner that makes no Jobs")
	}

	// A Deployment's pod has the Deployment's user, unless someone merely names the owner.
	set := c.must(t)(c.create(`{apiVersion: apps/v1, kind: ReplicaSet, metadata: {generateName: r-, namespace: default, %s},
		spec: {selector: {matchLabels: {app: a}}, template: {metadata: {labels: {app: a}}, %s}}}`, ownedBy(deployment), podSpec))
	replica := queued + `, annotations: {@pod-suspending-parent: deployment}, ` + ownedBy(set)
	wantUser("alice")(kinds[2](c, replica))
	wantUser("bob")(kinds[2](bob, replica))

	// The API server drops a new Workload's status, so a fault in it must not cost the user.
	wantUser("alice")(alice.create(`{kind: Workload, metadata: {generateName: w-, namespace: default},
		spec: {podSets: [{%s}]}, status: {reclaimablePods: [{name: none, count: 1}]}}`, pod))
	wantError(t, failure(alice.create(`{kind: Workload, metadata: {generateName: w-, namespace: default, %s},
		spec: {podSets: [{name: a, count: 2, minCount: 1, %[2]s}, {name: b, count: 2, minCount: 1, %[2]s}]}}`, forged, pod)), "minCount")
}
