package cli

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"time"

	"github.com/spf13/cobra"

	"github.com/docket-queue/docket/internal/cli/migrate"
	"github.com/docket-queue/docket/internal/service"
)

func migrateCommand() *cobra.Command {
	var from, to switcher
	fromKueue := from.command((*migrate.Cluster).FromKueue, &cobra.Command{
		Use:   "from-kueue",
		Short: "Hand a cluster from Kueue to Docket",
		Long: "Start Docket with its Helm chart, hand it the cluster, and stop Kueue. No running job is stopped.\n" +
			"If Docket does not become ready, the switch is undone. After an interruption, run it again.\n" +
			"The exit code is 4 if something stands in the way, and 1 on an error.",
		Example: "  docket migrate from-kueue --dry-run\n  docket migrate from-kueue --set image.repository=REGISTRY/docket\n" +
			"  docket migrate from-kueue --no-helm",
	})
	flags := fromKueue.Flags()
	flags.StringVar(&from.target.configFile, "config", "", "Configuration `FILE` for Docket (default: Kueue's own)")
	flags.StringArrayVarP(&from.opts.Helm.Files, "values", "f", nil, "`FILE` with values for the chart; may be repeated")
	flags.StringArrayVar(&from.opts.Helm.Settings, "set", nil, "`KEY=VALUE` for the chart; may be repeated")
	flags.BoolVar(&from.opts.IgnoreGitOps, "ignore-gitops", false, "go ahead although a GitOps tool or an operator seems to manage Kueue")

	toKueue := to.command((*migrate.Cluster).ToKueue, &cobra.Command{
		Use:   "to-kueue",
		Short: "Hand a cluster back to Kueue",
		Long: "Put back what from-kueue has taken away, start Kueue, and hand it the cluster. No running job is stopped.\n" +
			"If Kueue does not become ready, the switch is undone. After an interruption, run it again.\n" +
			"The exit code is 4 if something stands in the way, and 1 on an error.",
		Example: "  docket migrate to-kueue --dry-run\n  docket migrate to-kueue --yes",
	})
	flags = toKueue.Flags()
	flags.StringVar(&to.target.configFile, "config", "", "Docket's Configuration `FILE`, if it has changed since from-kueue")
	flags.BoolVar(&to.opts.Force, "force", false, "go ahead although Kueue will stop some jobs")

	cmd := &cobra.Command{
		Use:   "migrate",
		Short: "Switch a cluster from Kueue to Docket, or back",
		Args:  cobra.NoArgs,
		RunE:  func(cmd *cobra.Command, _ []string) error { return cmd.Help() },
	}
	cmd.AddCommand(fromKueue, toKueue)
	return cmd
}

// switcher is the flags of one direction.
type switcher struct {
	target         installation
	opts           migrate.SwitchOptions
	leaseNamespace service.LeaseNamespace
	dryRun, yes    bool
}

type planner func(*migrate.Cluster, context.Context, migrate.SwitchOptions, io.Writer) (*migrate.Switch, error)

func (s *switcher) command(plan planner, cmd *cobra.Command) *cobra.Command {
	cmd.Args = noArgs
	cmd.RunE = func(cmd *cobra.Command, _ []string) error { return s.run(cmd, plan) }
	service.ClusterFlags(cmd, &s.target.cluster.File, &s.target.cluster.Context)
	s.leaseNamespace.Register(cmd)
	flags := cmd.Flags()
	flags.BoolVar(&s.dryRun, "dry-run", false, "show the plan and what stands in the way, and change nothing")
	flags.BoolVarP(&s.yes, "yes", "y", false, "do not ask")
	flags.BoolVar(&s.opts.Helm.Off, "no-helm", false, "do not run Helm; you start and stop Docket yourself")
	flags.DurationVar(&s.opts.Timeout, "timeout", 5*time.Minute, "how long each step may wait before the switch is undone")
	return cmd
}

func (s *switcher) run(cmd *cobra.Command, plan planner) error {
	ctx, out := cmd.Context(), cmd.OutOrStdout()
	if s.opts.Timeout <= 0 {
		return fmt.Errorf("--timeout is %s; give a time such as 5m", s.opts.Timeout)
	}
	if file := s.target.configFile; file != "" {
		_, err := service.Configuration(file)
		if err == nil {
			s.opts.ConfigText, err = os.ReadFile(file)
		}
		if err != nil {
			return err
		}
	}
	// Helm must get the same context, even if the current one changes meanwhile.
	s.target.cluster.Context = s.target.cluster.ContextName()
	s.opts.Helm.Cluster, s.opts.RecordNamespace = s.target.cluster, s.leaseNamespace.Get()
	cluster, err := s.target.connect(ctx)
	if err != nil {
		return err
	}
	defer outliveClosedPipe()()
	name := cluster.Host
	if s.target.cluster.Context != "" {
		name = s.target.cluster.Context + " (" + cluster.Host + ")"
	}
	_, _ = fmt.Fprintln(out, "Cluster:", name)
	planned, err := plan(cluster, ctx, s.opts, out)
	if err != nil {
		return err
	}
	if planned.Done != "" {
		_, _ = fmt.Fprintln(out, planned.Done)
		return nil
	}
	planned.WritePlan()
	switch {
	case len(planned.Report.Blockers) > 0:
		_, _ = fmt.Fprintln(out, "\nNothing was changed, since something stands in the way.")
		return exitBlocked
	case s.dryRun:
		_, _ = fmt.Fprintln(out, "\nNothing stands in the way. Nothing was changed.")
		return nil
	case s.yes:
	case !canAsk():
		return errors.New("nothing was changed, since there is no terminal to ask on; give --yes to switch")
	case !agrees(ctx, cmd, "\nSwitch "+name+"?"):
		return errors.New("nothing was changed")
	}
	_, _ = fmt.Fprintln(out)
	return planned.Run(ctx)
}
