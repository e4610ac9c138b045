// Package gateway takes users' questions over HTTP, finds out who asks and what
// they may see, and passes them to a query.Answerer. It also serves Kueue's
// visibility API.
//
// Its two handlers differ only in how they learn who asks. Both then check with
// the cluster's RBAC, though an API server in front has done a part of that.
package gateway

import (
	"context"
	"fmt"
	"log/slog"
	"net/http"
	"sync"
	"time"

	"golang.org/x/time/rate"
	authenticationv1 "k8s.io/api/authentication/v1"
	"k8s.io/client-go/kubernetes"
	"k8s.io/client-go/rest"

	"github.com/docket-queue/docket/internal/query"
	"github.com/docket-queue/docket/internal/query/web"
	"github.com/docket-queue/docket/internal/service"
)

const (
	// answerTimeout ends an answer that is no stream. It replaces the servers'
	// own timeouts, which are too short for a look into the past.
	answerTimeout = 2 * time.Minute
	// maxStreamsEach keeps one user from taking all of a scheduler's streams.
	maxStreamsEach = 8
)

// Options configures New.
type Options struct {
	// REST is the cluster that says who may see what.
	REST     *rest.Config
	Answerer query.Answerer
	// Visibility serves Kueue's visibility API too.
	Visibility bool
	Logger     *slog.Logger
}

// Gateway makes the handlers.
type Gateway struct {
	Options
	life    context.Context
	reviews *reviewer
	proxy   *frontProxy

	mu      sync.Mutex
	streams map[string]int // by user
}

// New sends no request. The answers under way end with ctx.
func New(ctx context.Context, opts Options) (*Gateway, error) {
	// Apart, so that strangers' tokens hold up nobody who is known.
	tokens, err := limited(opts.REST, tokenQPS)
	if err != nil {
		return nil, err
	}
	access, err := limited(opts.REST, accessQPS)
	if err != nil {
		return nil, err
	}
	return &Gateway{
		Options: opts, life: ctx, streams: map[string]int{},
		reviews: newReviewer(tokens, access, opts.Logger),
		proxy:   &frontProxy{client: access.CoreV1(), logger: opts.Logger, failures: rate.Sometimes{Interval: time.Minute}},
	}, nil
}

func limited(base *rest.Config, qps int) (kubernetes.Interface, error) {
	config := rest.CopyConfig(base)
	config.QPS, config.Burst, config.RateLimiter = float32(qps), 2*qps, nil
	client, err := kubernetes.NewForConfig(config)
	if err != nil {
		return nil, fmt.Errorf("cannot make a Kubernetes client: %w", err)
	}
	return client, nil
}

// A caller is a user of the cluster, or someone on this machine.
type caller struct {
	authenticationv1.UserInfo
	local bool
}

// Aggregated serves what an API server passes on. Its TLS server must ask for a
// client certificate, and need not verify it.
func (g *Gateway) Aggregated() http.Handler { return g.handler(g.proxy.caller) }

// Direct serves loopback, and whoever has a token of the cluster.
func (g *Gateway) Direct() http.Handler {
	var inClear sync.Once
	return g.handler(func(r *http.Request) (caller, error) {
		if service.Local(r) && web.NamesLoopback(r) {
			return caller{local: true}, nil
		}
		token := service.BearerToken(r)
		if token == "" {
			return caller{}, unauthorized("send a Kubernetes token: give --token with an https:// --server, or the header Authorization: Bearer TOKEN")
		}
		who, err := g.reviews.bearer(r.Context(), token)
		if err == nil && r.TLS == nil {
			// Refusing would not unsend it, and a mesh may have encrypted it.
			inClear.Do(func() {
				g.Logger.Warn("a token came over plain HTTP; ask at --metrics-addr instead", "user", who.Username)
			})
		}
		return who, err
	})
}

func unauthorized(why string) error { return &query.Error{Code: http.StatusUnauthorized, Message: why} }

type callerKey struct{}

func callerOf(r *http.Request) caller { return r.Context().Value(callerKey{}).(caller) }

var (
	errStopping = query.Unavailable("the ingest that was answering is stopping; ask again")
	errTooLong  = &query.Error{Code: http.StatusGatewayTimeout, Message: fmt.Sprintf("no answer came within %v; export the log, and ask with --log", answerTimeout)}
)

func (g *Gateway) handler(identify func(*http.Request) (caller, error)) http.Handler {
	routes := http.NewServeMux()
	routes.HandleFunc("/", func(w http.ResponseWriter, r *http.Request) {
		web.Refuse(w, query.NotFound("Docket serves no %s %q", r.Method, r.URL.Path))
	})
	g.routeQuestions(routes)
	if g.Visibility {
		g.routeVisibility(routes)
	}
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		who, err := identify(r)
		if err != nil {
			web.Refuse(w, err)
			return
		}
		ctx, cancel := context.WithCancelCause(context.WithValue(r.Context(), callerKey{}, who))
		defer cancel(nil)
		defer context.AfterFunc(g.life, func() { cancel(errStopping) })()
		routes.ServeHTTP(w, r.WithContext(ctx))
	})
}

// bounded gives a handler answerTimeout, and as long again to write.
func bounded(next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		ctx, cancel := context.WithTimeoutCause(r.Context(), answerTimeout, errTooLong)
		defer cancel()
		_ = http.NewResponseController(w).SetWriteDeadline(time.Now().Add(2 * answerTimeout)) // not every ResponseWriter has one
		next.ServeHTTP(w, r.WithContext(ctx))
	})
}

// streaming counts a user's streams. Package web sets a deadline for each write.
func (g *Gateway) streaming(next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		who := callerOf(r)
		defer g.count(who.Username, -1)
		if g.count(who.Username, 1) > maxStreamsEach && !who.local {
			web.Refuse(w, &query.Error{Code: http.StatusTooManyRequests, Message: fmt.Sprintf("%s has %d streams open; end one first", who.Username, maxStreamsEach)})
			return
		}
		_ = http.NewResponseController(w).SetWriteDeadline(time.Time{})
		next.ServeHTTP(w, r)
	})
}

func (g *Gateway) count(user string, change int) int {
	g.mu.Lock()
	defer g.mu.Unlock()
	if g.streams[user] += change; g.streams[user] == 0 {
		delete(g.streams, user)
	}
	return g.streams[user]
}
