package cli

import (
	"fmt"
	"net/http"

	"github.com/spf13/cobra"
	"k8s.io/client-go/rest"
	"k8s.io/client-go/tools/clientcmd"
)

// connection is kubectl's flags that say which cluster to ask, and as whom.
type connection struct {
	kubeconfig string
	overrides  clientcmd.ConfigOverrides
}

func (c *connection) register(cmd *cobra.Command) {
	names := clientcmd.RecommendedConfigOverrideFlags("")
	names.ClusterOverrideFlags.APIServer.ShortName = "s"
	names.ClusterOverrideFlags.APIServer.Description = "`URL` of the Kubernetes API server, or of Docket's own --http-addr"
	clientcmd.BindOverrideFlags(&c.overrides, cmd.Flags(), names)
	cmd.Flags().StringVar(&c.kubeconfig, "kubeconfig", "", "kubeconfig file (default: $KUBECONFIG, ~/.kube/config, or the pod's own account)")
}

func (c *connection) loader() clientcmd.ClientConfig {
	rules := clientcmd.NewDefaultClientConfigLoadingRules()
	rules.ExplicitPath = c.kubeconfig
	return clientcmd.NewNonInteractiveDeferredLoadingClientConfig(rules, &c.overrides)
}

func (c *connection) restConfig() (*rest.Config, error) {
	config, err := c.loader().ClientConfig()
	switch {
	case clientcmd.IsEmptyConfig(err):
		return nil, errNoCluster
	case err != nil:
		return nil, fmt.Errorf("cannot read the kubeconfig: %w; check --kubeconfig and --context", err)
	}
	config.UserAgent = "docket-cli"
	if c.overrides.ClusterInfo.Server != "" && !rest.IsConfigTransportTLS(*config) {
		cluster := *c
		cluster.overrides.ClusterInfo.Server = ""
		config.Wrap(func(plain http.RoundTripper) http.RoundTripper { return &credentialed{plain: plain, cluster: &cluster} })
	}
	return config, nil
}

// namespace is that of -n, or else the context's.
func (c *connection) namespace() string {
	if c.overrides.Context.Namespace != "" {
		return c.overrides.Context.Namespace
	}
	if name, _, err := c.loader().Namespace(); err == nil {
		return name
	}
	return "default" // a log file needs no kubeconfig
}
