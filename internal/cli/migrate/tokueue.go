package migrate

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"strings"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/docket-queue/docket/internal/api/config"
	"github.com/docket-queue/docket/internal/api/v1beta2"
	"github.com/docket-queue/docket/internal/jobs/jobrules"
	"github.com/docket-queue/docket/internal/kube/install"
	"github.com/docket-queue/docket/internal/kube/lease"
)

// ToKueue plans the way back from a switch that FromKueue has made or begun. It changes nothing.
func (c *Cluster) ToKueue(ctx context.Context, opts SwitchOptions, out io.Writer) (s *Switch, err error) {
	s = &Switch{Cluster: c, SwitchOptions: opts, out: out, target: kueueName, origin: docketName, resumed: true}
	if s.record, err = s.loadRecord(ctx); err != nil {
		return nil, err
	}
	if s.record == nil {
		return s, s.withoutRecord(ctx)
	}
	if opts.ConfigText != nil {
		s.record.config = opts.ConfigText
	}
	if s.config, err = config.Parse(s.record.config, s.record.Deployment.Namespace); err != nil {
		return nil, fmt.Errorf("cannot use the configuration: %w", err)
	}
	if _, err := s.kueueDeployment(ctx); apierrors.IsNotFound(err) {
		s.block("Deployment", s.record.Deployment.Namespace, s.record.Deployment.Name,
			"it has been deleted; create it again with 0 replicas, along with Kueue's ConfigMap, Services, Secret and RBAC objects")
	} else if err != nil {
		return nil, err
	}
	if err := s.recheckRelease(ctx); err != nil {
		return nil, err
	}
	if err := s.checkWork(ctx); err != nil {
		return nil, err
	}
	s.steps, s.tidy, s.undo = s.towardsKueue(), s.afterKueue(false), s.towardsDocket()
	return s, s.checkRights(ctx)
}

func (s *Switch) withoutRecord(ctx context.Context) error {
	leases, err := s.kueueLeases(ctx, config.LeaderElection{})
	if err != nil {
		return err
	}
	hooked, err := s.hooked(ctx)
	if len(leases) > 0 && !hooked {
		s.Done = "Kueue already has the cluster."
	} else {
		s.block("ConfigMap", s.RecordNamespace, recordName, "it is missing, so docket migrate from-kueue has saved no way back; "+
			"check --context and --lease-namespace, or follow \"By hand\" in the guide to moving from Kueue")
	}
	return err
}

// docketActs reports whether Docket may be writing.
func (s *Switch) docketActs(ctx context.Context) (bool, error) {
	stage, kueueLeads, err := s.stage(ctx)
	return !stage.KeepsForKueue() && !kueueLeads, err
}

// checkWork finds the jobs that Kueue would stop.
func (s *Switch) checkWork(ctx context.Context) error {
	if acts, err := s.docketActs(ctx); err != nil || !acts {
		return err
	}
	work, err := s.survey(ctx, jobrules.For(s.config))
	if err != nil {
		return err
	}
	list := &s.Report.Blockers
	if s.Force {
		list = &s.Report.Notes
	}
	add := func(jobs []string, message string) {
		for _, job := range jobs {
			kind, name, _ := strings.Cut(job, " ")
			namespace, name, _ := strings.Cut(name, "/")
			*list = append(*list, Finding{kind, namespace, name, message})
		}
	}
	add(work.mismatched, "Kueue counts its pods otherwise, and would stop it and queue it again; let it end under Docket, or pass --force")
	if len(work.unshown) > 0 && !s.docketServes(ctx) {
		add(work.unshown, "its Workload does not show yet what Docket did, so Kueue would undo that; start Docket, or pass --force")
	}
	var lapsing strings.Builder
	(&uninstaller{Cluster: s.Cluster, out: &lapsing}).sayPoliciesLapse(ctx)
	if lapsing.Len() > 0 {
		s.Report.Notes = append(s.Report.Notes, Finding{Kind: "Policies", Message: strings.TrimSpace(lapsing.String())})
	}
	if len(s.config.Integrations.CustomKinds) > 0 {
		s.Report.Notes = append(
			s.Report.Notes,
			Finding{Kind: "Configuration", Message: "integrations.customKinds: Kueue does not queue these"},
		)
	}
	return nil
}

