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

// scoreImages favours the nodes that already hold the pod's images.
func scoreImages(c *cycle, nodes []*nodeInfo, scores []int64) bool {
	if len(c.cache.nodesWithImages) == 0 && !c.explaining {
		return false
	}
	clear(scores)
	images := c.imagesToScore()
	anyPresent := false
	for _, image := range images {
		sizes := c.cache.scaledImageSizes(image)
		if sizes == nil {
			continue
		}
		anyPresent = true
		for i, n := range nodes {
			scores[i] += sizes[n.index]
		}
	}
	if anyPresent {
		counted := len(images)
		if !c.rules.ImageVolumesRaiseCap {
			counted = len(c.pod.Spec.InitContainers) + len(c.pod.Spec.Containers)
		}
		largest := largestImage * int64(counted)
		for i, sum := range scores {
			clamped := min(max(sum, smallestImage), largest)
			scores[i] = maxScore * (clamped - smallestImage) / (largest - smallestImage)
		}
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

// scaledImageSizes returns, for each node that has an image, its size times the
// fraction of nodes that have it. It returns nil if no node has the image.
func (l *layout) scaledImageSizes(image string) []int64 {
	if strings.LastIndex(image, ":") <= strings.LastIndex(image, "/") {
		image += ":latest"
	}
	return cached(l, l.images, image, func() []int64 { return l.computeScaledImageSizes(image) })
}

func (l *layout) computeScaledImageSizes(image string) []int64 {
	var holders []int
	var size int64
	for _, index := range l.nodesWithImages {
		images := l.nodes[index].Status.Images
		for i := range images {
			if slices.Contains(images[i].Names, image) {
				holders = append(holders, index)
				size = images[i].SizeBytes
				break
			}
		}
	}
	if len(holders) == 0 {
		return nil
	}
	sizes := make([]int64, len(l.nodes))
	for _, index := range holders {
		sizes[index] = int64(float64(size) * (float64(len(holders)) / float64(len(l.nodes))))
	}
	return sizes
}
