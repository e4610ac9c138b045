package cli

import (
	"errors"
	"os"
	"testing"

	"github.com/spf13/cobra"
)

func connectionOf(t *testing.T, args ...string) *connection {
	t.Helper()
	t.Setenv("KUBECONFIG", os.DevNull)
	t.Setenv("KUBERNETES_SERVICE_HOST", "")
	var c connection
	var cmd cobra.Command
	c.register(&cmd)
	if err := cmd.ParseFlags(args); err != nil {
		t.Fatal(err)
	}
	return &c
}

func TestNoKubeconfigMeansNoServer(t *testing.T) {
	for _, args := range [][]string{nil, {"--token=t"}, {"--as=alice", "-n=lab"}} {
		if config, err := connectionOf(t, args...).restConfig(); !errors.Is(err, errNoCluster) {
			t.Errorf("%v gives %v, %v", args, config, err)
		}
	}
	c := connectionOf(t, "--server=http://docket.invalid")
	if config, err := c.load(c.loaderWithoutServer()); !errors.Is(err, errNoCluster) {
		t.Errorf("without its --server, it gives %v, %v", config, err)
	}
}

func TestConnectionFlags(t *testing.T) {
	c := connectionOf(t, "-s=https://cluster.invalid", "--username=alice", "--password=p", "--as=bob", "-n=ns/lab")
	config, err := c.restConfig()
	if err != nil {
		t.Fatal(err)
	}
	got := [...]string{config.Host, config.Username, config.Password, config.Impersonate.UserName, c.namespace()}
	if want := [...]string{"https://cluster.invalid", "alice", "p", "bob", "lab"}; got != want {
		t.Errorf("got %v, want %v", got, want)
	}
	if _, err := connectionOf(t, "-s=https://cluster.invalid").restConfig(); err != nil {
		t.Errorf("it asks for credentials: %v", err)
	}
}
