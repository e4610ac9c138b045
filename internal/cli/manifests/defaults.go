package manifests

import (
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
)

// These are the API server's defaults that show in a fact. Its code for them
// cannot be imported.

// defaultContainers finds the containers of any kind of work. Their defaults
// change only a hash, but that must not tell a manifest from its stored self.
func defaultContainers(value any) {
	for _, item := range as[[]any](value) {
		defaultContainers(item)
	}
	for key, field := range as[object](value) {
		if key != "containers" && key != "initContainers" {
			defaultContainers(field)
			continue
		}
		for _, container := range children(value.(object), key) {
			defaultContainer(container)
		}
	}
}

func defaultContainer(container object) {
	for _, port := range children(container, "ports") {
		fill(port, object{"protocol": "TCP"})
	}
	for _, variable := range children(container, "env") {
		fill(child(variable, "valueFrom", "fieldRef"), object{"apiVersion": "v1"})
	}
	request := object{"path": "/", "scheme": "HTTP"}
	for _, name := range []string{"livenessProbe", "readinessProbe", "startupProbe"} {
		fill(child(container, name), object{"timeoutSeconds": 1, "periodSeconds": 10, "successThreshold": 1, "failureThreshold": 3})
		fill(child(container, name, "httpGet"), request)
		fill(child(container, name, "grpc"), object{"service": ""})
	}
	fill(child(container, "lifecycle", "postStart", "httpGet"), request)
	fill(child(container, "lifecycle", "preStop", "httpGet"), request)
}

func fill(o, defaults object) {
	for key, value := range defaults {
		if o != nil && o[key] == nil {
			o[key] = value
		}
	}
}

// defaultPod takes requests from limits, which in a template is left to the
// ledger. What admission plugins add to a pod is taken off instead.
func defaultPod(spec *corev1.PodSpec) {
	for _, containers := range [][]corev1.Container{spec.Containers, spec.InitContainers} {
		for i := range containers {
			c := &containers[i]
			c.Resources.Requests = filled(c.Resources.Requests, c.Resources.Limits)
			c.VolumeMounts = slices.DeleteFunc(
				c.VolumeMounts,
				func(m corev1.VolumeMount) bool { return strings.HasPrefix(m.Name, "kube-api-access-") },
			)
		}
	}
	spec.Priority = nil
	spec.Tolerations = slices.DeleteFunc(spec.Tolerations, func(t corev1.Toleration) bool {
		return (t.Key == corev1.TaintNodeNotReady || t.Key == corev1.TaintNodeUnreachable) && t.TolerationSeconds != nil
	})
	if len(spec.Tolerations) == 0 {
		spec.Tolerations = nil
	}
}

func defaultLimitRange(o *corev1.LimitRange) {
	for i := range o.Spec.Limits {
		if item := &o.Spec.Limits[i]; item.Type == corev1.LimitTypeContainer {
			item.Default = filled(item.Default, item.Max)
			item.DefaultRequest = filled(filled(item.DefaultRequest, item.Default), item.Min)
		}
	}
}

func filled(list, defaults corev1.ResourceList) corev1.ResourceList {
	for name, amount := range defaults {
		if list == nil {
			list = corev1.ResourceList{}
		}
		if _, set := list[name]; !set {
			list[name] = amount
		}
	}
	return list
}
