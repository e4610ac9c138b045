package cli

import (
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"log/slog"
	"net"
	"net/http"
	"strings"
	"time"

	"github.com/spf13/cobra"
	core "k8s.io/client-go/kubernetes/typed/core/v1"

	"github.com/docket-queue/docket/internal/cli/dashboard/login"
	"github.com/docket-queue/docket/internal/cli/inspect"
	"github.com/docket-queue/docket/internal/service"
)

// uiServer is the flags of "docket ui serve".
type uiServer struct {
	login.Options
	logs    service.LogFlags
	cluster connection

	address, certDir, keyFile, keySecret string
}

func uiServeCommand() *cobra.Command {
	var s uiServer
	cmd := &cobra.Command{
		Use:   "serve",
		Short: "Serve the dashboard to viewers who sign in",
		Long: `Serve the dashboard to everyone at a site, as the chart does with dashboard.enabled.

Viewers sign in with OIDC or a Kubernetes token, and see what their own rights allow.`,
		Example: "  docket ui serve --url https://docket.example.com --session-key-file key",
		Args:    noArgs,
		RunE:    func(cmd *cobra.Command, _ []string) error { return s.run(cmd.Context()) },
	}
	flags, oidc, as := cmd.Flags(), &s.OIDC, &s.OIDC.Impersonate
	flags.StringVar(&s.URL, "url", "", "the https:// `URL` that browsers open")
	flags.StringVar(&s.address, "http-addr", ":8080", "`ADDRESS` to listen on")
	flags.StringVar(&s.certDir, "tls-cert-dir", "", "serve HTTPS with the tls.crt and tls.key in `DIR` (default: plain HTTP)")
	flags.StringVar(&s.keyFile, "session-key-file", "", "`FILE` with at least 32 random bytes, the same for all replicas")
	flags.StringVar(&s.keySecret, "session-key-secret", "", "or a Secret's `NAMESPACE/NAME`; it gets a key if it has none")
	flags.DurationVar(&s.Lifetime, "session-lifetime", 12*time.Hour, "how long a sign-in lasts at most")
	flags.BoolVar(&s.Tokens, "token-login", true, "let viewers sign in with a Kubernetes token")
	flags.StringVar(&oidc.Issuer, "oidc-issuer", "", "let viewers sign in at the OIDC issuer with this `URL`")
	flags.StringVar(&oidc.ClientID, "oidc-client-id", "", "the dashboard's `ID` at the issuer")
	flags.StringVar(&oidc.ClientSecretFile, "oidc-client-secret-file", "", "`FILE` with the client's secret (default: a public client)")
	flags.StringVar(&oidc.CAFile, "oidc-ca-file", "", "`FILE` with the issuer's CA, if that is no public one")
	flags.StringSliceVar(&oidc.Scopes, "oidc-scopes", []string{"openid", "email", "profile"}, "`SCOPES` to ask the issuer for")
	flags.StringArrayVar(&as.Groups, "impersonate-group", nil, "impersonate this `GROUP` of the issuer's for its members; may be repeated")
	flags.StringArrayVar(&as.Users, "impersonate-user", nil, "impersonate this `USER` of the issuer's; may be repeated")
	flags.StringVar(&as.Prefix, "impersonate-prefix", "oidc:", "`PREFIX` of every name that is impersonated")
	flags.StringVar(&as.UserClaim, "impersonate-user-claim", "email", "the ID token's `CLAIM` with the user's name")
	flags.StringVar(&as.GroupsClaim, "impersonate-groups-claim", "groups", "the ID token's `CLAIM` with the user's groups")
	service.ClusterFlags(cmd, &s.cluster.kubeconfig, &s.cluster.flags.CurrentContext)
	s.logs.Register(cmd)
	return cmd
}

func (s *uiServer) run(ctx context.Context) error {
	process, err := s.logs.Process()
	if err != nil {
		return err
	}
	s.Logger, s.Now, s.Connect = process.Logger, time.Now, inspect.Connect
	s.Cluster, err = s.cluster.restConfig()
	if errors.Is(err, errNoCluster) {
		return errors.New("there is no kubeconfig; give --kubeconfig FILE, or run it in a pod")
	} else if err != nil {
		return err
	}
	source, err := s.keySource()
	if err != nil {
		return err
	}
	if s.Key, err = source.Follow(ctx, s.Logger); err != nil {
		return err
	}
	handler, err := login.New(s.Options)
	if err != nil {
		return err
	}
	return s.serve(ctx, handler)
}

func (s *uiServer) keySource() (login.KeySource, error) {
	if (s.keyFile == "") == (s.keySecret == "") {
		return nil, errors.New("give either --session-key-file or --session-key-secret; make a key with: openssl rand -base64 32")
	}
	if s.keyFile != "" {
		return login.KeyInFile(s.keyFile), nil
	}
	namespace, name, found := strings.Cut(s.keySecret, "/")
	if !found {
		return nil, fmt.Errorf("--session-key-secret is %q; write NAMESPACE/NAME", s.keySecret)
	}
	client, err := core.NewForConfig(s.Cluster)
	if err != nil {
		return nil, err
	}
	return login.KeyInSecret(client.Secrets(namespace), name), nil
}

func (s *uiServer) serve(ctx context.Context, handler http.Handler) error {
	routes := http.NewServeMux()
	routes.Handle("/", handler)
	// It stays ready while Docket or the issuer is down, since the page has words for that and a proxy has not.
	routes.HandleFunc("GET /healthz", func(w http.ResponseWriter, _ *http.Request) { _, _ = fmt.Fprintln(w, "ok") })
	server := &http.Server{
		Handler: routes, ReadHeaderTimeout: 10 * time.Second, ReadTimeout: 3 * time.Minute, WriteTimeout: 3 * time.Minute,
		IdleTimeout: 15 * time.Minute, MaxHeaderBytes: 64 << 10,
		ErrorLog: slog.NewLogLogger(s.Logger.Handler(), slog.LevelDebug), // anyone can fail a handshake
	}
	listener, err := new(net.ListenConfig).Listen(ctx, "tcp", s.address)
	if err != nil {
		return fmt.Errorf("%w; give another --http-addr", err)
	}
	defer func() { _ = listener.Close() }()
	if s.certDir != "" {
		certificate, err := service.Certificate(s.certDir, s.Logger)
		if err != nil {
			return fmt.Errorf("%w, or drop --tls-cert-dir", err)
		}
		listener = tls.NewListener(listener, &tls.Config{GetCertificate: certificate})
	}
	s.Logger.Info("serving the dashboard", "url", s.URL, "address", listener.Addr().String())
	failed := make(chan error, 1)
	go func() { failed <- server.Serve(listener) }()
	select {
	case err := <-failed:
		return err
	case <-ctx.Done():
	}
	// A renewal that is cut off would lose the viewer's refresh token.
	grace, cancel := context.WithTimeout(context.WithoutCancel(ctx), 15*time.Second)
	defer cancel()
	_ = server.Shutdown(grace) // the page asks its slow questions again
	return nil
}
