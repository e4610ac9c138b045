// Gen writes the CRDs and the deepcopy functions of the API types, using the
// controller-gen pinned in tools/go.mod. Run it with `go generate ./...`.
package main

import (
	"bytes"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"

	"sigs.k8s.io/yaml"
)

const (
	storedAPI = "./internal/api/v1beta2"
	// deprecatedAPI needs no deepcopy functions, since no client reads it.
	deprecatedAPI = "./internal/api/v1beta1"
	ownAPI        = "./internal/api/v1alpha1"
	ownGroup      = ".docket-queue.github.io"
)

const header = "# Generated from internal/api by `go generate ./...`. DO NOT EDIT.\n---\n"

func main() {
	if len(os.Args) != 2 {
		fmt.Fprintln(os.Stderr, "usage: gen REPOSITORY_ROOT")
		os.Exit(2)
	}
	if err := write(os.Args[1]); err != nil {
		fmt.Fprintln(os.Stderr, "gen:", err)
		os.Exit(1)
	}
}

func write(root string) error {
	files, err := generate(root)
	if err != nil {
		return err
	}
	for name, data := range files {
		if err := os.WriteFile(filepath.Join(root, name), data, 0o644); err != nil {
			return err
		}
	}
	return nil
}

// generate returns the content of each generated file, by its path under root.
func generate(root string) (map[string][]byte, error) {
	files := map[string][]byte{}
	for _, api := range []string{storedAPI, ownAPI} {
		code, err := controllerGen(root, "object", "paths="+api)
		if err != nil {
			return nil, err
		}
		files[filepath.Join(api, "zz_generated.deepcopy.go")] = code
	}
	stream, err := controllerGen(root, "crd:generateEmbeddedObjectMeta=true", "paths="+storedAPI, "paths="+deprecatedAPI, "paths="+ownAPI)
	if err != nil {
		return nil, err
	}
	for doc := range bytes.SplitSeq(bytes.TrimPrefix(stream, []byte("---\n")), []byte("\n---\n")) {
		name, data, err := trimCRD(doc)
		if err != nil {
			return nil, err
		}
		files[filepath.Join("deploy", "crds", name+".yaml")] = append([]byte(header), data...)
	}
	return files, nil
}

func controllerGen(root string, args ...string) ([]byte, error) {
	cmd := exec.Command("go", append([]string{"tool", "-modfile=tools/go.mod", "controller-gen", "output:stdout"}, args...)...)
	cmd.Dir, cmd.Stderr = root, os.Stderr
	out, err := cmd.Output()
	if err != nil {
		return nil, fmt.Errorf("controller-gen %v: %w", args, err)
	}
	return out, nil
}

// trimCRD returns a CRD's name, and the CRD without the descriptions inside pod
// templates. Those are most of the Workload CRD, and would push it past the
// 256 KiB that `kubectl apply` can record. controller-gen's maxDescLen would
// cut our own descriptions too.
func trimCRD(doc []byte) (name string, trimmed []byte, err error) {
	var crd map[string]any
	if err := yaml.Unmarshal(doc, &crd); err != nil {
		return "", nil, fmt.Errorf("reading controller-gen's output: %w", err)
	}
	dropTemplateDescriptions(crd, false)
	metadata, _ := crd["metadata"].(map[string]any)
	name, _ = metadata["name"].(string)
	if strings.HasSuffix(name, ownGroup) {
		allowBareFractions(crd)
	}
	trimmed, err = yaml.Marshal(crd)
	return name, trimmed, err
}

func dropTemplateDescriptions(node any, inTemplate bool) {
	switch node := node.(type) {
	case []any:
		for _, item := range node {
			dropTemplateDescriptions(item, inTemplate)
		}
	case map[string]any:
		if _, isText := node["description"].(string); isText && inTemplate {
			delete(node, "description")
		}
		if template, ok := node["template"].(map[string]any); ok {
			dropTemplateDescriptions(template["properties"], true)
		}
		for _, child := range node {
			dropTemplateDescriptions(child, inTemplate)
		}
	}
}

// allowBareFractions lets a quantity be 1.5 as well as "1.5", as in a pod. A structural schema cannot say
// "number or string", so it names no type. Docket reports a value that is neither.
func allowBareFractions(node any) {
	switch node := node.(type) {
	case []any:
		for _, item := range node {
			allowBareFractions(item)
		}
	case map[string]any:
		if node["x-kubernetes-int-or-string"] == true && node["pattern"] != nil {
			delete(node, "x-kubernetes-int-or-string")
			delete(node, "anyOf")
			node["title"], node["x-kubernetes-preserve-unknown-fields"] = "quantity", true
		}
		for _, child := range node {
			allowBareFractions(child)
		}
	}
}
