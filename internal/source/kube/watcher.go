package kube

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"reflect"
	"strconv"
	"sync"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/util/wait"
	"k8s.io/apimachinery/pkg/watch"
	"k8s.io/client-go/rest"

	"github.com/aks-upgrade-exporter/aks-upgrade-exporter/internal/source/kubeobj"
	"github.com/aks-upgrade-exporter/aks-upgrade-exporter/internal/state"
)

// pageSize bounds what one request costs the API server.
const pageSize = 2000

// relistDelay comes before a new list when nothing failed.
const relistDelay = 100 * time.Millisecond

var errWatchEnded = errors.New("the API server closed the watch immediately")

// scope is the part of a feed that one watcher follows.
type scope struct {
	feed      state.Feed
	namespace string
	fields    string
}

func (s scope) compare(other scope) int {
	return cmp.Or(cmp.Compare(s.feed, other.feed), cmp.Compare(s.namespace, other.namespace), cmp.Compare(s.fields, other.fields))
}

// watcher keeps the projections of one scope current. It stands in for
// client-go's informer, which holds a whole list of full objects while it
// syncs and does not tell its owner that a watch has gone silent.
type watcher struct {
	scope
	feedHealth
	apis []api
	stop context.CancelFunc

	// Only the watcher's own goroutine uses these.
	api       api
	converter kubeobj.Converter

	mu      sync.Mutex
	objects *store
}

func (w *watcher) run(ctx context.Context) {
	for ctx.Err() == nil {
		err := w.sync(ctx)
		switch {
		case ctx.Err() != nil, err == nil && w.ListOnly:
			return
		case err == nil:
			sleep(ctx, wait.Jitter(relistDelay, jitter))
		default:
			w.failAndWait(ctx, err, state.ListAndWatch+w.api.GroupVersion().WithResource(w.api.Resource).GroupResource().String())
		}
	}
}

// sync lists, then watches. It returns nil when a new list is due though nothing failed.
func (w *watcher) sync(ctx context.Context) error {
	version, err := w.list(ctx)
	if err != nil {
		return err
	}
	// After a failure a list alone does not show that changes arrive; a short watch does.
	timeout := time.Second
	if !w.failing() || w.ListOnly {
		timeout = w.WatchTimeout
		w.succeed()
	}
	w.changed()
	if w.ListOnly {
		return nil
	}
	for first := true; ; first = false {
		version, err = w.watch(ctx, version, timeout)
		expired := apierrors.IsResourceExpired(err) || apierrors.IsGone(err)
		laterWatchEnded := errors.Is(err, errWatchEnded) && !first
		if expired || laterWatchEnded {
			return nil
		}
		if err != nil {
			return err
		}
		timeout = w.WatchTimeout
	}
}

func (w *watcher) request(client *rest.RESTClient) *rest.Request {
	request := client.Get().NamespaceIfScoped(w.namespace, w.namespace != "").Resource(w.api.Resource)
	if w.fields != "" {
		request = request.Param("fieldSelector", w.fields)
	}
	return request
}

// list replaces the objects, from the first API that the server has.
func (w *watcher) list(ctx context.Context) (version string, err error) {
	for _, candidate := range w.apis {
		w.api = candidate
		version, err = w.listPages(ctx)
		if !apierrors.IsNotFound(err) {
			break
		}
	}
	return version, err
}

func (w *watcher) listPages(ctx context.Context) (string, error) {
	objects := newStore()
	next := ""
	for {
		position, err := w.page(ctx, next, func(item runtime.Object) {
			object := w.converter.Convert(item, w.api.Version)
			if object != nil {
				objects.put(w.reuseIfEqual(keyOf(item), object))
			}
		})
		if err != nil {
			return "", err
		}
		next = position.Continue
		if next == "" {
			w.mu.Lock()
			w.objects = objects
			w.mu.Unlock()
			return position.ResourceVersion, nil
		}
	}
}

func (w *watcher) page(ctx context.Context, token string, each func(runtime.Object)) (metav1.ListMeta, error) {
	ctx, cancel := context.WithTimeout(ctx, w.deadline())
	defer cancel()
	request := w.request(w.api.client).Param("limit", strconv.Itoa(pageSize))
	if token != "" {
		request = request.Param("continue", token)
	}
	body, err := request.Stream(ctx)
	if err != nil {
		return metav1.ListMeta{}, err
	}
	defer body.Close()
	return w.api.readPage(body, each)
}

// reuseIfEqual returns the stored object if it equals the new one, so that a
// relist does not hold the cluster twice and an idle update wakes no one.
func (w *watcher) reuseIfEqual(key objectKey, object state.Object) state.Object {
	known := w.objects.get(key)
	if reflect.DeepEqual(known, object) {
		return known
	}
	return object
}

// watch follows changes until the server ends the watch, as it is asked to do
// after timeout. A server that lets that time pass has gone silent.
func (w *watcher) watch(ctx context.Context, version string, timeout time.Duration) (string, error) {
	ctx, cancel := context.WithTimeout(ctx, w.deadline())
	defer cancel()
	began := time.Now()
	stream, err := w.request(w.api.watching).Param("watch", "true").Param("allowWatchBookmarks", "true").Param("resourceVersion", version).
		Param("timeoutSeconds", strconv.Itoa(int(timeout.Seconds()))).Watch(ctx)
	if err != nil {
		return "", err
	}
	defer stream.Stop()
	for event := range stream.ResultChan() {
		if ctx.Err() != nil {
			break
		}
		object, isObject := event.Object.(metav1.Object)
		if event.Type == watch.Error || !isObject {
			return "", apierrors.FromObject(event.Object)
		}
		version = object.GetResourceVersion()
		w.apply(event)
		w.succeed()
	}
	switch {
	case ctx.Err() != nil:
		return "", fmt.Errorf("watch: %w", ctx.Err())
	case time.Since(began) < time.Second/2:
		return "", errWatchEnded
	}
	w.succeed()
	return version, nil
}

func (w *watcher) apply(event watch.Event) {
	if event.Type == watch.Bookmark {
		return
	}
	key := keyOf(event.Object)
	var object state.Object
	if event.Type != watch.Deleted {
		object = w.reuseIfEqual(key, w.converter.Convert(event.Object, w.api.Version))
	}
	if object == w.objects.get(key) {
		return
	}
	w.mu.Lock()
	if object == nil {
		w.objects.remove(key)
	} else {
		w.objects.put(object)
	}
	w.mu.Unlock()
	w.changed()
}

func (w *watcher) fill(st *state.State, now time.Time) {
	status := w.status(now)
	st.Report(w.feed, status)
	if !status.HasData {
		return
	}
	w.mu.Lock()
	defer w.mu.Unlock()
	w.objects.addTo(st, w.feed.Kind())
}

func keyOf(item runtime.Object) objectKey {
	object := item.(metav1.Object)
	return objectKey{object.GetNamespace(), object.GetName()}
}
