package login

import (
	"context"
	"errors"
	"net/http"
	"time"

	"github.com/docket-queue/docket/internal/query"
	"github.com/docket-queue/docket/internal/query/httpapi"
)

const sessionCookie = "session"

// renewEarly allows for an API server whose clock is ahead.
const renewEarly = time.Minute

// session is a viewer who has signed in.
type session struct {
	// Name is what the API server calls the holder of Token, or else the issuer's name for the viewer.
	Name string `json:"name"`
	// Token is empty if the viewer is impersonated, by Name and Groups.
	Token  string   `json:"token,omitempty"`
	Groups []string `json:"groups,omitempty"`
	// Expires is when the issuer must vouch for the viewer again. Ends is final.
	Expires time.Time `json:"expires"`
	Ends    time.Time `json:"ends"`
	Subject string    `json:"subject,omitempty"`
	Refresh string    `json:"refresh,omitempty"`
}

func (s *server) session(r *http.Request) (session, bool) {
	return unseal[session](s.cookies, r, sessionCookie)
}

func (s *server) keep(w http.ResponseWriter, r *http.Request, who session) error {
	err := seal(s.cookies, w, r, sessionCookie, who, who.Ends)
	if errors.Is(err, errTooLarge) {
		return query.BadRequest("Your token is too long: %v. An administrator can have the issuer put fewer groups in it.", err)
	}
	return err
}

// begin ends a sign-in, and leads back to the view that was open.
func (s *server) begin(w http.ResponseWriter, r *http.Request, who session, view string) {
	who.Ends = s.Now().Add(s.Lifetime)
	if who.Expires.IsZero() {
		who.Expires = who.Ends
	}
	if err := s.keep(w, r, who); err != nil {
		s.refuse(w, view, err)
		return
	}
	s.Logger.Info("signed in", "viewer", who.Name)
	w.Header().Set("Location", "/#"+view) // http.Redirect would clean the fragment as a path
	w.WriteHeader(http.StatusSeeOther)
}

func (s *server) signOut(w http.ResponseWriter, r *http.Request) {
	dropParts(w, r, sessionCookie, 0)
	w.WriteHeader(http.StatusNoContent)
}

// renew trades the refresh token for a new ID token. Questions do not do that by themselves:
// a page asks several at once, of any replica, and many issuers take a refresh token only once.
func (s *server) renew(w http.ResponseWriter, r *http.Request) {
	who, found := s.session(r)
	switch {
	case !found || who.Refresh == "":
		httpapi.Refuse(w, errSignedOut)
		return
	case s.Now().Add(renewEarly).Before(who.Expires): // another tab has done it
		w.WriteHeader(http.StatusNoContent)
		return
	}
	ctx, cancel := context.WithTimeout(r.Context(), callTimeout)
	defer cancel()
	renewed, err := s.issuer.refresh(ctx, who)
	if err == nil {
		err = s.keep(w, r, renewed)
	}
	if err == nil {
		w.WriteHeader(http.StatusNoContent)
		return
	}
	refusal := s.report(err)
	if refusal.Code != http.StatusServiceUnavailable { // an issuer that is down may come back
		dropParts(w, r, sessionCookie, 0)
		refusal = errSignedOut
	}
	httpapi.Refuse(w, refusal)
}
