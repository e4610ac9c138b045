package migrate

import (
	"context"
	"errors"
	"fmt"
	"io"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/docket-queue/docket/internal/api"
	"github.com/docket-queue/docket/internal/api/config"
	"github.com/docket-queue/docket/internal/jobs/jobrules"
)

// UninstallOptions configures Uninstall.
type UninstallOptions struct {
	DryRun bool
	// WebhooksOnly asks nothing about Docket, Kueue or the work.
	WebhooksOnly bool
	// UnlessDeployed is the NAMESPACE/NAME of a Deployment. While that exists, WebhooksOnly removes nothing.
	UnlessDeployed string
	// ForKueue keeps the finalizers, whose names and meaning are Kueue's too.
	ForKueue bool
	// Force skips the refusals.
	Force bool
	// RestartElasticJobs stops and resumes the Jobs that cannot lose their scheduling gate otherwise.
	RestartElasticJobs bool
}

type step = func(context.Context) error

type uninstaller struct {
	*Cluster
	UninstallOptions
	rules   jobrules.Rules
	out     io.Writer
	changes int
}

// Uninstall takes Docket out of the cluster, and tells out of each step.
func (c *Cluster) Uninstall(ctx context.Context, cfg *config.Configuration, opts UninstallOptions, out io.Writer) error {
	u := &uninstaller{Cluster: c, UninstallOptions: opts, rules: jobrules.For(cfg), out: out}
	if deployed, err := u.deployed(ctx); err != nil {
		return err
	} else if deployed {
		return u.prepareRemoval(ctx)
	}
	if opts.WebhooksOnly {
		err := u.remove(ctx, u.removeWebhooks)
		if err == nil && u.changes > 0 {
			u.say("A Docket that still runs with --install puts these back. Stop it, and run this again.")
		}
		return err
	}
	work, err := c.survey(ctx, u.rules)
	if err != nil {
		return err
	}
	if !opts.Force {
		if err := u.refusal(ctx, cfg, work); err != nil {
			return err
		}
	}
	steps, outlook := []step{u.removeWebhooks, u.removeFinalizers, u.removeElasticGates}, u.sayWithoutManager
	if opts.ForKueue {
		steps, outlook = []step{u.removeWebhooks, u.removeVacant, u.removeStamps, u.shareReplacements}, u.sayUnderKueue
	}
	if err := u.remove(ctx, append(steps, u.remover().QueryRole)...); err != nil {
		return err
	}
	u.say("\nThe queues and the CRDs stay.")
	outlook(work)
	u.sayPoliciesLapse(ctx)
	return nil
}

func (u *uninstaller) remove(ctx context.Context, steps ...step) error {
	for _, do := range steps {
		if err := do(ctx); err != nil {
			return err
		}
	}
	if u.changes == 0 {
		u.say("There is nothing to remove.")
	}
	return nil
}

var errRunning = errors.New(
	"not uninstalling while Docket runs: its webhooks answer, and it would put back what is removed; stop it first, or pass --force",
)

func (u *uninstaller) refusal(ctx context.Context, cfg *config.Configuration, work *survey) error {
	switch runs, err := u.docketRuns(ctx); {
	case err != nil:
		return err
	case runs && u.DryRun:
		u.say("Docket is still running. Stop it before you uninstall.\n")
		return nil
	case runs:
		return errRunning
	}
	leases, err := u.kueueLeases(ctx, cfg.LeaderElection)
	switch {
	case err != nil:
		return err
	case len(leases) > 0 && !u.ForKueue:
		return fmt.Errorf(
			"not removing the finalizers while Kueue holds Lease %s/%s, since they are Kueue's too; pass --for-kueue",
			leases[0].Namespace,
			leases[0].Name,
		)
	case len(leases) == 0 && u.ForKueue && len(work.unshown) > 0: // once Kueue runs, holding it up helps nobody
		return fmt.Errorf(
			"not handing over yet: Docket had started or stopped %s, but not yet written that to the Workload, so Kueue would undo it; "+
				"start Docket, let it catch up and stop it again, or pass --force",
			some(work.unshown),
		)
	case len(leases) == 0 && u.ForKueue && len(work.mismatched) > 0:
		return fmt.Errorf(
			"not handing over yet: Kueue counts the pods of %s otherwise than Docket, so it would stop that work and queue it again; "+
				"let it end under Docket, or pass --force",
			some(work.mismatched),
		)
	case !u.ForKueue && !u.RestartElasticJobs && len(work.gatedJobs) > 0:
		return fmt.Errorf("not uninstalling yet: %s; or let that work end under Docket first", gatedJobsAdvice(work))
	}
	return nil
}

func (u *uninstaller) sayWithoutManager(work *survey) {
	u.sayOf(work.running, "Running", "They run on. Nothing preempts them or ends them at their time limit.")
	u.sayOf(work.remote, "On worker clusters", "They run on there, but their jobs here no longer follow them.")
	u.sayOf(work.stopping, "Being evicted", "What has stopped stays stopped, with the node selectors of its last flavor.")
	u.sayOf(work.waiting, "Waiting", "They wait until a queue manager is installed. To run a Job without one:\n"+
		`  kubectl patch job NAME -p '{"spec": {"suspend": false}}'`)
	if work.gatedPods > 0 {
		u.say(
			"Gated: %s. They too wait. To run one:\n  kubectl patch pod NAME -p '{\"spec\": {\"schedulingGates\": null}}'",
			count(work.gatedPods, "pod"),
		)
	}
	switch {
	case len(work.gatedJobs) == 0:
	case u.RestartElasticJobs:
		u.say("Restarted: %s. Their pods are replaced by pods without the gate.", count(len(work.gatedJobs), "elastic Job"))
	default:
		u.say("Take care: %s.", gatedJobsAdvice(work))
	}
	u.say("New jobs and pods start at once, with or without the label %s.", api.QueueLabel)
}

func (u *uninstaller) sayUnderKueue(work *survey) {
	u.sayOf(work.running-len(work.mismatched), "Running", "They run on, and keep their quota under Kueue.")
	u.sayOf(len(work.mismatched), "Counted otherwise by Kueue", "Kueue stops them, and they queue again.")
	u.sayOf(work.remote, "On worker clusters", "They run on there. Kueue follows them once it has connected.")
	u.sayOf(work.stopping, "Being evicted", "Kueue completes that.")
	u.sayOf(work.waiting, "Waiting", "Kueue admits them by priority, then by the second of their creation.")
	u.say("The finalizers stay for Kueue. Until its webhooks are installed, new jobs and pods start at once.")
}

func (u *uninstaller) sayOf(workloads int, state, fate string) {
	if workloads > 0 {
		u.say("%s: %s. %s", state, count(workloads, "Workload"), fate)
	}
}

func (u *uninstaller) dryRun() []string {
	if u.DryRun {
		return []string{metav1.DryRunAll}
	}
	return nil
}

func (u *uninstaller) say(format string, args ...any) {
	_, _ = fmt.Fprintf(u.out, format+"\n", args...) // a closed pipe must not leave the work half done
}

func (u *uninstaller) removed(format string, args ...any) {
	verb := "Removed "
	u.changes++
	if u.DryRun {
		verb = "Would remove "
	}
	u.say(verb+format+".", args...)
}
