package webhook

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"sync"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/docket-queue/docket/internal/api"
	"github.com/docket-queue/docket/internal/api/config"
	"github.com/docket-queue/docket/internal/kube/certs"
	"github.com/docket-queue/docket/internal/kube/install"
)

// API is served below /apis/, beside the webhooks.
type API struct {
	// Handler must verify the client's certificate, which is only asked for.
	Handler http.Handler
	// Obstacle says why the API server could not call the Handler, or returns "".
	Obstacle func(context.Context) (string, error)
	// Unregistered leaves it without APIServices.
	Unregistered bool
	// Transient registers the APIServices even without Options.Install, and removes
	// them when the server stops. It is for a server with no other replica.
	Transient bool
}

// services returns the APIServices that are wanted. The API may be nil.
func (a *API) services(cfg *config.Configuration) []install.APIService {
	return slices.DeleteFunc(slices.Clone(install.APIServices), func(s install.APIService) bool {
		return a == nil || a.Unregistered || (s.Group == api.VisibilityGroup && !cfg.Gate(api.VisibilityGate))
	})
}

// offerPatience is how long a start waits for the API server to offer the APIs.
// That takes milliseconds if it works, and no work is admitted meanwhile.
const offerPatience = 3 * time.Second

// A registrar keeps the APIServices current. None of its failures stops Docket.
//
// It creates one only if it can work: one that nobody serves keeps every
// namespace from being deleted.
type registrar struct {
	*install.Installer
	api *API
	// creates is set by --install and for a Transient API, and installs only by the former.
	creates, installs bool
	retry             func()

	mu       sync.Mutex
	material certs.Material
	begun    bool
	hasRole  bool
	settled  map[install.APIService]bool
	warned   []string
}

// update is called whenever the certificate or the cluster may have changed. It
// returns why an APIService that was right cannot be put right again.
func (r *registrar) update(ctx context.Context, material certs.Material) error {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.material = material
	if !r.begun {
		return nil
	}
	_, err := r.pass(ctx)
	return err
}

// end is called once ctx has ended, and nothing calls update any more.
func (r *registrar) end(ctx context.Context) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if !r.api.Transient || r.api.Unregistered {
		return
	}
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), shutdownTimeout)
	defer cancel()
	if err := r.WithdrawAPIServices(ctx); err != nil {
		r.Logger.Warn(
			"APIServices are left behind, and keep namespaces from being deleted; start Docket again, or run docket uninstall --webhooks-only",
			"error",
			err,
		)
	}
}

// begin is called once the API server is known to reach this server.
func (r *registrar) begin(ctx context.Context) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.begun, r.settled = true, map[install.APIService]bool{}
	ctx, cancel := context.WithTimeout(ctx, requestTimeout)
	defer cancel()
	served, _ := r.pass(ctx) // none is settled yet
	deadline := time.Now().Add(offerPatience)
	for _, a := range served {
		fault, err := r.APIServiceFault(ctx, a)
		for fault != "" && time.Now().Before(deadline) && sleep(ctx, 25*time.Millisecond) {
			fault, err = r.APIServiceFault(ctx, a)
		}
		if fault != "" && err == nil {
			r.Logger.Warn("the API server does not offer an APIService yet; while that lasts, no namespace can be deleted. "+
				"If it cannot be mended, start Docket with --install --no-api-services", "name", a.Name(), "cause", fault)
		}
	}
}

