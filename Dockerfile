# docker build -t docket:0.1.0 .
FROM --platform=$BUILDPLATFORM golang:1.26 AS build
WORKDIR /src
COPY go.mod go.sum ./
RUN go mod download
COPY . .
ARG TARGETOS TARGETARCH
ENV GOOS=$TARGETOS GOARCH=$TARGETARCH
RUN --mount=type=cache,target=/root/.cache/go-build \
    CGO_ENABLED=0 go build -trimpath -ldflags='-s -w' -o /out/ ./cmd/... ./deploy/compose/compose-setup
# A library of "docket demo" creates this folder as any docket command starts, and panics if it cannot.
RUN mkdir -p /image/var/cache/kubebuilder-envtest

# Nothing in the image is written to. The scheduler needs a volume for its
# --data-dir, and so does "docket run".
FROM scratch
COPY --from=build /image/ /
COPY --from=build /etc/ssl/certs/ca-certificates.crt /etc/ssl/certs/
COPY --from=build /out/ /usr/local/bin/
COPY LICENSE /
ENV PATH=/usr/local/bin XDG_CACHE_HOME=/var/cache
USER 65532:65532
ENTRYPOINT ["docket"]
