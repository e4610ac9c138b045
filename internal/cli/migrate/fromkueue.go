package migrate

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"

	"github.com/docket-queue/docket/internal/api"
	"github.com/docket-queue/docket/internal/api/config"
	"github.com/docket-queue/docket/internal/kube/install"
	"github.com/docket-queue/docket/internal/kube/kueue"
	"github.com/docket-queue/docket/internal/kube/lease"
)

// FromKueue plans the switch to Docket. It changes nothing.
func (c *Cluster) FromKueue(ctx context.Context, opts SwitchOptions, out io.Writer) (*Switch, error) {
	s := &Switch{Cluster: c, SwitchOptions: opts, out: out, target: docketName, origin: kueueName}
	theirs, err := kueue.Find(ctx, c.core)
	if errors.Is(err, kueue.ErrNotFound) {
		if s.docketServes(ctx) {
			s.Done = "Docket already has the cluster."
		} else {
			s.block("Deployment", "", "", "none is Kueue's; check --context, or install Docket without a switch")
		}
		return s, nil
	} else if err != nil {
		return nil, err
	}
	if s.record, err = s.loadRecord(ctx); err != nil {
		return nil, err
	}
	s.resumed = s.record != nil
	s.record = cmp.Or(s.record, &record{Replicas: 1})
	election := theirs.Config.LeaderElection
	s.record.Deployment = types.NamespacedName{Namespace: theirs.Deployment.Namespace, Name: theirs.Deployment.Name}
	s.record.Lease = types.NamespacedName{Namespace: election.ResourceNamespace, Name: election.ResourceName}
	s.record.Replicas = cmp.Or(replicasOf(theirs.Deployment), s.record.Replicas)
	stage, kueueLeads, err := s.stage(ctx)
	if err != nil {
		return nil, err
	}
	if stage == "" && !kueueLeads && replicasOf(theirs.Deployment) == 0 && s.docketServes(ctx) {
		s.Done = "Docket already has the cluster."
		return s, nil
	}
	if !election.LeaderElect {
		s.block("Configuration", "", "",
			"leaderElection.leaderElect: Docket tells by Kueue's Lease whether Kueue runs; set it to true, and restart Kueue")
	}
	if err := s.collect(ctx, stage == "" && kueueLeads); err != nil {
		return nil, err
	}
	namespace, err := s.chooseRelease(ctx)
	if err != nil {
		return nil, err
	}
	if err := s.configure(theirs, namespace); err != nil {
		return nil, err
	}
	if stage != lease.Joining { // or the check has passed, and to stop now would help nobody
		if err := s.checkSwitch(ctx); err != nil {
			return nil, err
		}
		s.checkRelease(ctx)
	}
	save := namedStep{fmt.Sprintf("Save the way back in ConfigMap %s/%s", s.RecordNamespace, recordName), s.saveRecord}
	s.steps = append([]namedStep{save}, s.towardsDocket()...)
	s.undo = append(s.towardsKueue(), s.afterKueue(true)...)
	return s, s.checkRights(ctx)
}

// collect adds to the record what is Kueue's now. If Kueue runs as usual, that is all that is not plainly Docket's.
func (s *Switch) collect(ctx context.Context, kueueRuns bool) error {
	registrations, err := s.kueueRegistrations(ctx, s.record.Deployment.Namespace)
	if err != nil {
		return err
	}
	for _, o := range registrations {
		if !isForProbesOnly(o) {
			s.record.keep(o)
		}
	}
	if len(s.record.of(mutatingKind)) == 0 {
		s.block(mutatingKind, "", "", "none is Kueue's, so there would be no way back; apply the manifests of Kueue v0.19 or later")
	}
	definitions, err := s.sharedDefinitions(ctx)
	for _, o := range definitions {
		_, converts := isDockets(o)
		saved := s.record.index(o) >= 0
		if converts && !saved {
			s.block(crdKind, "", o.GetName(), "it converts through Docket, so there would be no way back; apply Kueue's manifests again")
		} else if !saved || (kueueRuns && !converts) {
			install.Unmark(o)
			s.record.keep(o)
		}
	}
	return err
}

func (s *Switch) configure(theirs *kueue.Installation, namespace string) (err error) {
	text := s.ConfigText
	if text == nil && s.resumed {
		text = s.record.config
	} else if text == nil {
		text = theirs.ConfigText
	}
	if text != nil { // as it is, so that the lines in an error are the user's
		if _, err := config.Parse(text, namespace); err != nil {
			return fmt.Errorf("cannot use the configuration: %w", err)
		}
	}
	if s.record.config, err = adapt(text, namespace, s.record); err != nil {
		return fmt.Errorf("cannot use the configuration: %w", err)
	}
	if s.config, err = config.Parse(s.record.config, namespace); err != nil {
		return fmt.Errorf("cannot use the configuration in namespace %s: %w", namespace, err)
	}
	return nil
}

func (s *Switch) checkSwitch(ctx context.Context) error {
	k, err := s.check(ctx, s.config)
	if err != nil {
		return err
	}
	s.Report.Blockers, s.Report.Unhonoured = append(s.Report.Blockers, k.Blockers...), k.Unhonoured
	s.Report.Notes = append(s.Report.Notes, k.Notes...)
	if s.IgnoreGitOps {
		s.Report.Notes = append(s.Report.Notes, k.undoers...)
	} else {
		s.Report.Blockers = append(s.Report.Blockers, k.undoers...)
	}
	return nil
}