func (s *Switch) towardsKueue() []namedStep {
	start := fmt.Sprintf("Scale Deployment %s to %d, and wait until the API server reaches Kueue", s.record.Deployment, s.record.Replicas)
	return []namedStep{
		{"Have Docket finish its writes and stop deciding; its webhooks go on", s.yield},
		{"Put back Kueue's CRDs", s.restoreDefinitions},
		{start, s.startKueue},
		{"Put Kueue's webhooks and APIServices in place of Docket's", s.registerKueue},
		{"Wait until Kueue works", s.awaitKueue},
	}
}

// afterKueue returns the steps that follow once Kueue works. If undoing, a release that the switch installed goes too.
func (s *Switch) afterKueue(undoing bool) []namedStep {
	steps := []namedStep{{"Remove Docket's marks from the jobs", s.unmarkJobs}}
	if r := s.record.Release; r != nil && r.New && undoing {
		steps = append(steps, namedStep{fmt.Sprintf("Uninstall the Helm release %s/%s", r.Namespace, r.Name), s.uninstallRelease})
	} else if r != nil {
		steps = append(
			steps,
			namedStep{fmt.Sprintf("Set the Helm release %s/%s to mode %s", r.Namespace, r.Name, observeMode), s.observeRelease},
		)
	}
	return append(steps, namedStep{fmt.Sprintf("Delete ConfigMap %s/%s", s.RecordNamespace, recordName), s.deleteRecord})
}

const (
	// drainNoticed is a little more than ingest takes to read the stage, and yieldNoticed than the actuator does.
	drainNoticed, yieldNoticed = lease.Period + 500*time.Millisecond, 1500 * time.Millisecond
	// forcedPatience is how long a forced switch waits for a Docket that may be broken.
	forcedPatience = 10 * time.Second
)

// yield lets the Workloads catch up first. Docket starts a job before its Workload shows the admission, and Kueue would stop it.
func (s *Switch) yield(ctx context.Context) error {
	acts, err := s.docketActs(ctx)
	if err != nil {
		return err
	}
	if !acts {
		return s.setStage(ctx, lease.Yielded)
	}
	caughtUp := func(ctx context.Context) error {
		work, err := s.survey(ctx, jobrules.For(s.config))
		if err == nil && len(work.unshown) > 0 {
			return fmt.Errorf("the Workload does not show what Docket did to %s; try again, or pass --force", some(work.unshown))
		}
		return err
	}
	if err := cmp.Or(s.setStage(ctx, lease.Draining), sleep(ctx, drainNoticed)); err != nil {
		return err
	}
	patient := ctx
	if s.Force {
		var cancel context.CancelFunc
		patient, cancel = context.WithTimeout(ctx, forcedPatience)
		defer cancel()
	}
	if err := s.await(patient, "Docket's last writes", caughtUp); err != nil && !s.Force {
		return err
	}
	if err := cmp.Or(s.setStage(ctx, lease.Yielded), sleep(ctx, yieldNoticed)); err != nil || s.Force {
		return err
	}
	return caughtUp(ctx) // a timer may have fired meanwhile
}

// restoreDefinitions comes before Kueue starts, which puts its CA into the CRDs whoever converts them.
func (s *Switch) restoreDefinitions(ctx context.Context) error {
	for _, saved := range s.record.of(crdKind) {
		err := s.restore(ctx, saved, func(live *object) bool {
			marked, converts := isDockets(live)
			changed := marked || converts
			if changed {
				install.Unmark(live)
				live.Object["spec"] = saved.Object["spec"]
			}
			if from := saved.GetAnnotations()[injectCAAnnotation]; from != "" && live.GetAnnotations()[injectCAAnnotation] == "" {
				annotate(live, injectCAAnnotation, from)
				changed = true
			}
			return changed
		})
		if err != nil {
			return err
		}
	}
	return nil
}

