"""Stands in for the kubelets of all nodes: it runs each pod's command here, and serves its log."""

import http.server
import json
import os
import re
import signal
import ssl
import subprocess
import threading
import urllib.error
import urllib.request
from contextlib import contextmanager, suppress

PODS = "/api/v1/namespaces/tests/pods"


class Api:
    """The API server, as its administrator."""

    def __init__(self, url, token, certificates):
        self.url, self.token, self.certificates = url, token, certificates

    def __call__(self, path, body=None, method=None):
        kind = "merge-patch+json" if method == "PATCH" else "json"
        headers = {"Authorization": f"Bearer {self.token}", "Content-Type": f"application/{kind}"}
        data = None if body is None else json.dumps(body).encode()
        request = urllib.request.Request(self.url + path, data, headers, method=method)
        trust = ssl.create_default_context(cafile=self.certificates / "apiserver.crt")
        direct = urllib.request.ProxyHandler({}), urllib.request.HTTPSHandler(context=trust)
        with urllib.request.build_opener(*direct).open(request, timeout=30) as answer:
            return json.load(answer)


@contextmanager
def kubelets(api, folder, nodes):
    """Registers the nodes, each with eight GPUs and four EFA devices."""

    class Logs(http.server.BaseHTTPRequestHandler):
        def do_GET(self):
            self.send_response(200)
            self.end_headers()
            self.wfile.write((folder / f"{self.path.split('/')[3]}.log").read_bytes())

    tls = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    tls.load_cert_chain(api.certificates / "apiserver.crt", api.certificates / "apiserver.key")
    with http.server.HTTPServer(("127.0.0.1", 0), Logs) as server:
        server.socket = tls.wrap_socket(server.socket, server_side=True)
        for node in nodes:
            api("/api/v1/nodes", _node(node, server.server_port))
        over = threading.Event()
        threads = [
            threading.Thread(target=server.serve_forever),
            threading.Thread(target=_run_pods, args=(api, folder, over)),
        ]
        for thread in threads:
            thread.start()
        try:
            yield
        finally:
            over.set()
            server.shutdown()
            for thread in threads:
                thread.join()


def _node(name, port):
    room = {"cpu": "8", "memory": "8Gi", "pods": "10", "hugepages-2Mi": "20Mi"}
    room |= {"nvidia.com/gpu": "8", "vpc.amazonaws.com/efa": "4"}
    return {
        "metadata": {"name": name, "labels": {"kubernetes.io/hostname": name}},
        "spec": {"taints": [{"key": "nvidia.com/gpu", "effect": "NoSchedule"}]},
        "status": {
            "capacity": room,
            "conditions": [{"type": "Ready", "status": "True"}],
            "addresses": [{"type": "InternalIP", "address": "127.0.0.1"}],
            "daemonEndpoints": {"kubeletEndpoint": {"Port": port}},
        },
    }


def _run_pods(api, folder, over):
    running = {}
    while not over.wait(0.2):
        for pod in api(PODS)["items"]:
            with suppress(urllib.error.HTTPError):  # It has just been deleted.
                _tend(api, folder, pod, running)
    for process in running.values():
        _kill(process)


def _kill(process):
    with suppress(ProcessLookupError):
        os.killpg(process.pid, signal.SIGKILL)
    process.wait()


def _tend(api, folder, pod, running):
    name, phase = pod["metadata"]["name"], pod["status"]["phase"]

    def report(**status):
        api(f"{PODS}/{name}/status", {"status": status}, "PATCH")

    if "deletionTimestamp" in pod["metadata"]:
        if name in running:
            _kill(running.pop(name))
        api(f"{PODS}/{name}", {"gracePeriodSeconds": 0}, "DELETE")
    elif phase == "Pending" and pod["spec"]["containers"][0]["image"] == "missing":
        waiting = {"name": "test", "state": {"waiting": {"reason": "ImagePullBackOff"}}}
        report(containerStatuses=[waiting])
    elif phase == "Pending" and "nodeName" in pod["spec"]:
        running[name] = _start(api, folder, pod)
        report(phase="Running")
    elif phase == "Running" and running[name].poll() is not None:
        report(phase="Succeeded" if running[name].returncode == 0 else "Failed")


def _start(api, folder, pod):
    spec, root = pod["spec"], folder / pod["metadata"]["name"]
    *shell, script = spec["containers"][0]["command"]
    stand_ins = os.environ["STAND_INS"]
    env = {name: os.environ[name] for name in ("PATH", "STAND_INS", "MEGATRON_DIR")}
    env |= {"NODE": spec["nodeName"], "HOSTNAME": spec["hostname"], "TMPDIR": str(root)}
    env["JOB_COMPLETION_INDEX"] = spec["hostname"].rpartition("-")[2]
    script = re.sub(r"\$\$|\$\((\w+)\)", lambda m: env.get(m[1], m[0]) if m[1] else "$", script)
    root.mkdir()
    for secret in (each["secret"]["secretName"] for each in spec["volumes"] if "secret" in each):
        for key, text in api(f"/api/v1/namespaces/tests/secrets/{secret}")["data"].items():
            (root / key).write_text(text)
    script = script.replace("/etc/llmsim-ssh", str(root)).replace("/run/sshd", f"{root}/sshd")
    with open(f"{stand_ins}/node of {spec['hostname']}", "w") as file:  # noqa: PTH123
        print(spec["nodeName"], file=file)
    with root.with_name(f"{root.name}.log").open("w") as log:
        return subprocess.Popen(
            [*shell, script], env=env, stdout=log, stderr=log, start_new_session=True
        )
