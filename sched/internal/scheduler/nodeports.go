package scheduler

import (
	"cmp"
	"fmt"

	corev1 "k8s.io/api/core/v1"

	"github.com/foredrain/foredrain/internal/cluster"
)

const anyAddress = "0.0.0.0"

type hostPort struct {
	address  string
	protocol corev1.Protocol
	number   int32
}

func (p hostPort) conflictsWith(other hostPort) bool {
	return p.number == other.number && p.protocol == other.protocol &&
		(p.address == other.address || p.address == anyAddress || other.address == anyAddress)
}

func (c *cycle) hostPortsOf(spec *cluster.PodSpec) []hostPort {
	var ports []hostPort
	add := func(container *corev1.Container) {
		for _, port := range container.Ports {
			if port.HostPort > 0 {
				ports = append(ports, hostPort{
					address:  cmp.Or(port.HostIP, anyAddress),
					protocol: cmp.Or(port.Protocol, corev1.ProtocolTCP),
					number:   port.HostPort,
				})
			}
		}
	}
	for i := range spec.Containers {
		add(&spec.Containers[i])
	}
	for i := range spec.InitContainers {
		if c.rules.SidecarPorts && cluster.IsSidecar(spec.InitContainers[i]) {
			add(&spec.InitContainers[i])
		}
	}
	return ports
}

type portFilter struct {
	*cycle
	wanted []hostPort
}

func preFilterPorts(c *cycle) filter {
	if wanted := c.hostPortsOf(c.pod.Spec); len(wanted) > 0 {
		return portFilter{cycle: c, wanted: wanted}
	}
	return nil
}

// holder returns a pod on the node that uses one of the wanted ports, or nil, and that port.
func (f portFilter) holder(n *nodeInfo) (*cluster.Pod, hostPort) {
	for _, pod := range n.Pods {
		for _, held := range f.hostPortsOf(pod.Spec) {
			for _, wanted := range f.wanted {
				if wanted.conflictsWith(held) && !pod.Finished() {
					return pod, wanted
				}
			}
		}
	}
	return nil, hostPort{}
}

func (f portFilter) fits(n *nodeInfo) bool {
	holder, _ := f.holder(n)
	return holder == nil
}

func (f portFilter) statuses(n *nodeInfo) []status {
	holder, port := f.holder(n)
	return []status{{
		message:  "node(s) didn't have free ports for the requested pod ports",
		distance: distanceOtherPods,
		brief:    fmt.Sprintf("port %d", port.number),
		detail: func() string {
			return fmt.Sprintf("has host port %d/%s taken by %s", port.number, port.protocol, holder.Key())
		},
	}}
}

func (f portFilter) needs() (string, bool) { return fmt.Sprint(f.wanted), true }

func (f portFilter) split(p *partition) {
	wanted, _ := f.needs()
	splitByGroups(p, groupNodes(p.cache, indexName{subject: "host ports", detail: wanted}, f.fits))
}
