package install

import (
	"context"
	"fmt"
	"slices"

	authorizationv1 "k8s.io/api/authorization/v1"
	rbacv1 "k8s.io/api/rbac/v1"
	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	"k8s.io/apimachinery/pkg/api/equality"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/docket-queue/docket/internal/query"
)

// queryRole has a colon, so that no release of the chart has its name.
const queryRole = "docket:query"

// QueryRules let a user ask about every topic but the log, and read Docket's
// Identity. Which names the answers hold is decided afterwards.
func QueryRules() []rbacv1.PolicyRule {
	rule := rbacv1.PolicyRule{APIGroups: []string{query.Group}, Verbs: []string{"list", "watch"}}
	for _, topic := range slices.DeleteFunc(query.Topics(), func(t query.Topic) bool { return t == query.AboutLog }) {
		rule.Resources = append(rule.Resources, string(topic))
	}
	return []rbacv1.PolicyRule{
		rule,
		{
			APIGroups: []string{
				apiextensionsv1.GroupName,
			},
			Resources:     []string{"customresourcedefinitions"},
			ResourceNames: []string{identityCRD},
			Verbs:         []string{"get"},
		},
	}
}

// ApplyQueryRole gives every user QueryRules. It leaves that to others, such as
// the chart, if Docket may not make bindings.
func (in *Installer) ApplyQueryRole(ctx context.Context) error {
	review, err := in.Core.AuthorizationV1().SelfSubjectAccessReviews().Create(ctx, &authorizationv1.SelfSubjectAccessReview{
		Spec: authorizationv1.SelfSubjectAccessReviewSpec{
			ResourceAttributes: &authorizationv1.ResourceAttributes{
				Verb:     "create",
				Group:    rbacv1.GroupName,
				Resource: "clusterrolebindings",
			},
		},
	}, metav1.CreateOptions{DryRun: []string{metav1.DryRunAll}})
	if err != nil {
		return fmt.Errorf("cannot tell whether Docket may make ClusterRole %s: %w", queryRole, err)
	} else if !review.Status.Allowed {
		return nil
	}
	_, err = edit[rbacv1.ClusterRole]{
		client: in.Core.RbacV1().ClusterRoles(), kind: "ClusterRole", name: queryRole,
		blank: func() *rbacv1.ClusterRole { return &rbacv1.ClusterRole{ObjectMeta: ownMeta(queryRole)} },
		change: func(live *rbacv1.ClusterRole) bool {
			changed := isOwn(live) && !equality.Semantic.DeepEqual(live.Rules, QueryRules())
			live.Rules = QueryRules()
			return changed
		},
	}.run(ctx, in)
	if err != nil {
		return err
	}
	// An administrator who has narrowed its subjects keeps them.
	_, err = edit[rbacv1.ClusterRoleBinding]{
		client: in.Core.RbacV1().ClusterRoleBindings(),
		kind:   "ClusterRoleBinding",
		name:   queryRole,
		change: unchanged[rbacv1.ClusterRoleBinding],
		blank: func() *rbacv1.ClusterRoleBinding {
			return &rbacv1.ClusterRoleBinding{
				ObjectMeta: ownMeta(queryRole), RoleRef: rbacv1.RoleRef{Kind: "ClusterRole", Name: queryRole},
				Subjects: []rbacv1.Subject{{Kind: rbacv1.GroupKind, Name: "system:authenticated"}},
			}
		},
	}.run(ctx, in)
	return err
}
