package localcluster

import (
	"archive/tar"
	"bytes"
	"compress/gzip"
	"context"
	"crypto/sha512"
	"encoding/hex"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"runtime"
	"slices"

	"k8s.io/apimachinery/pkg/util/version"
	"sigs.k8s.io/yaml"
)

// envtestIndexURL lists the archives of etcd, kube-apiserver and kubectl that
// the Kubernetes project builds for tests.
const envtestIndexURL = "https://raw.githubusercontent.com/kubernetes-sigs/controller-tools/HEAD/envtest-releases.yaml"

type envtestArchive struct {
	SHA512 string `json:"hash"`
	URL    string `json:"selfLink"`
}

// downloadEnvtest unpacks the newest patch of envtestVersion into a folder beneath dir.
func downloadEnvtest(ctx context.Context, indexURL, dir string) error {
	index, err := download(ctx, indexURL)
	if err != nil {
		return err
	}
	release, archive, err := newestArchive(index)
	if err != nil {
		return err
	}
	packed, err := download(ctx, archive.URL)
	if err != nil {
		return err
	}
	sum := sha512.Sum512(packed)
	if hex.EncodeToString(sum[:]) != archive.SHA512 {
		return fmt.Errorf("%s does not have the checksum that the index gives", archive.URL)
	}
	return unpackPrograms(packed, filepath.Join(dir, release.String()))
}

func download(ctx context.Context, url string) ([]byte, error) {
	response, err := get(ctx, url)
	if err != nil {
		return nil, err
	}
	defer func() { _ = response.Body.Close() }()
	return io.ReadAll(response.Body)
}

func newestArchive(indexText []byte) (newest *version.Version, archive envtestArchive, _ error) {
	var index struct {
		Releases map[string]map[string]envtestArchive `json:"releases"`
	}
	if err := yaml.Unmarshal(indexText, &index); err != nil {
		return nil, archive, fmt.Errorf("cannot read the index: %w", err)
	}
	for name, archives := range index.Releases {
		release, err := version.ParseSemantic(name)
		if err != nil || release.PreRelease() != "" || fmt.Sprintf("%d.%d", release.Major(), release.Minor()) != envtestVersion {
			continue
		}
		candidate, built := archives[fmt.Sprintf("envtest-%s-%s-%s.tar.gz", name, runtime.GOOS, runtime.GOARCH)]
		if built && (newest == nil || release.GreaterThan(newest)) {
			newest = release
			archive = candidate
		}
	}
	if newest == nil {
		return nil, archive, fmt.Errorf("the index has no archive of Kubernetes %s", envtestVersion)
	}
	return newest, archive, nil
}

// unpackPrograms ignores the archive's folders.
func unpackPrograms(packed []byte, dir string) error {
	if err := os.MkdirAll(dir, 0o755); err != nil {
		return err
	}
	unzipped, err := gzip.NewReader(bytes.NewReader(packed))
	if err != nil {
		return err
	}
	files := tar.NewReader(unzipped)
	for {
		header, err := files.Next()
		if errors.Is(err, io.EOF) {
			return nil
		}
		if err != nil {
			return err
		}
		name := filepath.Base(header.Name)
		if header.Typeflag != tar.TypeReg || slices.Contains([]string{".", ".."}, name) {
			continue
		}
		if err := writeProgram(filepath.Join(dir, name), files); err != nil {
			return err
		}
	}
}

func writeProgram(path string, content io.Reader) error {
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_TRUNC, 0o755)
	if err != nil {
		return err
	}
	_, err = io.Copy(file, content)
	return errors.Join(err, file.Close())
}
