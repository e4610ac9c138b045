package manifests

import (
	"fmt"
	"go/ast"
	"go/parser"
	"go/token"
	"maps"
	"regexp"
	"slices"
	"strconv"
	"strings"

	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
)

// A rule is one of the CRDs' CEL rules. They use so little of the language that
// Go's parser reads them, which spares the program a CEL runtime. A rule that
// uses more panics when it is compiled, and a test compiles them all.
type rule struct {
	apiextensionsv1.ValidationRule
	eval expression
}

// An expression gives nil where CEL would give an error.
type expression func(variables object) any

func (r rule) broken(self any) bool { return r.eval(object{"self": self}) != true }

var membership = regexp.MustCompile(`([\w.]+) in \[(.*?)\]`)

// creationRules leaves out those for updates and for the status.
func creationRules(all []apiextensionsv1.ValidationRule) (rules []rule) {
	for _, r := range all {
		if strings.Contains(r.Rule, "oldSelf") || strings.Contains(r.Rule, "self.status") {
			continue
		}
		tree, err := parser.ParseExpr(membership.ReplaceAllString(strings.ReplaceAll(r.Rule, "'", `"`), "in($1, $2)"))
		if err != nil {
			panic(fmt.Sprintf("cannot read the rule %s: %v", r.Rule, err))
		}
		rules = append(rules, rule{r, translate(tree)})
	}
	return rules
}

func translate(tree ast.Expr) expression {
	switch e := tree.(type) {
	case *ast.ParenExpr:
		return translate(e.X)
	case *ast.Ident:
		return func(v object) any { return v[e.Name] }
	case *ast.BasicLit:
		if n, err := strconv.ParseInt(e.Value, 10, 64); err == nil {
			return func(object) any { return n }
		}
		return func(object) any { return strings.Trim(e.Value, `"`) }
	case *ast.SelectorExpr:
		x := translate(e.X)
		return func(v object) any { return as[object](x(v))[e.Sel.Name] }
	case *ast.IndexExpr:
		x, index := translate(e.X), translate(e.Index)
		return func(v object) any {
			if list, i := as[[]any](x(v)), as[int64](index(v)); i >= 0 && i < int64(len(list)) {
				return list[i]
			}
			return nil
		}
	case *ast.UnaryExpr:
		if x := translate(e.X); e.Op == token.NOT {
			return func(v object) any { return x(v) == false }
		}
	case *ast.BinaryExpr:
		if x, y, op := translate(e.X), translate(e.Y), operators[e.Op]; op != nil {
			return func(v object) any { return op(x(v), y(v)) }
		}
	case *ast.CallExpr:
		if method, ok := e.Fun.(*ast.SelectorExpr); ok {
			return quantifier(method.Sel.Name, translate(method.X), e.Args[0].(*ast.Ident).Name, translate(e.Args[1]))
		}
		return function(e.Fun.(*ast.Ident).Name, e.Args)
	}
	panic(fmt.Sprintf("a rule uses an unknown %T", tree))
}

func as[T any](value any) T {
	typed, _ := value.(T)
	return typed
}

var operators = map[token.Token]func(x, y any) any{
	token.LOR:  func(x, y any) any { return x == true || y == true },
	token.LAND: func(x, y any) any { return x == true && y == true },
	token.EQL:  func(x, y any) any { return x == y },
	token.NEQ:  func(x, y any) any { return x != y },
	token.LEQ:  func(x, y any) any { return as[int64](x) <= as[int64](y) },
	token.GTR:  func(x, y any) any { return as[int64](x) > as[int64](y) },
	token.SUB:  func(x, y any) any { return as[int64](x) - as[int64](y) },
}

func function(name string, args []ast.Expr) expression {
	x := translate(args[0])
	switch name {
	case "has":
		return func(v object) any { return x(v) != nil }
	case "size":
		return func(v object) any { return int64(len(as[[]any](x(v))) + len(as[object](x(v)))) }
	case "in":
		var choices []any
		for _, arg := range args[1:] {
			choices = append(choices, translate(arg)(nil))
		}
		return func(v object) any { return slices.Contains(choices, x(v)) }
	}
	panic("a rule uses the unknown function " + name)
}

func quantifier(name string, list expression, variable string, test expression) expression {
	if name != "all" && name != "exists_one" {
		panic("a rule uses the unknown macro " + name)
	}
	return func(v object) any {
		items, inner, passed := as[[]any](list(v)), maps.Clone(v), 0
		for _, item := range items {
			inner[variable] = item
			if test(inner) == true {
				passed++
			}
		}
		return name == "all" && passed == len(items) || name == "exists_one" && passed == 1
	}
}