// pass returns the APIServices that it has newly found or made to be Docket's.
func (r *registrar) pass(ctx context.Context) (served []install.APIService, broken error) {
	var warnings []string
	failed := false
	note := func(err error) {
		switch {
		case errors.Is(err, install.ErrForeign):
			warnings = append(
				warnings,
				err.Error()+"; once nothing serves it, as when Kueue has stopped, delete it, and Docket's --install makes its own",
			)
		case err != nil:
			warnings, failed = append(warnings, err.Error()), true
		}
	}
	if r.installs && !r.hasRole {
		err := r.ApplyQueryRole(ctx)
		r.hasRole = err == nil
		note(err)
	}
	bundle, obstacle, err := r.survey(ctx)
	note(err)
	if obstacle != "" {
		warnings = append(
			warnings,
			"they cannot work, since "+obstacle+". Until that is mended Docket registers none, there is no visibility API, and docket's commands need --server",
		)
	}
	for _, a := range install.APIServices {
		wanted := slices.Contains(r.APIServices, a)
		switch {
		case err != nil:
		case wanted && obstacle == "":
			was := r.settled[a]
			err := r.keep(ctx, a, bundle)
			note(err)
			if was {
				broken = cmp.Or(broken, err)
			} else if r.settled[a] {
				served = append(served, a)
			}
		case r.installs && !r.settled[a]:
			note(r.remove(ctx, a, wanted))
		}
	}
	if errors.Is(ctx.Err(), context.Canceled) {
		return nil, nil
	}
	for _, warning := range warnings {
		if !slices.Contains(r.warned, warning) {
			r.Logger.Warn("APIServices: " + warning)
		}
	}
	r.warned = warnings
	if failed {
		r.retry()
	}
	return served, broken
}

func (r *registrar) keep(ctx context.Context, a install.APIService, bundle []byte) error {
	apply, owned := r.PublishToAPIService, r.creates && !r.Yields(a)
	if owned && r.settled[a] {
		apply = r.RepairAPIService
	} else if owned {
		apply = r.ApplyAPIService
	}
	err := apply(ctx, a, bundle)
	switch {
	case apierrors.IsNotFound(err) && !r.creates && !r.settled[a]:
		r.Logger.Warn("the cluster has no APIService " + a.Name() + "; start Docket once with --install, or always with --no-api-services")
		r.settled[a] = true
		return nil
	case r.settled[a] && !owned && (apierrors.IsNotFound(err) || errors.Is(err, install.ErrForeign)):
		return nil
	case r.settled[a] || err != nil:
		return err
	}
	fault, err := r.APIServiceFault(ctx, a)
	if fault != "" {
		err = r.TouchAPIService(ctx, a)
	}
	r.settled[a] = err == nil
	return err
}

func (r *registrar) remove(ctx context.Context, a install.APIService, wanted bool) error {
	err := r.Remover().APIService(ctx, a)
	if !wanted && apierrors.IsForbidden(err) { // then it has hardly made one
		err = nil
	}
	r.settled[a] = !wanted && err == nil
	return err
}

// survey returns the CA bundle for the APIServices, or why they could not work.
func (r *registrar) survey(ctx context.Context) (bundle []byte, obstacle string, err error) {
	if r.api.Unregistered {
		return nil, "", nil
	}
	obstacle, err = r.api.Obstacle(ctx)
	if obstacle != "" || err != nil {
		return nil, obstacle, err
	}
	if strings.Contains(r.Endpoint.Host(), ":") {
		return nil, "a Service cannot lead to an IPv6 address; name a host in --webhook-url", nil
	}
	bundle = r.material.CABundle
	if len(bundle) == 0 { // something else injects it into the webhooks
		hooks, err := r.Core.AdmissionregistrationV1().ValidatingWebhookConfigurations().Get(
			ctx,
			install.ValidatingName,
			metav1.GetOptions{},
		)
		if err != nil {
			return nil, "", fmt.Errorf("cannot read the webhooks' CA bundle: %w", err)
		} else if len(hooks.Webhooks) > 0 {
			bundle = hooks.Webhooks[0].ClientConfig.CABundle
		}
	}
	// The probe has shown that the API server trusts the certificate.
	if r.material.Serving.Leaf.VerifyHostname(r.APIHost()) != nil {
		return nil, "the certificate in webhook.certDir lacks the name " + r.APIHost(), nil
	}
	return bundle, "", nil
}
