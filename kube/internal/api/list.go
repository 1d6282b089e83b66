package api

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"path"
	"slices"
	"strings"
	"sync"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/util/version"

	"github.com/foredrain/foredrain/internal/cluster"
	"github.com/foredrain/foredrain/internal/progress"
	"github.com/foredrain/foredrain/kube/internal/decode"
	"github.com/foredrain/foredrain/kube/internal/document"
	"github.com/foredrain/foredrain/kube/internal/parallel"
)

// Item is an object in its compact form, and the version that it was read at.
type Item struct {
	Object          cluster.Object
	ResourceVersion string
}

// encoded is one object as it came. Proxies and aggregated servers may answer in JSON.
type encoded struct {
	data     []byte
	protobuf bool
}

// List returns every object of a kind as of now, and the version to watch from.
func (c *Client) List(ctx context.Context, kind cluster.Kind) ([]Item, string, error) {
	listed := noteUnlisted(ctx, kind.Resource().Resource)
	defer listed()
	items, resourceVersion, err := c.listPages(ctx, kind)
	// Before 1.21, PDBs are only at v1beta1. Taking that to mean no PDBs would give a false "safe".
	if apierrors.IsNotFound(err) && kind == cluster.KindPDB {
		_, wasBeta := c.betaKinds.LoadAndDelete(kind)
		if !wasBeta {
			c.betaKinds.Store(kind, true)
		}
		return c.listPages(ctx, kind)
	}
	return items, resourceVersion, err
}

// noteUnlisted names a resource in the progress until listed is called. It never changes a slice that has been read.
func noteUnlisted(ctx context.Context, resource string) (listed func()) {
	progress.Update(ctx, func(s *progress.Status) { s.Unlisted = append(slices.Clip(s.Unlisted), resource) })
	return func() {
		progress.Update(ctx, func(s *progress.Status) {
			s.Unlisted = slices.DeleteFunc(slices.Clone(s.Unlisted), func(name string) bool { return name == resource })
		})
	}
}

func (c *Client) listPages(ctx context.Context, kind cluster.Kind) (items []Item, resourceVersion string, _ error) {
	query := c.firstPage()
	for {
		meta, err := c.listPage(ctx, kind, query, func(item Item) {
			items = append(items, item)
			progress.Update(ctx, func(s *progress.Status) { s.Objects++ })
		})
		if err != nil {
			return nil, "", err
		}
		if meta.Continue == "" {
			return items, meta.ResourceVersion, nil
		}
		query.Set("continue", meta.Continue)
	}
}

// itemBuffers hold objects while they wait to be decoded. New ones would double a list's garbage.
var itemBuffers = sync.Pool{New: func() any { return new([]byte) }}

// listPage decodes a page's objects on all cores while more arrive, and passes them on in their order.
func (c *Client) listPage(
	ctx context.Context, kind cluster.Kind, query url.Values, each func(Item),
) (metav1.ListMeta, error) {
	type waiting struct {
		buffer   *[]byte
		protobuf bool
	}
	type decoded struct {
		item Item
		err  error
	}
	queue := parallel.Queue[waiting, decoded]{
		Work: func(object waiting) decoded {
			defer itemBuffers.Put(object.buffer)
			item, err := c.compact(ctx, kind, encoded{data: *object.buffer, protobuf: object.protobuf})
			return decoded{item: item, err: err}
		},
		Use: func(result decoded) error {
			if result.err == nil {
				each(result.item)
			}
			return result.err
		},
	}
	meta, scanErr := c.scan(ctx, c.pathOf(kind, ""), query, func(object encoded) error {
		buffer, _ := itemBuffers.Get().(*[]byte)
		*buffer = append((*buffer)[:0], object.data...)
		return queue.Add(waiting{buffer: buffer, protobuf: object.protobuf}, len(object.data))
	})
	return meta, cmp.Or(queue.Finish(), scanErr) // the queue's error lies earlier in the list
}

// listsFromCache is the release from which a whole, current list comes from the
// server's memory. Before it, only paging keeps a list from straining etcd.
var listsFromCache = version.MajorMinor(1, 31)

func (c *Client) firstPage() url.Values {
	if server, err := version.ParseGeneric(c.Version()); err == nil && server.AtLeast(listsFromCache) {
		return url.Values{}
	}
	return url.Values{"limit": {"2000"}}
}

// scan requests a list, and passes on each of its items as it arrives.
func (c *Client) scan(
	ctx context.Context, path string, query url.Values, each func(encoded) error,
) (metav1.ListMeta, error) {
	timeout := c.timeoutOr(listTimeout)
	response, err := c.get(ctx, request{path: path, query: query, accept: preferProtobuf, timeout: timeout})
	if err != nil {
		return metav1.ListMeta{}, err
	}
	defer response.Body.Close()
	if isProtobuf(response) {
		return scanProtobufList(response.Body, func(item []byte) error {
			return each(encoded{data: item, protobuf: true})
		})
	}
	return scanJSONList(response.Body, each)
}

func isProtobuf(response *http.Response) bool {
	return strings.HasPrefix(response.Header.Get("Content-Type"), mediaProtobuf)
}

func scanJSONList(body io.Reader, each func(encoded) error) (metav1.ListMeta, error) {
	var list *document.List
	err := document.Read(body, document.Handler[encoded]{
		Decode: func(object document.Object) (encoded, error) { return encoded{data: object.JSON}, nil },
		Use:    each,
		List:   func(found document.List) { list = &found },
	})
	if err != nil {
		return metav1.ListMeta{}, err
	}
	if list == nil {
		return metav1.ListMeta{}, errors.New("the answer is not a list")
	}
	return list.Metadata, nil
}

func (c *Client) compact(ctx context.Context, kind cluster.Kind, object encoded) (Item, error) {
	decoder := decode.ForSnapshot
	if object.protobuf {
		decoder = decode.ProtobufForSnapshot
	}
	api, err := decoder(kind, object.data)
	if err != nil {
		return Item{}, fmt.Errorf("%w: %w", ErrUndecodable, err)
	}
	if object.protobuf {
		defer decode.Recycle(api)
		numbered := decode.UnknownProtobufFields(kind, object.data)
		if len(numbered) > 0 {
			decode.MarkUnknownFields(api, c.nameFields(ctx, cluster.RefOf(api), numbered))
		}
	}
	decode.Upgrade(api, c.resourceOf(kind).GroupVersion().String())
	compact, _ := cluster.Compact(api)
	return Item{Object: compact, ResourceVersion: api.GetResourceVersion()}, nil
}

func (c *Client) resourceOf(kind cluster.Kind) schema.GroupVersionResource {
	resource := kind.Resource()
	if _, beta := c.betaKinds.Load(kind); beta {
		resource.Version = "v1beta1"
	}
	return resource
}

// pathOf returns the address of a kind's objects, in one namespace or, for "", in all.
func (c *Client) pathOf(kind cluster.Kind, namespace string) string {
	resource := c.resourceOf(kind)
	root := "/apis"
	if resource.Group == "" {
		root = "/api"
	}
	if namespace != "" {
		namespace = "namespaces/" + namespace
	}
	return path.Join(root, resource.Group, resource.Version, namespace, resource.Resource)
}
