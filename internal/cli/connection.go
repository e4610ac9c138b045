package cli

import (
	"fmt"
	"net/http"

	"github.com/spf13/cobra"
	"k8s.io/cli-runtime/pkg/genericclioptions"
	"k8s.io/client-go/rest"
	"k8s.io/client-go/tools/clientcmd"
	clientcmdapi "k8s.io/client-go/tools/clientcmd/api"
)

// Without a kubeconfig, kubectl's flags fall back on http://localhost:8080, and only
// these variables turn that off. Docket must not contact a server that nobody named.
func init() {
	clientcmd.ClusterDefaults.Server = ""
	noDefault := clientcmd.NewDefaultClientConfig(*clientcmdapi.NewConfig(), &clientcmd.ConfigOverrides{})
	clientcmd.DefaultClientConfig = *noDefault.(*clientcmd.DirectClientConfig)
}

// connection is kubectl's flags that say which cluster to ask, and as whom.
type connection struct {
	flags *genericclioptions.ConfigFlags
	// password is kept out of flags, which would then prompt for missing credentials.
	password *string
}

func (c *connection) register(cmd *cobra.Command) {
	c.flags = genericclioptions.NewConfigFlags(false).WithDeprecatedPasswordFlag()
	c.flags.CacheDir = nil             // nothing is cached
	c.flags.ImpersonateUserExtra = nil // Docket's own server does not read it
	inSection(cmd, kubectlSection, func() { c.flags.AddFlags(cmd.Flags()) })
	c.password, c.flags.Password = c.flags.Password, nil
	cmd.Flags().Lookup("server").Usage = "`URL` of the Kubernetes API server, or of Docket's own --http-addr"
	cmd.Flags().Lookup("kubeconfig").Usage = "kubeconfig file (default: $KUBECONFIG, ~/.kube/config, or the pod's own account)"
}

func (c *connection) loader() clientcmd.ClientConfig { return c.flags.ToRawKubeConfigLoader() }

// loaderWithoutServer leads to the kubeconfig's cluster, whatever --server says.
func (c *connection) loaderWithoutServer() clientcmd.ClientConfig {
	server := c.flags.APIServer
	defer func() { c.flags.APIServer = server }()
	c.flags.APIServer = nil
	return c.loader()
}

func (c *connection) restConfig() (*rest.Config, error) {
	config, err := c.load(c.loader())
	if err != nil || *c.flags.APIServer == "" || rest.IsConfigTransportTLS(*config) {
		return config, err
	}
	loader := c.loaderWithoutServer()
	cluster := func() (*rest.Config, error) { return c.load(loader) }
	config.Wrap(func(plain http.RoundTripper) http.RoundTripper {
		return &credentialed{plain: plain, cluster: cluster, token: *c.flags.BearerToken}
	})
	return config, nil
}

func (c *connection) load(loader clientcmd.ClientConfig) (*rest.Config, error) {
	config, err := loader.ClientConfig()
	switch {
	case clientcmd.IsEmptyConfig(err):
		return nil, errNoCluster
	case err != nil:
		return nil, fmt.Errorf("cannot read the kubeconfig: %w; check --kubeconfig and --context", err)
	}
	config.UserAgent = "docket-cli"
	if config.Username != "" && *c.password != "" {
		config.Password = *c.password
	}
	return config, nil
}

// givenNamespace is that of -n, which may be written as namespace/NAME.
func (c *connection) givenNamespace() string {
	if name, err := clientcmd.RemoveNamespacesPrefix(*c.flags.Namespace); err == nil {
		return name
	}
	return *c.flags.Namespace
}

// namespace is that of -n, or else the context's.
func (c *connection) namespace() string {
	if name := c.givenNamespace(); name != "" {
		return name
	}
	if name, _, err := c.loader().Namespace(); err == nil {
		return name
	}
	return "default" // a log file needs no kubeconfig
}
