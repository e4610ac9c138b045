package kueuectl

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	k8svalidation "k8s.io/apimachinery/pkg/util/validation"

	"github.com/docket-queue/docket/internal/api/v1beta2"
)

// amount is one RESOURCE=QUANTITY of a flavor.
type amount struct {
	flavor   string
	resource corev1.ResourceName
	quantity resource.Quantity
}

// quantityForm keeps out negative numbers, and exponents that take minutes to work out.
var quantityForm = regexp.MustCompile(`^\+?(\d{1,30}\.?\d{0,30}|\.\d{1,30})([a-zA-Z]{0,2}|[eE][+-]?\d{1,2})$`)

// parseAmounts reads a flag's values, each FLAVOR:RESOURCE=QUANTITY;RESOURCE=QUANTITY.
func parseAmounts(flag string, values []string) (amounts []amount, err error) {
	for _, value := range values {
		flavor, pairs, _ := strings.Cut(value, ":")
		flavor = strings.TrimSpace(flavor)
		for pair := range strings.SplitSeq(strings.TrimSuffix(strings.TrimSpace(pairs), ";"), ";") {
			name, text, found := strings.Cut(pair, "=")
			name, text = strings.TrimSpace(name), strings.TrimSpace(text)
			if !found {
				return nil, fmt.Errorf(
					`%s has %q; write FLAVOR:RESOURCE=QUANTITY, as in "spot:cpu=8;memory=32Gi", with commas between flavors`,
					flag,
					value,
				)
			}
			if err := checkName("a flavor of "+flag, flavor); err != nil {
				return nil, err
			}
			if len(k8svalidation.IsQualifiedName(name)) > 0 {
				return nil, fmt.Errorf("%s has the resource %q; write a name such as cpu or nvidia.com/gpu", flag, name)
			}
			a := amount{flavor: flavor, resource: corev1.ResourceName(name)}
			plain := quantityForm.MatchString(text)
			if plain {
				a.quantity, err = resource.ParseQuantity(text)
			}
			if !plain || err != nil {
				return nil, fmt.Errorf(
					"%s gives %s of flavor %s as %q; write a quantity from 0, such as 8, 500m or 32Gi",
					flag,
					name,
					flavor,
					text,
				)
			}
			if slices.ContainsFunc(amounts, func(b amount) bool { return b.flavor == a.flavor && b.resource == a.resource }) {
				return nil, fmt.Errorf("%s gives %s of flavor %s twice; keep one", flag, name, flavor)
			}
			amounts = append(amounts, a)
		}
	}
	return amounts, nil
}

// resourceGroups reads the three flags of quota. A flavor that has only limits
// has a nominal quota of 0.
func resourceGroups(nominal, borrowing, lending []string) ([]v1beta2.ResourceGroup, error) {
	var flavors []v1beta2.FlavorQuotas
	withNominal := 0 // how many of the flavors
	for _, flag := range []struct {
		name   string
		values []string
		set    func(*v1beta2.ResourceQuota, resource.Quantity)
	}{
		{"--nominal-quota", nominal, func(r *v1beta2.ResourceQuota, q resource.Quantity) { r.NominalQuota, withNominal = q, len(flavors) }},
		{"--borrowing-limit", borrowing, func(r *v1beta2.ResourceQuota, q resource.Quantity) { r.BorrowingLimit = &q }},
		{"--lending-limit", lending, func(r *v1beta2.ResourceQuota, q resource.Quantity) { r.LendingLimit = &q }},
	} {
		amounts, err := parseAmounts(flag.name, flag.values)
		if err != nil {
			return nil, err
		}
		complete := withNominal
		for _, a := range amounts {
			i := slices.IndexFunc(flavors, func(f v1beta2.FlavorQuotas) bool { return f.Name == a.flavor })
			if i < 0 {
				i, flavors = len(flavors), append(flavors, v1beta2.FlavorQuotas{Name: a.flavor})
			}
			f := &flavors[i]
			if !slices.Contains(covered(*f), a.resource) {
				if i < complete {
					return nil, fmt.Errorf(
						"%s names %s of flavor %s, which --nominal-quota does not; add it there, if only as 0",
						flag.name,
						a.resource,
						a.flavor,
					)
				}
				f.Resources = append(f.Resources, v1beta2.ResourceQuota{Name: a.resource})
			}
			flag.set(&f.Resources[slices.Index(covered(*f), a.resource)], a.quantity)
		}
	}
	return grouped(flavors)
}

func covered(f v1beta2.FlavorQuotas) (names []corev1.ResourceName) {
	for _, r := range f.Resources {
		names = append(names, r.Name)
	}
	return names
}

// grouped puts flavors with the same resources into one group, in the order given.
func grouped(flavors []v1beta2.FlavorQuotas) (groups []v1beta2.ResourceGroup, err error) {
	for _, f := range flavors {
		names := covered(f)
		i := slices.IndexFunc(groups, func(g v1beta2.ResourceGroup) bool {
			return slices.ContainsFunc(names, func(name corev1.ResourceName) bool { return slices.Contains(g.CoveredResources, name) })
		})
		if i < 0 {
			i, groups = len(groups), append(groups, v1beta2.ResourceGroup{CoveredResources: names})
		}
		g := &groups[i]
		if !slices.Equal(slices.Sorted(slices.Values(names)), slices.Sorted(slices.Values(g.CoveredResources))) {
			return nil, fmt.Errorf("flavor %s has %v and flavor %s has %v; give flavors either the same resources or none in common",
				g.Flavors[0].Name, g.CoveredResources, f.Name, names)
		}
		// The API wants them in the group's order.
		slices.SortFunc(f.Resources, func(a, b v1beta2.ResourceQuota) int {
			return slices.Index(g.CoveredResources, a.Name) - slices.Index(g.CoveredResources, b.Name)
		})
		g.Flavors = append(g.Flavors, f)
	}
	return groups, nil
}
