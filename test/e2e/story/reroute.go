//go:build unix

package story

import (
	"path/filepath"
	"slices"
	"testing"

	"k8s.io/client-go/tools/clientcmd"
)

// Reroute has some replicas reach the API server through a Relay, from their next start until undo.
func (r *Replicated) Reroute(tb testing.TB, replicas ...*Process) (relay *Relay, undo func(), err error) {
	relay = newRelay(tb, r.cluster.Config.Host)
	file, err := clientcmd.LoadFromFile(r.cluster.Kubeconfig)
	if err != nil {
		return nil, nil, err
	}
	for _, cluster := range file.Clusters {
		cluster.Server = "https://" + relay.Address
	}
	path := filepath.Join(tb.TempDir(), "kubeconfig")
	use := func(kubeconfig string) {
		for _, p := range replicas {
			p.Args[slices.Index(p.Args, "--kubeconfig")+1] = kubeconfig
		}
	}
	use(path)
	return relay, func() { use(r.cluster.Kubeconfig) }, clientcmd.WriteToFile(*file, path)
}
