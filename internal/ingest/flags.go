package ingest

import (
	"context"

	"github.com/spf13/cobra"

	"github.com/docket-queue/docket/events"
	"github.com/docket-queue/docket/internal/api/config"
	"github.com/docket-queue/docket/internal/ingest/webhook"
	"github.com/docket-queue/docket/internal/kube"
	"github.com/docket-queue/docket/internal/kube/kubeconfig"
	"github.com/docket-queue/docket/internal/service"
)

// Flags are ingest's own flags, which docket run has too.
type Flags struct {
	ConfigFile     string
	WebhookAddr    string
	WebhookURL     string
	Install        bool
	Observe        bool
	NoAPIServices  bool
	MaxWaiting     int
	LeaseNamespace service.LeaseNamespace
	RaiseFormat    events.Format
	Names          webhook.Names
}

// Register adds the flags to a command.
func (f *Flags) Register(cmd *cobra.Command) {
	cmd.Flags().StringVar(&f.ConfigFile, "config", "", "Kueue Configuration file (default: Kueue's defaults)")
	cmd.Flags().StringVar(&f.WebhookAddr, "webhook-addr", "", "address for the webhooks (default: from the configuration, else :9443)")
	cmd.Flags().StringVar(
		&f.WebhookURL,
		"webhook-url",
		"",
		"how the API server reaches the webhooks (default: --webhook-addr if that names a host, else their Service)",
	)
	cmd.Flags().BoolVar(&f.Observe, "observe", false, "only record what a live Kueue decides; write nothing to the cluster")
	f.Names.Register(cmd)
	f.LeaseNamespace.Register(cmd)
	cmd.Flags().BoolVar(&f.Install, "install", false, "create or update the CRDs, webhook configurations and APIServices first")
	cmd.Flags().BoolVar(
		&f.NoAPIServices,
		"no-api-services",
		false,
		"register no APIService; then there is no visibility API, and docket's commands need --server",
	)
	cmd.Flags().Var(
		(*formatFlag)(&f.RaiseFormat),
		"raise-format",
		"raise the log to this format `LEVEL` once no older replica runs; there is no rollback after that",
	)
	cmd.Flags().IntVar(
		&f.MaxWaiting,
		"max-waiting",
		defaultMaxWaiting,
		"while this `NUMBER` of Workloads wait, refuse new work of the namespaces with the most; 0 for no limit",
	)
	for _, ofWebhooks := range []string{"install", "webhook-addr", "webhook-url", "no-api-services", "max-waiting"} {
		cmd.MarkFlagsMutuallyExclusive("observe", ofWebhooks)
	}
}

// defaultMaxWaiting is the backlog that the services are built to hold.
const defaultMaxWaiting = 1_000_000

// Configuration reads the configuration file, or gives the defaults.
func (f *Flags) Configuration() (*config.Configuration, error) {
	return service.Configuration(f.ConfigFile)
}

// ConnectTo connects to the cluster, in such a way that an observer cannot write.
func (f *Flags) ConnectTo(ctx context.Context, cluster kubeconfig.Choice) (*kube.Client, error) {
	if f.Observe {
		return kube.ConnectReadOnly(ctx, cluster)
	}
	return kube.ConnectTo(ctx, cluster)
}
