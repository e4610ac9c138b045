package config

import (
	"fmt"
	"slices"
	"strings"
)

// setting is one that Docket doesn't act on, with what happens instead.
type setting struct{ path, instead string }

var unhonoured = []setting{
	{"integrations.podOptions", "Kueue ignores it too, in favour of managedJobsNamespaceSelector"},
	{"waitForPodsReady.unscheduledTimeout", "unscheduled pods get the whole of waitForPodsReady.timeout"},
	{"waitForPodsReady.maxTimeoutOnWorkload", "jobs cannot set timeouts of their own"},
	{"leaderElection.leaseDuration", ownElection},
	{"leaderElection.renewDeadline", ownElection},
	{"leaderElection.retryPeriod", ownElection},
	{"controller", "Docket sets its own concurrency and timeouts"},
	{"queueVisibility", "Kueue ignores it too"},
}

const ownElection = "Docket always elects its leaders in its own way, and only reads Kueue's Lease"

// ChangesNothing reports whether a sentence of Unhonoured is about a setting that
// only tunes Kueue's own process, or that Kueue ignores too.
func ChangesNothing(sentence string) bool {
	path, _, _ := strings.Cut(sentence, " ")
	return slices.Contains([]string{
		"controller", "queueVisibility", "integrations.podOptions",
		"leaderElection.leaseDuration", "leaderElection.renewDeadline", "leaderElection.retryPeriod",
	}, path)
}

// Unhonoured returns a sentence for each setting of the file that Docket
// doesn't act on. Each starts with the setting's path.
func (c *Configuration) Unhonoured() []string {
	sentences := c.gatedSettingWarnings()
	add := func(path, instead string) {
		sentences = append(sentences, fmt.Sprintf("%s is not honoured: %s.", path, instead))
	}
	for i, name := range c.Integrations.Frameworks {
		if name == sparkFramework && !c.Gate(sparkGate) {
			sentences = append(
				sentences,
				fmt.Sprintf(
					"integrations.frameworks[%d] has no effect: turn on the feature gate %s to queue SparkApplications.",
					i,
					sparkGate,
				),
			)
		}
	}
	for _, setting := range unhonoured {
		if c.written[setting.path] {
			add(setting.path, setting.instead)
		}
	}
	if len(c.Metrics.CustomLabels) > 0 && !c.Gate("CustomMetricLabels") {
		sentences = append(sentences, "metrics.customLabels has no effect: turn on the feature gate CustomMetricLabels.")
	}
	if len(c.AccessProviders()) > 0 && !c.Gate("MultiKueueClusterProfile") {
		sentences = append(sentences, "multiKueue.clusterProfile has no effect: turn on the feature gate MultiKueueClusterProfile.")
	}
	if !c.LeaderElection.LeaderElect {
		add("leaderElection.leaderElect", ownElection)
	}
	if c.LeaderElection.ResourceLock != "leases" {
		add("leaderElection.resourceLock", ownElection)
	}
	if address, moved := c.PprofAddress(); moved {
		sentences = append(sentences, "pprofBindAddress is honoured only on loopback, since profiles need no credentials: "+
			"reach "+address+" with kubectl port-forward.")
	}
	for _, path := range c.Resources.namingPods() {
		add(path, podsIsReserved)
	}
	for _, gate := range c.ignoredGates() {
		add(gate.path, gate.instead)
	}
	return sentences
}
