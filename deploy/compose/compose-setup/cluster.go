package main

import (
	"encoding/pem"
	"errors"
	"fmt"
	"net"
	"net/url"
	"slices"
	"time"

	"k8s.io/client-go/tools/clientcmd"
	"k8s.io/client-go/tools/clientcmd/api"
	"k8s.io/client-go/util/cert"
	"k8s.io/client-go/util/keyutil"

	"github.com/docket-queue/docket/internal/kube/certs"
)

// trialCluster writes what the control plane needs, and returns an
// administrator's kubeconfig.
func trialCluster(v volumes, server, published string) ([]byte, error) {
	address, err := url.Parse(server)
	if err != nil {
		return nil, fmt.Errorf("--api-server: %w", err)
	}
	// In one file, so that an interrupted start cannot leave half a pair.
	pair, err1 := v.keep("kubernetes/tls.key", func() ([]byte, error) {
		chain, key, err := cert.GenerateSelfSignedCertKeyWithOptions(cert.SelfSignedCertKeyOptions{
			Host: address.Hostname(), AlternateIPs: []net.IP{net.IPv4(127, 0, 0, 1)}, MaxAge: 10 * 365 * 24 * time.Hour,
		})
		return append(key, chain...), err
	})
	token, err2 := v.keep("kubernetes/token", randomText)
	_, err3 := v.keep("kubernetes/accounts.key", keyutil.MakeEllipticPrivateKeyPEM)
	// The API server shows this one when it passes a request on to Docket.
	proxy, err4 := v.keep("kubernetes/front-proxy.pem", func() ([]byte, error) {
		authority, client, key, err := certs.FrontProxy()
		return slices.Concat(key, client, authority), err
	})
	if err := errors.Join(err1, err2, err3, err4); err != nil {
		return nil, err
	}
	_, chain := pem.Decode(pair)
	_, proxy = pem.Decode(proxy)
	_, authority := pem.Decode(proxy)
	inside, err1 := kubeconfigFor(server, chain, token)
	outside, err2 := kubeconfigFor(published, chain, token)
	return inside, errors.Join(err1, err2,
		v.write("kubernetes/tls.crt", chain),
		v.write("kubernetes/front-proxy-ca.crt", authority),
		v.write("kubernetes/tokens.csv", fmt.Appendf(nil, "%s,admin,admin,system:masters\n", token)),
		v.write("kubernetes/kubeconfig", inside),
		v.write("kubernetes/admin.kubeconfig", outside))
}

func kubeconfigFor(server string, authority, token []byte) ([]byte, error) {
	const name = "docket-trial"
	return clientcmd.Write(api.Config{
		Clusters:       map[string]*api.Cluster{name: {Server: server, CertificateAuthorityData: authority}},
		AuthInfos:      map[string]*api.AuthInfo{name: {Token: string(token)}},
		Contexts:       map[string]*api.Context{name: {Cluster: name, AuthInfo: name}},
		CurrentContext: name,
	})
}

// externalCluster returns the current context of a kubeconfig, if a container
// can use it and it names the cluster that the one at earlier did.
func externalCluster(path, earlier string) ([]byte, error) {
	config, cluster, err := currentContext(path)
	if err != nil {
		return nil, fmt.Errorf("cannot use DOCKET_KUBECONFIG: %w; give a file that kubectl accepts", err)
	}
	for _, login := range config.AuthInfos {
		if login.Exec != nil || login.AuthProvider != nil {
			return nil, errors.New(
				"DOCKET_KUBECONFIG logs in through a plugin, which the image lacks; give one with a token or a client certificate",
			)
		}
		if login.ClientCertificate+login.ClientKey+login.TokenFile+cluster.CertificateAuthority != "" {
			return nil, errors.New("DOCKET_KUBECONFIG names other files; give the output of kubectl config view --minify --flatten")
		}
	}
	if u, err := url.Parse(cluster.Server); err == nil && (u.Hostname() == "localhost" || net.ParseIP(u.Hostname()).IsLoopback()) {
		return nil, fmt.Errorf(
			"DOCKET_KUBECONFIG has the server %s, which in a container is that container; give an address that it can reach",
			cluster.Server,
		)
	}
	// Only an empty log adopts what runs in a cluster. Another's would stop it.
	if _, was, err := currentContext(earlier); err == nil && was.Server != cluster.Server {
		return nil, fmt.Errorf(
			"the log is that of %s, and DOCKET_KUBECONFIG names %s; to begin a new one, run docker compose down --volumes",
			was.Server,
			cluster.Server,
		)
	}
	return clientcmd.Write(*config)
}

func currentContext(path string) (*api.Config, *api.Cluster, error) {
	config, err := clientcmd.LoadFromFile(path)
	if err != nil {
		return nil, nil, err
	}
	if err := api.MinifyConfig(config); err != nil {
		return nil, nil, err
	}
	for _, cluster := range config.Clusters {
		return config, cluster, nil
	}
	return nil, nil, errors.New("its current context names no cluster")
}
