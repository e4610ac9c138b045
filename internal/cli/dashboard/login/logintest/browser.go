package logintest

import (
	"html"
	"io"
	"net/http"
	"net/http/cookiejar"
	"net/http/httptest"
	"net/url"
	"strings"
	"testing"
)

// Browser keeps cookies and follows redirects, but runs no script.
type Browser struct {
	*http.Client

	t    *testing.T
	base string
}

// Page is where a request ended.
type Page struct {
	Code   int
	URL    string
	Header http.Header
	Text   string
}

// NewBrowser asks a server. It trusts an Issuer too, as all of httptest's servers have one certificate.
func NewBrowser(t *testing.T, server *httptest.Server) *Browser {
	jar, _ := cookiejar.New(nil) // it cannot fail
	b := &Browser{t: t, base: server.URL}
	b.Client = &http.Client{Transport: server.Client().Transport, Jar: jar, CheckRedirect: func(r *http.Request, _ []*http.Request) error {
		if r.URL.Hostname() != "127.0.0.1" {
			t.Fatalf("redirected to %s", r.URL)
		}
		return nil
	}}
	return b
}

// Get opens a path.
func (b *Browser) Get(path string) Page {
	b.t.Helper()
	return b.Send(http.MethodGet, path, nil, nil)
}

// Post sends a form from the dashboard's own page.
func (b *Browser) Post(path string, form url.Values) Page {
	b.t.Helper()
	return b.Send(http.MethodPost, path, form, http.Header{"Sec-Fetch-Site": {"same-origin"}})
}

// Send sends any request.
func (b *Browser) Send(method, path string, form url.Values, header http.Header) Page {
	b.t.Helper()
	request, err := http.NewRequest(method, b.base+path, strings.NewReader(form.Encode()))
	if err != nil {
		b.t.Fatal(err)
	}
	if header != nil {
		request.Header = header
	}
	request.Header.Set("Content-Type", "application/x-www-form-urlencoded")
	response, err := b.Do(request)
	if err != nil {
		b.t.Fatal(err)
	}
	defer func() { _ = response.Body.Close() }()
	body, err := io.ReadAll(response.Body)
	if err != nil {
		b.t.Fatal(err)
	}
	ended := strings.TrimPrefix(response.Request.URL.String(), b.base)
	return Page{response.StatusCode, ended, response.Header, html.UnescapeString(string(body))}
}
