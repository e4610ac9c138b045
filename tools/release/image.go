// Command release packs the programs that GoReleaser has built into an OCI image archive, for each
// architecture. The image is laid out as that of the Dockerfile, and needs no container engine.
//
//	release ROOT VERSION ARCHIVE
package main

import (
	"archive/tar"
	"bytes"
	"encoding/json"
	"encoding/pem"
	"errors"
	"io"
	"io/fs"
	"log"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"testing/fstest"

	v1 "github.com/google/go-containerregistry/pkg/v1"
	"github.com/google/go-containerregistry/pkg/v1/empty"
	"github.com/google/go-containerregistry/pkg/v1/layout"
	"github.com/google/go-containerregistry/pkg/v1/mutate"
	"github.com/google/go-containerregistry/pkg/v1/tarball"
	"github.com/google/go-containerregistry/pkg/v1/types"
	"golang.org/x/crypto/x509roots/fallback/bundle"
)

func main() {
	log.SetFlags(0)
	if len(os.Args) != 4 {
		log.Fatal("usage: release ROOT VERSION ARCHIVE")
	}
	if err := pack(os.Args[1], os.Args[2], os.Args[3]); err != nil {
		log.Fatal(err)
	}
}

func pack(root, version, archive string) error {
	byArch, err := filesOf(root)
	if err != nil {
		return err
	}
	var index v1.ImageIndex = empty.Index
	for _, arch := range slices.Sorted(maps.Keys(byArch)) {
		platform := v1.Platform{OS: "linux", Architecture: arch}
		image, err := imageOf(byArch[arch], platform, version)
		if err != nil {
			return err
		}
		index = mutate.AppendManifests(index, mutate.IndexAddendum{Add: image, Descriptor: v1.Descriptor{Platform: &platform}})
	}
	folder, err := os.MkdirTemp("", "docket-image-")
	if err != nil {
		return err
	}
	defer func() { _ = os.RemoveAll(folder) }()
	written, err := layout.Write(folder, empty.Index)
	if err == nil {
		name := map[string]string{"org.opencontainers.image.ref.name": "docket:" + version}
		err = written.AppendIndex(index, layout.WithAnnotations(name))
	}
	if err != nil {
		return err
	}
	out, err := os.Create(archive)
	if err != nil {
		return err
	}
	return errors.Join(writeTar(out, os.DirFS(folder)), out.Close())
}

// filesOf returns the files of each architecture's image.
func filesOf(root string) (map[string]fstest.MapFS, error) {
	var artifacts []struct{ Type, Goos, Goarch, Name, Path string }
	list, err := os.ReadFile(filepath.Join(root, "dist", "artifacts.json"))
	if err == nil {
		err = json.Unmarshal(list, &artifacts)
	}
	license, licenseErr := os.ReadFile(filepath.Join(root, "LICENSE"))
	if err = errors.Join(err, licenseErr); err != nil {
		return nil, err
	}
	byArch := map[string]fstest.MapFS{}
	for _, a := range artifacts {
		if a.Type != "Binary" || a.Goos != "linux" {
			continue
		}
		if byArch[a.Goarch] == nil {
			byArch[a.Goarch] = fstest.MapFS{
				"LICENSE":                           {Data: license, Mode: 0o644},
				"etc/ssl/certs/ca-certificates.crt": {Data: authorities(), Mode: 0o644},
				"var/cache/kubebuilder-envtest":     {Mode: fs.ModeDir | 0o755},
			}
		}
		program, err := os.ReadFile(filepath.Join(root, a.Path))
		if err != nil {
			return nil, err
		}
		byArch[a.Goarch]["usr/local/bin/"+a.Name] = &fstest.MapFile{Data: program, Mode: 0o755}
	}
	return byArch, nil
}

// authorities are Mozilla's, without those that it trusts only in part.
func authorities() (text []byte) {
	for root := range bundle.Roots() {
		if root.Constraint == nil {
			text = append(text, pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: root.Certificate})...)
		}
	}
	return text
}

func imageOf(files fs.FS, platform v1.Platform, version string) (v1.Image, error) {
	var packed bytes.Buffer
	if err := writeTar(&packed, files); err != nil {
		return nil, err
	}
	layer, err := tarball.LayerFromOpener(func() (io.ReadCloser, error) { return io.NopCloser(bytes.NewReader(packed.Bytes())), nil },
		tarball.WithMediaType(types.OCILayer), tarball.WithCompressedCaching)
	if err != nil {
		return nil, err
	}
	base := mutate.ConfigMediaType(mutate.MediaType(empty.Image, types.OCIManifestSchema1), types.OCIConfigJSON)
	image, err := mutate.ConfigFile(base, &v1.ConfigFile{
		OS: platform.OS, Architecture: platform.Architecture, RootFS: v1.RootFS{Type: "layers"},
		Config: v1.Config{
			Env: []string{"PATH=/usr/local/bin", "XDG_CACHE_HOME=/var/cache"}, User: "65532:65532", Entrypoint: []string{"docket"},
			Labels: map[string]string{"org.opencontainers.image.version": version},
		},
	})
	if err != nil {
		return nil, err
	}
	return mutate.AppendLayers(image, layer)
}

func writeTar(w io.Writer, files fs.FS) error {
	archive := tar.NewWriter(w)
	return errors.Join(archive.AddFS(files), archive.Close())
}
