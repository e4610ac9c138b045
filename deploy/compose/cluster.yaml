# A control plane to try Docket on. It has no nodes, so pods stay Pending.
x-kubernetes: &kubernetes
  user: "65532:65532"
  read_only: true
  restart: unless-stopped
  depends_on:
    setup: {condition: service_completed_successfully}

services:
  setup:
    command: ["--api-server=https://kube-apiserver:6443", "--published-at=https://127.0.0.1:16443"]
    volumes:
    - etcd:/volumes/etcd
    - kubernetes:/volumes/kubernetes

  ingest:
    command: ["--webhook-url=https://ingest:9443"]

  etcd:
    <<: *kubernetes
    image: registry.k8s.io/etcd:3.6.5-0
    entrypoint:
    - etcd
    - --data-dir=/var/lib/etcd
    - --listen-client-urls=http://0.0.0.0:2379
    - --advertise-client-urls=http://etcd:2379
    - --listen-peer-urls=http://127.0.0.1:2380
    - --log-level=error
    networks: [etcd]
    volumes:
    - etcd:/var/lib/etcd

  kube-apiserver:
    <<: *kubernetes
    image: registry.k8s.io/kube-apiserver:v1.34.3
    entrypoint:
    - kube-apiserver
    - --etcd-servers=http://etcd:2379
    - --secure-port=6443
    - --tls-cert-file=/etc/kubernetes/tls.crt
    - --tls-private-key-file=/etc/kubernetes/tls.key
    - --token-auth-file=/etc/kubernetes/tokens.csv
    - --authorization-mode=RBAC
    - --service-account-issuer=https://kubernetes.default.svc
    - --service-account-key-file=/etc/kubernetes/accounts.key
    - --service-account-signing-key-file=/etc/kubernetes/accounts.key
    - --proxy-client-cert-file=/etc/kubernetes/front-proxy.pem
    - --proxy-client-key-file=/etc/kubernetes/front-proxy.pem
    - --requestheader-client-ca-file=/etc/kubernetes/front-proxy-ca.crt
    - --requestheader-allowed-names=front-proxy-client
    - --requestheader-username-headers=X-Remote-User
    - --requestheader-group-headers=X-Remote-Group
    - --requestheader-extra-headers-prefix=X-Remote-Extra-
    - --service-cluster-ip-range=10.96.0.0/16
    - --endpoint-reconciler-type=none
    ports: ["127.0.0.1:16443:6443"]
    networks: [default, etcd]
    volumes:
    - kubernetes:/etc/kubernetes:ro

  kube-controller-manager:
    <<: *kubernetes
    image: registry.k8s.io/kube-controller-manager:v1.34.3
    entrypoint:
    - kube-controller-manager
    - --kubeconfig=/etc/kubernetes/kubeconfig
    - --controllers=job,cronjob,deployment,replicaset,statefulset,garbagecollector,namespace,serviceaccount,podgc,ttl-after-finished
    - --leader-elect=false
    - --secure-port=0
    volumes:
    - kubernetes:/etc/kubernetes:ro

networks:
  # etcd asks for no login, so only the API server gets to it.
  etcd: {internal: true}

volumes:
  etcd:
  kubernetes:
