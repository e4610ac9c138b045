package webhook

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"slices"
	"strings"
	"sync"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/client-go/dynamic"

	"github.com/docket-queue/docket/internal/api"
	"github.com/docket-queue/docket/internal/kube/install"
)

const (
	// probeTimeout allows for a new Service to be routed.
	probeTimeout = 2 * time.Minute
	// probePatience is how long the probes may fail before the log says so.
	probePatience = 5 * time.Second
)

// A prober proves with dry runs, which store nothing, that the API server
// calls the webhooks. A stored configuration alone proves nothing: it is
// loaded in the background, and the address in it may not be reachable.
type prober struct {
	client   dynamic.Interface
	endpoint install.Endpoint
	logger   *slog.Logger
}

// await returns once the probes pass. If nothing changed, the API server has
// long had its configuration, and one probe shows that it reaches us.
func (p prober) await(ctx context.Context, changed bool) error {
	probes := []func(context.Context) error{p.mutatesAndConverts}
	if changed {
		probes = append(probes, p.validates)
	}
	// At once, since the API server delays each create of a new kind by 2 seconds.
	errs := make([]error, len(probes))
	var tasks sync.WaitGroup
	for i, probe := range probes {
		tasks.Go(func() { errs[i] = p.repeat(ctx, probe) })
	}
	tasks.Wait()
	if err := cmp.Or(errs...); err != nil {
		return cmp.Or(ctx.Err(), p.explain(err))
	}
	return nil
}

func (p prober) repeat(ctx context.Context, probe func(context.Context) error) error {
	began, warned := time.Now(), false
	for pause := 10 * time.Millisecond; ; pause = min(2*pause, 500*time.Millisecond) {
		attempt, cancel := context.WithTimeout(ctx, requestTimeout)
		err := probe(attempt)
		cancel()
		if refusedByPolicy(err) {
			p.logger.Warn("a policy of this cluster refuses Docket's dry run, so the webhooks are not fully checked", "error", err)
			return nil
		}
		if err == nil || apierrors.IsForbidden(err) || time.Since(began) > probeTimeout || !sleep(ctx, pause) {
			return err
		}
		if !warned && time.Since(began) > probePatience {
			warned = true
			p.logger.Warn("still waiting for the webhooks to work", "error", p.explain(err))
		}
	}
}

func (p prober) explain(err error) error {
	cure := "check that the API server can connect to that address"
	switch {
	case apierrors.IsForbidden(err):
		cure = "let Docket create ClusterQueues and ResourceFlavors, which it does only as a dry run"
	case strings.Contains(err.Error(), "failed calling webhook") && !strings.Contains(err.Error(), install.NameSuffix):
		cure = "that webhook is not Docket's: if it is left over from Kueue, delete Kueue's mutating and validating webhook configurations"
	case p.endpoint.IsService():
		cure = "check that the Service sends port 443 to this pod once it is ready, or outside a cluster name a host in --webhook-addr"
	}
	return fmt.Errorf("cannot show that the API server calls the webhooks at %s: %w; %s", p.endpoint, err, cure)
}

// refusedByPolicy reports whether another's webhook or admission policy said
// no. The cluster's rules for real queues must not keep Docket from starting.
func refusedByPolicy(err error) bool {
	return err != nil && !refusedByDocket(err) && strings.Contains(err.Error(), " denied ") &&
		(strings.Contains(err.Error(), "admission webhook") || strings.Contains(err.Error(), "ValidatingAdmissionPolicy"))
}

func refusedByDocket(err error) bool {
	return err != nil && strings.Contains(err.Error(), install.NameSuffix+`" denied`)
}

func (p prober) mutatesAndConverts(ctx context.Context) error {
	queue, err := p.dryRun(ctx, "v1beta1", "ClusterQueue", "clusterqueues", map[string]any{})
	if err == nil && !slices.Contains(queue.GetFinalizers(), api.InUseFinalizer) {
		return errors.New("a ClusterQueue was accepted without the mutating webhook")
	}
	return err
}

// unreachable reports whether the API server fails to call the webhooks that it knows.
func (p prober) unreachable(ctx context.Context) bool {
	ctx, cancel := context.WithTimeout(ctx, requestTimeout)
	defer cancel()
	err := p.mutatesAndConverts(ctx)
	return err != nil && (strings.Contains(err.Error(), "conversion webhook") ||
		(strings.Contains(err.Error(), "failed calling webhook") && strings.Contains(err.Error(), install.NameSuffix)))
}

func (p prober) validates(ctx context.Context) error {
	_, err := p.dryRun(ctx, "v1beta2", "ResourceFlavor", "resourceflavors", map[string]any{
		"nodeLabels": map[string]any{"probe": "not a label value"},
	})
	switch {
	case err == nil:
		return errors.New("a ResourceFlavor was accepted without the validating webhook")
	case refusedByDocket(err):
		return nil
	}
	return err
}

func (p prober) dryRun(ctx context.Context, version, kind, resource string, spec map[string]any) (*unstructured.Unstructured, error) {
	gv := schema.GroupVersion{Group: api.Group, Version: version}
	obj := &unstructured.Unstructured{Object: map[string]any{"spec": spec}}
	obj.SetGroupVersionKind(gv.WithKind(kind))
	obj.SetGenerateName("docket-probe-")
	return p.client.Resource(gv.WithResource(resource)).Create(ctx, obj, metav1.CreateOptions{DryRun: []string{metav1.DryRunAll}})
}
