package login

import (
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"regexp"
	"slices"

	"github.com/coreos/go-oidc/v3/oidc"
	"k8s.io/client-go/rest"

	"github.com/docket-queue/docket/internal/query"
)

const (
	// unlisted is the user name, after the prefix, of a viewer who is known only by groups.
	unlisted = "dashboard-viewer"
	// viewerExtra names the viewer in the cluster's audit log.
	viewerExtra = "docket-queue.github.io/viewer"
)

// Impersonate is for an API server that does not trust the issuer. The dashboard then asks
// with its own credentials, in the viewer's name.
//
// The names are listed because RBAC knows no prefixes. A right to impersonate any
// group would let whoever takes over the dashboard be system:masters.
type Impersonate struct {
	// Users and Groups are the issuer's names, without Prefix.
	Users, Groups          []string
	Prefix                 string
	UserClaim, GroupsClaim string
}

func (m Impersonate) on() bool { return len(m.Users)+len(m.Groups) > 0 }

// claims says what a session's names were read from.
func (m Impersonate) claims() []string {
	if !m.on() {
		return nil
	}
	return []string{m.UserClaim, m.GroupsClaim}
}

// With its only colon at the end, no prefix but system: itself can begin one of Kubernetes' own names.
var prefixSyntax = regexp.MustCompile(`^[a-z][-.a-z0-9]*:$`)

func (m Impersonate) check() error {
	switch {
	case !m.on():
		return nil
	case !prefixSyntax.MatchString(m.Prefix) || m.Prefix == "system:":
		return fmt.Errorf("--impersonate-prefix is %q; give a word and a colon, such as oidc:, but not the word system", m.Prefix)
	case slices.Contains(m.Users, unlisted):
		return fmt.Errorf("--impersonate-user %s is the name of all viewers who are not listed; remove it", unlisted)
	case slices.Contains(m.Users, "") || slices.Contains(m.Groups, ""):
		return errors.New("an --impersonate-user or --impersonate-group is empty; remove it")
	}
	return nil
}

// read takes the viewer's name and listed groups from an ID token, by the rules of an API server.
func (m Impersonate) read(token *oidc.IDToken) (name string, groups []string, err error) {
	var claims map[string]json.RawMessage
	if err := token.Claims(&claims); err != nil {
		return "", nil, err
	}
	if json.Unmarshal(claims[m.UserClaim], &name) != nil || name == "" {
		return "", nil, faultOf(http.StatusForbidden, errors.New("no user name"), "Your ID token lacks the claim %q. "+
			"An administrator must add the scope that gives it, or choose another claim for the user name.", m.UserClaim)
	}
	if verified, given := claims["email_verified"]; given && m.UserClaim == "email" && string(verified) != "true" {
		return "", nil, query.Forbidden("The address %s is not verified. Verify it where you sign in, and try again.", quoted(name))
	}
	var one string
	if json.Unmarshal(claims[m.GroupsClaim], &one) == nil {
		groups = []string{one}
	} else if json.Unmarshal(claims[m.GroupsClaim], &groups) != nil {
		groups = nil
	}
	return name, slices.DeleteFunc(groups, func(group string) bool { return !slices.Contains(m.Groups, group) }), nil
}

// as goes by today's lists, which may be shorter than at the sign-in.
func (m Impersonate) as(who session) (rest.ImpersonationConfig, error) {
	as := rest.ImpersonationConfig{UserName: m.Prefix + unlisted, Extra: map[string][]string{viewerExtra: {who.Name}}}
	for _, group := range who.Groups {
		if slices.Contains(m.Groups, group) {
			as.Groups = append(as.Groups, m.Prefix+group)
		}
	}
	if slices.Contains(m.Users, who.Name) {
		as.UserName = m.Prefix + who.Name
	} else if len(as.Groups) == 0 {
		return as, query.Forbidden("%s is not among the dashboard's users, and the ID token's claim %q has none of its groups. "+
			"Ask an administrator to add you or your group.", quoted(who.Name), m.GroupsClaim)
	}
	return as, nil
}