func annotate(o *object, key, value string) {
	annotations := o.GetAnnotations()
	if annotations == nil {
		annotations = map[string]string{}
	}
	annotations[key] = value
	o.SetAnnotations(annotations)
}

// startKueue puts back the webhooks for probes only, so that no submission waits for Kueue's start.
func (s *Switch) startKueue(ctx context.Context) error {
	for _, saved := range s.record.of(mutatingKind, validatingKind) {
		if err := s.restore(ctx, forProbesOnly(saved), func(*object) bool { return false }); err != nil {
			return err
		}
	}
	if err := s.scaleKueue(ctx, s.record.Replicas); err != nil {
		return err
	}
	return s.await(ctx, "Kueue's webhooks", func(ctx context.Context) error {
		d, err := s.kueueDeployment(ctx)
		if err != nil {
			return err
		}
		if d.Status.ObservedGeneration < d.Generation || d.Status.AvailableReplicas == 0 {
			return fmt.Errorf("no pod of Deployment %s is ready", s.record.Deployment)
		}
		err = s.probeWebhooks(ctx, map[string]string{probeLabel: "true"})
		if failedCallingDocket(err) || refusedByPolicy(err) { // Docket's are called first, and refuse submissions as it is
			return nil
		}
		return err
	})
}

// probeWebhooks has the API server call those for a ResourceFlavor, in a dry run.
func (c *Cluster) probeWebhooks(ctx context.Context, labels map[string]string) error {
	probe := &object{}
	probe.SetGroupVersionKind(v1beta2.GroupVersion.WithKind("ResourceFlavor"))
	probe.SetGenerateName("docket-probe-")
	probe.SetLabels(labels)
	flavors := c.objects.Resource(v1beta2.GroupVersion.WithResource("resourceflavors"))
	_, err := flavors.Create(ctx, probe, metav1.CreateOptions{DryRun: []string{metav1.DryRunAll}})
	return err
}

func failedCallingDocket(err error) bool {
	return err != nil && strings.Contains(err.Error(), "failed calling webhook") && strings.Contains(err.Error(), install.NameSuffix)
}

func (s *Switch) registerKueue(ctx context.Context) error {
	for _, saved := range s.record.of(mutatingKind, validatingKind) {
		if err := s.restore(ctx, saved, func(live *object) bool { return widen(live, saved) }); err != nil {
			return err
		}
	}
	if err := s.uninstaller().removeWebhooks(ctx); err != nil {
		return err
	}
	for _, saved := range s.record.of(apiServiceKind) {
		if err := s.restore(ctx, saved, func(*object) bool { return false }); err != nil {
			return err
		}
	}
	return nil
}

func (s *Switch) uninstaller() *uninstaller {
	return &uninstaller{Cluster: s.Cluster, rules: jobrules.For(s.config), out: indented{s.out}}
}

// indented puts whole lines beneath their step.
type indented struct{ io.Writer }

func (w indented) Write(line []byte) (int, error) {
	_, err := fmt.Fprintf(w.Writer, "      %s", line)
	return len(line), err
}

func (s *Switch) awaitKueue(ctx context.Context) error {
	err := s.await(ctx, "Kueue to lead", func(ctx context.Context) error {
		if _, leads, err := s.stage(ctx); err != nil || leads {
			return err
		}
		return errors.New("it has not taken its Lease; see its log")
	})
	if err != nil {
		return err
	}
	return s.awaitWork(ctx, kueueName)
}

func (s *Switch) unmarkJobs(ctx context.Context) error {
	u := s.uninstaller()
	for _, do := range []step{u.removeVacant, u.shareReplacements, u.removeStamps, u.remover().QueryRole} {
		if err := do(ctx); err != nil {
			return err
		}
	}
	if s.record.Release == nil {
		u.say("Docket now does nothing. Stop it, or start it with --observe, or set the chart's mode: %s.", observeMode)
	}
	return nil
}
