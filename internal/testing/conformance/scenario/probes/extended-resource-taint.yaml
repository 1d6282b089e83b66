# Whether a device's NoExecute taint evicts a pod that got the device through an extended resource.
since: 36
objects:
  - {apiVersion: v1, kind: Node, metadata: {name: n1, labels: {kubernetes.io/hostname: n1}}, status: {capacity: {cpu: 4}}}
  - {apiVersion: resource.k8s.io/v1, kind: DeviceClass, metadata: {name: gpu}, spec: {extendedResourceName: example.com/gpu}}
  - apiVersion: resource.k8s.io/v1
    kind: ResourceSlice
    metadata: {name: n1-gpu}
    spec:
      driver: gpu.example.com
      nodeName: n1
      pool: {name: n1, generation: 1, resourceSliceCount: 1}
      devices: [{name: gpu-0}]
  - apiVersion: v1
    kind: Pod
    metadata: {name: trainer}
    spec:
      containers: [{name: app, image: app, resources: {limits: {example.com/gpu: 1}}}]
steps:
  - args:
      - patch
      - resourceslice
      - n1-gpu
      - --type=json
      - -p
      - '[{"op":"add","path":"/spec/devices/0/taints","value":[{"key":"broken","effect":"NoExecute"}]}]'
