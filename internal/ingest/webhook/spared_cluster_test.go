package webhook

import (
	"testing"

	rbacv1 "k8s.io/api/rbac/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/client-go/dynamic"
	"k8s.io/client-go/rest"

	"github.com/docket-queue/docket/internal/api"
	"github.com/docket-queue/docket/internal/kube/install"
)

// spares shows which writes of a Workload reach the webhook, by stopping it.
func (c *cluster) spares(t *testing.T) {
	must := c.must(t)
	workload := must(c.workload("1"))
	const (
		waiting  = `{type: QuotaReserved, status: "False", reason: Pending, message: "", lastTransitionTime: "2026-01-01T00:00:00Z"}`
		reserved = `{type: QuotaReserved, status: "True", reason: Mine, message: "", lastTransitionTime: "2026-01-01T00:00:00Z"}`
		finished = `{type: Finished, status: "True", reason: Done, message: "", lastTransitionTime: "2026-01-01T00:00:00Z"}`
	)
	must(c.patch(workload, `status: {conditions: [`+waiting+`]}`, "status"))
	user, actuator := c.writer(t, "user"), c.writer(t, "actuator", install.SkipValidationVerb)
	own := metav1.PatchOptions{
		FieldManager:    api.FieldManager,
		FieldValidation: metav1.FieldValidationIgnore,
		DryRun:          []string{metav1.DryRunAll},
	}
	plain := metav1.PatchOptions{DryRun: own.DryRun}
	try := func(by *cluster, options metav1.PatchOptions, patch string, subresources ...string) error {
		_, err := by.resource(
			workload,
		).Patch(
			t.Context(),
			workload.GetName(),
			types.MergePatchType,
			toJSON(patch),
			options,
			subresources...)
		return err
	}
	const finish, reserve = `status: {conditions: [` + waiting + `, ` + finished + `]}`, `status: {conditions: [` + reserved + `, ` + finished + `]}`
	c.stop(t)
	defer c.start(t, true)

	eventually(t, "a finish and the actuator's status need no webhook", func() bool {
		return try(user, plain, finish, "status") == nil && try(actuator, own, reserve, "status") == nil
	})
	for what, err := range map[string]error{
		"a user who writes like the actuator": try(user, own, reserve, "status"),
		"the right without those options":     try(actuator, plain, reserve, "status"),
		"the actuator's edit of a spec":       try(actuator, own, `spec: {priority: 5}`),
		"a finish with another field":         try(user, plain, `status: {reclaimablePods: [{name: main, count: 1}], conditions: [`+waiting+`, `+finished+`]}`, "status"),
	} {
		t.Run(what, func(t *testing.T) { wantError(t, err, "failed calling webhook") })
	}
}

// writer returns the cluster as a user sees it who may patch Workloads.
func (c *cluster) writer(t *testing.T, name string, verbs ...string) *cluster {
	rbac, meta := c.core.RbacV1(), metav1.ObjectMeta{Name: name}
	rule := rbacv1.PolicyRule{
		APIGroups: []string{api.Group},
		Resources: []string{"workloads", "workloads/status"},
		Verbs:     append(verbs, "patch"),
	}
	if _, err := rbac.ClusterRoles().Create(
		t.Context(),
		&rbacv1.ClusterRole{ObjectMeta: meta, Rules: []rbacv1.PolicyRule{rule}},
		metav1.CreateOptions{},
	); err != nil {
		t.Fatal(err)
	}
	if _, err := rbac.ClusterRoleBindings().Create(t.Context(), &rbacv1.ClusterRoleBinding{
		ObjectMeta: meta,
		RoleRef:    rbacv1.RoleRef{Kind: "ClusterRole", Name: name},
		Subjects:   []rbacv1.Subject{{Kind: rbacv1.UserKind, Name: name}},
	}, metav1.CreateOptions{}); err != nil {
		t.Fatal(err)
	}
	config := rest.CopyConfig(c.rest)
	config.Impersonate.UserName = name
	return &cluster{clients: clients{dynamic: dynamic.NewForConfigOrDie(config)}}
}
