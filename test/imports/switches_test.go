package imports

import (
	"go/ast"
	"slices"
	"testing"
)

// constantsOf returns the names of the block of constants that begins with first.
func constantsOf(t *testing.T, files []*ast.File, first string) []string {
	t.Helper()
	for _, file := range files {
		for _, decl := range file.Decls {
			block, _ := decl.(*ast.GenDecl)
			if block == nil {
				continue
			}
			var names []string
			for _, spec := range block.Specs {
				if value, ok := spec.(*ast.ValueSpec); ok {
					names = append(names, value.Names[0].Name)
				}
			}
			if len(names) > 1 && names[0] == first {
				return names
			}
		}
	}
	t.Fatalf("no block of constants begins with %s", first)
	return nil
}

// casesOf returns the constants of a package that a switch names.
func casesOf(s *ast.SwitchStmt, pkg string, inside bool) (names []string, hasDefault bool) {
	for _, statement := range s.Body.List {
		labels := statement.(*ast.CaseClause).List
		hasDefault = hasDefault || labels == nil
		for _, label := range labels {
			switch label := label.(type) {
			case *ast.Ident:
				if inside {
					names = append(names, label.Name)
				}
			case *ast.SelectorExpr:
				if qualifier, ok := label.X.(*ast.Ident); ok && qualifier.Name == pkg {
					names = append(names, label.Sel.Name)
				}
			}
		}
	}
	return names, hasDefault
}

// A switch that names over two thirds of the constants of an enumeration has to name all, even if it has a
// default. One that picks out a few needs a default, to show that it means to.
func TestSwitchesAreComplete(t *testing.T) {
	packages := sources(t)
	for _, enum := range []struct{ path, pkg, first string }{
		{"events", "events", "NoDecision"},
		{"events", "events", "KindNamespace"},
		{"internal/ledger", "ledger", "Pending"},
		{"internal/ledger", "ledger", "NoBarrier"},
	} {
		all, found := constantsOf(t, packages[enum.path], enum.first), 0
		for path, files := range packages {
			for _, file := range files {
				for node := range ast.Preorder(file) {
					s, _ := node.(*ast.SwitchStmt)
					if s == nil || s.Tag == nil {
						continue
					}
					named, hasDefault := casesOf(s, enum.pkg, path == enum.path)
					missing := slices.DeleteFunc(slices.Clone(all), func(name string) bool { return slices.Contains(named, name) })
					if len(missing) == len(all) {
						continue
					}
					found++
					few := 3*len(missing) >= len(all)
					// Jobs have kinds of their own, so no switch over kinds ever names all that there are.
					partial := few && (hasDefault || enum.first == "KindNamespace")
					if len(missing) > 0 && !partial {
						t.Errorf("a switch in %s over %s lacks %v", path, named, missing)
					}
				}
			}
		}
		if found == 0 && enum.pkg == "events" {
			t.Errorf("no switch names %s or its like", enum.first)
		}
	}
}
