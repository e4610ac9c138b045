package kube

import (
	"context"
	"encoding/json"
	"fmt"
	"net/http"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/client-go/kubernetes/scheme"
	"k8s.io/client-go/rest"
	"k8s.io/client-go/tools/clientcmd"
	"k8s.io/client-go/transport"

	"github.com/docket-queue/docket/events"
	"github.com/docket-queue/docket/internal/jobs/podgroup"
	"github.com/docket-queue/docket/internal/kube/apiwrite"
	"github.com/docket-queue/docket/internal/kube/kubeconfig"
	"github.com/docket-queue/docket/internal/observe"
)

// Client talks to one cluster.
type Client struct {
	Config    *rest.Config
	http      *http.Client
	resources map[events.Kind]resource
	clients   map[events.Kind]*rest.RESTClient
	runtimes  *runtimes
	failures  *failures
	shared    map[events.Kind]*shared          // nil for a worker
	streams   map[events.Kind]*rest.RESTClient // for the watches of those kinds
}

// Connect finds a cluster as kubectl does, or from inside a pod, and checks
// that it answers.
func Connect(ctx context.Context, file string) (*Client, error) {
	return ConnectTo(ctx, kubeconfig.Choice{File: file})
}

// ConnectTo is Connect with a choice of context.
func ConnectTo(ctx context.Context, cluster kubeconfig.Choice) (*Client, error) {
	return connect(ctx, cluster, nil)
}

func connect(ctx context.Context, cluster kubeconfig.Choice, wrap transport.WrapperFunc) (*Client, error) {
	config, err := cluster.Load()
	if clientcmd.IsEmptyConfig(err) {
		return nil, fmt.Errorf("no cluster is configured: pass --kubeconfig, set KUBECONFIG, or try `docket demo`")
	} else if err != nil {
		return nil, fmt.Errorf("cannot read the kubeconfig: %w; check --kubeconfig and --context", err)
	}
	config.Wrap(wrap)
	c, err := newClient(config)
	if err != nil {
		return nil, fmt.Errorf("cannot use the kubeconfig: %w", err)
	}
	c.shared = sharedWatches()
	if c.streams, err = c.streamClients(); err != nil {
		return nil, fmt.Errorf("cannot use the kubeconfig: %w", err)
	}
	if err := c.Ping(ctx); err != nil {
		return nil, fmt.Errorf("cannot reach the cluster at %s: %w; check that it runs, and that the kubeconfig is right", config.Host, err)
	}
	return c, nil
}

func newClient(config *rest.Config) (*Client, error) {
	config = rest.CopyConfig(config)
	config.QPS, config.UserAgent, config.WarningHandler = -1, "docket", rest.NoWarnings{}
	config.DisableCompression = true // it costs both ends more than it saves
	httpClient, err := rest.HTTPClientFor(config)
	if err != nil {
		return nil, err
	}
	c := &Client{Config: config, http: httpClient, resources: map[events.Kind]resource{}, clients: map[events.Kind]*rest.RESTClient{}}
	c.failures = &failures{watches: map[*watcher]error{}}
	return c, c.add(resources)
}

func (c *Client) add(kinds map[events.Kind]resource) (err error) {
	for kind, r := range kinds {
		c.resources[kind] = r
		own := rest.CopyConfig(c.Config)
		own.GroupVersion, own.APIPath, own.NegotiatedSerializer = &r.version, "/apis", scheme.Codecs.WithoutConversion()
		if r.version.Group == "" {
			own.APIPath = "/api"
		}
		own.ContentType = runtime.ContentTypeJSON
		if r.fromJSON == nil {
			own.AcceptContentTypes = runtime.ContentTypeProtobuf + "," + runtime.ContentTypeJSON
		}
		if c.clients[kind], err = rest.RESTClientForConfigAndClient(own, c.http); err != nil {
			return err
		}
	}
	return nil
}

// Ping checks that the API server answers.
func (c *Client) Ping(ctx context.Context) error {
	ctx, cancel := context.WithTimeout(ctx, pingTimeout)
	defer cancel()
	return c.version().MaxRetries(0).Do(ctx).Error()
}

const pingTimeout = 10 * time.Second

func (c *Client) version() *rest.Request {
	return c.clients[events.KindNamespace].Get().AbsPath("/version")
}

