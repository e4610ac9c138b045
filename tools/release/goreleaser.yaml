version: 2
project_name: docket

snapshot:
  version_template: "{{ .Env.VERSION }}"

builds:
  - &build
    id: docket
    main: ./cmd/docket
    binary: docket
    goos: [linux, darwin]
    goarch: [amd64, arm64]
    env: [CGO_ENABLED=0]
    flags: [-trimpath]
    ldflags: ["-s -w -X github.com/docket-queue/docket/internal/cli.release=v{{ .Version }}"]
    mod_timestamp: "{{ .CommitTimestamp }}"
  # The rest is for the image.
  - {<<: *build, id: ingest, main: ./cmd/ingest, binary: ingest, goos: [linux]}
  - {<<: *build, id: scheduler, main: ./cmd/scheduler, binary: scheduler, goos: [linux]}
  - {<<: *build, id: actuator, main: ./cmd/actuator, binary: actuator, goos: [linux]}
  - {<<: *build, id: compose-setup, main: ./deploy/compose/compose-setup, binary: compose-setup, goos: [linux]}

archives:
  - ids: [docket]
    files: [LICENSE]

# The script sums the chart and the image too.
checksum:
  disable: true

krews:
  - url_template: "{{ .Env.DOWNLOADS }}/{{ .ArtifactName }}"
    homepage: https://github.com/docket-queue/docket
    short_description: Explain and manage Kueue's and Docket's job queues
    description: |
      Says why a job waits, shows its history, reports who used the quota, and
      tries out changes. It can also observe a live Kueue, with read-only rights.
    skip_upload: true
    repository: {owner: docket-queue, name: docket}

changelog:
  disable: true
release:
  disable: true
