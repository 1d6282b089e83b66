package helper

import (
	"strings"

	corev1 "k8s.io/api/core/v1"
	resourcev1 "k8s.io/api/resource/v1"
)

// IsExtendedResource reports whether a resource comes from a device plugin, a DeviceClass or an administrator.
// Those have a domain, and Kubernetes keeps its own domain for itself, except in the name that it gives a DeviceClass.
func IsExtendedResource(name corev1.ResourceName) bool {
	if strings.HasPrefix(string(name), resourcev1.ResourceDeviceClassPrefix) {
		return true
	}
	return strings.Contains(string(name), "/") && !strings.Contains(string(name), corev1.ResourceDefaultNamespacePrefix)
}
