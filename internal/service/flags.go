package service

import (
	"context"

	"github.com/nats-io/nats.go"
	"github.com/spf13/cobra"

	"github.com/docket-queue/docket/internal/log/broker"
)

// Flags are the flags that each of the three services has.
type Flags struct {
	LogFlags
	Endpoints
	NATS string

	credentials broker.Credentials
	replicas    Replicas
	wait        bool
}

// Register adds the flags to a command.
func (f *Flags) Register(cmd *cobra.Command, httpAddr string) {
	f.LogFlags.Register(cmd)
	cmd.Flags().StringVar(&f.NATS, "nats-url", nats.DefaultURL, "NATS servers with JetStream, separated by commas")
	f.credentials.Register(cmd)
	f.replicas.Register(cmd)
	f.Endpoints.Register(cmd, httpAddr)
}

// Connect connects to the NATS servers that the flags name.
func (f *Flags) Connect(ctx context.Context, clientName string) (*nats.Conn, error) {
	return f.credentials.Connect(ctx, f.NATS, clientName)
}

// RegisterWait adds the flag of a service that has nothing to do without NATS.
func (f *Flags) RegisterWait(cmd *cobra.Command) {
	cmd.Flags().BoolVar(&f.wait, "nats-wait", false, "at the start, wait for NATS rather than fail")
}

// ConnectOrWait is Connect, repeated until it succeeds if --nats-wait is given.
func (f *Flags) ConnectOrWait(ctx context.Context, env Env, clientName string) (*nats.Conn, error) {
	connect := func(ctx context.Context) (*nats.Conn, error) { return f.Connect(ctx, clientName) }
	if f.wait {
		return env.AwaitNATS(ctx, "does nothing", connect)
	}
	return connect(ctx)
}

// Run runs one service as the whole process.
func (f *Flags) Run(ctx context.Context, name string, run func(Env) error) error {
	if err := f.credentials.Check(f.NATS); err != nil {
		return err
	}
	process, err := f.Process()
	if err != nil {
		return err
	}
	env := process.Service(name)
	env.Replicas = f.replicas
	stop, err := process.Serve(ctx, f.Endpoints)
	if err != nil {
		return err
	}
	defer stop()
	return Stopped(ctx, run(env))
}

// ClusterFlags adds the flags that name the cluster.
func ClusterFlags(cmd *cobra.Command, path, contextName *string) {
	cmd.Flags().StringVar(contextName, "context", "", "`NAME` of the kubeconfig's context to use (default: its current one)")
	cmd.Flags().StringVar(path, "kubeconfig", "", "kubeconfig file (default: $KUBECONFIG, ~/.kube/config, or the pod's own account)")
}
