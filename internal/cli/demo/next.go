package demo

import (
	"context"
	"os"
	"os/exec"
	"regexp"
	"strings"
)

// keep tells how to use the cluster, and shows decisions until ctx ends.
func (d *demo) keep(ctx context.Context) error {
	manifest := d.file("job.yaml")
	if err := os.WriteFile(manifest, jobManifest, 0o600); err != nil {
		return err
	}
	d.screen.heading("The cluster is yours until you press Ctrl-C")
	d.screen.verbatim("Kubeconfig:        " + d.plane.Kubeconfig)
	d.screen.verbatim("Docket's messages: " + d.docket.messages.Name())
	if d.plane.Kubectl == "" {
		d.screen.say("kubectl was not found; install it for the commands below.")
	}
	// Each line names the kubeconfig, so that none can reach another cluster.
	kubectl := d.kubectl() + " --kubeconfig " + Quote(d.plane.Kubeconfig)
	d.suggest("In another terminal, look at the queues and at why a Job waits:",
		kubectl+" get clusterqueues,workloads", kubectl+" describe job giant",
		d.Command+" explain job/giant --kubeconfig "+Quote(d.plane.Kubeconfig))
	d.suggest("See it in a browser. Its Usage tab counts the GPU-hours of each team and user, and the two teams' budgets.",
		d.Command+" ui --kubeconfig "+Quote(d.plane.Kubeconfig))
	d.suggest("Submit a Job of your own, and make room for it. No Job ends by itself here.",
		kubectl+" create -f "+Quote(manifest), kubectl+" delete job train-2")
	d.screen.caption("Further decisions appear below.")
	for {
		if err := d.narrator.next(); err != nil || ctx.Err() != nil {
			return err
		}
	}
}

func (d *demo) kubectl() string {
	if _, err := exec.LookPath("kubectl"); err == nil || d.plane.Kubectl == "" {
		return "kubectl"
	}
	return Quote(d.plane.Kubectl)
}

func (d *demo) suggestNext() {
	d.screen.heading("What to try next")
	d.suggest("Keep the cluster running, and submit Jobs to it with kubectl:", d.Command+" demo --keep")
	if path := Quote(d.Export.Path); d.Export.Path != "" {
		d.suggest(
			"Read every decision in the saved log, and check them again:",
			d.Command+" replay --log "+path,
			d.Command+" verify --log "+path,
		)
		d.suggest("Look at it in a browser:", d.Command+" ui --log "+path)
	} else {
		d.suggest("Save the log, and read every decision in it:", d.Command+" demo -o demo.docket", d.Command+" replay --log demo.docket")
	}
	d.suggest("See how to run Docket on a cluster of your own, with your Kueue manifests:", d.Command+" run --help")
}

func (d *demo) suggest(why string, commands ...string) {
	d.screen.say(why)
	for _, command := range commands {
		d.screen.verbatim("  " + command)
	}
}

var plainWord = regexp.MustCompile(`^[\w./+:,-]+$`)

// Quote makes text one word for a shell.
func Quote(text string) string {
	if plainWord.MatchString(text) {
		return text
	}
	return "'" + strings.ReplaceAll(text, "'", `'\''`) + "'"
}