func (s *Switch) towardsDocket() []namedStep {
	start := "Wait until you have started Docket, and the API server reaches it"
	if r := s.record.Release; r != nil && r.New {
		start = fmt.Sprintf("Install the Helm release %s/%s, and wait until the API server reaches Docket", r.Namespace, r.Name)
	} else if r != nil {
		start = fmt.Sprintf("Upgrade the Helm release %s/%s to mode %s, and wait until the API server reaches Docket",
			r.Namespace, r.Name, manageMode)
	}
	return []namedStep{
		{start, s.startDocket},
		{"Have Docket install its webhooks beside Kueue's", s.join},
		{"Delete Kueue's webhook configurations and APIServices", s.unregisterKueue},
		{fmt.Sprintf("Scale Deployment %s to 0, and wait until Kueue has stopped", s.record.Deployment), s.stopKueue},
		{"Wait until Docket has replaced the CRDs' schemas, and works", s.awaitDocket},
	}
}

func (s *Switch) startDocket(ctx context.Context) error {
	if s.docketServes(ctx) {
		return nil
	}
	if err := s.setStage(ctx, lease.Standby); err != nil {
		return err
	}
	if s.record.Release == nil {
		s.say("      Start Docket now, with --install and without --observe, or with the chart's mode: %s. Its configuration:\n"+
			`        kubectl -n %s get configmap %s -o jsonpath='{.data.config\.yaml}' > config.yaml`, manageMode, s.RecordNamespace, recordName)
	} else if err := s.manageRelease(ctx); err != nil {
		return err
	}
	return s.await(ctx, "Docket to stand by", func(ctx context.Context) error {
		if err := s.ingestRolledOut(ctx); err != nil {
			return err
		}
		standing, err := install.AskStandby(ctx, s.core.CoreV1().ConfigMaps(s.RecordNamespace))
		if err != nil {
			return err
		}
		lacking := slices.DeleteFunc(slices.Clone(s.config.Integrations.Frameworks), func(name string) bool {
			return slices.Contains(standing.Frameworks, name)
		})
		if len(lacking) > 0 {
			return fmt.Errorf("its configuration lacks %s in integrations.frameworks, so that work would run unqueued; "+
				"add that, or give this command the same --config", strings.Join(lacking, ", "))
		}
		if standing.Obstacle != "" {
			return errors.New(standing.Obstacle)
		}
		return nil
	})
}

// join needs no proof that the API servers have loaded Docket's webhooks. Each of them
// follows the configurations in order, so it has these before it learns that Kueue's are gone.
func (s *Switch) join(ctx context.Context) error {
	if err := s.setStage(ctx, lease.Joining); err != nil {
		return err
	}
	return s.await(ctx, "Docket's webhooks", func(ctx context.Context) error {
		if hooked, err := s.hooked(ctx); err != nil || hooked {
			return err
		}
		return errors.New("it has not installed them; see the log of ingest")
	})
}

func (s *Switch) unregisterKueue(ctx context.Context) error {
	registrations, err := s.kueueRegistrations(ctx, s.record.Deployment.Namespace)
	if err != nil {
		return err
	}
	for _, o := range registrations {
		if s.record.index(o) < 0 {
			return fmt.Errorf("%s %s is new, and would be lost", o.GetKind(), o.GetName())
		}
		if err := unlessGone(s.clientFor(o).Delete(ctx, o.GetName(), metav1.DeleteOptions{})); err != nil {
			return fmt.Errorf("cannot delete %s %s: %w", o.GetKind(), o.GetName(), err)
		}
	}
	for _, saved := range s.record.of(crdKind) {
		if saved.GetAnnotations()[injectCAAnnotation] == "" {
			continue
		}
		_, err := s.edit(ctx, saved, func(live *object) bool { // or cert-manager would put Kueue's CA in place of Docket's
			annotations := live.GetAnnotations()
			_, injected := annotations[injectCAAnnotation]
			delete(annotations, injectCAAnnotation)
			live.SetAnnotations(annotations)
			return injected
		})
		if err != nil {
			return err
		}
	}
	return nil
}

func (s *Switch) stopKueue(ctx context.Context) error {
	if err := s.scaleKueue(ctx, 0); err != nil {
		return err
	}
	return s.await(ctx, "Kueue to stop", func(ctx context.Context) error {
		if _, leads, err := s.stage(ctx); err != nil || !leads {
			return err
		}
		return fmt.Errorf("it still holds Lease %s; see whether something scales it up again", s.record.Lease)
	})
}

func (s *Switch) awaitDocket(ctx context.Context) error {
	err := s.await(ctx, "Docket's CRDs", func(ctx context.Context) error {
		last, err := s.crds.Get(ctx, "clusterqueues."+api.Group, metav1.GetOptions{}) // Docket writes it after the others
		if err == nil && !convertsThroughDocket(last) {
			return errors.New("it has not installed them; see the log of ingest")
		}
		return err
	})
	if err == nil {
		err = s.awaitWork(ctx, docketName)
	}
	if err != nil {
		return err
	}
	return s.setStage(ctx, "")
}
