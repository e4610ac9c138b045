package migrate

import (
	"context"
	"fmt"
	"io"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

// UninstallOptions configures Uninstall.
type UninstallOptions struct {
	// DryRun has the API server check each write, and keep none.
	DryRun bool
}

type uninstaller struct {
	*Cluster
	UninstallOptions
	out     io.Writer
	changes int
}

// RemoveWebhooks stops the API server from calling Docket, and tells out of each step.
func (c *Cluster) RemoveWebhooks(ctx context.Context, opts UninstallOptions, out io.Writer) error {
	u := &uninstaller{Cluster: c, UninstallOptions: opts, out: out}
	err := u.removeWebhooks(ctx)
	if err == nil && u.changes == 0 {
		u.say("The cluster has no webhook of Docket's.")
	}
	return err
}

func (u *uninstaller) dryRun() []string {
	if u.DryRun {
		return []string{metav1.DryRunAll}
	}
	return nil
}

func (u *uninstaller) say(format string, args ...any) {
	_, _ = fmt.Fprintf(u.out, format+"\n", args...) // a closed pipe must not leave the work half done
}

func (u *uninstaller) did(past, verb, format string, args ...any) {
	if u.changes++; u.DryRun {
		past = "Would " + verb
	}
	u.say(past+" "+format+".", args...)
}
