package scheduler

import (
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
)

// As upstream, the total size of a pod's images is clamped to this range. The maximum is per image.
const (
	smallestImage = 23 << 20
	largestImage  = 1000 << 20
)

// imageOnNodes is one of the pod's images.
type imageOnNodes struct {
	holders nodeSet
	// scaledSize is its size times the fraction of nodes that have it.
	scaledSize int64
}

func preScoreImages(c *cycle, p *partition) {
	c.images = nil
	hasImages := func(n *nodeInfo) bool { return len(n.Status.Images) > 0 }
	groups := groupNodes(c.cache, indexName{subject: "any images"}, hasImages)
	if len(groups) == 1 && !groups[0].key {
		return
	}
	for _, name := range c.imagesToScore() {
		image := c.findImage(name)
		c.images = append(c.images, image)
		p.splitBy(image.holders)
	}
}

// scoreImages favours the nodes that already hold the pod's images.
func scoreImages(c *cycle, nodes []*nodeInfo, scores []int64) bool {
	clear(scores)
	if len(c.images) == 0 {
		return true
	}
	counted := len(c.images)
	if !c.rules.ImageVolumesRaiseCap {
		counted = len(c.pod.Spec.InitContainers) + len(c.pod.Spec.Containers)
	}
	largest := largestImage * int64(counted)
	for i, n := range nodes {
		var sum int64
		for _, image := range c.images {
			if image.holders.has(n.index) {
				sum += image.scaledSize
			}
		}
		clamped := min(max(sum, smallestImage), largest)
		scores[i] = maxScore * (clamped - smallestImage) / (largest - smallestImage)
	}
	return true
}

func (c *cycle) imagesToScore() []string {
	spec := c.pod.Spec
	var images []string
	for _, containers := range [][]corev1.Container{spec.InitContainers, spec.Containers} {
		for i := range containers {
			images = append(images, containers[i].Image)
		}
	}
	for i := range spec.Volumes {
		if mounted := spec.Volumes[i].Image; mounted != nil && c.rules.ScoresImageVolumes {
			images = append(images, mounted.Reference)
		}
	}
	return images
}

func (c *cycle) findImage(name string) imageOnNodes {
	if strings.LastIndex(name, ":") <= strings.LastIndex(name, "/") {
		name += ":latest"
	}
	const absent = -1
	sizeOn := func(n *nodeInfo) int64 {
		for i := range n.Status.Images {
			if image := &n.Status.Images[i]; slices.Contains(image.Names, name) {
				return image.SizeBytes
			}
		}
		return absent
	}
	groups := groupNodes(c.cache, indexName{subject: "image", detail: name}, sizeOn)
	holders := nodesWhere(c, groups, func(size int64) bool { return size != absent })
	// If nodes disagree on the size, upstream keeps that of whichever it saw first.
	var size int64
	for _, group := range groups {
		size = max(size, group.key)
	}
	fraction := float64(holders.count()) / float64(c.cache.present.count())
	return imageOnNodes{holders: holders, scaledSize: int64(float64(size) * fraction)}
}
