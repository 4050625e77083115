apiVersion: apps/v1
kind: DaemonSet
metadata: {name: nvidia-device-plugin, namespace: kube-system}
spec:
  selector:
    matchLabels: {name: nvidia-device-plugin}
  template:
    metadata:
      labels: {name: nvidia-device-plugin}
    spec:
      priorityClassName: system-node-critical
      containers:
      - name: plugin
        image: nvcr.io/nvidia/k8s-device-plugin:v0.17.1
        securityContext: {allowPrivilegeEscalation: false, capabilities: {drop: [ALL]}}
        volumeMounts:
        - {name: sockets, mountPath: /var/lib/kubelet/device-plugins}
      volumes:
      - {name: sockets, hostPath: {path: /var/lib/kubelet/device-plugins}}
---
apiVersion: apps/v1
kind: DaemonSet
metadata: {name: efa-device-plugin, namespace: kube-system}
spec:
  selector:
    matchLabels: {name: efa-device-plugin}
  template:
    metadata:
      labels: {name: efa-device-plugin}
    spec:
      priorityClassName: system-node-critical
      hostNetwork: true
      containers:
      - name: plugin
        image: 602401143452.dkr.ecr.us-west-2.amazonaws.com/eks/aws-efa-k8s-device-plugin:v0.5.8
        securityContext: {allowPrivilegeEscalation: false, capabilities: {drop: [ALL]}}
        volumeMounts:
        - {name: sockets, mountPath: /var/lib/kubelet/device-plugins}
        - {name: devices, mountPath: /dev/infiniband}
      volumes:
      - {name: sockets, hostPath: {path: /var/lib/kubelet/device-plugins}}
      - {name: devices, hostPath: {path: /dev/infiniband}}
