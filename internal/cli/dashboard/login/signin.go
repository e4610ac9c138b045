package login

import (
	"context"
	_ "embed" // the page
	"errors"
	"fmt"
	"html/template"
	"net/http"
	"net/url"
	"regexp"
	"strings"

	"github.com/docket-queue/docket/internal/explain"
	"github.com/docket-queue/docket/internal/query"
)

//go:embed signin.html
var signInHTML string

var signInPage = template.Must(template.New("").Parse(signInHTML))

const (
	// maxForm holds any token that fits in the cookies.
	maxForm = 64 << 10
	// maxView keeps a sign-in that is under way within one cookie.
	maxView = 1500
	// maxQuoted bounds the words of an issuer or an API server that are passed on.
	maxQuoted = 400
)

var notices = map[string]string{
	"expired": "Your sign-in has expired. Sign in again to return to where you were.",
	"out":     "You have signed out of the dashboard.",
}

// viewOf is the part after # of the page to return to. It is encoded anew, so it can be nothing but a fragment.
func viewOf(r *http.Request) string {
	fields, err := url.ParseQuery(r.FormValue("view"))
	if view := fields.Encode(); err == nil && len(view) <= maxView {
		return view
	}
	return ""
}

func (s *server) showSignIn(w http.ResponseWriter, r *http.Request) {
	s.render(w, http.StatusOK, "", notices[r.FormValue("why")])
}

func (s *server) render(w http.ResponseWriter, code int, view, message string) {
	header := w.Header()
	const policy = "Content-Security-Policy"
	header.Set(policy, strings.Replace(header.Get(policy), "form-action 'none'", "form-action 'self'", 1))
	header.Set("Content-Type", "text/html; charset=utf-8")
	w.WriteHeader(code)
	page := struct {
		Origin, Issuer, View, Message string
		Tokens, Failed                bool
	}{Origin: s.origin, View: view, Message: message, Tokens: s.Tokens, Failed: code != http.StatusOK}
	if s.issuer != nil {
		page.Issuer = s.issuer.host
	}
	_ = signInPage.Execute(w, page) // the browser may be gone
}

// refuse shows the sign-in page again, with the reason.
func (s *server) refuse(w http.ResponseWriter, view string, err error) {
	refusal := s.report(err)
	s.render(w, refusal.Code, view, refusal.Message)
}

// fault is a failure that an administrator must mend. Its cause is for the log only, and holds no token.
type fault struct {
	refusal *query.Error
	cause   error
}

func (f *fault) Error() string { return f.refusal.Message }

func faultOf(code int, cause error, format string, args ...any) error {
	return &fault{&query.Error{Code: code, Message: fmt.Sprintf(format, args...)}, cause}
}

// report returns the words for the browser.
func (s *server) report(err error) *query.Error {
	if refusal, ok := errors.AsType[*query.Error](err); ok {
		return refusal
	}
	f, ok := errors.AsType[*fault](err)
	if !ok {
		f = &fault{&query.Error{Code: http.StatusInternalServerError, Message: "Signing in failed. The dashboard's log says why."}, err}
	}
	s.Logger.Warn("a viewer cannot sign in", "told", f.refusal.Message, "cause", f.cause)
	return f.refusal
}

func quoted(text string) string { return explain.Clean(text, maxQuoted) }

var errBusy = &query.Error{Code: http.StatusTooManyRequests, Message: "Too many sign-ins are under way. Try again in a moment."}

// A token goes into a header, and Go's complaint about a bad header would quote it.
var tokenSyntax = regexp.MustCompile(`^[!-~]+$`)

func (s *server) takeToken(w http.ResponseWriter, r *http.Request) {
	r.Body = http.MaxBytesReader(w, r.Body, maxForm)
	view := viewOf(r)
	token := strings.TrimPrefix(strings.TrimSpace(r.PostFormValue("token")), "Bearer ")
	if !tokenSyntax.MatchString(token) {
		s.refuse(w, view, query.BadRequest("That is not a token. Paste one whole token, with no spaces or line breaks in it."))
		return
	}
	if !s.signIns.Allow() {
		s.refuse(w, view, errBusy)
		return
	}
	ctx, cancel := context.WithTimeout(r.Context(), callTimeout)
	defer cancel()
	name, err := s.cluster.nameOf(ctx, session{Token: token})
	if err != nil {
		s.refuse(w, view, err)
		return
	}
	s.begin(w, r, session{Name: name, Token: token}, view)
}