func (c *Client) knows(ctx context.Context, kind events.Kind) error {
	if c.clients[kind] == nil {
		return fmt.Errorf("the configuration does not name the kind %s; add it to the integrations", kind)
	}
	if c.resources[kind].name() == "" {
		return c.discover(ctx, kind)
	}
	return nil
}

func (c *Client) request(method string, ref apiwrite.Ref) *rest.Request {
	return c.requestBy(c.clients[ref.Kind], method, ref)
}

func (c *Client) requestBy(client *rest.RESTClient, method string, ref apiwrite.Ref) *rest.Request {
	return client.Verb(method).NamespaceIfScoped(ref.Namespace, ref.Namespace != "").Resource(c.resources[ref.Kind].name())
}

// Get reads an object.
func (c *Client) Get(ctx context.Context, ref apiwrite.Ref) (observe.Seen, error) {
	if err := c.knows(ctx, ref.Kind); err != nil {
		return observe.Seen{}, err
	}
	return c.read(ref.Kind, c.request("GET", ref).Name(ref.Name).Do(ctx))
}

var patchTypes = map[apiwrite.Verb]types.PatchType{
	apiwrite.JSONPatch: types.JSONPatchType, apiwrite.MergePatch: types.MergePatchType, apiwrite.Apply: types.ApplyYAMLPatchType,
}

// Send makes a write and returns its reply. That of a deletion has no object,
// except for a pod, which is not gone at once. The body may be a json.RawMessage.
// It is sent once: what to do about a 429 is up to the caller.
func (c *Client) Send(ctx context.Context, w *apiwrite.Write) (observe.Seen, error) {
	if err := c.knows(ctx, w.Target.Kind); err != nil {
		return observe.Seen{}, err
	}
	body, err := json.Marshal(w.Body)
	if err != nil {
		return observe.Seen{}, err
	}
	var r *rest.Request
	contentType := runtime.ContentTypeJSON
	switch w.Verb {
	case apiwrite.Delete:
		r = c.request("DELETE", w.Target).Name(w.Target.Name).MaxRetries(0)
		if w.Target.Kind != podgroup.Pod {
			return observe.Seen{}, r.SetHeader("Content-Type", contentType).Body(body).Do(ctx).Error()
		}
		return c.read(podgroup.Pod, r.SetHeader("Content-Type", contentType).Body(body).Do(ctx))
	case apiwrite.Create:
		r = c.request("POST", w.Target)
	default:
		r, contentType = c.request("PATCH", w.Target).Name(w.Target.Name), string(patchTypes[w.Verb])
	}
	if w.Status {
		r = r.SubResource("status")
	}
	if w.Verb == apiwrite.Apply {
		r = r.Param("force", "true")
	}
	// Warnings would be dropped, and finding them costs the API server a second parse.
	r = r.MaxRetries(0).Param("fieldManager", w.FieldManager()).Param("fieldValidation", metav1.FieldValidationIgnore)
	return c.read(w.Target.Kind, r.SetHeader("Content-Type", contentType).Body(body).Do(ctx))
}

func (c *Client) read(kind events.Kind, result rest.Result) (observe.Seen, error) {
	if err := result.Error(); err != nil {
		return observe.Seen{}, err
	}
	if c.resources[kind].fromJSON != nil {
		raw, _ := result.Raw() // its error was checked above
		return c.fromJSON(kind, raw)
	}
	object, err := result.Get()
	if err != nil {
		return observe.Seen{}, err
	}
	return fromTyped(kind, object)
}

func (c *Client) fromJSON(kind events.Kind, raw []byte) (observe.Seen, error) {
	object, unreadable, err := c.resources[kind].fromJSON(raw)
	if err != nil {
		return observe.Seen{}, err
	}
	item := seen(kind, object, unreadable)
	if keep := c.resources[kind].keepRaw; keep != nil && keep(raw) {
		item.Raw, err = withoutManagedFields(raw)
	}
	return item, err
}

func fromTyped(kind events.Kind, object runtime.Object) (observe.Seen, error) {
	accessor, ok := object.(metav1.Object)
	if !ok {
		return observe.Seen{}, fmt.Errorf("the API server sent a %T for a %s", object, kind)
	}
	return seen(kind, accessor, false), nil
}
