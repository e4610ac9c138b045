package cli

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/spf13/cobra"
	"k8s.io/apimachinery/pkg/util/wait"
	core "k8s.io/client-go/kubernetes/typed/core/v1"

	"github.com/docket-queue/docket/internal/kube/natssecrets"
)

// natsSecretsCommand is the init container of the chart's NATS pods.
func natsSecretsCommand() *cobra.Command {
	var cluster connection
	var passwords, certificate natssecrets.Secret
	var hosts []string
	var dir string
	fill := func(ctx context.Context) (err error) {
		if passwords.Name != "" {
			err = passwords.Passwords(ctx)
		}
		if certificate.Name != "" {
			err = errors.Join(err, certificate.Certificate(ctx, hosts, dir))
		}
		return err
	}
	cmd := &cobra.Command{
		Use:    "nats-secrets",
		Short:  "Fill the chart's empty Secrets with the passwords and the certificate of NATS",
		Hidden: true,
		Args:   noArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			config, err := cluster.restConfig()
			if err != nil {
				return err
			}
			config.Timeout = 30 * time.Second
			client, err := core.NewForConfig(config)
			if err != nil {
				return err
			}
			passwords.Client, certificate.Client = client.Secrets(cluster.namespace()), client.Secrets(cluster.namespace())
			// It waits rather than fails, since a tool may apply the Secret or the Role after the pod.
			reported := ""
			return wait.PollUntilContextCancel(cmd.Context(), time.Second, true, func(ctx context.Context) (bool, error) {
				err := fill(ctx)
				if err != nil && err.Error() != reported {
					reported = err.Error()
					_, _ = fmt.Fprintln(cmd.ErrOrStderr(), "trying again:", err)
				}
				return err == nil, nil
			})
		},
	}
	flags := cmd.Flags()
	flags.StringVar(&passwords.Name, "passwords", "", "the `SECRET` for the passwords")
	flags.StringVar(&passwords.Former, "former-passwords", "", "take the passwords from this `SECRET`, if it exists")
	flags.StringVar(&certificate.Name, "certificate", "", "the `SECRET` for the certificate")
	flags.StringVar(&certificate.Former, "former-certificate", "", "take the certificate from this `SECRET`, if it exists")
	flags.StringSliceVar(&hosts, "hosts", nil, "the `NAMES` and addresses of a new certificate")
	flags.StringVar(&dir, "certificate-dir", "", "write ca.crt, tls.crt and tls.key to this `DIR`")
	cmd.MarkFlagsOneRequired("passwords", "certificate")
	cmd.MarkFlagsRequiredTogether("certificate", "hosts", "certificate-dir")
	cluster.register(cmd)
	return cmd
}
