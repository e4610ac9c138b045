package localcluster

import (
	"context"
	"errors"
	"maps"
	"net"
	"os"
	"path/filepath"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/kubernetes"
	"k8s.io/client-go/rest"
	"k8s.io/client-go/tools/clientcmd"
	clientcmdapi "k8s.io/client-go/tools/clientcmd/api"
	"k8s.io/client-go/util/keyutil"

	"github.com/docket-queue/docket/internal/kube/certs"
)

// contextName names the cluster, the user and the context in the kubeconfig.
const contextName = "local"

func (c *ControlPlane) startAPIServer(ctx context.Context, etcdURL string, extraFlags map[string]string) error {
	address, err := c.reserveAddress()
	if err != nil {
		return err
	}
	_, port, _ := net.SplitHostPort(address) // it was joined from the two
	url := "https://" + address + "/"
	certDir := filepath.Join(c.dir, "certs")
	flags := map[string]string{
		"etcd-servers":             etcdURL,
		"bind-address":             loopback,
		"secure-port":              port,
		"cert-dir":                 certDir,
		"authorization-mode":       "RBAC",
		"allow-privileged":         "true",
		"service-account-issuer":   url,
		"service-cluster-ip-range": "10.0.0.0/24",
		// Streamed lists need a newer etcd than conda-forge's 3.4.
		"feature-gates":             "WatchList=false",
		"disable-admission-plugins": "ServiceAccount,TaintNodesByCondition",
		// Without these two it refuses to start on a machine with no network.
		"advertise-address":        loopback,
		"endpoint-reconciler-type": "none",
		// These let it pass requests on to Docket, as a real cluster's does.
		"requestheader-allowed-names":        certs.FrontProxyName,
		"requestheader-username-headers":     "X-Remote-User",
		"requestheader-group-headers":        "X-Remote-Group",
		"requestheader-extra-headers-prefix": "X-Remote-Extra-",
	}
	admin, err := writeCredentials(certDir, flags)
	if err != nil {
		return err
	}
	maps.Copy(flags, extraFlags)
	if err := c.configureClients(url, admin); err != nil {
		return err
	}
	c.apiServer, err = c.newProcess(apiServer, c.programs.apiServer, flags)
	if err != nil {
		return err
	}
	return c.apiServer.startAndAwait(ctx, c.apiServerReady)
}

// writeCredentials writes the API server's certificates and keys, adds the flags
// that name them, and returns an administrator's.
func writeCredentials(dir string, flags map[string]string) (rest.TLSClientConfig, error) {
	servingCA, servingCert, servingKey, servingErr := certs.APIServer("localhost", loopback)
	adminCA, adminCert, adminKey, adminErr := certs.Client("admin", "system:masters")
	proxyCA, proxyCert, proxyKey, proxyErr := certs.FrontProxy()
	tokenKey, tokenErr := keyutil.MakeEllipticPrivateKeyPEM()
	if err := errors.Join(servingErr, adminErr, proxyErr, tokenErr, os.Mkdir(dir, 0o700)); err != nil {
		return rest.TLSClientConfig{}, err
	}
	for flag, content := range map[string][]byte{
		"tls-cert-file":                    servingCert,
		"tls-private-key-file":             servingKey,
		"client-ca-file":                   adminCA,
		"requestheader-client-ca-file":     proxyCA,
		"proxy-client-cert-file":           proxyCert,
		"proxy-client-key-file":            proxyKey,
		"service-account-key-file":         tokenKey,
		"service-account-signing-key-file": tokenKey,
	} {
		flags[flag] = filepath.Join(dir, flag)
		if err := os.WriteFile(flags[flag], content, 0o600); err != nil {
			return rest.TLSClientConfig{}, err
		}
	}
	return rest.TLSClientConfig{CAData: servingCA, CertData: adminCert, KeyData: adminKey}, nil
}

func (c *ControlPlane) configureClients(url string, admin rest.TLSClientConfig) (err error) {
	c.Config = &rest.Config{Host: url, TLSClientConfig: admin, QPS: 1000, Burst: 2000, WarningHandler: rest.NoWarnings{}}
	c.client, err = kubernetes.NewForConfig(c.Config)
	if err != nil {
		return err
	}
	c.Kubeconfig = filepath.Join(c.dir, "kubeconfig")
	return clientcmd.WriteToFile(clientcmdapi.Config{
		CurrentContext: contextName,
		Contexts:       map[string]*clientcmdapi.Context{contextName: {Cluster: contextName, AuthInfo: contextName}},
		Clusters:       map[string]*clientcmdapi.Cluster{contextName: {Server: url, CertificateAuthorityData: admin.CAData}},
		AuthInfos: map[string]*clientcmdapi.AuthInfo{
			contextName: {ClientCertificateData: admin.CertData, ClientKeyData: admin.KeyData},
		},
	}, c.Kubeconfig)
}

// apiServerReady also waits for the default namespace, which the API server creates a moment later.
func (c *ControlPlane) apiServerReady(ctx context.Context) error {
	if err := c.client.CoreV1().RESTClient().Get().AbsPath("/healthz").MaxRetries(0).Do(ctx).Error(); err != nil {
		return err
	}
	_, err := c.client.CoreV1().Namespaces().Get(ctx, metav1.NamespaceDefault, metav1.GetOptions{})
	return err
}

// RestartAPIServer kills the API server, and returns once a new one is ready at
// the same address. The new one knows no change from before its start, so a watch
// that has missed one cannot be resumed.
func (c *ControlPlane) RestartAPIServer() error {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.stopped {
		return errStopped
	}
	c.apiServer.kill()
	return c.apiServer.startAndAwait(context.Background(), c.apiServerReady)
}
