package kueuectl

import (
	"fmt"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	k8svalidation "k8s.io/apimachinery/pkg/util/validation"
)

var effects = []corev1.TaintEffect{corev1.TaintEffectNoSchedule, corev1.TaintEffectPreferNoSchedule, corev1.TaintEffectNoExecute}

// splitTaint reads KEY=VALUE:EFFECT, and checks the parts that it has.
func splitTaint(flag, text string) (corev1.Taint, error) {
	pair, effect, _ := strings.Cut(text, ":")
	key, value, _ := strings.Cut(pair, "=")
	t := corev1.Taint{Key: key, Value: value, Effect: corev1.TaintEffect(effect)}
	switch {
	case effect != "" && !slices.Contains(effects, t.Effect):
		return t, fmt.Errorf("%s has %q, whose effect is %q; use NoSchedule, PreferNoSchedule or NoExecute", flag, text, effect)
	case key+value != "" && len(k8svalidation.IsQualifiedName(key)) > 0:
		return t, fmt.Errorf("%s has %q, whose key is %q; write it as a label's key, such as spot or example.com/gpu", flag, text, key)
	case len(k8svalidation.IsValidLabelValue(value)) > 0:
		return t, fmt.Errorf(
			"%s has %q, whose value is %q; use at most 63 letters, digits, -, _ and ., with a letter or digit at each end",
			flag,
			text,
			value,
		)
	}
	return t, nil
}

func parseTaints(values []string) (taints []corev1.Taint, err error) {
	for _, text := range values {
		t, err := splitTaint("--node-taints", text)
		switch {
		case err != nil:
			return nil, err
		case t.Key == "" || t.Effect == "":
			return nil, fmt.Errorf("--node-taints has %q; write KEY:EFFECT or KEY=VALUE:EFFECT", text)
		case slices.ContainsFunc(taints, func(other corev1.Taint) bool { return t.MatchTaint(&other) }):
			return nil, fmt.Errorf("--node-taints has the key %s twice with the effect %s; keep one", t.Key, t.Effect)
		}
		taints = append(taints, t)
	}
	return taints, nil
}

func parseTolerations(values []string) (tolerations []corev1.Toleration, err error) {
	for _, text := range values {
		t, err := splitTaint("--tolerations", text)
		if err != nil {
			return nil, err
		}
		// That would tolerate everything, and is more likely a stray comma.
		if t.Key == "" && t.Effect == "" {
			return nil, fmt.Errorf("--tolerations has %q; write KEY, KEY=VALUE, either with :EFFECT, or :EFFECT alone", text)
		}
		operator := corev1.TolerationOpEqual
		if t.Value == "" {
			operator = corev1.TolerationOpExists
		}
		tolerations = append(tolerations, corev1.Toleration{Key: t.Key, Operator: operator, Value: t.Value, Effect: t.Effect})
	}
	return tolerations, nil
}
