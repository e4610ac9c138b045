package migrate

import (
	"context"
	"errors"
	"fmt"
	"io"
	"strings"
	"time"

	authorizationv1 "k8s.io/api/authorization/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/docket-queue/docket/internal/api/config"
)

// SwitchOptions configures FromKueue and ToKueue.
type SwitchOptions struct {
	// ConfigText is Docket's Configuration. If it is nil, that of an earlier run is used, or else Kueue's.
	ConfigText []byte
	// RecordNamespace is where the way back is kept. No tenant may write there.
	RecordNamespace string
	// Timeout limits each wait for the other side.
	Timeout time.Duration
	// IgnoreGitOps makes notes of the blockers about GitOps tools.
	IgnoreGitOps bool
	// Force goes back to Kueue even if Kueue will stop some jobs.
	Force bool
	Helm  Helm
}

// A Switch moves a cluster from one queue manager to the other.
//
// At each moment the webhooks of at least one of the two are installed, and the
// Stage on Kueue's Lease lets at most one decide. Each step looks at the cluster
// and does only what is missing. So a switch can begin in any state that an
// interrupted one has left, and the steps of one direction undo the other.
type Switch struct {
	*Cluster
	SwitchOptions
	// Report has what stands in the way. Run refuses while it has blockers.
	Report Report
	// Done is set if there is nothing to do, and says why.
	Done string

	out    io.Writer
	config *config.Configuration // Docket's
	record *record
	// resumed means that the record was there already.
	resumed bool
	// steps are undone by undo if one fails. Those of tidy come after the other side is ready.
	steps, undo, tidy []namedStep
	target, origin    string
}

type namedStep struct {
	name string
	do   step
}

// WritePlan says what Run would do.
func (s *Switch) WritePlan() {
	var text strings.Builder
	if len(s.Report.Blockers) > 0 {
		section(&text, "In the way", "", s.Report.Blockers)
	}
	if len(s.Report.Unhonoured) > 0 {
		section(&text, "In use, but not honoured", "", s.Report.Unhonoured)
	}
	if len(s.Report.Notes) > 0 {
		section(&text, "Take care", "", s.Report.Notes)
	}
	if text.Len() > 0 {
		s.say("\n%s", strings.TrimSuffix(text.String(), "\n"))
	}
	if len(s.steps) == 0 {
		return
	}
	s.say("\nThe plan:")
	for i, step := range append(s.steps[:len(s.steps):len(s.steps)], s.tidy...) {
		s.say("  %d. %s", i+1, step.name)
	}
	s.say("No running job is stopped. If %s does not become ready within %s, the cluster goes back to %s.", s.target, s.Timeout, s.origin)
	if s.resumed && s.target == docketName {
		s.say("A switch has begun before. What it has done is not done again.")
	}
}

const docketName, kueueName = "Docket", "Kueue"

// Run makes the switch. If ctx ends, it stops where it is.
func (s *Switch) Run(ctx context.Context) error {
	if len(s.Report.Blockers) > 0 {
		return errors.New("nothing was changed, since something stands in the way")
	}
	total := len(s.steps) + len(s.tidy)
	numbered := func(first int) func(int) string {
		return func(i int) string { return fmt.Sprintf("[%d/%d]", first+i, total) }
	}
	failure := s.take(ctx, s.steps, numbered(1))
	if failure == nil {
		if err := s.take(ctx, s.tidy, numbered(len(s.steps)+1)); err != nil {
			return fmt.Errorf("%s has the cluster, but a last step is left: %w; run this command again", s.target, err)
		}
		s.say("%s has the cluster.", s.target)
		return nil
	}
	if ctx.Err() == nil {
		s.say("That failed: %v\nGoing back to %s.", failure, s.origin)
		s.Force = true
		err := s.take(ctx, s.undo, func(int) string { return "[undo]" })
		if err == nil {
			return fmt.Errorf("the switch was undone, and %s has the cluster: %w", s.origin, failure)
		}
		failure = fmt.Errorf("%w; going back failed too: %w", failure, err)
	} else {
		failure = errors.New("interrupted")
	}
	return fmt.Errorf("%w; the switch is half done, and no job may be admitted until you run "+
		"docket migrate from-kueue or docket migrate to-kueue, whichever is to have the cluster", failure)
}

func (s *Switch) take(ctx context.Context, steps []namedStep, label func(int) string) error {
	for i, step := range steps {
		s.say("%s %s", label(i), step.name)
		if err := step.do(ctx); err != nil {
			return err
		}
	}
	return nil
}

func (s *Switch) say(format string, args ...any) {
	_, _ = fmt.Fprintf(s.out, format+"\n", args...) // a closed pipe must not leave the switch half done
}

const (
	pollInterval = 200 * time.Millisecond
	// reportInterval is how often a long wait says what it waits for.
	reportInterval = 20 * time.Second
)

// await returns once check passes, or with its last error after the timeout.
func (s *Switch) await(ctx context.Context, what string, check step) error {
	for began, reported := time.Now(), time.Now(); ; {
		err := check(ctx)
		if err == nil {
			return nil
		}
		if time.Since(began) > s.Timeout {
			return fmt.Errorf("waited %s for %s: %w", s.Timeout, what, err)
		}
		if time.Since(reported) > reportInterval {
			reported = time.Now()
			s.say("      Waiting for %s: %v", what, err)
		}
		if err := sleep(ctx, pollInterval); err != nil {
			return err
		}
	}
}

func sleep(ctx context.Context, d time.Duration) error {
	select {
	case <-ctx.Done():
		return ctx.Err()
	case <-time.After(d):
		return nil
	}
}

func (s *Switch) block(kind, namespace, name, format string, args ...any) {
	s.Report.Blockers = append(s.Report.Blockers, Finding{kind, namespace, name, fmt.Sprintf(format, args...)})
}

// checkRights asks for those of both directions, since either may have to be undone.
func (s *Switch) checkRights(ctx context.Context) error {
	for _, need := range []struct{ group, resource, namespace, verbs string }{
		{mutatingHooks.Group, mutatingHooks.Resource, "", "create update delete"},
		{validatingHooks.Group, validatingHooks.Resource, "", "create update delete"},
		{crdResource.Group, crdResource.Resource, "", "update"},
		{"apiregistration.k8s.io", "apiservices", "", "create update delete"},
		{deploymentResource.Group, deploymentResource.Resource, s.record.Deployment.Namespace, "patch"},
		{"coordination.k8s.io", "leases", s.record.Lease.Namespace, "patch"},
		{localQueueResource.Group, localQueueResource.Resource, s.record.Deployment.Namespace, "create delete"},
		{"", "configmaps", s.RecordNamespace, "create update delete"},
	} {
		for verb := range strings.FieldsSeq(need.verbs) {
			action := &authorizationv1.ResourceAttributes{Group: need.group, Resource: need.resource, Namespace: need.namespace, Verb: verb}
			review := &authorizationv1.SelfSubjectAccessReview{
				Spec: authorizationv1.SelfSubjectAccessReviewSpec{ResourceAttributes: action},
			}
			review, err := s.core.AuthorizationV1().SelfSubjectAccessReviews().Create(ctx, review, metav1.CreateOptions{})
			if err != nil {
				return fmt.Errorf("cannot ask for your rights: %w", err)
			}
			if !review.Status.Allowed {
				s.block("Right to", "", verb+" "+need.resource, "you lack it; switch as an administrator of the cluster")
			}
		}
	}
	return nil
}
