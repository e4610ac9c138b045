package broker_test

import (
	"crypto/tls"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/nats-io/nats-server/v2/server"
	"github.com/nats-io/nats.go"
	"github.com/spf13/cobra"
	"k8s.io/client-go/util/cert"

	"github.com/docket-queue/docket/internal/log/broker"
)

func credentials(flags string) (c broker.Credentials) {
	cmd := &cobra.Command{}
	c.Register(cmd)
	check(cmd.ParseFlags(strings.Fields(flags)))
	return c
}

func TestCredentialsExplainThemselves(t *testing.T) {
	t.Chdir(t.TempDir())
	chain, key, err := cert.GenerateSelfSignedCertKey("127.0.0.1", nil, nil)
	check(err)
	for name, text := range map[string][]byte{"ca": chain, "right": []byte("secret\n"), "wrong": []byte("no secret"), "empty": nil} {
		check(os.WriteFile(name, text, 0o600))
	}
	serve := func(config *tls.Config) string {
		return "nats://" + startServer(t, &server.Options{
			Username: "me", Password: "secret", JetStream: true, StoreDir: t.TempDir(), TLSConfig: config, TLSTimeout: 60, AuthTimeout: 60,
		}).Addr().String()
	}
	pair := []tls.Certificate{must(tls.X509KeyPair(chain, key))}
	plain, secure := serve(nil), serve(&tls.Config{Certificates: pair})
	const login = "--nats-user me --nats-password-file "
	must(credentials(login+"right --nats-ca ca").Connect(t.Context(), secure, "test")).Close()
	for _, c := range []struct{ url, flags, want string }{
		{plain, "--nats-user me", "give both"},
		{plain, "--nats-cert ca", "give both"},
		{plain, login + "missing", "check --nats-password-file"},
		{plain, login + "empty", "is empty"},
		{plain, login + "wrong", "check the credentials"},
		{"nats://me:secret@" + plain[len("nats://"):], login + "right", "credentials too"},
		{plain, "--nats-ca right", "no PEM certificate"},
		{plain, "--nats-cert ca --nats-key right", "check --nats-cert"},
		{plain, login + "right --nats-ca ca", "offers no TLS"},
		{secure, login + "right", "as --nats-ca"},
	} {
		_, err := credentials(c.flags).Connect(t.Context(), c.url, "test")
		wantError(t, err, c.want)
	}
}

func TestRenewedPasswordNeedsNoRestart(t *testing.T) {
	file := filepath.Join(t.TempDir(), "password")
	check(os.WriteFile(file, []byte("old"), 0o600))
	opts := &server.Options{Username: "me", Password: "old", JetStream: true, StoreDir: t.TempDir()}
	s := startServer(t, opts)
	nc := must(credentials("--nats-user me --nats-password-file "+file).Connect(t.Context(), s.ClientURL(), "test"))
	defer nc.Close()
	connected := nc.StatusChanged(nats.CONNECTED)
	renewed := opts.Clone()
	renewed.Password = "new"
	check(s.ReloadOptions(renewed))
	check(os.WriteFile(file, []byte("new"), 0o600))
	<-connected
	check(nc.Flush())
}
