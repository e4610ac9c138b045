package story

import (
	"path/filepath"

	authenticationv1 "k8s.io/api/authentication/v1"
	corev1 "k8s.io/api/core/v1"
	rbacv1 "k8s.io/api/rbac/v1"
	"k8s.io/client-go/tools/clientcmd"
	clientcmdapi "k8s.io/client-go/tools/clientcmd/api"
)

// AdminToken returns the token of a ServiceAccount that may do anything.
func (s *Story) AdminToken() string {
	s.Helper()
	if s.adminToken != "" {
		return s.adminToken
	}
	account := &corev1.ServiceAccount{ObjectMeta: s.Meta("almighty")}
	s.Create(account, &rbacv1.ClusterRoleBinding{
		ObjectMeta: s.GlobalMeta(account.Name), RoleRef: rbacv1.RoleRef{Kind: "ClusterRole", Name: "cluster-admin"},
		Subjects: []rbacv1.Subject{{Kind: rbacv1.ServiceAccountKind, Namespace: s.Namespace, Name: account.Name}},
	})
	request := &authenticationv1.TokenRequest{}
	s.Must(s.Client.SubResource("token").Create(s.Context(), account, request))
	s.adminToken = request.Status.Token
	return s.adminToken
}

// KubeconfigOf returns the path of a kubeconfig for the story's cluster with other credentials.
func (s *Story) KubeconfigOf(user *clientcmdapi.AuthInfo) string {
	s.Helper()
	kubeconfig, err := clientcmd.LoadFromFile(s.Kubeconfig())
	s.Must(err)
	for name := range kubeconfig.AuthInfos {
		kubeconfig.AuthInfos[name] = user
	}
	path := filepath.Join(s.TempDir(), "kubeconfig")
	s.Must(clientcmd.WriteToFile(*kubeconfig, path))
	return path
}
