package auth

import (
	"net/http"
	"net/url"
	"slices"
	"strings"

	authenticationv1 "k8s.io/api/authentication/v1"
	"k8s.io/apiserver/pkg/authentication/serviceaccount"
	"k8s.io/apiserver/pkg/authentication/user"

	"github.com/docket-queue/docket/internal/query"
)

// impersonated honours kubectl's --as and --as-group, and the dashboard's extra. To ignore
// them would show a caller more than they have asked to see.
func (rv *Reviewer) impersonated(r *http.Request, who user.Info) (user.Info, error) {
	name, groups := r.Header.Get(authenticationv1.ImpersonateUserHeader), r.Header.Values(authenticationv1.ImpersonateGroupHeader)
	extra := map[string][]string{}
	for header, values := range r.Header {
		known := header == authenticationv1.ImpersonateUserHeader || header == authenticationv1.ImpersonateGroupHeader
		if escaped, found := strings.CutPrefix(header, authenticationv1.ImpersonateUserExtraHeaderPrefix); found {
			key, err := url.PathUnescape(strings.ToLower(escaped))
			extra[key], known = values, err == nil
		}
		if strings.HasPrefix(header, "Impersonate-") && (!known || name == "") {
			return nil, query.BadRequest(
				"%s is not honoured here; give only --as, with or without --as-group, or ask through the API server",
				header,
			)
		}
	}
	if name == "" {
		return who, nil
	}
	as := &user.DefaultInfo{Name: name, Groups: slices.Clone(groups), Extra: extra}
	needed := []Action{{Resource: "users", Name: name}}
	if namespace, account, err := serviceaccount.SplitUsername(name); err == nil {
		needed[0] = Action{Resource: "serviceaccounts", Namespace: namespace, Name: account}
		if len(groups) == 0 {
			as.Groups = serviceaccount.MakeGroupNames(namespace)
		}
	}
	for _, group := range groups {
		needed = append(needed, Action{Resource: "groups", Name: group})
	}
	for key, values := range extra {
		for _, value := range values {
			needed = append(needed, Action{APIGroup: authenticationv1.GroupName, Resource: "userextras", Subresource: key, Name: value})
		}
	}
	for _, a := range needed {
		a.Verb = "impersonate"
		if err := rv.Require(r.Context(), who, a); err != nil {
			return nil, err
		}
	}
	if name != user.Anonymous && !slices.Contains(groups, user.AllUnauthenticated) {
		as.Groups = append(as.Groups, user.AllAuthenticated)
	}
	return as, nil
}
