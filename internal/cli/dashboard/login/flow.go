package login

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"net/http"
	"strings"
	"time"

	"github.com/coreos/go-oidc/v3/oidc"
	"golang.org/x/oauth2"

	"github.com/docket-queue/docket/internal/query"
)

const (
	// flowCookie is followed by the state, so that several tabs can sign in at once.
	flowCookie = "flow-"
	// flowLifetime is how long a viewer may take at the issuer.
	flowLifetime = 15 * time.Minute
	// maxFlows keeps sign-ins that were given up from filling the browser's requests. Then all begin anew.
	maxFlows = 4
)

// flow is an OIDC sign-in that is under way.
type flow struct {
	Nonce    string `json:"nonce"`
	Verifier string `json:"verifier"`
	View     string `json:"view"`
}

var errStale = query.BadRequest("That sign-in took too long, was used already, or began in another browser. Sign in again.")

func (s *server) beginOIDC(w http.ResponseWriter, r *http.Request) {
	state, f := rand.Text(), flow{Nonce: rand.Text(), Verifier: oauth2.GenerateVerifier(), View: viewOf(r)}
	if !s.signIns.Allow() {
		s.refuse(w, f.View, errBusy)
		return
	}
	config, err := s.issuer.config(r.Context())
	if err == nil {
		dropSurplusFlows(w, r)
		err = seal(s.cookies, w, r, flowCookie+state, f, s.Now().Add(flowLifetime))
	}
	if err != nil {
		s.refuse(w, f.View, err)
		return
	}
	http.Redirect(w, r, config.AuthCodeURL(state, oidc.Nonce(f.Nonce), oauth2.S256ChallengeOption(f.Verifier)), http.StatusFound)
}

func dropSurplusFlows(w http.ResponseWriter, r *http.Request) {
	var names []string
	for _, c := range r.Cookies() {
		if strings.HasPrefix(c.Name, cookiePrefix+flowCookie) {
			names = append(names, c.Name)
		}
	}
	if len(names) < maxFlows {
		return
	}
	for _, name := range names {
		http.SetCookie(w, cookie(name, "", -1))
	}
}

func (s *server) finishOIDC(w http.ResponseWriter, r *http.Request) {
	name := flowCookie + r.FormValue("state")
	f, found := unseal[flow](s.cookies, r, name)
	if !found {
		s.refuse(w, "", errStale)
		return
	}
	dropParts(w, r, name, 0)
	who, err := s.viewerOf(r, f)
	if err != nil {
		s.refuse(w, f.View, err)
		return
	}
	s.begin(w, r, who, f.View)
}

// viewerOf also tries the viewer's credentials, so that a cluster that does not take them is named as the cause.
func (s *server) viewerOf(r *http.Request, f flow) (session, error) {
	if code := r.FormValue("error"); code != "" {
		why := cmp.Or(r.FormValue("error_description"), code)
		return session{}, query.Forbidden("%s did not sign you in: %s", s.issuer.host, quoted(why))
	}
	if !s.signIns.Allow() {
		return session{}, errBusy
	}
	ctx, cancel := context.WithTimeout(r.Context(), callTimeout)
	defer cancel()
	who, err := s.issuer.exchange(ctx, r.FormValue("code"), f)
	if err != nil {
		return session{}, err
	}
	name, err := s.cluster.nameOf(ctx, who)
	if errors.Is(err, errNotAccepted) {
		err = faultOf(http.StatusForbidden, errors.New("the API server answered the ID token with 401"),
			"You signed in at %s, but the cluster's API server does not accept its tokens. An administrator must make the API server "+
				"trust the issuer %s with the audience %q. If that cannot be done, as on many managed clusters, "+
				"they can list the viewers' groups in the chart's dashboard.oidc.impersonate.",
			s.issuer.host, s.OIDC.Issuer, s.OIDC.ClientID)
	}
	who.Name = cmp.Or(who.Name, name)
	return who, err
}
