package webhook

import (
	"context"
	"encoding/json"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/docket-queue/docket/internal/kube/certs"
	"github.com/docket-queue/docket/internal/kube/install"
	"github.com/docket-queue/docket/internal/kube/lease"
)

// stageInterval is how often a switch's stage is read. Ingest has no right to watch Kueue's Lease.
const stageInterval = 250 * time.Millisecond

// standBy installs what the stage of a switch allows, and reports whether the cluster is still Kueue's.
func (k *maintainer) standBy(ctx context.Context, caBundle []byte) (bool, error) {
	if !k.installer.Owns {
		return false, nil
	}
	stage, err := k.installer.Switching(ctx)
	if err != nil || stage == "" {
		return false, err
	}
	if stage != k.stage {
		k.logger.Warn("the cluster is Kueue's until docket migrate from-kueue hands it over", "stage", stage,
			"annotation", lease.StageAnnotation)
	}
	k.stage = stage
	switch stage {
	case lease.Standby:
		err = k.installer.StandBy(ctx, caBundle)
	case lease.Joining:
		err = k.installer.KeepWebhooks(ctx, caBundle, k.cluster.defaultQueueNamespaces())
	}
	return true, err
}

// answerStandby answers install.AskStandby. Only a refusal carries words back.
func answerStandby(opts Options) answerer {
	return admit(func(context.Context, *request) (*response, error) {
		standing := install.Standing{Frameworks: opts.Config.Integrations.Frameworks}
		if opts.Unprepared != nil {
			standing.Obstacle = opts.Unprepared()
		}
		text, err := json.Marshal(standing)
		return &response{Result: &metav1.Status{Message: string(text)}}, err
	})
}

// install is the first installation, or as much of it as a switch allows.
func (k *maintainer) install(ctx context.Context, caBundle []byte) error {
	if kueues, err := k.standBy(ctx, caBundle); kueues || err != nil {
		return err
	}
	k.stage = ""
	return k.installer.Apply(ctx, caBundle)
}

// takeOver completes the installation after a switch.
func (k *maintainer) takeOver(ctx context.Context, material certs.Material) error {
	if err := k.installer.Apply(ctx, material.CABundle); err != nil {
		return err
	}
	k.stage, k.crdBundle = "", material.CABundle
	if k.registrar != nil {
		_ = k.register(ctx, material) // begin tries again
		k.registrar.begin(ctx)
	}
	k.logger.Info("has taken over from Kueue", "endpoint", k.installer.Endpoint.String())
	return nil
}
