package login

import (
	"context"
	"crypto/tls"
	"crypto/x509"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"os"
	"slices"
	"strings"
	"sync/atomic"
	"time"

	"github.com/coreos/go-oidc/v3/oidc"
	"golang.org/x/oauth2"
)

// OIDC is the site's login.
type OIDC struct {
	Issuer, ClientID string
	// ClientSecretFile is empty for a public client. It is read at each use, so it can be replaced.
	ClientSecretFile string
	// CAFile adds to the system's authorities.
	CAFile      string
	Scopes      []string
	Impersonate Impersonate
}

func (o OIDC) check() error {
	switch {
	case o.Issuer == "" && (o.ClientID+o.ClientSecretFile+o.CAFile != "" || o.Impersonate.on()):
		return errors.New("the flags for OIDC and impersonation have no use without --oidc-issuer; give it, or remove them")
	case o.Issuer != "" && o.ClientID == "":
		return errors.New("--oidc-issuer needs --oidc-client-id; register the dashboard with the issuer, and give its ID")
	}
	return o.Impersonate.check()
}

// issuer turns codes and refresh tokens into sessions.
type issuer struct {
	OIDC
	host, redirectURL string
	client            *http.Client
	now               func() time.Time
	provider          atomic.Pointer[oidc.Provider] // nil until discovery has worked
}

func newIssuer(o OIDC, redirectURL string, now func() time.Time) (*issuer, error) {
	address, err := url.Parse(o.Issuer)
	if err != nil || address.Scheme != "https" || address.Host == "" || address.User != nil {
		return nil, errors.New("--oidc-issuer must be the https:// address that its tokens have as iss")
	}
	transport := http.DefaultTransport.(*http.Transport).Clone()
	if o.CAFile != "" {
		roots, err := authorities(o.CAFile)
		if err != nil {
			return nil, err
		}
		transport.TLSClientConfig = &tls.Config{RootCAs: roots}
	}
	i := &issuer{OIDC: o, host: address.Host, redirectURL: redirectURL, now: now}
	i.client = &http.Client{Transport: transport, Timeout: callTimeout}
	_, err = i.secret()
	return i, err
}

func authorities(file string) (*x509.CertPool, error) {
	bundle, err := os.ReadFile(file)
	if err != nil {
		return nil, fmt.Errorf("--oidc-ca-file: %w", err)
	}
	roots, err := x509.SystemCertPool()
	if err != nil {
		roots = x509.NewCertPool()
	}
	if !roots.AppendCertsFromPEM(bundle) {
		return nil, fmt.Errorf("--oidc-ca-file: %s has no certificate; give the issuer's CA as PEM", file)
	}
	return roots, nil
}

func (i *issuer) secret() (string, error) {
	if i.ClientSecretFile == "" {
		return "", nil
	}
	secret, err := os.ReadFile(i.ClientSecretFile)
	if err != nil {
		return "", fmt.Errorf("--oidc-client-secret-file: %w", err)
	}
	return strings.TrimSpace(string(secret)), nil
}

// config discovers the issuer, if that is still to do.
func (i *issuer) config(ctx context.Context) (*oauth2.Config, error) {
	if i.provider.Load() == nil {
		provider, err := oidc.NewProvider(oidc.ClientContext(ctx, i.client), i.Issuer)
		if err != nil {
			return nil, i.failure(err)
		}
		i.provider.Store(provider)
	}
	secret, err := i.secret()
	config := &oauth2.Config{
		ClientID: i.ClientID, ClientSecret: secret, RedirectURL: i.redirectURL, Endpoint: i.provider.Load().Endpoint(), Scopes: i.Scopes,
	}
	if !slices.Contains(i.Scopes, oidc.ScopeOpenID) {
		config.Scopes = append([]string{oidc.ScopeOpenID}, i.Scopes...)
	}
	if secret == "" {
		config.Endpoint.AuthStyle = oauth2.AuthStyleInParams
	}
	return config, err
}

// failure words an error of a call to the issuer.
func (i *issuer) failure(err error) error {
	const unavailable = http.StatusServiceUnavailable
	if refusal, ok := errors.AsType[*oauth2.RetrieveError](err); ok {
		// Not the body or the description, which may quote the token.
		err = fmt.Errorf("the token endpoint answered %s %s", refusal.Response.Status, quoted(refusal.ErrorCode))
		switch code := refusal.Response.StatusCode; {
		case refusal.ErrorCode == "invalid_grant":
			return errStale
		case code < http.StatusInternalServerError && code != http.StatusTooManyRequests:
			return faultOf(http.StatusForbidden, err, "%s refuses the dashboard (%s). An administrator must check "+
				"the client ID %q and its secret.", i.host, quoted(refusal.ErrorCode), i.ClientID)
		}
	}
	if _, ok := errors.AsType[*tls.CertificateVerificationError](err); ok {
		return faultOf(unavailable, err, "The dashboard does not trust the certificate of %s. "+
			"An administrator must give it the issuer's CA (dashboard.oidc.ca in the chart).", i.host)
	}
	if mismatch, ok := errors.AsType[*oidc.IssuerMismatchError](err); ok {
		return faultOf(unavailable, err, "The dashboard expects the issuer %q, but that calls itself %q. "+
			"An administrator must give exactly that name (dashboard.oidc.issuer in the chart).", i.Issuer, quoted(mismatch.Discovered))
	}
	return faultOf(unavailable, err, "The dashboard gets no answer from %s. Try again; the dashboard's log has the cause.", i.host)
}

// exchange ends the authorization-code flow.
func (i *issuer) exchange(ctx context.Context, code string, f flow) (session, error) {
	config, err := i.config(ctx)
	if err != nil {
		return session{}, err
	}
	tokens, err := config.Exchange(oidc.ClientContext(ctx, i.client), code, oauth2.VerifierOption(f.Verifier))
	if err != nil {
		return session{}, i.failure(err)
	}
	return i.sessionOf(ctx, tokens, func(id *oidc.IDToken) bool { return id.Nonce == f.Nonce })
}

func (i *issuer) refresh(ctx context.Context, old session) (session, error) {
	config, err := i.config(ctx)
	if err != nil {
		return session{}, err
	}
	tokens, err := config.TokenSource(oidc.ClientContext(ctx, i.client), &oauth2.Token{RefreshToken: old.Refresh}).Token()
	if err != nil {
		return session{}, i.failure(err)
	}
	who, err := i.sessionOf(ctx, tokens, func(id *oidc.IDToken) bool { return id.Subject == old.Subject })
	who.Ends = old.Ends
	if who.Token != "" {
		who.Name = old.Name
	}
	return who, err
}

func (i *issuer) sessionOf(ctx context.Context, tokens *oauth2.Token, expected func(*oidc.IDToken) bool) (session, error) {
	raw, _ := tokens.Extra("id_token").(string)
	id, err := i.provider.Load().Verifier(&oidc.Config{ClientID: i.ClientID, Now: i.now}).Verify(ctx, raw)
	if err == nil && !expected(id) {
		err = errors.New("the ID token is of another sign-in")
	}
	if err != nil {
		return session{}, faultOf(http.StatusForbidden, err,
			"%s gave no valid ID token. Try again; the dashboard's log has the cause.", i.host)
	}
	who := session{Subject: id.Subject, Expires: id.Expiry, Refresh: tokens.RefreshToken}
	if i.Impersonate.on() {
		who.Name, who.Groups, err = i.Impersonate.read(id)
	} else {
		who.Token = raw
	}
	return who, err
}
