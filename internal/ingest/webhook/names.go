package webhook

import (
	"errors"
	"fmt"

	"github.com/spf13/cobra"
	"k8s.io/apimachinery/pkg/util/validation"
)

// Names are those of the webhooks' Service and Secret. They let Docket keep
// clear of Kueue's own two, while it reads Kueue's configuration unchanged.
type Names struct{ service, secret string }

// Service returns the name of --webhook-service, or "".
func (n Names) Service() string { return n.service }

// Register adds the flags to a command.
func (n *Names) Register(cmd *cobra.Command) {
	cmd.Flags().StringVar(
		&n.service,
		"webhook-service",
		"",
		"have the API server call the webhooks through the Service of this `NAME` in Docket's namespace",
	)
	cmd.Flags().StringVar(
		&n.secret,
		"webhook-secret",
		"",
		"`NAME` of the Secret for the webhooks' certificate (default: from the configuration, unless that one is Kueue's)",
	)
}

func (n Names) check(opts Options) error {
	switch {
	case n.service != "" && opts.URL != "":
		return errors.New("give only one of --webhook-service and --webhook-url")
	case n.service != "" && len(validation.IsDNS1123Label(n.service)) > 0:
		return fmt.Errorf("--webhook-service is %q; give a Service's name, with no namespace or port", n.service)
	case n.secret != "" && len(validation.IsDNS1123Subdomain(n.secret)) > 0:
		return fmt.Errorf("--webhook-secret is %q; give a Secret's name, with no namespace", n.secret)
	}
	return nil
}
