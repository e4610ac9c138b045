package cli

import (
	"cmp"
	"crypto/rand"
	"fmt"
	"net"
	"net/url"
	"os"
	"path/filepath"

	"github.com/spf13/cobra"

	"github.com/docket-queue/docket/internal/cli/dashboard"
	"github.com/docket-queue/docket/internal/query"
)

func uiCommand() *cobra.Command {
	var from source
	var address string
	var noBrowser bool
	cmd := &cobra.Command{
		Use:   "ui",
		Short: "Open a read-only dashboard in the browser",
		Long: `Open a read-only dashboard of queues, waiting work and their past.

It shows what your own credentials may see, to whoever on this machine has the
printed address. It runs until it is interrupted.`,
		Example: "  docket ui\n  docket ui --log examples/incident.docket",
		Args:    noArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			loopback, err := dashboard.Loopback(address)
			if err != nil {
				return fmt.Errorf("--http-addr: %w", err)
			}
			listener, err := net.Listen("tcp", loopback.String())
			if err != nil {
				return fmt.Errorf("%w; give another --http-addr, or none for a free port", err)
			}
			defer func() { _ = listener.Close() }()
			return from.open(cmd.Context(), func(a query.Answerer) error {
				// Bad credentials are better told here than on an empty page.
				first := withProgress{a, &from, cmd.ErrOrStderr()}
				if _, err := query.Ask[query.Queues](
					cmd.Context(),
					first,
					query.Everything,
					query.Request{Topic: query.AboutQueues},
				); err != nil {
					return err
				}
				token := rand.Text()
				page := fmt.Sprintf("http://%s/%s/", listener.Addr(), token)
				cmd.PrintErrln("The dashboard is at this address until you press Ctrl-C. Keep it to yourself.")
				if _, err := fmt.Fprintln(cmd.OutOrStdout(), page); err != nil {
					return err
				}
				if !noBrowser {
					defer openBrowser(cmd, page)()
				}
				return dashboard.Serve(cmd.Context(), listener, dashboard.Handler(a, from.describe(), token))
			})
		},
	}
	from.register(cmd)
	cmd.Flags().StringVar(&address, "http-addr", "127.0.0.1:0", "loopback `ADDRESS` to listen on; port 0 is any free one")
	cmd.Flags().BoolVar(&noBrowser, "no-browser", false, "only print the address")
	cmd.AddCommand(uiServeCommand())
	return cmd
}

// openBrowser does not wait for the browser, and goes on without one.
func openBrowser(cmd *cobra.Command, page string) (cleanUp func()) {
	dir, err := os.MkdirTemp("", "docket-ui-")
	go func() {
		if err == nil {
			err = dashboard.Open(page, dir)
		}
		if err != nil && cmd.Context().Err() == nil {
			cmd.PrintErrf("Cannot start a browser: %v; open the address yourself.\n", err)
		}
	}()
	return func() { _ = os.RemoveAll(dir) }
}

// describe names the source without the credentials that a URL may hold.
func (s *source) describe() dashboard.Source {
	if path := cmp.Or(s.file, s.dataDir); path != "" {
		return dashboard.Source{Name: filepath.Base(path)}
	}
	described, server := dashboard.Source{Live: true}, s.natsURL
	if server == "" {
		if config, err := s.restConfig(); err == nil {
			server = config.Host
		}
	}
	if parsed, err := url.Parse(server); err == nil {
		described.Name = parsed.Host
	}
	return described
}
