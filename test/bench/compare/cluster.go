package main

import (
	"context"
	"crypto/rand"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"net/http"
	"os"
	"path/filepath"
	"time"

	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	"k8s.io/apimachinery/pkg/runtime"
	batchclient "k8s.io/client-go/kubernetes/typed/batch/v1"
	"k8s.io/client-go/rest"
	"k8s.io/client-go/tools/clientcmd"
	clientcmdapi "k8s.io/client-go/tools/clientcmd/api"

	"github.com/docket-queue/docket/internal/kube/localcluster"
)

const (
	kueueAPI = "/apis/kueue.x-k8s.io/v1beta2"
	crdsPath = "/apis/apiextensions.k8s.io/v1/customresourcedefinitions"
	// newCRDAge is how long the API server holds each create for 2 s, after a
	// CRD is established.
	newCRDAge = 5 * time.Second
)

// A cluster is a throwaway control plane, and a client with no rate limit.
type cluster struct {
	plane           *localcluster.ControlPlane
	dir, kubeconfig string
	etcd, apiServer int // process IDs
	batch           *batchclient.BatchV1Client
	// settings are added to the manager's Configuration.
	settings string
}

// startCluster adds flags to the API server's.
func startCluster(ctx context.Context, dir string, flags map[string]string) (*cluster, error) {
	// A token, as pods use. A client certificate is verified on every request.
	token, tokens := rand.Text(), filepath.Join(dir, "tokens.csv")
	if err := os.WriteFile(tokens, []byte(token+",admin,admin,system:masters\n"), 0o600); err != nil {
		return nil, err
	}
	opts := localcluster.Options{Fsync: true, APIServerFlags: map[string]string{"token-auth-file": tokens}}
	maps.Copy(opts.APIServerFlags, flags)
	plane, err := localcluster.Start(ctx, opts)
	if err != nil {
		return nil, err
	}
	c := &cluster{plane: plane, dir: dir, kubeconfig: filepath.Join(dir, "kubeconfig")}
	if err := c.connect(token); err != nil {
		return nil, errors.Join(err, plane.Stop())
	}
	return c, nil
}

func (c *cluster) connect(token string) (err error) {
	c.etcd, c.apiServer = c.plane.PIDs()
	config := rest.AnonymousClientConfig(c.plane.Config)
	config.BearerToken, config.QPS, config.DisableCompression = token, -1, true
	config.ContentType = runtime.ContentTypeProtobuf
	if c.batch, err = batchclient.NewForConfig(config); err != nil {
		return err
	}
	return clientcmd.WriteToFile(clientcmdapi.Config{
		Clusters:       map[string]*clientcmdapi.Cluster{"bench": {Server: config.Host, CertificateAuthorityData: config.CAData}},
		AuthInfos:      map[string]*clientcmdapi.AuthInfo{"bench": {Token: token}},
		Contexts:       map[string]*clientcmdapi.Context{"bench": {Cluster: "bench", AuthInfo: "bench"}},
		CurrentContext: "bench",
	}, c.kubeconfig)
}

// request is answered in JSON, since custom resources have no protobuf.
func (c *cluster) request(verb, path string) *rest.Request {
	return c.batch.RESTClient().Verb(verb).AbsPath(path).SetHeader("Accept", runtime.ContentTypeJSON)
}

// send does not decode the answer, which would only take CPU from the servers.
func send(ctx context.Context, r *rest.Request, contentType string, body []byte) error {
	if err := r.SetHeader("Content-Type", contentType).Body(body).Do(ctx).Error(); err != nil {
		return fmt.Errorf("cannot write to %s: %w", r.URL().Path, err)
	}
	return nil
}

func (c *cluster) create(ctx context.Context, path string, object runtime.Object) error {
	body, err := json.Marshal(object)
	if err != nil {
		return err
	}
	return send(ctx, c.request(http.MethodPost, path), runtime.ContentTypeJSON, body)
}

func (c *cluster) createYAML(ctx context.Context, path, format string, args ...any) error {
	return send(ctx, c.request(http.MethodPost, path), runtime.ContentTypeYAML, fmt.Appendf(nil, format, args...))
}

// awaitCRDs returns once Workloads, whose CRD is the last to be installed, have
// been served for the given time.
func (c *cluster) awaitCRDs(ctx context.Context, age time.Duration) error {
	var established time.Time
	err := poll(ctx, "the CRDs to be established", 100*time.Millisecond, func() (bool, error) {
		body, err := c.request(http.MethodGet, crdsPath+"/workloads.kueue.x-k8s.io").DoRaw(ctx)
		if err != nil {
			return false, fmt.Errorf("cannot read the CRD of Workloads: %w", err)
		}
		var crd struct {
			Status apiextensionsv1.CustomResourceDefinitionStatus
		}
		err = json.Unmarshal(body, &crd)
		for _, condition := range crd.Status.Conditions {
			if condition.Type == apiextensionsv1.Established && condition.Status == apiextensionsv1.ConditionTrue {
				established = condition.LastTransitionTime.Time
			}
		}
		return !established.IsZero(), err
	})
	if err != nil {
		return err
	}
	return sleep(ctx, time.Until(established.Add(age)))
}
