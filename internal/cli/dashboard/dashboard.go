// Package dashboard serves the dashboard: a page that asks the questions of package query.
//
// Handler lends whatever its Answerer may see to whoever reaches it. So it listens on
// loopback only, and everything lies below a random path. A cookie would not do:
// browsers send those to every port of a host, also to another user's server.
// Package login serves the same page to viewers who sign in.
package dashboard

import (
	"context"
	"crypto/subtle"
	"embed"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"net"
	"net/http"
	"net/netip"
	"slices"
	"strings"
	"time"

	"github.com/docket-queue/docket/internal/explain"
	"github.com/docket-queue/docket/internal/query"
	"github.com/docket-queue/docket/internal/query/httpapi"
)

//go:embed page
var embedded embed.FS

// policy also makes the browser refuse every way of turning a string into markup.
const policy = "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; connect-src 'self'; " +
	"base-uri 'none'; form-action 'none'; frame-ancestors 'none'; require-trusted-types-for 'script'; trusted-types 'none'"

// topics are those that the page asks about. It lends no others.
var topics = []query.Topic{
	query.AboutQueues, query.AboutWorkloads, query.AboutTimeline, query.AboutExplanation, query.AboutHistory, query.AboutDomains,
	query.AboutPreemptions, query.AboutSearch, query.AboutReport,
}

// Source tells the page what it shows.
type Source struct {
	Name string `json:"name"`
	// Live means that the present moves on, so the page asks again.
	Live bool `json:"live"`
	// Hosted means that the viewer has signed in, and has not started the dashboard.
	Hosted bool `json:"hosted,omitzero"`
}

// Handler serves the page and its answers below /token/.
func Handler(a query.Answerer, source Source, token string) http.Handler {
	return guard(token, Page(a, source))
}

// Page serves the page and its answers to anyone. Its caller must check who asks, and call SetHeaders.
func Page(a query.Answerer, source Source) http.Handler {
	page, _ := fs.Sub(embedded, "page") // it fails only for a malformed name
	mux := http.NewServeMux()
	mux.Handle("GET /", http.FileServerFS(page))
	mux.Handle("GET "+query.Path, httpapi.Handler(a, func(_ *http.Request, r query.Request) (query.Viewer, error) {
		if !slices.Contains(topics, r.Topic) {
			return query.Viewer{}, query.Forbidden("the dashboard does not serve the topic %s; it serves %v", r.Topic, topics)
		}
		return query.Everything, nil
	}))
	mux.HandleFunc("GET /source.json", func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Content-Type", "application/json")
		_ = json.NewEncoder(w).Encode(source) // the browser may be gone
	})
	mux.HandleFunc("GET /actions.js", func(w http.ResponseWriter, _ *http.Request) {
		labels, _ := json.Marshal(explain.ActionLabels()) // strings cannot fail
		w.Header().Set("Content-Type", "text/javascript")
		_, _ = fmt.Fprintf(w, "export const actionLabels = %s;\n", labels) // the browser may be gone
	})
	return mux
}

// SetHeaders keeps other sites and caches from a response.
func SetHeaders(header http.Header) {
	header.Set("Content-Security-Policy", policy)
	header.Set("Cross-Origin-Opener-Policy", "same-origin")
	header.Set("Cross-Origin-Resource-Policy", "same-origin")
	header.Set("Referrer-Policy", "no-referrer")
	header.Set("X-Content-Type-Options", "nosniff")
	header.Set("Cache-Control", "no-store")
}

func guard(token string, next http.Handler) http.Handler {
	next = http.StripPrefix("/"+token, next)
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		SetHeaders(w.Header())
		given, _, slash := strings.Cut(strings.TrimPrefix(r.URL.Path, "/"), "/")
		switch {
		case !httpapi.NamesLoopback(r) || subtle.ConstantTimeCompare([]byte(given), []byte(token)) != 1:
			httpapi.Refuse(w, query.Forbidden(`open the whole address that "docket ui" printed; it is new at each start`))
		case !slash: // the page's own links are relative
			http.Redirect(w, r, "/"+token+"/", http.StatusFound)
		default:
			next.ServeHTTP(w, r)
		}
	})
}

// Loopback reads HOST:PORT, and refuses what another machine could reach. It looks up no name.
func Loopback(address string) (netip.AddrPort, error) {
	literal := address
	if port, ok := strings.CutPrefix(address, "localhost:"); ok {
		literal = "127.0.0.1:" + port
	}
	parsed, err := netip.ParseAddrPort(literal)
	if err != nil || !parsed.Addr().IsLoopback() {
		return netip.AddrPort{}, fmt.Errorf("%q is not a loopback address with a port; give one such as 127.0.0.1:8080, "+
			"and reach it from another machine with ssh -L", address)
	}
	return parsed, nil
}

// Serve runs until the context ends, which also ends the questions under way.
func Serve(ctx context.Context, listener net.Listener, handler http.Handler) error {
	server := &http.Server{
		Handler: handler, ReadHeaderTimeout: 10 * time.Second,
		BaseContext: func(net.Listener) context.Context { return ctx },
	}
	defer context.AfterFunc(ctx, func() { _ = server.Close() })()
	if err := server.Serve(listener); !errors.Is(err, http.ErrServerClosed) {
		return err
	}
	return nil
}
