package webhook

import (
	"bytes"
	"cmp"
	"context"
	"crypto/tls"
	"log/slog"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	admissionregistrationv1 "k8s.io/api/admissionregistration/v1"
	corev1 "k8s.io/api/core/v1"
	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/tools/cache"

	"github.com/docket-queue/docket/internal/api"
	"github.com/docket-queue/docket/internal/certs"
	"github.com/docket-queue/docket/internal/install"
	"github.com/docket-queue/docket/internal/jobrules"
)

const (
	// secretInterval only has to notice that renewal is due; a watch reports changes.
	secretInterval = 10 * time.Minute
	// folderInterval is well below the minute in which a kubelet updates a volume.
	folderInterval = 10 * time.Second
	// minPause keeps a fight with another writer from becoming a flood, and
	// maxPause is where the backoff after failures ends.
	minPause, maxPause = 100 * time.Millisecond, 30 * time.Second
)

// A keeper keeps the certificate, the published CA bundles and the list of
// namespaces with a default queue current. Every replica runs one.
type keeper struct {
	installer *install.Installer
	source    certSource
	interval  time.Duration
	cluster   *lookups
	registrar *registrar // nil without an API
	logger    *slog.Logger
	informers []cache.SharedIndexInformer

	serving atomic.Pointer[tls.Certificate]
	wake    chan struct{}
	// CRDs are large, so they are read only after they or the bundle changed.
	crdsChanged atomic.Bool
	crdBundle   []byte
}

func newKeeper(installer *install.Installer, c clients, cluster *lookups, opts Options) *keeper {
	k := &keeper{
		installer: installer, cluster: cluster, logger: opts.Logger, wake: make(chan struct{}, 1),
		source: certs.Folder(opts.Config.Webhook.CertDir), interval: folderInterval,
	}
	wake := func(string) { k.poke() }
	if own := opts.Config.InternalCertManagement; own.Enable {
		secret := &certs.Secret{
			Client: c.core.CoreV1(), Namespace: opts.Config.Namespace, Name: cmp.Or(opts.Names.secret, own.WebhookSecretName),
			Hosts: []string{installer.Endpoint.Host()}, Logger: opts.Logger,
		}
		if opts.API != nil && !opts.API.Unregistered {
			secret.Hosts = append(secret.Hosts, installer.APIHost())
		}
		k.source, k.interval = secret, secretInterval
		k.watch(newInformer(c.metadata, corev1.SchemeGroupVersion.WithResource("secrets"), secret.Namespace, secret.Name), wake)
	}
	registration := admissionregistrationv1.SchemeGroupVersion
	k.watch(newInformer(c.metadata, registration.WithResource("mutatingwebhookconfigurations"), "", install.MutatingName), wake)
	k.watch(newInformer(c.metadata, registration.WithResource("validatingwebhookconfigurations"), "", install.ValidatingName), wake)
	k.watch(newInformer(c.metadata, apiextensionsv1.SchemeGroupVersion.WithResource("customresourcedefinitions"), "", ""), func(name string) {
		if strings.HasSuffix(name, "."+api.Group) {
			k.crdsChanged.Store(true)
			k.poke()
		}
	})
	if opts.API != nil {
		retry := time.AfterFunc(maxPause, k.poke)
		retry.Stop()
		k.registrar = &registrar{Installer: installer, api: opts.API, install: opts.Install, retry: func() { retry.Reset(maxPause) }}
	}
	if opts.API != nil && !opts.API.Unregistered {
		k.watch(newInformer(c.metadata, corev1.SchemeGroupVersion.WithResource("configmaps"), metav1.NamespaceSystem, install.FrontProxyConfigMap), wake)
		for _, a := range install.APIServices {
			k.watch(newInformer(c.metadata, install.APIServiceResource, "", a.Name()), wake)
		}
	}
	// Not on updates: a queue's status changes all the time.
	k.listen(cluster.defaultQueues, cache.ResourceEventHandlerFuncs{
		AddFunc: func(any) { k.poke() }, DeleteFunc: func(any) { k.poke() },
	})
	k.informers = append(k.informers, cluster.localQueues.informer, cluster.clusterQueues.informer, cluster.checks.informer)
	if jobrules.For(opts.Config).DefaultPriorityClass {
		k.informers = append(k.informers, cluster.defaultClass)
	}
	return k
}

func (k *keeper) watch(informer cache.SharedIndexInformer, changed func(name string)) {
	notify := func(obj any) {
		if name, err := cache.DeletionHandlingObjectToName(obj); err == nil {
			changed(name.Name)
		}
	}
	k.listen(informer, cache.ResourceEventHandlerFuncs{
		AddFunc: notify, DeleteFunc: notify, UpdateFunc: func(_, obj any) { notify(obj) },
	})
}

func (k *keeper) listen(informer cache.SharedIndexInformer, handler cache.ResourceEventHandler) {
	_, _ = informer.AddEventHandler(handler) // fails only once the informer has stopped
	k.informers = append(k.informers, informer)
}

func (k *keeper) poke() {
	select {
	case k.wake <- struct{}{}:
	default:
	}
}

func (k *keeper) run(ctx context.Context) {
	var tasks sync.WaitGroup
	defer tasks.Wait()
	for _, informer := range k.informers {
		_ = informer.SetWatchErrorHandler(func(_ *cache.Reflector, err error) { // fails only once it runs
			if ctx.Err() == nil {
				k.logger.Warn("a watch of the webhook server failed; trying again", "error", err)
			}
		})
		tasks.Go(func() { informer.RunWithContext(ctx) })
	}
	tasks.Go(func() {
		// An empty list of queues causes no event, yet may be news.
		if cache.WaitForCacheSync(ctx.Done(), k.cluster.defaultQueues.HasSynced) {
			k.poke()
		}
	})
	ticker := time.NewTicker(k.interval)
	defer ticker.Stop()
	for pause := minPause; sleep(ctx, pause); {
		select {
		case <-ctx.Done():
			return
		case <-k.wake:
		case <-ticker.C:
		}
		if err := k.refresh(ctx); err == nil {
			pause = minPause
		} else if ctx.Err() == nil {
			pause = min(2*pause, maxPause)
			k.logger.Warn("cannot keep the webhooks current; trying again", "error", err, "after", pause)
			k.poke()
		}
	}
}

func (k *keeper) refresh(ctx context.Context) error {
	ctx, cancel := context.WithTimeout(ctx, requestTimeout)
	defer cancel()
	material, err := k.source.Refresh(ctx, time.Now())
	if err != nil {
		return err
	}
	defer k.register(ctx, material)
	// Serve it even if publishing fails: others may have published it, and
	// the certificate before it is about to expire.
	defer k.serving.Store(&material.Serving)
	return k.publish(ctx, material.CABundle)
}

func (k *keeper) register(ctx context.Context, material certs.Material) {
	if k.registrar != nil {
		k.registrar.update(ctx, material)
	}
}

func (k *keeper) publish(ctx context.Context, caBundle []byte) error {
	if err := k.installer.PublishToWebhooks(ctx, caBundle, k.cluster.defaultQueueNamespaces()); err != nil {
		return err
	}
	if !k.crdsChanged.Swap(false) && bytes.Equal(caBundle, k.crdBundle) {
		return nil
	}
	k.crdBundle = nil
	if err := k.installer.PublishToCRDs(ctx, caBundle); err != nil {
		return err
	}
	k.crdBundle = caBundle
	return nil
}

// sleep reports false if ctx ended first.
func sleep(ctx context.Context, d time.Duration) bool {
	select {
	case <-ctx.Done():
		return false
	case <-time.After(d):
		return true
	}
}
