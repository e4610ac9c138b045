// Package kubeconfig finds a cluster as kubectl does, or from inside a pod.
package kubeconfig

import (
	"k8s.io/client-go/rest"
	"k8s.io/client-go/tools/clientcmd"
)

// Choice is the flags --kubeconfig and --context. Either may be empty.
type Choice struct{ File, Context string }

func (c Choice) loader() clientcmd.ClientConfig {
	rules := clientcmd.NewDefaultClientConfigLoadingRules()
	rules.ExplicitPath = c.File
	return clientcmd.NewNonInteractiveDeferredLoadingClientConfig(rules, &clientcmd.ConfigOverrides{CurrentContext: c.Context})
}

// Load reads the kubeconfig. It sends no request.
func (c Choice) Load() (*rest.Config, error) { return c.loader().ClientConfig() }

// ContextName returns the context that is chosen, or "" for a pod's own account.
func (c Choice) ContextName() string {
	file, err := c.loader().RawConfig()
	if c.Context != "" || err != nil {
		return c.Context
	}
	return file.CurrentContext
}
