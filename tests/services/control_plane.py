"""A real etcd, kube-apiserver, kube-scheduler and controller of Jobs, on loopback."""

import json
import secrets
import subprocess
from contextlib import ExitStack, contextmanager

from benchmark_stand_ins import wait_until
from daemons import daemon, output
from postgres_server import free_port
from stand_in_kubelet import Api, kubelets

NODES = ("gpu1", "gpu2", "gpu3")


@contextmanager
def control_plane(folder):
    """Yields the API. Its kubeconfig is in the folder, and names the namespace `tests`."""
    store, peers, port = (free_port() for _ in range(3))
    api = Api(f"https://127.0.0.1:{port}", secrets.token_hex(16), folder / "certificates")
    (folder / "tokens").write_text(f"{api.token},tester,tester,system:masters\n")
    (folder / "token").write_text(api.token)
    (folder / "kubeconfig").write_text(json.dumps(_kubeconfig(api, folder)))
    keygen = ["ssh-keygen", "-q", "-t", "ecdsa", "-m", "PEM", "-N", "", "-f", folder / "accounts"]
    subprocess.run(keygen, check=True)
    etcd = f"""etcd --listen-client-urls=http://127.0.0.1:{store}
        --advertise-client-urls=http://127.0.0.1:{store} --listen-peer-urls=http://127.0.0.1:{peers}"""
    server = f"""kube-apiserver --etcd-servers=http://127.0.0.1:{store} --bind-address=127.0.0.1
        --advertise-address=127.0.0.1 --endpoint-reconciler-type=none --secure-port={port}
        --cert-dir=certificates --token-auth-file=tokens --authorization-mode=RBAC
        --service-account-key-file=accounts --service-account-signing-key-file=accounts
        --service-account-issuer=https://localhost --service-cluster-ip-range=10.0.0.0/24
        --disable-admission-plugins=TaintNodesByCondition"""
    client = ("--kubeconfig=kubeconfig", "--secure-port=0", "--leader-elect=false")
    controllers = "--controllers=job,garbagecollector,serviceaccount"
    kubectl = (
        "kubectl",
        f"--kubeconfig={folder / 'kubeconfig'}",
        f"--cache-dir={folder / 'cache'}",
    )
    with ExitStack() as stack:
        stack.enter_context(daemon(folder, *etcd.split()))
        stack.enter_context(daemon(folder, *server.split()))
        wait_until(lambda: output(*kubectl, "get", "--raw=/readyz"), 180)
        api("/api/v1/namespaces", {"metadata": {"name": "tests"}})
        stack.enter_context(daemon(folder, "kube-controller-manager", *client, controllers))
        stack.enter_context(daemon(folder, "kube-scheduler", *client))
        stack.enter_context(kubelets(api, folder, NODES))
        wait_until(lambda: output(*kubectl, "get", "serviceaccount", "default"))
        yield api


def _kubeconfig(api, folder):
    cluster = {"server": api.url, "certificate-authority": str(api.certificates / "apiserver.crt")}
    context = {"cluster": "it", "user": "it", "namespace": "tests"}
    return {
        "apiVersion": "v1",
        "kind": "Config",
        "current-context": "testing",
        "clusters": [{"name": "it", "cluster": cluster}],
        "users": [{"name": "it", "user": {"tokenFile": str(folder / "token")}}],
        "contexts": [{"name": "testing", "context": context}],
    }
